"""`retouche import`, `export` and `match`."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli.lines import read_lines
from backend.errors import UserError
from backend.settings import Settings

if TYPE_CHECKING:
    from tm_store.importing import ImportReport
    from tm_store.languages import Pair
    from tm_store.unit import Match

MAX_LIMIT = 1000

# In plain output a match is one line of tab-separated fields, whatever its text holds.
_ONE_LINE = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "add TMX, TSV or CSV files to a memory"
    parser = commands.add_parser("import", help=summary, description=summary)
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path)
    parser.add_argument("--memory", required=True, help="the memory's name; it is created if need be")
    _add_pair(parser, required=False, note="; not needed if the files hold one pair")
    parser.add_argument("--encoding", help="for files that are not Unicode and do not say so, e.g. cp1251")
    parser.add_argument(
        "--quoting",
        choices=("auto", "none", "spreadsheet"),
        default="auto",
        help="whether double quotes in a table are text (none) or wrap its cells (spreadsheet)",
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.set_defaults(run=run_import)

    summary = "write a memory to a TMX, TSV or CSV file"
    parser = commands.add_parser("export", help=summary, description=summary)
    parser.add_argument("--memory", required=True, help="the memory's name")
    parser.add_argument(
        "-o", "--output", metavar="FILE", required=True, type=Path, help="its extension sets the format"
    )
    _add_pair(parser, required=False, note=" (default: every pair)")
    parser.set_defaults(run=run_export)

    summary = "find matches for each line of standard input"
    parser = commands.add_parser("match", help=summary, description=summary)
    parser.add_argument(
        "--memory", required=True, action="append", help="a memory to search; may be repeated"
    )
    _add_pair(parser, required=True)
    parser.add_argument("--limit", type=_between(1, MAX_LIMIT), default=3, help="matches a line (default: 3)")
    parser.add_argument("--min", type=_between(0, 100), default=40, help="the lowest score (default: 40)")
    parser.add_argument("--json", action="store_true", help="print a JSON array for each line")
    parser.set_defaults(run=run_match)


def run_import(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from tm_store.importing import check_importable, import_files

    pair = _optional_pair(args)
    size = sum(map(check_importable, args.files))
    with (
        Settings.from_environment().open_store() as store,
        tqdm(total=size, desc="Importing", unit="B", unit_scale=True, leave=False, disable=None) as bar,
    ):
        report = import_files(
            store, args.files, args.memory, pair, bar.update, encoding=args.encoding, quoting=args.quoting
        )
    if args.json:
        print(json.dumps(report.to_wire(), ensure_ascii=False))
    else:
        _print_report(report, args.memory)
    return 0


def run_export(args: argparse.Namespace) -> int:
    from tm_store.exporting import export_memory

    pair = _optional_pair(args)
    with Settings.from_environment().open_store() as store:
        count = export_memory(store, args.memory, args.output, pair)
    print(f"Wrote {count:,} {'unit' if count == 1 else 'units'} to {args.output}.", file=sys.stderr)
    return 0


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


def _print_report(report: ImportReport, memory: str) -> None:
    from tm_store.importing import MAX_LISTED

    for path, remark in report.remarks:
        print(f"{path}, line {remark.line}: {'Skipped. ' * remark.skipped}{remark.reason}", file=sys.stderr)
    for reason, count in (report.reasons + report.notes).items():
        if count > MAX_LISTED:
            print(f"And {count - MAX_LISTED:,} more: {reason}", file=sys.stderr)
    pairs = ", ".join(map(str, sorted(report.pairs)))
    print(
        f"{memory} ({pairs}): {report.added:,} added, {report.duplicates:,} duplicates, "
        f"{report.skipped:,} skipped"
    )


def _add_pair(parser: argparse.ArgumentParser, required: bool, note: str = "") -> None:
    for flag, side, example in (("--from", "source", "en"), ("--to", "target", "fr-CA")):
        parser.add_argument(
            flag,
            dest=f"{side}_language",
            metavar="LANGUAGE",
            required=required,
            help=f"the {side} language, e.g. {example}{note}",
        )


def _optional_pair(args: argparse.Namespace) -> Pair | None:
    from tm_store.languages import Pair

    if args.source_language is None and args.target_language is None:
        return None
    if args.source_language is None or args.target_language is None:
        raise UserError("bad_language", "Give both --from and --to, or neither.")
    return Pair.of(args.source_language, args.target_language)


def _between(lowest: int, highest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"must be a whole number from {lowest} to {highest}")
        return int(text)

    return whole_number
