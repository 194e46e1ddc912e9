"""The analysis that a job is quoted from: segments and words in each match band."""

import csv
import io
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from backend.projects.job import Job, Progress, searchable
from backend.repair.suggestion import MATCHES
from tm_store.documents.document import BANDS, LOWEST_FUZZY, Band, Count, band_of, context_of
from tm_store.memory.store import Store
from tm_store.text.unit import EXACT_SCORE

#: The percentage of the full word rate that each band is paid.
WEIGHTS: Mapping[Band, float] = dict(zip(BANDS, (10, 30, 30, 50, 60, 70, 100, 100), strict=True))
_UNMATCHED = ("repetitions", "new")


@dataclass(frozen=True)
class Analysis:
    bands: Mapping[Band, Count]
    locked: Count  # in no band, and not in the total
    floor: int
    weights: Mapping[Band, float]
    memories: Sequence[str]  # that were searched
    notes: Sequence[str]

    def to_wire(self) -> dict[str, Any]:
        bands: list[dict[str, Any]] = [
            {
                "band": band,
                **count._asdict(),
                "weight": self.weights[band],
                "weighted_words": round(count.words * self.weights[band] / 100, 2),
            }
            for band, count in self.bands.items()
        ]
        sums = ("segments", "words", "weighted_words")
        totals = {figure: round(sum(band[figure] for band in bands), 2) for figure in sums}
        searched = {"min": self.floor, "memories": [*self.memories], "notes": [*self.notes]}
        return totals | {"bands": bands, "locked": self.locked._asdict(), **searched}

    def table(self) -> list[list[str]]:
        """No cell holds a user's text, so a spreadsheet can take none for a formula."""
        wire = self.to_wire()
        rows: list[list[str | float]] = [
            ["Band", "Segments", "Words", "Weight (%)", "Weighted words"],
            *([*band.values()] for band in wire["bands"]),
            ["total", wire["segments"], wire["words"], "", wire["weighted_words"]],
            *([["locked (not in the total)", *self.locked, "", ""]] if self.locked.segments else []),
        ]
        return [[cell if isinstance(cell, str) else f"{cell:.12g}" for cell in row] for row in rows]

    def to_csv(self) -> bytes:
        text = io.StringIO()
        csv.writer(text).writerows(self.table())
        return text.getvalue().encode()


def analyse(
    store: Store,
    job: Job,
    floor: int = LOWEST_FUZZY,
    weights: Mapping[Band, float] = WEIGHTS,
    progress: Progress | None = None,
) -> Analysis:
    """A match under `floor` counts as new. A repetition with an exact match counts as that match."""
    bands, locked = dict.fromkeys(BANDS, Count()), Count()
    inexact: set[Hashable] = set()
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
    return Analysis(bands, locked, floor, {**WEIGHTS, **weights}, job.memories, notes)


def _best_score(store: Store, job: Job, at: int, floor: int) -> int:
    """Of as many matches as the editor is given, since penalties may put the nearest one second."""
    source = job.rows[at].row.source
    if not searchable(source):
        return 0
    matches = store.lookup(source, job.memories, job.pair, MATCHES, floor, context_of(job.rows, at))
    return matches[0].score if matches else 0
