"""Standard input as lines, and answers as tab-separated fields or JSON."""

from __future__ import annotations

import argparse
import codecs
import json
import re
import sys
from collections.abc import Callable, Iterator
from datetime import datetime

from backend.errors import UserError

# Commands that answer in lines of tab-separated fields, or in JSON.


_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def add_command(
    commands: argparse._SubParsersAction[argparse.ArgumentParser],
    name: str,
    summary: str,
    run: Callable[[argparse.Namespace], int],
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(run=run)
    return parser


def print_json(result: object) -> int:
    """Print a value as JSON, and return the exit status."""
    print(json.dumps(result, ensure_ascii=False))
    return 0


def print_row(*fields: object) -> None:
    """Print fields on one line, whatever they hold. Dates are in local time."""
    texts = (f"{f.astimezone():%Y-%m-%d %H:%M}" if isinstance(f, datetime) else str(f or "-") for f in fields)
    print(*(_CONTROLS.sub(" ", text) for text in texts), sep="\t")


def one_line(text: str, width: int = 300) -> str:
    """The text as one printable line: a control character in a client's file must not reach the terminal."""
    shown = "".join(character if character.isprintable() else " " for character in text[:width])
    return shown + "…" * (len(text) > width)


# Standard input as lines of text, read the same way on every system.


# Well above the longest segment, so that a file with no line breaks is refused before it fills the memory.
MAX_LINE_BYTES = 1_000_000


def read_lines() -> Iterator[str]:
    """Each line without its ending, as soon as it arrives.

    Only LF and CRLF end a line. Splitting at U+2028 or a lone CR too would put results out of step with
    what `wc -l` and `paste` count. The bytes are UTF-8 whatever the locale, with an optional byte-order mark.
    No other encoding is detected, because a line is answered before the next is known.
    """
    number = 0
    while line := sys.stdin.buffer.readline(MAX_LINE_BYTES + 1):
        number += 1
        where = f"Line {number} of standard input"
        if len(line) > MAX_LINE_BYTES:
            raise UserError("bad_input", f"{where} is longer than {MAX_LINE_BYTES:,} bytes.")
        if number == 1:
            line = line.removeprefix(codecs.BOM_UTF8)
        if line.endswith(b"\n"):
            line = line[:-1].removesuffix(b"\r")
        try:
            text = line.decode("utf-8")
        except UnicodeDecodeError as error:
            problem = f"byte {error.start + 1} is 0x{line[error.start]:02X}"
            raise UserError("bad_input", f"{where} is not UTF-8: {problem}. Save it as UTF-8.") from error
        if "\x00" in text:
            raise UserError("bad_input", f"{where} holds a NUL byte, as UTF-16 does. Save it as UTF-8.")
        yield text
