"""Work on a whole stored document: checks, analysis, pre-translation and savings."""

from collections import defaultdict
from dataclasses import asdict
from datetime import date
from functools import partial
from pathlib import PurePath
from typing import Annotated, Literal

from pydantic import Field

from backend import schemas
from backend.projects.analysis import Analysis, analyse
from backend.projects.job import Job
from backend.projects.pretranslation import Options, Pretranslation
from backend.qa.checks import Checker
from backend.schemas import Reply
from backend.server.faults import Reworded
from backend.server.routes.documents import Findings, WireCount, permitted, to_wire
from backend.server.routing import Call, Download, Routes, safe_file_name
from tm_store.documents.document import BANDS, LOWEST_FUZZY, USUAL_FLOOR, Band, Document, band_of
from tm_store.documents.savings import Saving, Verdict, slices
from tm_store.documents.store import Documents

# Work on a whole stored document: checks, analysis and pre-translation.


routes = Routes()


class AnalysisOptions(schemas.Message):
    floor: int = Field(default=LOWEST_FUZZY, ge=LOWEST_FUZZY, le=100, alias="min")
    weights: dict[Band, Annotated[float, Field(ge=0, le=100)]] = Field(default={})  # percentages


class PretranslationOptions(schemas.Message):
    floor: int = Field(default=USUAL_FLOOR, ge=0, le=100, alias="min")
    decoder: Literal["sequential", "parallel", "copy"] | None = None
    machine: bool = False


class AnalysedBand(WireCount):
    band: Band
    weight: float
    weighted_words: float


class Analysed(WireCount):
    weighted_words: float
    bands: list[AnalysedBand]
    locked: WireCount
    min: int
    memories: list[str] = Field(description="those that were searched: one that has been deleted is not")
    notes: list[str]


class Pretranslated(Reply):
    segments: int
    exact: int
    exact_to_review: int
    repaired: int
    copied: int
    machine: int
    unmatched: int
    kept: int
    locked: int
    notes: list[Reworded]


@routes.add("POST", "/documents/{id}/check", pool="long")
def check_document(call: Call, id: int) -> Findings:
    """Run the quality checks on every row."""
    document = permitted(call, id, "read")
    job = Job.of(call.store, document, Documents(call.store).rows(id))
    return Findings(findings=to_wire(Checker(call.store, job).all()))


@routes.add("POST", "/documents/{id}/analysis", pool="long")
def analyse_document(call: Call, id: int, asked: AnalysisOptions) -> Analysed:
    """Count segments and words by match band. The bands sum to the total; locked rows are counted apart."""
    return Analysed.model_validate(_analysis(call, permitted(call, id, "read"), asked).to_wire())


@routes.add("POST", "/documents/{id}/analysis/csv", pool="long")
def download_analysis(call: Call, id: int, asked: AnalysisOptions) -> Download:
    """Download the analysis as CSV, with its weights."""
    document = permitted(call, id, "read")
    path = call.folder() / safe_file_name(f"{PurePath(document.name).stem}-analysis.csv")
    path.write_bytes(_analysis(call, document, asked).to_csv())
    return Download(path)


@routes.add("POST", "/documents/{id}/pretranslate", pool="long")
def pretranslate_document(call: Call, id: int, asked: PretranslationOptions) -> Pretranslated:
    """Fill in the empty rows that have a match of at least `min`, or all of them with `machine`.

    Repairs are drafts. The memory does not grow, and a row that someone changes meanwhile is left to them.
    """
    document, documents = permitted(call, id, "write"), Documents(call.store)
    rows = documents.rows(id)
    options = Options(asked.floor, asked.decoder, asked.machine)
    scheduled = partial(call.workers.scheduler.suggestions, call.suggester)
    job = Job.of(call.store, document, rows)
    work = Pretranslation(call.store, call.suggester, job, options, scheduled)
    work.summary.notes += job.notes
    for batch in work.batches(call.progress):
        _, filled = documents.fill(
            id, [(rows[at], translation) for at, translation in batch.items()], document
        )
        positions = {stored.position for stored in filled}
        for at, translation in batch.items():
            work.summary.count(translation if at in positions else None)
    return Pretranslated(**asdict(work.summary))


def _analysis(call: Call, document: Document, asked: AnalysisOptions) -> Analysis:
    job = Job.of(call.store, document, Documents(call.store).rows(document.id))
    return analyse(call.store, job, asked.floor, asked.weights, call.progress)


# What repairs have saved.


class SavingsScope(schemas.Query):
    document: schemas.Index | None = None
    memory: schemas.Name | None = None


class WireSaving(Reply):
    segments: int  # that were confirmed after a repair was offered
    accepted: int  # confirmed just as repaired
    closer: int  # to the repair than to the raw match
    further: int
    characters: int
    repair_distance: int
    match_distance: int


class BandSaving(WireSaving):
    band: Band


class DaySaving(WireSaving):
    day: date


class Savings(WireSaving):
    verdict: Verdict
    message: str
    bands: list[BandSaving]
    days: list[DaySaving]


@routes.add("GET", "/savings")
def report_savings(call: Call, asked: SavingsScope) -> Savings:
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
    return Savings(
        **asdict(total),
        verdict=verdict,
        message=message,
        bands=[
            BandSaving(band=band, **asdict(Saving.sum(by_band[band]))) for band in BANDS if band in by_band
        ],
        days=[DaySaving(day=day, **asdict(Saving.sum(by_day[day]))) for day in sorted(by_day)],
    )
