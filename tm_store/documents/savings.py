"""What repairs saved: how far each confirmed text is from the repair, and from the raw match."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import date
from typing import Literal

from rapidfuzz.distance import Levenshtein
from sqlalchemy import Connection, case, delete, func, insert, select

from tm_store.db.database import Database
from tm_store.db.schema import savings
from tm_store.documents.document import Document, Offer, StoredRow
from tm_store.text.segment import Segment

MIN_SEGMENTS = 10  # for a verdict
MIN_SAVED = 0.05  # of the editing that the raw matches needed, to call it help

Verdict = Literal["helped", "did_not_help", "too_few"]


@dataclass(frozen=True)
class Saving:
    """Sums over confirmed segments. Distances are in characters, and an inline code is one."""

    segments: int = 0
    accepted: int = 0  # confirmed just as repaired
    closer: int = 0  # to the repair than to the raw match
    further: int = 0
    characters: int = 0
    repair_distance: int = 0
    match_distance: int = 0

    @classmethod
    def sum(cls, parts: Iterable["Saving"]) -> "Saving":
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))

    def verdict(self) -> tuple[Verdict, str]:
        if not self.segments:
            return "too_few", "No segment with a repair has been confirmed yet, so there is nothing to tell."
        saved = self.match_distance - self.repair_distance
        # One long segment must not outweigh many that the repair made worse.
        helped = saved > MIN_SAVED * self.match_distance and self.closer > self.further
        figures = (
            f"{self.repair_distance:,} characters of editing, against {self.match_distance:,} from the raw "
            f"matches. The repair was closer in {self.closer:,} of {self.segments:,}, and further in "
            f"{self.further:,}."
        )
        if self.segments < MIN_SEGMENTS:
            so_far = "have saved work" if helped else "did not save work"
            return (
                "too_few",
                f"Too few segments to tell (under {MIN_SEGMENTS}). So far repairs {so_far}: {figures}",
            )
        if helped:
            return "helped", f"Repairs saved {saved / self.match_distance:.0%} of the editing: {figures}"
        return "did_not_help", f"Repairs did not save work: {figures}"


@dataclass(frozen=True)
class Slice:
    memory: str
    day: date  # in UTC
    score: int
    saving: Saving


def record(connection: Connection, document: Document, confirmed: StoredRow, day: date) -> None:
    """Record what a row's repair saved. A row that is confirmed again counts once, with its last text."""
    if (offer := confirmed.offer) is None:
        return
    place = {"document_id": document.id, "position": confirmed.position}
    connection.execute(delete(savings).filter_by(**place))
    if confirmed.origin == "machine" or not _is_repair(offer):
        return
    target = _characters(confirmed.row.target)
    connection.execute(
        insert(savings).values(
            **place,
            memory=document.memories[0],
            day=day,
            score=offer.score,
            characters=len(target),
            repair_distance=Levenshtein.distance(_characters(offer.repair), target),
            match_distance=Levenshtein.distance(_characters(offer.match), target),
        )
    )


def slices(database: Database, document_id: int | None = None) -> list[Slice]:
    repair, match = savings.c.repair_distance, savings.c.match_distance
    groups = savings.c.memory, savings.c.day, savings.c.score
    counts = (func.count(case((test, 1))) for test in (repair == 0, repair < match, repair > match))
    sums = map(func.sum, (savings.c.characters, repair, match))
    query = select(*groups, func.count(), *counts, *sums).group_by(*groups)
    if document_id is not None:
        query = query.where(savings.c.document_id == document_id)
    with database.reading() as connection:
        found = connection.execute(query).all()
    return [Slice(memory, day, score, Saving(*figures)) for memory, day, score, *figures in found]


def _is_repair(offer: Offer) -> bool:
    """Whether the match's words were changed. Tags and spacing are fitted to the source without a model."""
    repair, match = ("".join(side.text.split()) for side in (offer.repair, offer.match))
    return bool(repair and match) and repair != match


def _characters(segment: Segment) -> str:
    return "".join(part if isinstance(part, str) else "\ufffc" for part in segment.parts)
