"""`retouche pretranslate`, `analyze` and `check`."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli import documents
from backend.cli.arguments import between
from backend.cli.documents import add_file, add_glossaries, add_memories, check_output, open_named
from backend.cli.terminal import one_line
from backend.decoders import DECODER_HELP, DECODERS
from backend.progress import progress_bar
from backend.settings import Settings
from tm_store.files import write_whole
from tm_store.text.bands import BANDS, LOWEST_FUZZY, USUAL_FLOOR

if TYPE_CHECKING:
    from backend.schemas import PretranslationSummary
    from tm_store.formats.base import Row

_COUNTS = {
    "exact": "exact",
    "exact_to_review": "exact but left as drafts",
    "repaired": "repaired (drafts)",
    "copied": "fuzzy and not repaired (drafts)",
    "machine": "machine translated (drafts)",
    "unmatched": "without a match",
    "kept": "translated already",
    "locked": "locked",
}


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "fill in a document's empty segments from memories; repairs are marked as drafts"
    parser = commands.add_parser("pretranslate", help=summary, description=summary)
    add_file(parser)
    add_memories(parser)
    add_glossaries(parser)
    parser.add_argument("-o", "--output", metavar="OUT", required=True, type=Path, help="it may be FILE")
    _add_floor(parser, 0, USUAL_FLOOR, "the lowest score of a match that is used")
    parser.add_argument("--decoder", choices=DECODERS, help=DECODER_HELP)
    parser.add_argument("--machine", action="store_true", help="machine translate what has no such match")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    parser.set_defaults(run=run_pretranslate)

    summary = "count a document's segments and words by match band"
    parser = commands.add_parser("analyze", aliases=["analyse"], help=summary, description=summary)
    add_file(parser)
    add_memories(parser)
    _add_floor(parser, LOWEST_FUZZY, LOWEST_FUZZY, "a match under this score counts as new")
    parser.add_argument(
        "--weight",
        metavar="BAND=PERCENT",
        type=_weight,
        action="append",
        default=[],
        help="a band's share of the word rate, e.g. 85-94=60; may be repeated",
    )
    parser.add_argument("--json", action="store_true", help="print the analysis as JSON")
    parser.add_argument("--csv", metavar="OUT", type=Path, help="also write it as CSV; - is standard output")
    parser.set_defaults(run=run_analyze)

    summary = "check a translated document; exits 1 if there are findings"
    parser = commands.add_parser("check", help=summary, description=summary)
    add_file(parser)
    add_glossaries(parser)
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.set_defaults(run=run_check)

    documents.register(commands)


def _add_floor(parser: argparse.ArgumentParser, lowest: int, default: int, meaning: str) -> None:
    parser.add_argument(
        "--min", metavar="SCORE", type=between(lowest, 100), default=default, help=f"{meaning} ({default})"
    )


def _weight(text: str) -> tuple[str, float]:
    band, _, percent = text.partition("=")
    try:
        weight = float(percent.removesuffix("%").replace(",", "."))
    except ValueError:
        weight = -1
    if band not in BANDS or not 0 <= weight <= 100:
        raise argparse.ArgumentTypeError(f"must be one of {', '.join(BANDS)}, then =, then 0 to 100")
    return band, weight


def run_pretranslate(args: argparse.Namespace) -> int:
    from backend.models.loading import Models
    from backend.projects.job import Job
    from backend.projects.pretranslation import Pretranslation
    from backend.repair.service import Suggester
    from backend.schemas import PretranslationOptions
    from tm_store.documents.document import for_writing
    from tm_store.formats.registry import check_extension

    check_output(args.output)
    file, settings = open_named(args), Settings.from_environment()
    check_extension(args.output, file.format)
    rows = [*file.rows]
    with settings.open_store() as store, progress_bar("Pre-translating", "segments") as bar:
        job = Job.of_file(store, file, args.memory, args.glossary)
        options = PretranslationOptions(min=args.min, decoder=args.decoder, machine=args.machine)
        work = Pretranslation(store, Suggester(store, Models(settings, store)), job, options)
        for batch in work.batches(bar.update):
            for at, translation in batch.items():
                rows[at] = for_writing(translation.put_in(rows[at]), translation.origin, translation.score)
                work.count(translation)
    write_whole(args.output, file.written(rows))
    if not file.bilingual and any(row.state == "draft" for row in rows):
        work.summary.notes.append(
            "This format cannot mark drafts. To review them, open the file in the editor."
        )
    _print_warnings(rows, file.bilingual)
    if args.json:
        print(json.dumps(work.summary.to_json(), ensure_ascii=False))
    else:
        _print_summary(work.summary, args.output)
    return 0


def _print_warnings(rows: Sequence[Row], noted: bool) -> None:
    """Count the warnings that the file has as notes, or else list them."""
    warned = [(number, row) for number, row in enumerate(rows, 1) if row.warnings]
    if warned and noted:
        print(
            f"retouche: Drafts with warnings, which are notes in the file: {len(warned):,}.", file=sys.stderr
        )
        return
    for number, row in warned:
        for warning in row.warnings:
            where = f"segment {number} “{one_line(row.source.text, 50)}”"
            print(f"retouche: {where}: {one_line(warning.message)}", file=sys.stderr)


def _print_summary(summary: PretranslationSummary, output: Path) -> None:
    counts = [f"{count:,} {label}" for name, label in _COUNTS.items() if (count := getattr(summary, name))]
    for note in summary.notes:
        print(f"retouche: {note}", file=sys.stderr)
    print(f"Wrote {output}. Segments: {', '.join(counts)}.", file=sys.stderr)


def run_analyze(args: argparse.Namespace) -> int:
    from backend.projects.analysis import analyse, to_csv, to_table
    from backend.projects.job import Job

    printed = args.csv == Path("-")
    if args.csv and not printed:
        check_output(args.csv, besides=args.file)
    file = open_named(args)
    with Settings.from_environment().open_store() as store, progress_bar("Analysing", "segments") as bar:
        job = Job.of_file(store, file, args.memory, ())
        analysis = analyse(store, job, args.min, dict(args.weight), bar.update)
    for note in analysis.notes:
        print(f"retouche: {note}", file=sys.stderr)
    if printed:
        print(to_csv(analysis).decode().replace("\r\n", "\n"), end="")
        return 0
    if args.csv:
        write_whole(args.csv, to_csv(analysis))
    if args.json:
        print(json.dumps(analysis.to_json()))
    else:
        for band, *cells in to_table(analysis):
            print(f"{band:<25}" + "".join(f"{cell:>15}" for cell in cells).rstrip())
    return 0


def run_check(args: argparse.Namespace) -> int:
    from backend.projects.checking import Checker
    from backend.projects.job import Job

    # Only a glossary needs the languages. Without them, the other checks are a little more lenient.
    file = open_named(args, languages_needed=bool(args.glossary))
    with Settings.from_environment().open_store() as store:
        job = Job.of_file(store, file, (), args.glossary)
        findings = Checker(store, job).all()
    if not file.bilingual:
        print("retouche: This format holds one language, so there is no target to check.", file=sys.stderr)
    described = []
    for finding in findings:
        row = job.rows[finding.position].row
        sides = {"key": row.key, "source": row.source.to_wire(), "target": row.target.to_wire()}
        described.append({"segment": finding.position + 1, **finding.to_json(), **sides})
        if not args.json:
            where = f"segment {finding.position + 1} “{one_line(row.source.text, 50)}”"
            print(f"{where}: {finding.code}: {one_line(finding.message)}")
    if args.json:
        print(json.dumps({"segments": len(job.rows), "findings": described}, ensure_ascii=False))
    else:
        print(f"{args.file}: segments: {len(job.rows):,}; findings: {len(findings):,}.", file=sys.stderr)
    return 1 if findings else 0
