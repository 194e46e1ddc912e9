"""`retouche watch`: one repair, edit by edit, in the terminal."""

from __future__ import annotations

import argparse
import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import groupby
from typing import Literal

from rich.console import Console
from rich.live import Live
from rich.text import Text

from backend.cli.arguments import add_pair, between, optional_pair
from backend.decoders import DECODER_HELP, DECODERS
from backend.errors import UserError
from backend.replay import Event, Replay, Token
from backend.settings import Settings
from tm_store.text.segment import Segment


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "watch the repair of one segment, edit by edit"
    parser = commands.add_parser("watch", help=summary, description=summary)
    parser.add_argument("text", metavar="TEXT")
    parser.add_argument("--memory", action="append", default=[], help="a memory to search; may be repeated")
    parser.add_argument(
        "--glossary", action="append", default=[], help="a glossary to follow; may be repeated"
    )
    add_pair(parser, required=False, note="; not needed if the memories hold one pair")
    parser.add_argument("--decoder", choices=DECODERS, help=DECODER_HELP)
    parser.add_argument("--url", help="ask this running server, with the key in RETOUCHE_KEY if it needs one")
    parser.add_argument(
        "--pause",
        type=between(0, 5000),
        default=150,
        metavar="MS",
        help="after each edit on a terminal (default: 150)",
    )
    parser.add_argument("--json", action="store_true", help="print each event as a line of JSON")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:

    events = _from_server(args) if args.url else _from_here(args)
    if args.json:
        for event in events:
            print(json.dumps(event), flush=True)
    else:
        show(events, args.pause / 1000)
    return 0


def _from_here(args: argparse.Namespace) -> Iterator[Event]:
    from backend.models.loading import Models
    from backend.repair.request import Request
    from backend.repair.service import Suggester
    from tm_store.text.languages import Pair
    from tm_store.text.segment import Segment

    settings = Settings.from_environment()
    with settings.open_store() as store:
        held = {
            memory.name: [(pair.source, pair.target) for pair in memory.pairs] for memory in store.memories()
        }
        memories, languages = _job(args, held)
        source, pair = Segment.of(args.text), Pair.of(*languages)
        request = Request(source, pair, tuple(memories), args.decoder, glossaries=tuple(args.glossary))
        yield from (event.to_json() for event in Suggester(store, Models(settings, store)).stream(request))


def _from_server(args: argparse.Namespace) -> Iterator[Event]:
    from backend.client import Client, Job, RetoucheError

    try:
        with Client(args.url, os.environ.get("RETOUCHE_KEY")) as client:
            listed = client.call("GET", "/memories")["memories"]
            held = {
                memory["name"]: [(pair["from"], pair["to"]) for pair in memory["pairs"]] for memory in listed
            }
            memories, languages = _job(args, held)
            yield from client.stream(
                args.text, Job(*languages, memories, args.glossary), decoder=args.decoder
            )
    except RetoucheError as error:
        raise UserError(error.code, str(error)) from error


def _job(
    args: argparse.Namespace, held: dict[str, list[tuple[str, str]]]
) -> tuple[list[str], tuple[str, str]]:
    """The memories and the pair. Neither has to be named where there is only one to choose."""
    memories: list[str] = args.memory or ([*held] if len(held) == 1 else [])
    if pair := optional_pair(args):
        return memories, (pair.source, pair.target)
    known = f"The memories are: {', '.join(held)}." if held else "Import a file to create one."
    if unknown := [memory for memory in memories if memory not in held]:
        raise UserError("unknown_memory", f"There is no memory named {unknown[0]!r}. {known}")
    pairs = {pair for memory in memories for pair in held[memory]}
    if len(pairs) != 1:
        raise UserError("bad_language", f"Give --from and --to, or a --memory that holds one pair. {known}")
    return memories, pairs.pop()


# Draws an edit stream: redrawn in place on a terminal, and a line for each edit in a pipe.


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
