"""A stored document, and the work on each of its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple

from tm_store.formats.base import Provenance, Row, RowWarning, State
from tm_store.formats.registry import file_name
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.tokens import count_words
from tm_store.text.unit import Context

#: Where a target came from. `copied` is a fuzzy match as it stood, and `machine` a translation of no match.
Origin = Literal["exact", "repaired", "copied", "machine", "propagated", "typed", "file"]
Status = Literal["empty", "draft", "confirmed", "locked"]


class Count(NamedTuple):
    segments: int = 0
    words: int = 0

    def plus(self, segments: int, words: int) -> "Count":
        return Count(self.segments + segments, self.words + words)


@dataclass(frozen=True)
class Document:
    id: int
    name: str
    format: str
    encoding: str | None
    pair: Pair
    memories: tuple[str, ...]  # by priority; the first is written to
    glossaries: tuple[str, ...]
    revision: int
    tally: Mapping[Status, Count]
    created: datetime
    changed: datetime
    restored: str | None = None  # new at each restore of a backup
    extension: str | None = None  # of the original file
    # All that were attached when a row changed. Their wording may be in the rows once they are detached.
    used_memories: tuple[str, ...] = ()
    used_glossaries: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # about its file, such as text that is in no row
    layout: int = 0  # the revision at which its rows were last split, joined or updated
    project: int | None = None
    folder: str = ""  # within its project

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}" if self.folder else self.name

    @property
    def export_name(self) -> str:
        """What to call the file that it is written to."""
        return file_name(self.name, self.format, self.extension)

    @property
    def total(self) -> Count:
        return Count(*map(sum, zip(*self.tally.values(), strict=True)))


@dataclass(frozen=True, slots=True)
class Offer:
    """A fuzzy match's target and its repair, as the translator was shown them."""

    repair: Segment
    match: Segment
    score: int


@dataclass(frozen=True, slots=True)
class Translation:
    """What is put in a row."""

    target: Segment
    state: State
    origin: Origin | None = None
    score: int | None = None
    offer: Offer | None = None
    author: str | None = None
    warnings: tuple[RowWarning, ...] = ()

    def put_in(self, row: Row) -> Row:
        """The row with this target. Warnings are for whoever decides on a draft, so only a draft has any."""
        warnings = self.warnings if self.state == "draft" else ()
        return replace(row, target=self.target, state=self.state, warnings=warnings)


@dataclass(frozen=True, slots=True)
class StoredRow:
    position: int
    row: Row
    words: int
    version: int = 0  # the document's revision when this row last changed
    origin: Origin | None = None
    score: int | None = None
    offer: Offer | None = None
    author: str | None = None
    id: int = 0  # within its document. It stays while the source does, wherever the row moves.

    @property
    def status(self) -> Status:
        return "locked" if self.row.locked else self.row.state


def as_opened(rows: Sequence[Row]) -> list[StoredRow]:
    """A file's rows, before any work is done on them."""
    return [
        StoredRow(at, row, count_words(row.source), origin=None if row.state == "empty" else "file", id=at)
        for at, row in enumerate(rows)
    ]


def for_writing(row: Row, origin: Origin | None, score: int | None) -> Row:
    """The row, saying where its target came from in the terms that CAT tools share."""
    match origin:
        case "exact" | "repaired" | "copied":
            return replace(row, provenance=Provenance("memory", score))
        case "propagated":
            return replace(row, provenance=Provenance("repetition", score))
        case "machine":
            return replace(row, provenance=Provenance("machine"))
    return row


def context_of(rows: Sequence[StoredRow], at: int) -> Context:
    before = rows[at - 1].row.source.text if at else ""
    after = rows[at + 1].row.source.text if at + 1 < len(rows) else ""
    return Context(before, after, rows[at].row.key)


def carry_over(target: Segment, source: Segment, repetition: Segment) -> Segment:
    """A translation of `source`, with the inline codes of a repetition of it."""
    own = dict(zip(source.codes, repetition.codes, strict=True))
    return Segment(tuple(part if isinstance(part, str) else own.get(part, "") for part in target.parts))
