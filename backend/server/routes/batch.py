"""Work on a whole stored document: checks, analysis, pre-translation and savings."""

from collections import defaultdict
from datetime import date
from functools import partial
from pathlib import PurePath

from backend import schemas
from backend.projects.analysis import analyse, to_csv
from backend.projects.checking import Checker
from backend.projects.job import Job, project_jobs
from backend.projects.together import pretranslate_stored
from backend.server.rest import Call, Download, Routes
from backend.server.routes.documents import may_read, permitted
from tm_store.documents.document import Document
from tm_store.documents.savings import Saving, slices
from tm_store.documents.store import Documents
from tm_store.files import safe_file_name
from tm_store.text.bands import BANDS, Band, band_of

batch_routes = Routes("batch")


@batch_routes.add("POST", "/documents/{id}/check", pool="long")
def check_document(call: Call, id: int) -> schemas.Findings:
    """Run the quality checks on every row. Repetitions are compared throughout the document's project."""
    document = permitted(call, id, "read")
    others = (
        each
        for each in Documents(call.store).of_project(document)
        if each.id != id and may_read(call.access, each)
    )
    jobs = project_jobs(call.store, sorted([document, *others], key=lambda each: each.id))
    own = next(job for job in jobs if job.document == id)
    return schemas.Findings(findings=Checker(call.store, own).all(jobs))


@batch_routes.add("POST", "/documents/{id}/analysis", pool="long")
def analyse_document(call: Call, id: int, asked: schemas.AnalysisOptions) -> schemas.Analysis:
    """Count segments and words by match band. The bands sum to the total; locked rows are counted apart."""
    return _analysis(call, permitted(call, id, "read"), asked)


@batch_routes.add("POST", "/documents/{id}/analysis/csv", pool="long")
def download_analysis(call: Call, id: int, asked: schemas.AnalysisOptions) -> Download:
    """Download the analysis as CSV, with its weights."""
    document = permitted(call, id, "read")
    path = call.folder() / safe_file_name(f"{PurePath(document.name).stem}-analysis.csv")
    path.write_bytes(to_csv(_analysis(call, document, asked)))
    return Download(path)


@batch_routes.add("POST", "/documents/{id}/pretranslate", pool="long")
def pretranslate_document(
    call: Call, id: int, asked: schemas.PretranslationOptions
) -> schemas.PretranslationSummary:
    """Fill in the empty rows that have a match of at least `min`, or all of them with `machine`.

    Repairs are drafts. The memory does not grow, and a row that someone changes meanwhile is left to them.
    """
    document = permitted(call, id, "write")
    scheduled = partial(call.suggester.suggestions, decode=call.workers.scheduler.finish)
    return (
        pretranslate_stored(call.store, call.suggester, [document], asked, call.progress, scheduled)
        .works[0]
        .summary
    )


def _analysis(call: Call, document: Document, asked: schemas.AnalysisOptions) -> schemas.Analysis:
    job = Job.of(call.store, document, Documents(call.store).rows(document.id))
    return analyse(call.store, job, asked.floor, asked.weights, call.progress)


savings_routes = Routes("savings")


@savings_routes.add("GET", "/savings")
def report_savings(call: Call, asked: schemas.SavingsQuery) -> schemas.Savings:
    """Sum the edit distance, in characters, from confirmed targets to their repairs and to their raw matches.

    It covers all that the caller may read, or one `document`, or the documents that write to one `memory`.
    """
    call.access.require("read", [asked.memory] if asked.memory else [])
    if asked.document is not None:
        permitted(call, asked.document, "read")
    by_band: defaultdict[Band, list[Saving]] = defaultdict(list)
    by_day: defaultdict[date, list[Saving]] = defaultdict(list)
    for part in slices(call.store.database, asked.document):
        if asked.memory in (None, part.memory) and call.access.allows("read", part.memory):
            by_band[band_of(part.score)].append(part.saving)
            by_day[part.day].append(part.saving)
    total = Saving.sum(map(Saving.sum, by_day.values()))
    verdict, message = total.verdict()
    bands = [schemas.BandSaving.of(Saving.sum(by_band[band]), band=band) for band in BANDS if band in by_band]
    days = [schemas.DaySaving.of(Saving.sum(by_day[day]), day=day) for day in sorted(by_day)]
    return schemas.Savings.of(total, verdict=verdict, message=message, bands=bands, days=days)
