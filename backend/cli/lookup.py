"""`retouche match` and `retouche concordance`."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from backend.cli.arguments import add_pair, between, optional_pair
from backend.cli.terminal import read_lines
from backend.errors import UserError
from backend.settings import Settings

if TYPE_CHECKING:
    from tm_store.memory.store import Store
    from tm_store.text.languages import Pair
    from tm_store.text.unit import Context, Match, Unit


MAX_LIMIT = 1000

# In plain output a match is one line of tab-separated fields, whatever its text holds.
_ONE_LINE = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = _add_search(commands, "match", "find matches for each line of standard input")
    add_pair(parser, required=True)
    parser.add_argument("--limit", type=between(1, MAX_LIMIT), default=3, help="matches a line (default: 3)")
    parser.add_argument("--min", type=between(0, 101), default=40, help="the lowest score (default: 40)")
    parser.add_argument("--json", action="store_true", help="print a JSON array for each line")
    parser.add_argument("--penalties", action="store_true", help="name them after each score, as --json does")
    context = parser.add_argument_group("context", "An exact match whose context agrees scores 101.")
    context.add_argument("--key", default="", help="the key of the source, such as a msgctxt")
    context.add_argument("--before", metavar="TEXT", help="the source that comes before it")
    context.add_argument("--after", metavar="TEXT", help="the source that comes after it")
    context.add_argument(
        "--document", action="store_true", help="the lines are one text: each has its neighbours as context"
    )
    parser.set_defaults(run=run_match)

    parser = _add_search(commands, "concordance", "find the units that hold a word or a phrase")
    parser.add_argument("text", metavar="TEXT", help="taken literally, whatever its case")
    add_pair(parser, required=False, note=" (default: every pair)")
    parser.add_argument(
        "--side", choices=("source", "target", "both"), default="both", help="where to look (default: both)"
    )
    parser.add_argument("--limit", type=between(1, MAX_LIMIT), default=20, help="units (default: 20)")
    parser.add_argument("--renderings", action="store_true", help="count its translations in those units")
    parser.add_argument("--json", action="store_true", help="print one JSON array")
    parser.set_defaults(run=run_concordance)


def _add_search(
    commands: argparse._SubParsersAction[argparse.ArgumentParser], name: str, summary: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument(
        "--memory", required=True, action="append", help="a memory to search; repeat it, in order of priority"
    )
    return parser


def run_match(args: argparse.Namespace) -> int:
    from backend import schemas
    from tm_store.errors import BadSegmentError
    from tm_store.text.languages import Pair
    from tm_store.text.segment import Segment

    pair = Pair.of(args.source_language, args.target_language)
    with Settings.from_environment().open_store() as store:
        tell_reversed(store, args.memory, pair)
        for number, (line, context) in enumerate(_lines_in_context(args), 1):
            try:
                matches = store.lookup(Segment.of(line), args.memory, pair, args.limit, args.min, context)
            except BadSegmentError as error:
                raise UserError(error.code, f"Line {number} of standard input: {error}") from error
            if args.json:
                _print_json([schemas.Match.of(match, match.unit).to_json() for match in matches])
            else:
                _print_fields(
                    field for m in matches for field in (_score(m, args.penalties), *_sides(m.unit))
                )
    return 0


def _score(match: Match, named: bool) -> str:
    return (
        f"{match.score}% ({', '.join(match.penalties)})" if named and match.penalties else f"{match.score}%"
    )


def run_concordance(args: argparse.Namespace) -> int:
    from backend import schemas

    with Settings.from_environment().open_store() as store:
        pair = optional_pair(args)
        tell_reversed(store, args.memory, pair)
        found = store.concordance(args.text, args.memory, pair, args.side, args.limit + 1)
        shown = found[: args.limit]
        if args.json or args.renderings:
            shown, renderings = store.renderings(shown, args.memory, patient=True)
    if args.renderings and args.json:
        _print_json([schemas.Rendering.of(one).to_json() for one in renderings])
    elif args.renderings:
        for rendering in renderings:
            _print_fields((str(rendering.units), rendering.text))
    elif args.json:
        _print_json([schemas.Occurrence.of(one, one.unit).to_json() for one in shown])
    else:
        for occurrence in shown:
            _print_fields((occurrence.unit.memory, *_sides(occurrence.unit)))
    if not found:
        print(f"No unit holds {args.text!r}.", file=sys.stderr)
    elif len(found) > args.limit:
        print(f"There are more than {args.limit}. Raise --limit to see them.", file=sys.stderr)
    return 0


def tell_reversed(store: Store, memories: Sequence[str], pair: Pair | None) -> None:
    """Say which memories answer in reverse. It also refuses a wrong one before the user has typed a line."""
    from tm_store.db.sections import reversal_notes

    for note in reversal_notes(store.sections(memories, pair)):
        print(f"retouche: {note}", file=sys.stderr)


def _lines_in_context(args: argparse.Namespace) -> Iterator[tuple[str, Context]]:
    from tm_store.text.unit import Context

    if not args.document:
        yield from ((line, Context(args.before, args.after, args.key)) for line in read_lines())
        return
    lines = list(read_lines())
    # An empty line is no segment of a document, so it is nobody's neighbour.
    sources = [args.before or "", *filter(str.strip, lines), args.after or ""]
    neighbours = zip(sources, sources[2:], strict=False)
    for line in lines:
        before, after = next(neighbours) if line.strip() else (None, None)
        yield line, Context(before, after, args.key)


def _sides(unit: Unit) -> tuple[str, str]:
    return unit.source.native, unit.target.native


def _print_json(found: list[dict[str, object]]) -> None:
    text = json.dumps(found, ensure_ascii=False)
    # JSON allows these unescaped, but many readers end a line at them.
    text = text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    print(text, flush=True)


def _print_fields(fields: Iterable[str]) -> None:
    print("\t".join(field.translate(_ONE_LINE) for field in fields), flush=True)
