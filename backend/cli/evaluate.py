"""`retouche evaluate`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli import shift
from backend.cli.arguments import add_pair, between, optional_pair
from backend.cli.reports import add_report_arguments, check_reports, deliver, metrics
from backend.errors import UserError
from backend.settings import Settings

if TYPE_CHECKING:
    from backend.batch.job import Progress
    from backend.testbed.report import Report

_COMMON = ("system", "sample", "without_match", "cache")
# The arguments of each way to evaluate. One from another way is refused, not ignored.
_ARGUMENTS = {
    "memory": ("memory", "by", "period", *_COMMON),
    "corpus": ("corpus", "domain", "paper", *_COMMON),
    "source": ("source", "reference", "output", "matches", "by"),
}


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "measure repair on a memory or a corpus, or score files of translations"
    parser = commands.add_parser("evaluate", help=summary, description=summary)
    own = parser.add_argument_group("your own memory")
    own.add_argument("--memory", help="hold units out of this memory, and say what repair gains on them")
    own.add_argument(
        "--period",
        choices=("year", "quarter", "month"),
        help="match each period's units only against what the memory held before it",
    )
    corpus = parser.add_argument_group("a corpus")
    corpus.add_argument(
        "--corpus", type=Path, metavar="FOLDER", help="of DOMAIN.memory.tsv and DOMAIN.dev.tsv"
    )
    corpus.add_argument("--domain", action="extend", nargs="+", default=[], help="default: all of them")
    corpus.add_argument(
        "--paper", action="store_true", help="follow the TM-LevT paper, and fill in its tables"
    )
    files = parser.add_argument_group("files")
    files.add_argument("--source", type=Path, metavar="FILE", help="a segment on each line, or a WMT file")
    files.add_argument("--reference", type=Path, metavar="FILE")
    files.add_argument(
        "--output",
        type=Path,
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE",
        help="translations to score; the others are tested against the first",
    )
    files.add_argument(
        "--matches", type=Path, metavar="FILE", help="the match that each translation was given"
    )
    add_pair(parser, required=False)
    parser.add_argument(
        "--system",
        action="extend",
        nargs="+",
        default=[],
        help="on a memory or a corpus: copy, a decoder of the model in use, or [NAME=]FOLDER[:DECODER]",
    )
    parser.add_argument(
        "--without-match", action="store_true", help="also translate each segment from scratch"
    )
    parser.add_argument(
        "--sample",
        type=between(1, 1_000_000),
        metavar="N",
        help="units of a memory or of each period; segments of each band of each domain",
    )
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="KEY",
        help="also score each value of a key, such as origlang or band,direction; may be repeated",
    )
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="where translations are kept")
    add_report_arguments(parser)
    shift.add_arguments(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    # Before Python 3.13, argparse makes an empty list of `--memory=--`.
    args.memory = "--" if args.memory == [] else args.memory
    if shift.wanted(args):
        return shift.run(args)
    way = next((way for way in _ARGUMENTS if getattr(args, way) is not None), None)
    if way is None:
        raise UserError(
            "bad_request", "Give --memory, --corpus, --test-set, or --source with --reference and --output."
        )
    for name in (name for names in _ARGUMENTS.values() for name in names):
        if getattr(args, name) and name not in _ARGUMENTS[way]:
            raise UserError("bad_request", f"--{name.replace('_', '-')} cannot be used with --{way}.")
    check_reports(args)
    return deliver({"memory": _memory, "corpus": _corpus, "source": _files}[way](args), args)


def _files(args: argparse.Namespace) -> Report:
    from backend.testbed.files import evaluate_files, read_test_set

    if not (args.reference and args.output):
        raise UserError("bad_request", "--source needs a --reference and an --output to score.")
    test_set = read_test_set(args.source, args.reference, args.matches, args.target_language or "")
    return evaluate_files(test_set, args.output, args.by, metrics(args))


def _memory(args: argparse.Namespace) -> Report:
    from backend.models import Models
    from backend.testbed.memory import evaluate_memory, only_pair
    from backend.testbed.repairers import choose_repairers
    from backend.testbed.repairing import Bench

    settings = Settings.from_environment()
    with settings.open_store() as store, _progress() as progress:
        pair = optional_pair(args) or only_pair(store, args.memory)
        store.pairs(args.memory, pair)
        repairers = choose_repairers(args.system, pair, Models(settings, store), memories=[args.memory])
        # Nothing is cached unasked: it would outlive the memory.
        bench = Bench(pair, repairers, args.without_match, args.cache, progress)
        return evaluate_memory(store, args.memory, bench, args.sample, args.period, args.by, metrics(args))


def _corpus(args: argparse.Namespace) -> Report:
    from backend.models import Models
    from backend.testbed.corpus import evaluate_corpus
    from backend.testbed.dev_sets import pair_of
    from backend.testbed.paper import decoder_of
    from backend.testbed.repairers import choose_repairers
    from backend.testbed.repairing import Bench

    if not args.corpus.is_dir():
        raise UserError("bad_file", f"There is no folder {args.corpus}.")
    settings, pair = Settings.from_environment(), optional_pair(args) or pair_of(args.corpus)
    repairers = choose_repairers(args.system, pair, Models(settings), decoder_of if args.paper else None)
    with _progress() as progress:
        bench = Bench(
            pair, repairers, args.without_match, args.cache or settings.home / "translations", progress
        )
        return evaluate_corpus(args.corpus, bench, args.domain, args.sample, args.paper, metrics(args))


@contextmanager
def _progress() -> Iterator[Progress]:
    from tqdm import tqdm

    with tqdm(desc="Translating", unit=" segments", leave=False, disable=None, delay=0.5) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
