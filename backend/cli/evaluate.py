"""`retouche evaluate`."""

from __future__ import annotations

import argparse
from pathlib import Path

from backend.cli.reports import add_report_arguments, check_reports, deliver


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "score translations"
    parser = commands.add_parser("evaluate", help=summary, description=summary)
    parser.add_argument("--source", type=Path, required=True)
    parser.add_argument("--reference", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, action="extend", nargs="+")
    parser.add_argument("--by", action="append", default=[])
    add_report_arguments(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from backend.testbed.plain import read_lines
    from backend.testbed.report import Report
    from backend.testbed.scoring import Scorer
    from backend.testbed.tables import method, score_plots, score_table
    from backend.testbed.testset import Case, Output, TestSet

    check_reports(args)
    cases = [*map(Case, read_lines(args.source), read_lines(args.reference))]
    test_set = TestSet(str(args.source), cases)
    outputs = [Output(str(path), read_lines(path)) for path in args.output]
    scores = Scorer(test_set, outputs).scores(test_set.slices(*args.by), outputs[0].system)
    rows = [score.to_wire() for score in scores]
    tables, figures = [score_table("Scores", scores)], score_plots("BLEU", scores)
    return deliver(Report(test_set.name, rows, tables, figures, method=method(scores)), args)
