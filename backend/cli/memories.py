"""`retouche import` and `export`."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli.arguments import add_pair, optional_pair
from backend.settings import Settings

if TYPE_CHECKING:
    from tm_store.importing import ImportReport


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "add TMX, TSV or CSV files to a memory"
    parser = commands.add_parser("import", help=summary, description=summary)
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path)
    parser.add_argument("--memory", required=True, help="the memory's name; it is created if need be")
    add_pair(parser, required=False, note="; not needed if the files hold one pair")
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
    add_pair(parser, required=False, note=" (default: every pair)")
    parser.set_defaults(run=run_export)


def run_import(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from tm_store.importing import check_importable, import_files

    pair = optional_pair(args)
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

    pair = optional_pair(args)
    with Settings.from_environment().open_store() as store:
        count = export_memory(store, args.memory, args.output, pair)
    print(f"Wrote {count:,} {'unit' if count == 1 else 'units'} to {args.output}.", file=sys.stderr)
    return 0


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
