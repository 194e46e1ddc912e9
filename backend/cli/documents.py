"""`retouche documents`, and the arguments of every command that opens or writes a document."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli import review, segments
from backend.cli.arguments import add_pair, between, check_output
from backend.errors import UserError
from backend.settings import Settings
from tm_store.files import write_whole

if TYPE_CHECKING:
    from tm_store.documents.document import Document
    from tm_store.formats.registry import OpenFile


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "the documents that the editor works on: add, list, export, cut, update, review or remove them"
    actions = commands.add_parser("documents", help=summary, description=summary).add_subparsers(
        title="actions", metavar="ACTION", required=True
    )
    add = actions.add_parser("add", help="store a file as a document, and print its id")
    add_file(add)
    add_memories(add, "; the first is written to, and is created if need be")
    add_glossaries(add)
    listing = actions.add_parser("list", help="list the documents, with their progress")
    export = actions.add_parser("export", help="write a document's file, with its present targets")
    export.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        help="default: the document's name, with its format's extension",
    )
    remove = actions.add_parser("remove", help="delete a document; what was confirmed stays in the memory")
    for parser in (add, listing):
        parser.add_argument("--json", action="store_true", help="print JSON")
    for parser in (export, remove):
        parser.add_argument("id", type=between(1, 2**31 - 1), help="as `retouche documents list` shows it")
    for parser, run in ((add, run_add), (listing, run_list), (export, run_export), (remove, run_remove)):
        parser.set_defaults(run=run)
    segments.register(actions)
    review.register(actions)


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="XLIFF, PO, Office, HTML, JSON, SRT or plain text"
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    add_pair(parser, required=False, note="; not needed if the file names it")
    parser.add_argument("--encoding", help="for a file that is not Unicode and does not say so, e.g. cp1251")


def add_memories(parser: argparse.ArgumentParser, note: str = "") -> None:
    parser.add_argument(
        "--memory", action="append", required=True, help=f"may be repeated, in order of priority{note}"
    )


def add_glossaries(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--glossary", action="append", default=[], help="may be repeated")


def open_named(args: argparse.Namespace) -> OpenFile:
    """The command's file, cut into sentences with the abbreviations of its memories."""
    from tm_store.formats.registry import open_file

    languages = args.source_language, args.target_language
    return open_file(args.file, *languages, args.encoding, abbreviations=abbreviations_of(args.memory))


def abbreviations_of(memories: Sequence[str]) -> Callable[[str], frozenset[str]]:
    """Gives those of the memories for a source language."""
    from tm_store.memory.abbreviations import Abbreviations

    def abbreviations(language: str) -> frozenset[str]:
        with Settings.from_environment().open_store() as store:
            return Abbreviations(store).for_reading(memories, language)

    return abbreviations


def run_add(args: argparse.Namespace) -> int:
    from tm_store.documents.store import Documents

    file = open_named(args)
    with Settings.from_environment().open_store() as store:
        document = Documents(store).add(file, args.memory, args.glossary)
    for note in document.notes:
        print(f"retouche: {note}", file=sys.stderr)
    print(json.dumps(summary_of(document), ensure_ascii=False) if args.json else document.id)
    return 0


def run_list(args: argparse.Namespace) -> int:
    from tm_store.documents.store import Documents

    with Settings.from_environment().open_store() as store:
        documents = Documents(store).all()
    if args.json:
        print(json.dumps([*map(summary_of, documents)], ensure_ascii=False))
        return 0
    for document in documents:
        done = document.tally["confirmed"].segments + document.tally["locked"].segments
        progress = f"{done:,} of {document.total.segments:,} segments done"
        print(document.id, document.path, document.pair, ", ".join(document.memories), progress, sep="\t")
    if not documents:
        print("There are no documents. Add one with `retouche documents add`.", file=sys.stderr)
    return 0


def run_export(args: argparse.Namespace) -> int:
    from tm_store.documents.store import Documents
    from tm_store.formats.registry import DOCUMENT_FORMATS, check_extension

    with Settings.from_environment().open_store() as store:
        documents = Documents(store)
        document = documents.get(args.id)
        output = args.output or _unused(document.export_name)
        check_output(output)
        check_extension(output, DOCUMENT_FORMATS[document.format])
        write_whole(output, documents.written(document))
    print(f"Wrote {output}.", file=sys.stderr)
    return 0


def run_remove(args: argparse.Namespace) -> int:
    from tm_store.documents.store import Documents

    with Settings.from_environment().open_store() as store:
        Documents(store).remove(args.id)
    print(f"Removed document {args.id}.", file=sys.stderr)
    return 0


def _unused(name: str) -> Path:
    """A path that no file has yet. A file of the document's name may well be its original."""
    from tm_store.files import safe_file_name

    path = Path(safe_file_name(name))
    if path.exists():
        raise UserError("bad_file", f"{path} is there already. Name the file to write with -o.")
    return path


def summary_of(document: Document) -> dict[str, object]:
    return {
        "id": document.id,
        "name": document.name,
        "format": document.format,
        "from": document.pair.source,
        "to": document.pair.target,
        "memories": document.memories,
        "glossaries": document.glossaries,
        **document.total._asdict(),
        "progress": {status: count._asdict() for status, count in document.tally.items()},
        "notes": document.notes,
        "project": document.project,
    }
