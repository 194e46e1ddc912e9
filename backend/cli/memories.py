"""Commands on whole memories: `import`, `imports`, `undo`, `export`, `memories` and `delete-memory`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from backend.cli import units
from backend.cli.arguments import add_pair, optional_pair
from backend.cli.terminal import add_command, print_json, print_row
from backend.errors import UserError
from backend.settings import Settings
from tm_store.memory.import_report import ImportReport, counted


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = add_command(commands, "import", "add files, folders or zips to a memory", run_import)
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        type=Path,
        help="TMX, XLIFF, PO, MO, Wordfast, CSV, TSV, XLSX, or two line-aligned texts",
    )
    parser.add_argument("--memory", required=True, help="the memory's name; it is created if need be")
    add_pair(parser, required=False, note="; not needed if the files hold one pair")
    parser.add_argument("--encoding", help="for files that are not Unicode and do not say so, e.g. cp1251")
    parser.add_argument(
        "--quoting",
        choices=("auto", "none", "spreadsheet"),
        default="auto",
        help="whether double quotes in a table are text (none) or wrap its cells (spreadsheet)",
    )
    parser.add_argument("--author", help="your name, for the list of imports")

    parser = add_command(commands, "imports", "list the imports, newest first", run_imports)
    parser.add_argument("--memory", help="only those into this memory")

    parser = add_command(commands, "undo", "remove the units that only one import holds", run_undo)
    parser.add_argument(
        "id", metavar="ID", nargs="?", type=int, help="as `imports` lists it (default: the last)"
    )
    parser.add_argument("--memory", help="the memory whose import it is")
    add_undo_options(parser)

    parser = add_command(commands, "export", "write a memory to a TMX, TSV, CSV or XLSX file", run_export)
    parser.add_argument("--memory", required=True, help="the memory's name")
    parser.add_argument(
        "-o", "--output", metavar="FILE", required=True, type=Path, help="its extension sets the format"
    )
    add_pair(parser, required=False, note=" (default: every pair)")

    add_command(commands, "memories", "list the memories, with their pairs and sizes", run_memories)

    parser = add_command(commands, "delete-memory", "delete a memory and its history for good", run_delete)
    parser.add_argument("--memory", required=True, help="the memory's name")
    parser.add_argument("--yes", action="store_true", help="needed, since this cannot be undone")

    units.register(commands)


def add_undo_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="only say what the undo would do")
    parser.add_argument("--yes", action="store_true", help="do not ask first, as it does at a terminal")


def agree_to_undo(statement: str, asking: bool) -> None:
    """State what an undo will do. Someone at a terminal is then asked, and may refuse."""
    print(statement, file=sys.stderr)
    if asking and sys.stdin.isatty() and sys.stderr.isatty():
        print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError("cancelled", "Nothing was changed.")


def run_import(args: argparse.Namespace) -> int:
    from backend.progress import progress_bar
    from tm_store.formats.base import ReadOptions
    from tm_store.formats.gathering import gather
    from tm_store.memory.importing import import_gathered, index_after_import

    pair = optional_pair(args)
    with gather(args.files, pair) as gathered, Settings.from_environment().open_store() as store:
        size = sum(file.size for file in gathered.files)
        with progress_bar("Reading", "bytes", size) as bar:

            def advance(step: int) -> None:
                bar.advance(step)
                if bar.done >= size:
                    bar.rename("Saving")

            options = ReadOptions(pair, None, args.encoding, args.quoting, advance)
            report = import_gathered(store, gathered, args.memory, options, args.author)
        # The report comes first: the units are safe now, whatever becomes of the index.
        if args.json:
            print_json(report.to_wire())
        else:
            print_report(report, args.memory)
        sys.stdout.flush()
        with progress_bar("Building the look-up index"):
            index_after_import(store, args.memory, staying=False)
    return 0


def run_imports(args: argparse.Namespace) -> int:
    from backend import schemas
    from tm_store.memory.import_log import MemoryImports

    with Settings.from_environment().open_store() as store:
        imports = MemoryImports(store).all(args.memory)
    if args.json:
        return print_json([schemas.MemoryImport.of(one).to_json() for one in imports])
    for one in imports:
        outcome = "undone" if one.undone else _counts(one.added, one.duplicates, one.skipped)
        print_row(one.id, one.date, one.name, one.author, outcome, _files(one.files))
    return 0


def run_undo(args: argparse.Namespace) -> int:
    from backend import schemas
    from tm_store.memory.import_log import MemoryImports

    with Settings.from_environment().open_store() as store:
        imports = MemoryImports(store).all(args.memory)
        chosen = [one for one in imports if (not one.undone if args.id is None else one.id == args.id)]
        if not chosen:
            which = "to undo" if args.id is None else args.id
            where = f" in {args.memory}" if args.memory else ""
            raise UserError("unknown_import", f"There is no import {which}{where}. See `retouche imports`.")
        undoing = MemoryImports(store).plan_undo(chosen[0].id)
        if not args.dry_run:
            if not args.json:
                agree_to_undo(
                    f"Import {undoing.id} ({_files(chosen[0].files)}): {undoing.message}", not args.yes
                )
            undoing = MemoryImports(store).undo(undoing.id, undoing.removed)
    if args.json:
        return print_json(schemas.MemoryUndo.of(undoing).to_json())
    print(f"Import {undoing.id} is {'undone' if undoing.done else 'not undone yet'}. {undoing.message}")
    return 0


def run_export(args: argparse.Namespace) -> int:
    from tm_store.memory.exporting import export_memory

    pair = optional_pair(args)
    with Settings.from_environment().open_store() as store:
        count = export_memory(store, args.memory, args.output, pair)
    if args.json:
        return print_json({"file": str(args.output), "units": count})
    print(f"Wrote {counted(count, 'unit')} to {args.output}.", file=sys.stderr)
    return 0


def run_memories(args: argparse.Namespace) -> int:
    from backend import schemas

    with Settings.from_environment().open_store() as store:
        memories = store.memories()
    if args.json:
        return print_json([schemas.Memory.of(one).to_json() for one in memories])
    for one in memories:
        print_row(one.name, ", ".join(map(str, one.pairs)), counted(one.units, "unit"))
    return 0


def run_delete(args: argparse.Namespace) -> int:
    from backend import schemas
    from backend.training.retirement import delete_memory

    settings = Settings.from_environment()
    with settings.open_store() as store:
        store.pairs(args.memory)  # A misspelt name is the more useful refusal.
        if not args.yes:
            raise UserError(
                "bad_request",
                f"Deleting {args.memory} cannot be undone, and the models trained on it go too. "
                "Add --yes to go ahead.",
            )
        count = delete_memory(settings, store, args.memory)
    if args.json:
        return print_json(schemas.DeletedMemory(name=args.memory, units=count).to_json())
    print(f"Deleted {args.memory}, which had {counted(count, 'unit')}.")
    return 0


def print_report(report: ImportReport, memory: str) -> None:
    for line in report.lines():
        print(line, file=sys.stderr)
    pairs = ", ".join(map(str, sorted(report.pairs)))
    print(f"{memory} ({pairs}): {_counts(report.added, report.duplicates, report.skipped)}")


def _files(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)


def _counts(added: int, duplicates: int, skipped: int) -> str:
    return f"{added:,} added, {duplicates:,} duplicates, {skipped:,} skipped"
