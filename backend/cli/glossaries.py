"""`retouche glossary`: import, undo, export, list, add, remove and delete."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli.arguments import add_pair, optional_pair
from backend.cli.memories import add_undo_options, agree_to_undo, print_report
from backend.cli.terminal import print_json
from backend.errors import UserError
from backend.settings import Settings

if TYPE_CHECKING:
    from tm_store.glossary.store import Glossaries

    Action = Callable[[Glossaries, argparse.Namespace], None]


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "keep glossaries: terms that translations must use, or must not"
    actions = commands.add_parser("glossary", help=summary, description=summary).add_subparsers(
        title="actions", metavar="ACTION", required=True
    )

    def action(name: str, run: Action, summary: str, pair_note: str | None) -> argparse.ArgumentParser:
        parser = actions.add_parser(name, help=summary, description=summary)
        parser.add_argument("--glossary", required=name != "list", help="the glossary's name")
        if pair_note is not None:
            add_pair(parser, required=False, note=pair_note)
        parser.set_defaults(run=partial(_run, run))
        return parser

    every_pair = " (default: every pair)"
    summary = "add TBX, CSV, TSV, XLSX or OmegaT files to a glossary, which is created if need be"
    parser = action("import", _import, summary, "; not needed if the files hold one pair")
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path)
    parser.add_argument("--encoding", help="for files that are not Unicode and do not say so, e.g. cp1251")
    parser.add_argument(
        "--quoting", choices=("auto", "none", "spreadsheet"), default="auto", help="as for `retouche import`"
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")

    add_undo_options(
        action("undo", _undo, "undo the last import into a glossary that is not undone yet", None)
    )

    parser = action("export", _export, "write a glossary to a TBX, CSV, TSV or XLSX file", every_pair)
    parser.add_argument(
        "-o", "--output", metavar="FILE", required=True, type=Path, help="its extension sets the format"
    )

    parser = action("list", _list, "list the glossaries, or the terms of one", every_pair)
    parser.add_argument("--search", default="", help="any part of a source or a target")
    parser.add_argument("--json", action="store_true", help="print a JSON array")

    parser = action("add", _add, "add a term to a glossary", "; not needed if the glossary has one pair")
    parser.add_argument("source", nargs="?", default="", help="leave it out to forbid the target everywhere")
    parser.add_argument("target")
    parser.add_argument("--forbidden", action="store_true", help="the target must not be used")
    parser.add_argument("--note", default="")

    parser = action("remove", _remove, "remove a source's terms, or one of them", every_pair)
    parser.add_argument("source", help='"" for a target that is forbidden everywhere')
    parser.add_argument("target", nargs="?")

    action("delete", _delete, "delete a glossary and all its terms", None)


def _run(action: Action, args: argparse.Namespace) -> int:
    from tm_store.glossary.store import Glossaries

    with Settings.from_environment().open_store() as store:
        action(Glossaries(store), args)
    return 0


def _import(glossaries: Glossaries, args: argparse.Namespace) -> None:
    from backend.progress import progress_bar
    from tm_store.formats.base import ReadOptions
    from tm_store.formats.registry import check_importable
    from tm_store.glossary.importing import import_glossary

    size = sum(map(check_importable, args.files))
    with progress_bar("Importing", "bytes", size) as bar:
        options = ReadOptions(optional_pair(args), None, args.encoding, args.quoting, bar.advance)
        report = import_glossary(glossaries, args.files, args.glossary, options)
    if args.json:
        print_json(report.to_wire())
    else:
        print_report(report, args.glossary)


def _undo(glossaries: Glossaries, args: argparse.Namespace) -> None:
    from tm_store.glossary.importing import GlossaryImports

    last = next(
        (one for one in GlossaryImports(glossaries.database).all(args.glossary) if not one.undone), None
    )
    if last is None:
        raise UserError("unknown_import", f"{args.glossary} has no import to undo.")
    plan, files = GlossaryImports(glossaries.database).plan_undo(last.id), ", ".join(last.files)
    statement = f"Import {last.id} ({files}): {plan.message}"
    if args.dry_run:
        print(statement)
        return
    agree_to_undo(statement, not args.yes)
    undone = GlossaryImports(glossaries.database).undo(last.id, plan.removed)
    print(f"Undid the import of {files}. {undone.message}", file=sys.stderr)


def _export(glossaries: Glossaries, args: argparse.Namespace) -> None:
    from tm_store.glossary.exporting import export_glossary
    from tm_store.memory.import_report import counted

    count = export_glossary(glossaries, args.glossary, args.output, optional_pair(args))
    print(f"Wrote {counted(count, 'term')} to {args.output}.", file=sys.stderr)


def _list(glossaries: Glossaries, args: argparse.Namespace) -> None:
    from backend import schemas

    if args.glossary is None:
        if args.search or optional_pair(args):
            raise UserError("bad_request", "Name the glossary to search with --glossary.")
        found = glossaries.all()
        items = [schemas.Glossary.of(one).to_json() for one in found]
        rows = [[one.name, ", ".join(map(str, one.pairs)), f"{one.terms:,}"] for one in found]
    else:
        terms = glossaries.terms(args.glossary, optional_pair(args), args.search)
        items = [schemas.Term.of(one).to_json() for one in terms]
        rows = [[t.source, t.target, "forbidden" * t.forbidden, " ".join(t.note.split())] for t in terms]
    if args.json:
        print_json(items)
    else:
        sys.stdout.writelines("\t".join(row).rstrip("\t") + "\n" for row in rows)


def _add(glossaries: Glossaries, args: argparse.Namespace) -> None:
    from tm_store.text.term import TermEntry

    pair = optional_pair(args) or glossaries.usual_pair(args.glossary)
    if pair is None:
        raise UserError("bad_language", "Give the term's languages with --from and --to.")
    term = glossaries.add(args.glossary, pair, TermEntry(args.source, args.target, args.forbidden, args.note))
    ruling = f"{'forbids' if term.forbidden else 'has'} “{term.target}”"
    scope = f"for “{term.source}”" if term.source else "everywhere"
    print(f"{term.glossary} ({term.pair}) {ruling} {scope}.", file=sys.stderr)


def _remove(glossaries: Glossaries, args: argparse.Namespace) -> None:
    from tm_store.memory.import_report import counted
    from tm_store.text.term import UnknownTermError, one_line

    source, target = one_line(args.source), args.target and one_line(args.target)
    near = glossaries.terms(args.glossary, optional_pair(args), source)
    ids = [term.id for term in near if term.source == source and target in (None, term.target)]
    if not ids:
        which = f"“{source}” with the target “{target}”" if target else f"“{source}”"
        raise UnknownTermError(f"{args.glossary} has no term {which}.")
    glossaries.remove(*ids)
    print(f"Removed {counted(len(ids), 'term')} from {args.glossary}.", file=sys.stderr)


def _delete(glossaries: Glossaries, args: argparse.Namespace) -> None:
    glossaries.delete(args.glossary)
    print(f"Deleted the glossary {args.glossary}.", file=sys.stderr)
