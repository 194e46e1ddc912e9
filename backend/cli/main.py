"""Parse the command line, run one command, and turn what it refuses into one plain message."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from backend import __version__
from backend.cli import (
    abbreviations,
    align,
    backup,
    batch,
    cat,
    documents,
    evaluate,
    glossaries,
    keys,
    lookup,
    memories,
    models,
    projects,
    relay,
    serve,
    start,
    terms,
    train,
    translate,
    watch,
)
from backend.errors import REFUSALS

# These modules import torch, Flask and Streamlit inside their functions, so that `--help` is instant.
COMMANDS = (
    *(
        start,
        serve,
        memories,
        lookup,
        glossaries,
        translate,
        watch,
        batch,
        documents,
        projects,
        align,
        train,
        evaluate,
        models,
    ),
    *(terms, abbreviations, cat, relay, keys, backup),
)
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="retouche", description="Repair fuzzy matches from a translation memory."
    )
    parser.add_argument("--version", action="version", version=f"retouche {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMANDS:
        module.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # Windows would otherwise write redirected output in the local code page, and lose characters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # NumPy's products are small here, and its threads would spin on the cores that the model needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A start makes a million objects that stay, and Python would search them for garbage over and over.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    args = build_parser().parse_args(argv)
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except REFUSALS as error:
        print(f"retouche: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # Python flushes standard output again on exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return status
