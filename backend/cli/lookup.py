"""`retouche match`."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING

from backend.cli.arguments import add_pair, between
from backend.cli.lines import read_lines
from backend.errors import UserError
from backend.settings import Settings

if TYPE_CHECKING:
    from tm_store.unit import Match


MAX_LIMIT = 1000

# In plain output a match is one line of tab-separated fields, whatever its text holds.
_ONE_LINE = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "find matches for each line of standard input"
    parser = commands.add_parser("match", help=summary, description=summary)
    parser.add_argument(
        "--memory", required=True, action="append", help="a memory to search; may be repeated"
    )
    add_pair(parser, required=True)
    parser.add_argument("--limit", type=between(1, MAX_LIMIT), default=3, help="matches a line (default: 3)")
    parser.add_argument("--min", type=between(0, 100), default=40, help="the lowest score (default: 40)")
    parser.add_argument("--json", action="store_true", help="print a JSON array for each line")
    parser.set_defaults(run=run_match)


def run_match(args: argparse.Namespace) -> int:
    from tm_store.errors import BadSegmentError
    from tm_store.languages import Pair
    from tm_store.segment import Segment

    pair = Pair.of(args.source_language, args.target_language)
    with Settings.from_environment().open_store() as store:
        # An empty look-up reports a wrong memory or pair now, not after the user has typed a line.
        store.lookup(Segment.of(""), args.memory, pair)
        for number, line in enumerate(read_lines(), 1):
            try:
                matches = store.lookup(Segment.of(line), args.memory, pair, args.limit, args.min)
            except BadSegmentError as error:
                raise UserError(error.code, f"Line {number} of standard input: {error}") from error
            print(_as_json(matches) if args.json else _as_fields(matches), flush=True)
    return 0


def _as_json(matches: list[Match]) -> str:
    text = json.dumps([match.to_wire() for match in matches], ensure_ascii=False)
    # JSON allows these unescaped, but many readers end a line at them.
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def _as_fields(matches: list[Match]) -> str:
    fields = (f for m in matches for f in (f"{m.score}%", m.unit.source.native, m.unit.target.native))
    return "\t".join(field.translate(_ONE_LINE) for field in fields)
