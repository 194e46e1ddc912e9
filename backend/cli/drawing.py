"""Draws an edit stream: redrawn in place on a terminal, and a line for each edit in a pipe."""

import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import groupby
from typing import Literal

from rich.console import Console
from rich.live import Live
from rich.text import Text

from backend.replay import Event, Replay, Token
from tm_store.text.segment import Segment

Fate = Literal["same", "removed", "new"]

_STYLES = {"same": "", "removed": "red strike", "new": "green underline"}
_BRACKETS = {"removed": "[-{}-]", "new": "{{+{}+}}"}
_KINDS = {
    "exact": "Exact match",
    "repaired": "Repaired",
    "copied": "Raw match",
    "scratch": "Machine translation",
    "none": "No suggestion",
}
# A memory comes from other people, and must not be able to send escape sequences to the terminal.
_CONTROLS = {point: 0x2400 + point for point in range(32)} | dict.fromkeys(range(0x7F, 0xA0), 0xFFFD)


def show(events: Iterable[Event], pause: float) -> None:
    console = Console(highlight=False, soft_wrap=True)
    replay, marked = Replay(), console.color_system is None
    drawn: list[Token] = []
    original: set[int] = set()
    with (
        Live(console=console, auto_refresh=False, transient=True)
        if console.is_terminal
        else nullcontext() as live
    ):
        for event in events:
            replay.apply(event)
            if event["type"] == "start":
                original = {token.id for token in replay.tokens}
                for line in _heading(event["match"], marked):
                    console.print(line)
            present = {token.id for token in replay.tokens}
            drawn = _with_deleted(replay.tokens, drawn, original)
            runs = _line(((_fate(t, original, present), _text(t)) for t in drawn), marked)
            if event["type"] == "done":
                if live:
                    live.update(Text(), refresh=True)
                    console.print(_label("Edits") + runs)
                for line in _ending(event):
                    console.print(line)
            elif live:
                live.update(_label("Edits") + runs, refresh=True)
                time.sleep(pause)
            elif event["type"] != "start":
                console.print(_label(event["type"]) + runs)


def _with_deleted(tokens: list[Token], drawn: list[Token], original: set[int]) -> list[Token]:
    """The target, with the match's deleted tokens still where they stood."""
    present = {token.id for token in tokens}
    following: dict[int | None, list[Token]] = {}
    anchor = None
    for token in drawn:
        if token.id in original and token.id not in present:
            following.setdefault(anchor, []).append(token)
        elif token.id in original:
            anchor = token.id
    return [*following.get(None, ()), *(t for token in tokens for t in (token, *following.get(token.id, ())))]


def _fate(token: Token, original: set[int], present: set[int]) -> Fate:
    return "new" if token.id not in original else "same" if token.id in present else "removed"


def _text(token: Token) -> str:
    return " _" if token.empty else (token.code["native"] or "◆") if token.code else token.text


def _line(pieces: Iterable[tuple[Fate, str]], marked: bool) -> Text:
    line = Text()
    for fate, run in groupby(pieces, key=lambda piece: piece[0]):
        text = "".join(piece[1] for piece in run).translate(_CONTROLS)
        words = text.lstrip()
        line.append(text[: len(text) - len(words)] if line else "")
        line.append(_BRACKETS[fate].format(words) if marked and fate != "same" else words, _STYLES[fate])
    return line


def _label(name: str) -> Text:
    return Text.assemble((f"{name:<8}", "dim"))


def _heading(match: Event | None, marked: bool) -> Iterator[Text]:
    if match is None:
        yield _label("Match") + Text("none")
        return
    yield _label("Match") + Text(f"{match['score']}% in {match['memory']}")
    yield _label("Source") + _line(((run["op"], run["text"]) for run in match["diff"]), marked)
    yield _label("Was") + _plain(match["target"])


def _ending(done: Event) -> Iterator[Text]:
    yield _label("Target") + _plain(done["target"])
    sure = "" if done["confidence"] is None else f", confidence {done['confidence']:.2f}"
    yield _label("") + Text(_KINDS[done["kind"]] + sure)
    for warning in done["warnings"]:
        yield _label("Warning") + Text(warning["message"].translate(_CONTROLS), "yellow")


def _plain(segment: object) -> Text:
    return Text(Segment.from_wire(segment).native.translate(_CONTROLS))
