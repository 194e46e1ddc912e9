"""Arguments that several commands take."""

from __future__ import annotations

import argparse
from collections.abc import Callable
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
