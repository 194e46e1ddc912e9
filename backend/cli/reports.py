"""How the commands of the testbed hand over a report."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli.listing import print_json

if TYPE_CHECKING:
    from backend.testbed.report import Report


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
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


def metrics(args: argparse.Namespace) -> Sequence[str]:
    from backend.testbed.scoring import METRICS

    return args.metric or METRICS


def check_reports(args: argparse.Namespace) -> None:
    """Refuses now what would otherwise fail after all the translating."""
    from backend.testbed.comet import find_comet
    from backend.testbed.writing import check_destination

    if "comet" in (args.metric or ()):
        find_comet()
    for path in args.report:
        check_destination(path)


def deliver(report: Report, args: argparse.Namespace) -> int:
    """Returns the exit status. The scores are printed first, so that a file that fails loses nothing."""
    from backend.testbed.writing import as_text, save

    if args.json:
        print_json(report.scores)
        for warning in report.warnings:
            print(f"retouche: warning: {warning}", file=sys.stderr)
    else:
        print(as_text(report))
    for path in args.report:
        save(report, path)
    return 0
