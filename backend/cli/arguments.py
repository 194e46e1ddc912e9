"""Arguments that several commands take."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from backend.errors import UserError

if TYPE_CHECKING:
    from tm_store.text.languages import Pair


def add_pair(parser: argparse.ArgumentParser, required: bool, note: str = "") -> None:
    for flag, side, example in (("--from", "source", "en"), ("--to", "target", "fr-CA")):
        parser.add_argument(
            flag,
            dest=f"{side}_language",
            metavar="LANGUAGE",
            required=required,
            help=f"the {side} language, e.g. {example}{note}",
        )


def optional_pair(args: argparse.Namespace) -> Pair | None:
    from tm_store.text.languages import Pair

    if args.source_language is None and args.target_language is None:
        return None
    if args.source_language is None or args.target_language is None:
        raise UserError("bad_language", "Give both --from and --to, or neither.")
    return Pair.of(args.source_language, args.target_language)


def between(lowest: int, highest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"must be a whole number from {lowest} to {highest}")
        return int(text)

    return whole_number


def check_output(path: Path, besides: Sequence[Path] = ()) -> None:
    """Refuse an output path that cannot be used, before work that may take an hour."""
    folder = path.resolve().parent
    if os.path.isdir(path):  # noqa: PTH112  # Unlike pathlib's, it does not raise on a name that is too long.
        raise UserError("bad_file", f"{path} is a folder. Name the file to write.")
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):  # noqa: PTH112
        raise UserError("bad_file", f"{path} cannot be written: its folder is missing or read-only.")
    if path.resolve() in map(Path.resolve, besides):
        raise UserError("bad_file", f"{path} is the document itself, and would be lost.")
