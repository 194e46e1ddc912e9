import io
import sys

import pytest

from backend import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_bars_are_drawn_only_on_a_terminal_and_leave_standard_output_alone(terminal, monkeypatch, capsys):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    progress._display.cache_clear()  # It remembers what kind of terminal it met.
    with progress.progress_bar("[/client]", "units", 2000) as outer:
        outer.advance(1500)
        with progress.progress_bar("Reading", "bytes"):
            print("a result")
    progress._display.cache_clear()
    assert capsys.readouterr().out == "a result\n"
    assert sys.stderr is screen
    drawn = screen.getvalue()
    assert all(words in drawn for words in ("[/client]", "1,500 of 2,000 units")) if terminal else not drawn
