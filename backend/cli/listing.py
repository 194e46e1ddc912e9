"""Commands that answer in lines of tab-separated fields, or in JSON."""

from __future__ import annotations

import argparse
import json
import re
from collections.abc import Callable
from datetime import datetime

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
    """Returns the exit status."""
    print(json.dumps(result, ensure_ascii=False))
    return 0


def print_row(*fields: object) -> None:
    """One line, whatever the fields hold. Dates are in local time."""
    texts = (f"{f.astimezone():%Y-%m-%d %H:%M}" if isinstance(f, datetime) else str(f or "-") for f in fields)
    print(*(_CONTROLS.sub(" ", text) for text in texts), sep="\t")
