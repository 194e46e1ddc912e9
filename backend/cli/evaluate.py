"""`retouche evaluate`: on a memory, a corpus, files of translations, or WMT test sets."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli.arguments import add_pair, between, optional_pair
from backend.cli.terminal import print_json
from backend.errors import UserError
from backend.progress import progress_bar
from backend.settings import Settings

if TYPE_CHECKING:
    from backend.evaluation.report import Report


_COMMON = ("system", "sample", "without_match", "cache")
# The arguments of each way to evaluate. One from another way is refused, not ignored.
_ARGUMENTS = {
    "memory": ("memory", "by", "period", *_COMMON),
    "corpus": ("corpus", "domain", "paper", *_COMMON),
    "source": ("source", "reference", "output", "matches", "by"),
}
_FOR_TEST_SETS = (
    "test_set",
    "origlang",
    "seed",
    "back_translated",
    "beam",
    "engine",
    "prefix",
    "no_end_token",
)
_FOR_MATCHES = ("period", "domain", "paper", "matches", "without_match")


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
        help="on a memory or a corpus: a decoder, as for `translate`, or [NAME=]FOLDER[:DECODER]",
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
    _add_report_arguments(parser)
    _add_test_set_arguments(parser)
    parser.set_defaults(run=run)


def _add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--metric",
        action="extend",
        nargs="+",
        choices=("bleu", "chrf", "ter", "comet"),
        type=str.lower,
        help="BLEU and chrF are always measured; by default TER is too",
    )
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    parser.add_argument(
        "--report",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also write the whole report, as .html with plots or as .json; may be repeated",
    )


def _add_test_set_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "WMT test sets, by year and original language",
        "Here a --system is `retouche`, or a Hugging Face translation model by name or folder. "
        "--by takes year, origlang and direction, and --sample counts the segments of each set. "
        "With --test-set, TER is measured only if --metric asks for it.",
    )
    group.add_argument(
        "--test-set",
        action="extend",
        nargs="+",
        metavar="SET",
        help="a source in SGML, a file in XML, a folder of those, or a name of sacreBLEU's such as wmt19",
    )
    group.add_argument(
        "--origlang", action="append", metavar="LANGUAGE", help="keep only text first written in this"
    )
    group.add_argument("--seed", type=between(0, 2**32), help="of the sample; default: 1")
    group.add_argument(
        "--back-translated",
        action="append",
        metavar="SYSTEM",
        help="mark a system or an output as trained with back-translation; may be repeated",
    )
    group.add_argument("--beam", type=between(1, 64), help="for Hugging Face models; default: 4")
    group.add_argument(
        "--engine",
        choices=("ctranslate2", "transformers"),
        help="default: CTranslate2 in int8 if it can convert the model",
    )
    group.add_argument("--prefix", metavar="TEXT", help="put before each source, instead of the model's own")
    group.add_argument(
        "--no-end-token",
        action="store_true",
        default=None,
        help="leave </s> off each source, as T5's tokenizer did until mid-2020",
    )


def run(args: argparse.Namespace) -> int:
    # Before Python 3.13, argparse makes an empty list of `--memory=--`.
    args.memory = "--" if args.memory == [] else args.memory
    if _is_test_set(args):
        return _deliver(_test_sets(args), args)
    way = next((way for way in _ARGUMENTS if getattr(args, way) is not None), None)
    if way is None:
        raise UserError(
            "bad_request", "Give --memory, --corpus, --test-set, or --source with --reference and --output."
        )
    for name in (name for names in _ARGUMENTS.values() for name in names):
        if getattr(args, name) and name not in _ARGUMENTS[way]:
            raise UserError("bad_request", f"--{name.replace('_', '-')} cannot be used with --{way}.")
    _check_reports(args)
    return _deliver({"memory": _memory, "corpus": _corpus, "source": _files}[way](args), args)


def _is_test_set(args: argparse.Namespace) -> bool:
    """Whether the arguments ask for WMT test sets. It refuses their options on a memory or a corpus."""
    from backend.evaluation.shift.wmt import is_wmt

    given = [option for option in _FOR_TEST_SETS if getattr(args, option) is not None]
    if args.memory is not None or args.corpus is not None:
        if given:
            flag = given[0].replace("_", "-")
            raise UserError("bad_request", f"--{flag} is for test sets, not for --memory or --corpus.")
        return False
    files = filter(None, (args.source, args.reference, *args.output))
    return bool(given or args.system) or any(map(is_wmt, files))


def _files(args: argparse.Namespace) -> Report:
    from backend.evaluation.files import evaluate_files, read_test_set

    if not (args.reference and args.output):
        raise UserError("bad_request", "--source needs a --reference and an --output to score.")
    test_set = read_test_set(args.source, args.reference, args.matches, args.target_language or "")
    return evaluate_files(test_set, args.output, args.by, _metrics(args))


def _memory(args: argparse.Namespace) -> Report:
    from backend.evaluation.memory import evaluate_memory
    from backend.evaluation.repairers import Bench, choose_repairers
    from backend.models.loading import Models

    settings = Settings.from_environment()
    with settings.open_store() as store, progress_bar("Translating", "segments") as bar:
        pair = optional_pair(args) or store.only_pair(args.memory)
        store.pairs(args.memory, pair)
        repairers = choose_repairers(args.system, pair, Models(settings, store), memories=[args.memory])
        # Nothing is cached unasked: it would outlive the memory.
        bench = Bench(pair, repairers, args.without_match, args.cache, bar.update)
        return evaluate_memory(store, args.memory, bench, args.sample, args.period, args.by, _metrics(args))


def _corpus(args: argparse.Namespace) -> Report:
    from backend.evaluation.corpus import evaluate_corpus, pair_of
    from backend.evaluation.paper import decoder_of
    from backend.evaluation.repairers import Bench, choose_repairers
    from backend.models.loading import Models

    if not args.corpus.is_dir():
        raise UserError("bad_file", f"There is no folder {args.corpus}.")
    settings, pair = Settings.from_environment(), optional_pair(args) or pair_of(args.corpus)
    repairers = choose_repairers(args.system, pair, Models(settings), decoder_of if args.paper else None)
    with progress_bar("Translating", "segments") as bar:
        bench = Bench(
            pair, repairers, args.without_match, args.cache or settings.home / "translations", bar.update
        )
        return evaluate_corpus(args.corpus, bench, args.domain, args.sample, args.paper, _metrics(args))


def _test_sets(args: argparse.Namespace) -> Report:
    from backend.evaluation.shift.editions import find_editions, read_edition, reference_beside
    from backend.evaluation.shift.series import Choice, Series, read_outputs, submissions
    from backend.evaluation.shift.study import study
    from backend.evaluation.shift.systems import Decoding, open_system

    for name in _FOR_MATCHES:
        if getattr(args, name):
            raise UserError("bad_request", f"--{name.replace('_', '-')} cannot be used with a test set.")
    _check_reports(args)
    pair = optional_pair(args)
    if bool(args.test_set) == bool(args.source) or (args.test_set and args.reference):
        raise UserError("bad_request", "Give either --test-set, or --source with its --reference.")
    if args.test_set:
        editions = find_editions(args.test_set, pair)
    else:
        editions = [read_edition(args.source, args.reference or reference_beside(args.source, pair), pair)]
    series = Series(editions, Choice(args.origlang or (), args.sample, 1 if args.seed is None else args.seed))
    outputs = read_outputs(args.output, series) if args.output else [] if args.system else submissions(series)
    decoding = Decoding(args.beam or Decoding.beam, args.engine, args.prefix, not args.no_end_token)
    cache = args.cache or Settings.from_environment().home / "translations"
    systems = [open_system(name, series.pair(), decoding, cache) for name in dict.fromkeys(args.system)]
    with_figures = any(path.suffix.lower() != ".json" for path in args.report)
    # TER would take minutes for each system over a decade of news.
    measures = (args.metric or ()) if args.test_set else _metrics(args)
    return study(series, systems, outputs, args.by, args.back_translated or (), measures, with_figures)


def _metrics(args: argparse.Namespace) -> Sequence[str]:
    from backend.evaluation.scoring import METRICS

    return args.metric or METRICS


def _check_reports(args: argparse.Namespace) -> None:
    """Refuses now what would otherwise fail after all the translating."""
    from backend.evaluation.comet import find_comet
    from backend.evaluation.report import check_destination

    if "comet" in (args.metric or ()):
        find_comet()
    for path in args.report:
        check_destination(path)


def _deliver(report: Report, args: argparse.Namespace) -> int:
    """Prints the scores and then saves the reports, so that a file that fails loses nothing."""
    from backend.evaluation.report import as_text, save

    if args.json:
        print_json(report.scores)
        for warning in report.warnings:
            print(f"retouche: warning: {warning}", file=sys.stderr)
    else:
        print(as_text(report))
    for path in args.report:
        save(report, path)
    return 0
