"""An undo at a real terminal says what it will do, and waits for a yes."""

import os
import subprocess

import pytest

from backend.cli.main import main
from tests.processes import PATIENCE, RETOUCHE

pty = pytest.importorskip("pty")


def at_a_terminal(arguments, typed):
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, typed)
        ran = subprocess.run([*RETOUCHE, *arguments], stdin=terminal, stderr=terminal, timeout=PATIENCE)
        return ran.returncode, os.read(keyboard, 4096).decode()
    finally:
        os.close(keyboard)
        os.close(terminal)


@pytest.mark.parametrize(
    ("group", "named", "entries"),
    [([], ["--memory", "m"], "units"), (["glossary"], ["--glossary", "m"], "terms")],
)
def test_an_undo_is_stated_and_can_be_declined(tmp_path, capsys, group, named, entries):
    (tmp_path / "a.tsv").write_text("en\tfr\nvalve\tvanne\npump\tpompe\n")
    main([*group, "import", str(tmp_path / "a.tsv"), *named])
    undo, statement = [*group, "undo", *named], f"This removes 2 {entries} from m."
    status, screen = at_a_terminal(undo, b"\n")
    assert status == 2 and statement in screen
    assert main([*undo, "--dry-run"]) == 0 and statement in capsys.readouterr().out
    assert at_a_terminal(undo, b"y\n")[0] == 0
    assert main(undo) == 2 and "no import to undo" in capsys.readouterr().err
