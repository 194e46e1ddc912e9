"""The analysis that a job is quoted from: segments and words in each match band."""

import csv
import io
from collections.abc import Hashable, Mapping, Sequence

from backend import schemas
from backend.projects.job import Job, Progress, searchable
from backend.repair.request import MATCHES
from tm_store.documents.document import Count, context_of
from tm_store.memory.store import Store
from tm_store.text.bands import BANDS, LOWEST_FUZZY, Band, band_of
from tm_store.text.unit import EXACT_SCORE

#: The percentage of the full word rate that each band is paid.
WEIGHTS: Mapping[Band, float] = dict(zip(BANDS, (10, 30, 30, 50, 60, 70, 100, 100), strict=True))
_UNMATCHED = ("repetitions", "new")


def analyse(
    store: Store,
    job: Job,
    floor: int = LOWEST_FUZZY,
    weights: Mapping[Band, float] = WEIGHTS,
    progress: Progress | None = None,
    inexact: set[Hashable] | None = None,
) -> schemas.Analysis:
    """Counts the job's segments and words in each band. Locked rows are in no band, and not in the total.

    A match under `floor` counts as new. A repetition with an exact match counts as that match.
    `inexact` holds the shapes of earlier files' sources that had no exact match, and gains this job's.
    """
    bands, locked = dict.fromkeys(BANDS, Count()), Count()
    inexact = set() if inexact is None else inexact
    for at, stored in enumerate(job.rows):
        row, words = stored.row, stored.words
        band: Band = "repetitions"
        if row.locked:
            locked = locked.plus(1, words)
            continue
        if row.source.shape not in inexact:
            score = _best_score(store, job, at, floor)
            band = band_of(score)
            if score < EXACT_SCORE:
                inexact.add(row.source.shape)
        bands[band] = bands[band].plus(1, words)
        if progress:
            progress(at + 1, len(job.rows))
    notes, matched = job.notes, any(count.segments for band, count in bands.items() if band not in _UNMATCHED)
    if not (matched or any(next(store.units(memory, job.pair), None) for memory in job.memories)):
        notes.append(f"No memory of this document has any {job.pair} units, so nothing can match.")
    paid = [weighed(band, count, weights.get(band, WEIGHTS[band])) for band, count in bands.items()]
    return schemas.Analysis(
        segments=sum(band.segments for band in paid),
        words=sum(band.words for band in paid),
        weighted_words=round(sum(band.weighted_words for band in paid), 2),
        bands=paid,
        locked=schemas.Count.of(locked),
        min=floor,
        memories=[*job.memories],
        notes=notes,
    )


def to_table(analysis: schemas.Analysis) -> list[list[str]]:
    """The analysis as rows of cells. None holds a user's text, so none can be taken for a formula."""
    rows: list[Sequence[str | float]] = [("Band", "Segments", "Words", "Weight (%)", "Weighted words")]
    for band in analysis.bands:
        rows.append((band.band, band.segments, band.words, band.weight, band.weighted_words))
    rows.append(("total", analysis.segments, analysis.words, "", analysis.weighted_words))
    if analysis.locked.segments:
        rows.append(("locked (not in the total)", analysis.locked.segments, analysis.locked.words, "", ""))
    return [[cell if isinstance(cell, str) else f"{cell:.12g}" for cell in row] for row in rows]


def to_csv(analysis: schemas.Analysis) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(to_table(analysis))
    return text.getvalue().encode()


def weighed(band: Band, count: Count, weight: float) -> schemas.AnalysisBand:
    weighted_words = round(count.words * weight / 100, 2)
    return schemas.AnalysisBand.of(count, band=band, weight=weight, weighted_words=weighted_words)


def _best_score(store: Store, job: Job, at: int, floor: int) -> int:
    """The best score of as many matches as the editor is given: penalties may put the nearest second."""
    source = job.rows[at].row.source
    if not searchable(source):
        return 0
    matches = store.lookup(source, job.memories, job.pair, MATCHES, floor, context_of(job.rows, at))
    return matches[0].score if matches else 0
