"""`retouche watch`: one repair, edit by edit, in the terminal."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Iterator

from backend.cli.arguments import add_pair, between, optional_pair
from backend.decoders import DECODER_HELP, DECODERS
from backend.errors import UserError
from backend.replay import Event
from backend.settings import Settings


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
    from backend.cli.drawing import show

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
