"""Changing the rows of one document, inside one transaction."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

from sqlalchemy import Connection, bindparam, update

from tm_store.db.records import digest, now, source_hash, to_stored_date
from tm_store.db.schema import documents, rows
from tm_store.db.sections import all_sections, deleted_memory, lock_clock
from tm_store.documents import savings
from tm_store.documents.document import (
    Document,
    Offer,
    Origin,
    StoredRow,
    Translation,
    carry_over,
    context_of,
)
from tm_store.documents.records import read_document, read_rows, work_columns
from tm_store.errors import BadSegmentError, ConflictError, StoreError
from tm_store.formats.base import RowWarning, State
from tm_store.formats.review import MAX_COMMENTS, Comment, Decision, Review, fingerprint, spelled
from tm_store.memory import holds
from tm_store.memory.writer import MemoryWriter, check_entry
from tm_store.text.plurals import other_forms
from tm_store.text.segment import Segment
from tm_store.text.unit import EXACT_SCORE, Entry

_POSITIONS_A_QUERY = 500
_EARLIER_TARGETS = 10

#: Whether the caller may change a memory, given its name.
MayWrite = Callable[[str], bool]


class UnknownRowError(StoreError):
    code = "unknown_row"


class LockedRowError(StoreError):
    code = "locked_row"


@dataclass(frozen=True)
class Save:
    """A new target for the row as it was at `version`. A score or an offer that is left out stays."""

    position: int
    version: int
    target: Segment
    author: str | None = None
    origin: Origin | None = None
    score: int | None = None
    offer: Offer | None = None
    was_confirmed: bool = False  # for an undo, which gives the state back
    #: The document's when the row was read, or "" if it had none. None is not checked.
    restored: str | None = None
    #: Of the suggestion that `target` is. Those that the row had go when its text changes.
    warnings: tuple[RowWarning, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """What a reviewer says of the row as it was at `version`. A `target` is a correction."""

    position: int
    version: int
    reviewer: str | None
    decision: Decision | None = None
    target: Segment | None = None
    comments: tuple[Comment, ...] = ()


class Editing:
    """Changes to one document's rows.

    Holds the document's lock, so that no other process comes between reading a version and writing.
    """

    def __init__(self, connection: Connection, document_id: int, may_write: MayWrite) -> None:
        self._may_write = may_write
        self._connection = connection
        self._document = read_document(connection, document_id, lock=True)
        self._tally = dict(self._document.tally)
        self._changed: dict[int, StoredRow] = {}
        self._now = now()

    def draft(self, saves: Sequence[Save]) -> list[StoredRow]:
        """Save drafts, and return the rows as they now are.

        Saving the text that a row has already leaves it confirmed, if it was.
        """
        saved = []
        for save, stored in zip(saves, self._rows([save.position for save in saves]), strict=True):
            translation = self._translation(stored, save)
            if save.was_confirmed and translation.state == "draft":
                translation = replace(translation, state="confirmed")
            same = translation.target == stored.row.target and (
                translation.state != "confirmed" or stored.row.state == "confirmed"
            )
            saved.append(stored if same else self._put(stored, translation))
            if not same and translation.state == "confirmed":
                self._reinstate(saved[-1])
        return saved

    def confirm(self, save: Save) -> list[StoredRow]:
        """Confirm a row into the memory. Returns the row, then the repetitions that it filled in."""
        (stored,) = self._rows([save.position])
        translation = replace(self._translation(stored, save), state="confirmed")
        if save.version != stored.version and stored.row.state == "confirmed":
            # The first try got through. Its answer was the rows that changed together.
            together = read_rows(self._connection, self._document.id, rows.c.version == stored.version)
            return [stored, *(other for other in together if other.position != stored.position)]
        if not self._has_memory:
            raise deleted_memory(self._document.memories[0])
        confirmed = self._put(stored, translation)
        self._remember(confirmed, *self._entry(confirmed))
        return [confirmed, *self.propagate(confirmed)]

    def review(self, verdicts: Sequence[Verdict]) -> list[StoredRow]:
        """Returns the reviewed rows, and then the repetitions that the approved ones filled in."""
        rows = self._rows([verdict.position for verdict in verdicts])
        reviewed = [self._review(stored, verdict) for verdict, stored in zip(verdicts, rows, strict=True)]
        approved = (stored for stored, v in zip(reviewed, verdicts, strict=True) if v.decision == "approved")
        return [*reviewed, *(other for stored in approved for other in self.propagate(stored))]

    def _review(self, stored: StoredRow, verdict: Verdict) -> StoredRow:
        row, number, decision = stored.row, stored.position + 1, verdict.decision
        if verdict.version != stored.version:
            raise ConflictError(f"Segment {number} has changed since you read it. Look at it again.")
        new = _translation(stored, Save(stored.position, stored.version, verdict.target or row.target))
        corrected = new.target != row.target
        if new.target.blank and (decision or corrected):
            raise BadSegmentError(f"Segment {number} has no translation to review.")
        state: State = (
            "confirmed" if decision == "approved" else "draft" if decision or corrected else row.state
        )
        # Whoever rejects a repetition has judged it, and no confirm elsewhere may overwrite it.
        origin = "typed" if decision == "rejected" else new.origin
        new = replace(
            new, state=state, origin=origin, author=verdict.reviewer if corrected else stored.author
        )
        new = new if corrected else replace(new, warnings=row.warnings)
        review = review_after(stored, new) if corrected else row.review
        if (decision == "rejected" or corrected) and review.translated is None:
            review = replace(review, translated=row.target, translator=stored.author)
        if decision or corrected:
            about = Review.of(decision, new.target).about
            review = replace(review, decision=decision, about=about, reviewer=verdict.reviewer)
        if len(comments := review.comments + verdict.comments) > MAX_COMMENTS:
            raise BadSegmentError(f"Segment {number} has {MAX_COMMENTS} comments, which is the limit.")
        changed = self._put(stored, new, replace(review, comments=comments))
        if decision:
            self._tell_memory(changed, review.translated)
        return changed

    def _tell_memory(self, reviewed: StoredRow, former: Segment | None) -> None:
        """An approved text replaces the one that was corrected. A rejected one is offered no more."""
        if not self._has_memory:
            raise deleted_memory(self._document.memories[0])
        entry, place = self._entry(reviewed)
        writer = partial(MemoryWriter, self._connection, self._document.memories[0])
        if reviewed.row.state != "confirmed":
            writer().correct(replace(entry, target=Segment(())), place)
            return
        if {unit for _, unit in holds.held_by(self._connection, place)} != {digest(entry)}:
            self._remember(reviewed, entry, place)
        if former:
            writer().supersede(entry, former, reviewed.row.key)

    def fill(
        self, fillings: Sequence[tuple[StoredRow, Translation]], began: Document | None
    ) -> list[StoredRow]:
        """Fill in those of the rows that nobody has changed since they were read.

        `began` is the document as it was then, perhaps with memories that have been detached meanwhile.
        """
        if began and began.layout != self._document.layout:
            raise ConflictError(
                "Someone has split, joined or updated the segments. What was filled in stays."
            )
        self._document = _having_used(self._document, began or self._document)
        current = self._rows([read.position for read, _ in fillings])
        return [
            self._put(stored, translation)
            for (read, translation), stored in zip(fillings, current, strict=True)
            if stored.version == read.version
        ]

    def finish(self) -> Document:
        if not self._changed:
            return self._document
        document = _having_used(self._document, self._document)
        self._connection.execute(
            update(rows).where(rows.c.document_id == document.id, rows.c.position == bindparam("at")),
            [work_columns(stored) | {"at": at} for at, stored in self._changed.items()],
        )
        document = replace(document, revision=document.revision + 1, tally=self._tally, changed=self._now)
        self._connection.execute(
            update(documents)
            .where(documents.c.id == document.id)
            .values(
                revision=document.revision,
                tally=self._tally,
                changed=to_stored_date(self._now),
                used_memories=document.used_memories,
                used_glossaries=document.used_glossaries,
            )
        )
        return document

    def _rows(self, positions: Sequence[int]) -> Iterator[StoredRow]:
        remaining = iter(positions)
        while some := [*islice(remaining, _POSITIONS_A_QUERY)]:
            found = read_rows(self._connection, self._document.id, rows.c.position.in_(some))
            by_position = {stored.position: stored for stored in found}
            for position in some:
                if position not in by_position:
                    raise UnknownRowError(f"The document has no row at position {position}.")
                yield self._changed.get(position, by_position[position])

    def _translation(self, stored: StoredRow, save: Save) -> Translation:
        if save.restored not in (None, self._document.restored or ""):
            raise ConflictError(
                "A backup was restored since you read this document. Your text was not saved."
            )
        # Another row may have taken this position, and have the same text by chance.
        if save.version != stored.version and save.version < self._document.layout <= stored.version:
            raise ConflictError(
                "Segments were split, joined or updated since you read this one. Your text was not saved."
            )
        return _translation(stored, save)

    def _put(self, stored: StoredRow, new: Translation, review: Review | None = None) -> StoredRow:
        row = replace(new.put_in(stored.row), review=review or review_after(stored, new))
        version = self._document.revision + 1
        changed = StoredRow(
            stored.position,
            row,
            stored.words,
            version,
            new.origin,
            new.score,
            new.offer,
            new.author,
            stored.id,
        )
        self._tally[stored.status] = self._tally[stored.status].plus(-1, -stored.words)
        self._tally[changed.status] = self._tally[changed.status].plus(1, changed.words)
        self._changed[stored.position] = changed
        return changed

    @cached_property
    def _has_memory(self) -> bool:
        """Whether the first memory is still there. If so, it stays until the transaction ends."""
        lock_clock(self._connection)
        return any(s.memory == self._document.memories[0] for s in all_sections(self._connection))

    def _entry(self, confirmed: StoredRow) -> tuple[Entry, holds.Place]:
        document, at, row = self._document, confirmed.position, confirmed.row
        around = read_rows(self._connection, document.id, rows.c.position.between(at - 1, at + 1))
        context = context_of(around, at - around[0].position)
        entry = Entry(document.pair, row.source, row.target, confirmed.author, contexts=(context,))
        return entry, holds.Place(context, document.id, at)

    def _remember(self, confirmed: StoredRow, entry: Entry, place: holds.Place) -> None:
        """Write the first memory, and take back what the row wrote in any that was first before it."""
        check_entry(entry)
        first = self._document.memories[0]
        for memory in {memory for memory, _ in holds.held_by(self._connection, place)} - {first}:
            if self._may_write(memory):
                MemoryWriter(self._connection, memory).correct(entry, place)
        MemoryWriter(self._connection, first).confirm(entry, place)
        savings.record(self._connection, self._document, confirmed, self._now.date())

    def _reinstate(self, confirmed: StoredRow) -> None:
        """Make the memory agree with a row that an undo has given its state back."""
        if not self._has_memory:
            return
        entry, place = self._entry(confirmed)
        held = {unit for _, unit in holds.held_by(self._connection, place)}
        nobodys_work = not held and confirmed.origin in ("file", "exact")
        if held != {digest(entry)} and not nobodys_work:
            self._remember(confirmed, entry, place)

    def propagate(self, confirmed: StoredRow, elsewhere: bool = False) -> list[StoredRow]:
        """Fill in the repetitions of a row, which may be `elsewhere` in the project.

        They become drafts: another place may need another translation.
        """
        return [*self._repetitions(confirmed, elsewhere)]

    def _repetitions(self, confirmed: StoredRow, elsewhere: bool) -> Iterator[StoredRow]:
        source = confirmed.row.source
        for other in read_rows(
            self._connection, self._document.id, rows.c.source_hash == source_hash(source)
        ):
            other = self._changed.get(other.position, other)
            someones_work = other.status == "draft" and other.origin in ("typed", "file")
            if (
                (other.position == confirmed.position and not elsewhere)
                or other.status in ("locked", "confirmed")
                or someones_work
                or other_forms(confirmed.row.key, other.row.key, self._document.pair.target)
            ):
                continue
            target = carry_over(confirmed.row.target, source, other.row.source)
            # A warning about the same text has been heeded by whoever confirmed it.
            if (target, "draft") != (other.row.target, other.row.state) or other.row.warnings:
                filling = Translation(target, "draft", "propagated", EXACT_SCORE, author=confirmed.author)
                yield self._put(other, filling)


def review_after(stored: StoredRow, new: Translation) -> Review:
    """The row's review once it has this translation, which keeps track of the text that it replaces."""
    row, review = stored.row, stored.row.review
    # Not the text of a draft that is being typed, which is another at each save.
    settled = row.stage not in ("draft", "empty") or stored.origin not in ("typed", None)
    if new.target != row.target and settled:
        earlier = dict.fromkeys([*review.earlier, fingerprint(spelled(row.target))])
        review = replace(review, earlier=(*earlier,)[-_EARLIER_TARGETS:])
        if row.state == "confirmed" and review.translated is None:
            review = replace(review, translated=row.target, translator=stored.author)
    if new.state == "confirmed":
        if review.decision == "rejected":
            review = replace(review, about="")
        # Until a reviewer has seen it, what translators change in their own work is nobody's concern.
        if not (review.decision or review.reviewer) and review.translator in (None, new.author):
            review = replace(review, translated=None, translator=None)
    return review


def _having_used(document: Document, attached: Document) -> Document:
    return replace(
        document,
        used_memories=tuple(dict.fromkeys(document.used_memories + attached.memories)),
        used_glossaries=tuple(dict.fromkeys(document.used_glossaries + attached.glossaries)),
    )


def _translation(stored: StoredRow, save: Save) -> Translation:
    """What the save would put in the row, as a draft. Raises unless it may."""
    row, number = stored.row, stored.position + 1
    if row.locked:
        raise LockedRowError(f"Segment {number} is locked in the file, and cannot be changed.")
    save.target.check()
    # The markup of a code is the document's own, whatever a client says that it is.
    own = {(code.id, code.kind): code for code in (*row.target.codes, *row.source.codes)}
    target = Segment(
        tuple(p if isinstance(p, str) else own.get((p.id, p.kind), p) for p in save.target.parts)
    )
    # A stale save of the very text that is there overwrites nothing: it is a retry whose answer was lost.
    if save.version != stored.version and target != row.target:
        who = stored.author or "Someone else"
        raise ConflictError(f"{who} changed segment {number} since you read it. Your text was not saved.")
    origin = save.origin or (stored.origin if target == row.target else "typed")
    # On coming back to a confirmed row, the translator is offered their own translation. That is no repair.
    offer = save.offer if save.offer and save.offer.score < EXACT_SCORE else stored.offer
    if origin == "repaired" and offer and target.shape != offer.repair.shape:
        origin = "typed"  # Someone has worked on it, so no repetition may overwrite it.
    score = stored.score if save.score is None else save.score
    if target.blank:
        return Translation(target, "empty", None, score, offer, save.author)
    return Translation(target, "draft", origin, score, offer, save.author, save.warnings)
