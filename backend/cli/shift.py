"""The options of `retouche evaluate` for WMT test sets and fixed systems."""

from __future__ import annotations

import argparse

from backend.cli.arguments import between, optional_pair
from backend.cli.reports import check_reports, deliver, metrics
from backend.errors import UserError
from backend.settings import Settings

_OPTIONS = ("test_set", "origlang", "seed", "back_translated", "beam", "engine", "prefix", "no_end_token")
_FOR_MATCHES = ("period", "domain", "paper", "matches", "without_match")


def add_arguments(parser: argparse.ArgumentParser) -> None:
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


def wanted(args: argparse.Namespace) -> bool:
    from backend.testbed.shift.wmt import is_wmt

    given = [option for option in _OPTIONS if getattr(args, option) is not None]
    if args.memory is not None or args.corpus is not None:
        if given:
            flag = given[0].replace("_", "-")
            raise UserError("bad_request", f"--{flag} is for test sets, not for --memory or --corpus.")
        return False
    files = filter(None, (args.source, args.reference, *args.output))
    return bool(given or args.system) or any(map(is_wmt, files))


def run(args: argparse.Namespace) -> int:
    from backend.testbed.shift.editions import read_edition, reference_beside
    from backend.testbed.shift.outputs import read_outputs, submissions
    from backend.testbed.shift.series import Choice, Series, find_editions
    from backend.testbed.shift.study import study
    from backend.testbed.shift.systems import Decoding, open_system

    for name in _FOR_MATCHES:
        if getattr(args, name):
            raise UserError("bad_request", f"--{name.replace('_', '-')} cannot be used with a test set.")
    check_reports(args)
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
    measures = (args.metric or ()) if args.test_set else metrics(args)
    report = study(series, systems, outputs, args.by, args.back_translated or (), measures, with_figures)
    return deliver(report, args)
