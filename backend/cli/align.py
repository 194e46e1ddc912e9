"""`retouche align`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from backend.cli.arguments import add_pair
from backend.cli.memories import print_report
from backend.cli.terminal import add_command, print_json, print_row
from backend.progress import progress_bar
from backend.settings import Settings


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "pair the sentences of a document and its translation, and import the sure pairs"
    parser = add_command(commands, "align", summary, run)
    parser.add_argument("source", metavar="SOURCE", type=Path, help="a document in any format that opens")
    parser.add_argument("target", metavar="TARGET", type=Path, help="its translation")
    parser.add_argument("--memory", required=True, help="it is created if need be")
    add_pair(parser, required=True)
    parser.add_argument("--encoding", help="for files that are not Unicode and do not say so, e.g. cp1251")
    parser.add_argument("--dry-run", action="store_true", help="print every pair, and import nothing")


def run(args: argparse.Namespace) -> int:
    from backend import schemas
    from tm_store.documents.aligning.files import align_files, import_pairings
    from tm_store.memory.importing import index_after_import
    from tm_store.text.languages import Pair

    pair, names = Pair.of(args.source_language, args.target_language), (args.source.name, args.target.name)
    with Settings.from_environment().open_store() as store:
        with progress_bar("Aligning", "passes") as bar:
            pairings = align_files(
                store, args.source, args.target, args.memory, pair, args.encoding, bar.update
            )
        if args.dry_run and args.json:
            return print_json(schemas.Alignment.of(files=names, pairs=pairings).to_json())
        if args.dry_run:
            for one in pairings:
                sides = (" ".join(sentence.text for sentence in side) for side in (one.source, one.target))
                print_row("sure" if one.sure else "unsure" if one.chance else "unpaired", *sides)
            return 0
        report = import_pairings(store, pairings, names, args.memory, pair)
        index_after_import(store, args.memory, staying=False)
    unsure = sum(bool(one.chance) and not one.sure for one in pairings)
    unpaired = sum(not one.chance for one in pairings)
    if args.json:
        return print_json(report.to_wire() | {"unsure": unsure, "unpaired": unpaired})
    print_report(report, args.memory)
    if unsure or unpaired:
        left = f"Left out: {unsure:,} unsure pairs, and {unpaired:,} sentences with no counterpart."
        print(f"{left} --dry-run lists them, and the editor's Align lets you correct them.", file=sys.stderr)
    return 0
