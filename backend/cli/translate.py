"""`retouche translate`: a source on each line in, a target on each line out."""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import replace
from itertools import islice

from backend.cli.lookup import tell_reversed
from backend.cli.terminal import one_line, read_lines
from backend.decoders import DECODER_HELP, DECODERS
from backend.errors import REFUSALS, UserError
from backend.settings import Settings

_LINES = 128  # that are decoded together


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "translate each line of standard input, repairing its best match"
    parser = commands.add_parser("translate", help=summary, description=summary)
    parser.add_argument("--memory", action="append", default=[], help="a memory to search; may be repeated")
    parser.add_argument(
        "--glossary", action="append", default=[], help="a glossary to follow; may be repeated, by priority"
    )
    parser.add_argument("--from", dest="source", metavar="LANGUAGE", required=True)
    parser.add_argument("--to", dest="target", metavar="LANGUAGE", required=True)
    parser.add_argument("--decoder", choices=DECODERS, help=DECODER_HELP)
    parser.add_argument("--json", action="store_true", help="print each whole suggestion, with its warnings")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from backend.models.loading import Models
    from backend.repair.request import Request
    from backend.repair.service import Suggester
    from tm_store.glossary.store import Glossaries
    from tm_store.text.languages import Pair
    from tm_store.text.segment import Segment

    pair, settings = Pair.of(args.source, args.target), Settings.from_environment()
    told: set[str] = set()
    with settings.open_store() as store:
        suggester = Suggester(store, Models(settings, store))
        request = Request(
            Segment.of("?"), pair, tuple(args.memory), args.decoder, glossaries=tuple(args.glossary)
        )
        suggester.matches(request)  # Refuse before reading input.
        tell_reversed(store, args.memory, pair)
        for glossary in args.glossary:
            if not Glossaries(store).pairs([glossary], pair):
                print(f"retouche: The glossary {glossary} has no terms for {pair}.", file=sys.stderr)
        lines = enumerate(read_lines(), 1)
        while batch := [*islice(lines, 1 if sys.stdin.isatty() else _LINES)]:
            requests = [replace(request, source=Segment.of(line)) for _, line in batch]
            for (number, _), asked in zip(batch, requests, strict=True):
                try:
                    asked.source.check()
                except REFUSALS as error:
                    raise UserError(error.code, f"Line {number}: {error}") from error
            for (number, _), suggestion in zip(batch, suggester.suggestions(requests), strict=True):
                notes = [warning.message for warning in suggestion.warnings if warning.about_the_pair]
                if suggestion.kind == "scratch":
                    notes.append("Lines with no match are machine translation.")
                for note in notes:
                    if note not in told:
                        told.add(note)
                        print(f"retouche: line {number}: {note}", file=sys.stderr)
                if args.json:
                    print(json.dumps(suggestion.to_json(), ensure_ascii=False))
                else:
                    for warning in suggestion.warnings:
                        if not warning.about_the_pair:
                            print(f"retouche: line {number}: {one_line(warning.message)}", file=sys.stderr)
                    # A line break from the memory would put the output out of step with the input.
                    print(suggestion.target.native.replace("\r", "").replace("\n", " "))
            sys.stdout.flush()
    return 0
