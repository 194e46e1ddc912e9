"""`retouche pretranslate`, `analyze` and `check`."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli.arguments import between, check_output
from backend.cli.delivering import Output, add_files, open_named
from backend.cli.documents import add_glossaries, add_memories
from backend.cli.terminal import one_line, print_json
from backend.decoders import DECODER_HELP, DECODERS
from backend.errors import UserError
from backend.progress import progress_bar
from backend.settings import Settings
from tm_store.files import write_whole
from tm_store.text.bands import BANDS, LOWEST_FUZZY, USUAL_FLOOR

if TYPE_CHECKING:
    from backend.projects.job import Job
    from backend.schemas import PretranslationSummary
    from tm_store.formats.base import Row
    from tm_store.formats.projects import OpenProject
    from tm_store.memory.store import Store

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
    summary = "fill in documents' empty segments from memories; repairs are marked as drafts"
    parser = commands.add_parser("pretranslate", help=summary, description=summary)
    add_files(parser)
    add_memories(parser)
    add_glossaries(parser)
    written = "a file, which may be FILE; a folder or a .zip for several; the return package for a package"
    parser.add_argument("-o", "--output", metavar="OUT", required=True, type=Path, help=written)
    _add_floor(parser, 0, USUAL_FLOOR, "the lowest score of a match that is used")
    parser.add_argument("--decoder", choices=DECODERS, help=DECODER_HELP)
    parser.add_argument("--machine", action="store_true", help="machine translate what has no such match")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    parser.set_defaults(run=run_pretranslate)

    summary = "count documents' segments and words by match band, as one job"
    parser = commands.add_parser("analyze", aliases=["analyse"], help=summary, description=summary)
    add_files(parser)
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

    summary = "check translated documents; exits 1 if there are findings"
    parser = commands.add_parser("check", help=summary, description=summary)
    add_files(parser)
    add_glossaries(parser)
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.set_defaults(run=run_check)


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
    from backend.projects.together import JointPretranslation
    from backend.repair.service import Suggester
    from backend.schemas import PretranslationOptions, PretranslationSummary
    from tm_store.documents.document import for_writing
    from tm_store.formats.projects import is_project

    several, settings = is_project(args.files), Settings.from_environment()
    if not several:
        check_output(args.output)
    with open_named(args, besides=args.output) as project:
        output = _output(args, project, several)
        rows = [[*file.rows] for _, file in project.files]
        with settings.open_store() as store, progress_bar("Pre-translating", "segments") as bar:
            options = PretranslationOptions(min=args.min, decoder=args.decoder, machine=args.machine)
            jobs = _jobs(store, project, args.memory, args.glossary)
            joint = JointPretranslation(store, Suggester(store, Models(settings, store)), jobs, options)
            for index, batch in joint.batches(bar.update):
                for at, filling in batch.items():
                    rows[index][at] = for_writing(
                        filling.put_in(rows[index][at]), filling.origin, filling.score
                    )
                    joint.works[index].count(filling)
        filled = [(place, file, own) for (place, file), own in zip(project.files, rows, strict=True)]
        output.write((place, file.written(own)) for place, file, own in filled)
    summary = joint.summary(project.passed_over)
    unmarked = [
        p.path for p, file, own in filled if not file.bilingual and any(r.state == "draft" for r in own)
    ]
    if unmarked:
        what = f"The format of {one_line(', '.join(unmarked))}" if several else "This format"
        opening = "the job" if several else "the file"
        summary.notes.append(f"{what} cannot mark drafts. To review them, open {opening} in the editor.")
    for place, file, own in filled:
        _print_warnings(own, file.bilingual, f"{place.path}: " if several else "")
    if args.json:
        return print_json((summary if several else PretranslationSummary.of(summary)).to_json())
    _print_summary(summary, args.output)
    return 0


def _jobs(
    store: Store, project: OpenProject, memories: Sequence[str], glossaries: Sequence[str]
) -> list[Job]:
    from backend.projects.job import Job

    return [Job.of_file(store, file, memories, glossaries, place.path) for place, file in project.files]


def _output(args: argparse.Namespace, project: OpenProject, several: bool) -> Output:
    """Where to write. Of a project, only a bilingual file may be replaced, as it keeps its source."""
    from tm_store.formats.registry import check_extension

    if not several:
        check_extension(args.output, project.files[0][1].format)
        return Output(args.output, "file")
    output = Output.of(args.output, [place for place, _ in project.files])
    sources = {file.path.resolve() for _, file in project.files if not file.bilingual}
    sources |= {path.resolve() for path in args.files if output.kind == "zip"}
    for path in (args.output, *(args.output / place.path for place, _ in project.files)):
        if path.resolve() in sources:
            raise UserError("bad_file", f"{path} is a source file, and would be lost. Write somewhere else.")
    return output


def _print_warnings(rows: Sequence[Row], noted: bool, file: str) -> None:
    """Count the warnings that the file has as notes, or else list them."""
    warned = [(number, row) for number, row in enumerate(rows, 1) if row.warnings]
    if warned and noted:
        count = f"Drafts with warnings, which are notes in the file: {len(warned):,}."
        print(f"retouche: {file}{count}", file=sys.stderr)
        return
    for number, row in warned:
        for warning in row.warnings:
            where = f"{file}segment {number} “{one_line(row.source.text, 50)}”"
            print(f"retouche: {where}: {one_line(warning.message)}", file=sys.stderr)


def _print_summary(summary: PretranslationSummary, output: Path) -> None:
    counts = [f"{count:,} {label}" for name, label in _COUNTS.items() if (count := getattr(summary, name))]
    for note in summary.notes:
        print(f"retouche: {note}", file=sys.stderr)
    print(f"Wrote {output}. Segments: {', '.join(counts)}.", file=sys.stderr)


def run_analyze(args: argparse.Namespace) -> int:
    from backend.projects.analysis import to_csv, to_table
    from backend.projects.together import analyse_together
    from backend.schemas import Analysis
    from tm_store.formats.projects import is_project

    several, printed = is_project(args.files), args.csv == Path("-")
    with open_named(args) as project:
        if args.csv and not printed:
            check_output(args.csv, besides=[*args.files, *(file.path for _, file in project.files)])
    with Settings.from_environment().open_store() as store, progress_bar("Analysing", "segments") as bar:
        jobs = _jobs(store, project, args.memory, ())
        analysis = analyse_together(store, jobs, project.passed_over, args.min, dict(args.weight), bar.update)
    for note in analysis.notes:
        print(f"retouche: {note}", file=sys.stderr)
    if printed:
        print(to_csv(analysis).decode().replace("\r\n", "\n"), end="")
        return 0
    if args.csv:
        write_whole(args.csv, to_csv(analysis))
    if args.json:
        print(json.dumps((analysis if several else Analysis.of(analysis)).to_json()))
        return 0
    for band, *cells in to_table(analysis):
        print(f"{band:<25}" + "".join(f"{cell:>15}" for cell in cells).rstrip())
    if several:
        print(f"\n{'Segments':>10}{'Words':>15}{'Weighted words':>15}  File")
        for file in analysis.files:
            print(f"{file.segments:>10}{file.words:>15}{file.weighted_words:>15.12g}  {one_line(file.name)}")
    return 0


def run_check(args: argparse.Namespace) -> int:
    from backend.projects.together import check_together
    from tm_store.formats.projects import is_project

    several = is_project(args.files)
    # Only a glossary needs the languages. Without them, the other checks are a little more lenient.
    with (
        open_named(args, languages_needed=bool(args.glossary)) as project,
        Settings.from_environment().open_store() as store,
    ):
        jobs = _jobs(store, project, (), args.glossary)
        found = check_together(store, jobs)
    for place, file in project.files:
        if not file.bilingual:
            what = place.path if several else "This format"
            print(f"retouche: {what} holds one language, so there is no target to check.", file=sys.stderr)
    described = []
    for job, findings in zip(jobs, found, strict=True):
        for finding in findings:
            row, number = job.rows[finding.position].row, finding.position + 1
            sides = {"key": row.key, "source": row.source.to_wire(), "target": row.target.to_wire()}
            file_name = {"file": job.name} if several else {}
            described.append({**file_name, "segment": number, **finding.to_json(), **sides})
            if not args.json:
                where = f"{job.name}: " * several + f"segment {number} “{one_line(row.source.text, 50)}”"
                print(f"{where}: {finding.code}: {one_line(finding.message)}")
    segments = sum(len(job.rows) for job in jobs)
    if args.json:
        left_out = {"passed_over": [file._asdict() for file in project.passed_over]} if several else {}
        print_json({"segments": segments, "findings": described, **left_out})
    else:
        name = project.name if len(args.files) > 1 else args.files[0]
        print(f"{name}: segments: {segments:,}; findings: {len(described):,}.", file=sys.stderr)
    return 1 if described or any(file.unreadable for file in project.passed_over) else 0
