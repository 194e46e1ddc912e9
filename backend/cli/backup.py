"""`retouche backup` and `restore`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from backend.settings import Settings

_REPORTED = {"memories": "Memories", "units": "units", "terms": "terms", "documents": "documents"}


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "write all memories, glossaries, documents and keys to one file; servers may keep running"
    parser = commands.add_parser("backup", help=summary, description=summary)
    place = parser.add_mutually_exclusive_group(required=True)
    place.add_argument("file", metavar="FILE", nargs="?", type=Path)
    place.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="the same, as the other commands take it"
    )
    parser.set_defaults(run=run_backup)

    summary = "fill the database from a backup, whether SQLite or PostgreSQL made it"
    parser = commands.add_parser("restore", help=summary, description=summary)
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--replace", action="store_true", help="delete what the database holds now")
    parser.set_defaults(run=run_restore)


def run_backup(args: argparse.Namespace) -> int:
    from backend.progress import progress_bar
    from tm_store.backup import back_up

    path = args.file or args.output
    with (
        Settings.from_environment().open_store() as store,
        progress_bar("Backing up", "rows") as bar,
    ):
        sizes = back_up(store, path, bar.advance)
    print(f"Wrote {path}. {_summary(sizes)}", file=sys.stderr)
    return 0


def run_restore(args: argparse.Namespace) -> int:
    from backend.progress import progress_bar
    from tm_store.backup import restore

    with (
        Settings.from_environment().open_store() as store,
        progress_bar("Restoring", "rows") as bar,
    ):
        sizes = restore(store, args.file, args.replace, bar.advance)
    print(f"Restored {args.file}. {_summary(sizes)}", file=sys.stderr)
    return 0


def _summary(sizes: dict[str, int]) -> str:
    return "; ".join(f"{name}: {sizes[table]:,}" for table, name in _REPORTED.items()) + "."
