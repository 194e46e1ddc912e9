"""Writing units into one memory, inside one transaction."""

import re
from dataclasses import replace
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, literal, select, update

from tm_store.db import schema
from tm_store.db.records import digest, entry_columns, now, pack_details, source_hash, unit_from_row
from tm_store.db.sections import Section, all_sections, free_name, lock_clock, refuse_deleted
from tm_store.errors import BadAuthorError, BadMemoryNameError, BadSegmentError
from tm_store.memory import holds
from tm_store.memory.history import Change, record_change
from tm_store.search.scoring import agreement
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import MAX_NAME_CHARS, MAX_PROPERTY_CHARS, Context, Entry, Unit, join_contexts

_NOT_IN_NAMES = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")

_units = schema.units.c


def check_entry(entry: Entry) -> None:
    """Raise a `StoreError` unless the entry is worth keeping and can be kept."""
    _check_side("source", entry.source)
    _check_side("target", entry.target)
    check_author(entry.author)
    size = 0
    for said in entry.properties:
        size += len(said.name) + len(said.value)
    if size > MAX_PROPERTY_CHARS:
        raise BadSegmentError(f"The unit's properties and notes have over {MAX_PROPERTY_CHARS:,} characters.")


def _check_side(side: str, segment: Segment) -> None:
    if segment.blank:
        raise BadSegmentError(f"The {side} is empty.")
    segment.check()


def check_author(author: str | None) -> None:
    if author and not _is_name(author):
        raise BadAuthorError(f"An author's name must be one line of at most {MAX_NAME_CHARS} characters.")


def check_memory_name(memory: str) -> None:
    if not memory or memory != memory.strip() or not _is_name(memory):
        raise BadMemoryNameError(
            f"A memory's name must be one line of 1 to {MAX_NAME_CHARS} characters, "
            "with no space at either end."
        )


def _is_name(name: str) -> bool:
    return len(name) <= MAX_NAME_CHARS and not _NOT_IN_NAMES.search(name)


def joined(entry: Entry, duplicate: Entry) -> Entry:
    """The entry, with its duplicate's contexts and properties too."""
    held = set(entry.properties)
    properties = (*entry.properties, *(new for new in duplicate.properties if new not in held))
    return replace(entry, properties=properties, contexts=join_contexts(entry.contexts, duplicate.contexts))


class MemoryWriter:
    """Writes units into one memory.

    Creates the memory and its sections as they are needed. Entries must have passed `check_entry`.
    """

    def __init__(self, connection: Connection, memory: str) -> None:
        check_memory_name(memory)
        self._connection = connection
        self._memory = memory
        self.revision = lock_clock(connection)
        self.now = now()
        self._sections = {s.pair: s.id for s in all_sections(connection) if s.memory == memory}

    @property
    def pairs(self) -> list[Pair]:
        return list(self._sections)

    def offer(self, pair: Pair) -> None:
        """Make the memory answer look-ups for `pair`, even while it has no units."""
        wanted = schema.sections.c.id.in_(self.overlapping(pair) or [self.section(pair)])
        self._connection.execute(update(schema.sections).where(wanted).values(imported=False))

    def serve(self, pair: Pair) -> None:
        """`offer` the pair, unless the memory answers it in reverse: then it waits for the first confirm."""
        opposites = [held for held in self._sections if held.serves(pair.opposite)]
        self.offer(pair if self.overlapping(pair) or not opposites else opposites[0])

    def confirm(self, entry: Entry, row: holds.Place | None = None) -> int:
        """Make the entry the newest unit, whether or not it was there already, and return its id.

        It corrects what was confirmed before in its place: the `row`, or else its context, by its author.
        """
        if not self._sections:
            refuse_deleted(self._connection, self._memory)
        context = next((context for context in entry.contexts if context != Context()), None)
        place = row or (context and holds.Place(context, author=entry.author))
        if place:
            self.correct(entry, place)
        unit_id = self._store(entry)
        if place:
            holds.take(self._connection, place, self.memory_id(), unit_id)
        else:
            holds.keep(self._connection, _units.id == unit_id)
        return unit_id

    def correct(self, entry: Entry, place: holds.Place) -> None:
        """Take the place from the source's other translations, and retire those that only it held."""
        for unit in self._rivals(entry):
            released = holds.release(self._connection, place, unit.id)
            if released and not holds.pass_on(self._connection, unit, self.memory_id(), place):
                self.retire(unit, entry.author)
            elif agreement(place.context, unit.contexts):
                self._leave_context(unit, place.context)

    def supersede(self, entry: Entry, wrong: Segment, key: str) -> None:
        """Retire the translation that a reviewer has corrected, even if it was imported.

        It stays if another row has confirmed it, or if it is for another key than this row's.
        """
        for unit in self._rivals(entry):
            elsewhere = any(context.key not in (None, "", key) for context in unit.contexts)
            same = (unit.source.shape, unit.target.shape) == (entry.source.shape, wrong.shape)
            if same and not elsewhere and not holds.row_contexts(self._connection, unit.id):
                self.retire(unit, entry.author)

    def retire(self, unit: Unit, author: str | None) -> Change:
        """Delete a unit, into the history."""
        self.remove(unit.pair, _units.id == unit.id)
        change = Change(unit.id, self._memory, "delete", author, self.now, unit.entry, None)
        return record_change(self._connection, self.section(unit.pair), change)

    def twin(self, entry: Entry, other_than: int = 0) -> Unit | None:
        """The unit of which the entry is a duplicate."""
        same = _units.section_id.in_(self.overlapping(entry.pair)), _units.digest == digest(entry)
        exact_first = _units.section_id != self._sections.get(entry.pair, 0)
        query = select(schema.units).where(*same, _units.id != other_than).order_by(exact_first)
        row = self._connection.execute(query).first()
        return None if row is None else self._unit(row)

    def insert(self, entry: Entry, unit_id: int | None = None) -> int:
        """Store an entry that has no twin. A deleted unit that comes back has its `unit_id`."""
        row = self._new_row(entry) | ({"id": unit_id} if unit_id else {})
        new_id: int = self._connection.execute(insert(schema.units).returning(_units.id), row).scalar_one()
        self.publish(self.section(entry.pair))
        return new_id

    def absorb(self, unit: Unit, duplicate: Entry) -> None:
        """Make the unit the newest, and give it its duplicate's author, contexts and properties."""
        self.rewrite(unit.id, self.signed(joined(unit.entry, duplicate), duplicate.author or unit.author))

    def signed(self, entry: Entry, author: str | None) -> Entry:
        """The entry as changed now, by `author`."""
        creator = entry.creator or entry.author
        return replace(entry, author=author, changed=self.now, creator=None if creator == author else creator)

    def rewrite(self, unit_id: int, entry: Entry) -> None:
        self.revision += 1
        values = entry_columns(entry) | {"revision": self.revision}
        self._connection.execute(update(schema.units).where(_units.id == unit_id), values)
        self.publish(self.section(entry.pair))

    def remove(self, pair: Pair, which: ColumnElement[bool]) -> int:
        """Delete some of a section's units, and say how many."""
        section = self.section(pair)
        chosen = _units.section_id == section, which
        removed = select(_units.section_id, literal(self.revision + 1), _units.id).where(*chosen)
        self._connection.execute(insert(schema.removals).from_select(schema.removals.c.keys(), removed))
        count = self._connection.execute(delete(schema.units).where(*chosen)).rowcount
        if count:
            self.revision += 1
            self.publish(section)
        return count

    def overlapping(self, pair: Pair) -> list[int]:
        """The ids of the sections in which a unit for `pair` could have a duplicate."""
        return [section for other, section in self._sections.items() if other.overlaps(pair)]

    def section(self, pair: Pair, imported: bool = False) -> int:
        """The id of the section for exactly this pair."""
        if pair not in self._sections:
            new = insert(schema.sections).values(
                memory_id=self.memory_id(),
                source_language=pair.source,
                target_language=pair.target,
                revision=0,
                imported=imported,
            )
            self._sections[pair] = self._connection.execute(new.returning(schema.sections.c.id)).scalar_one()
        return self._sections[pair]

    def memory_id(self) -> int:
        memories = schema.memories
        found: int | None = self._connection.scalar(
            select(memories.c.id).where(memories.c.name == self._memory)
        )
        if found is None:
            free_name(self._connection, self._memory)
            new = insert(memories).values(name=self._memory, uid=uuid4().hex).returning(memories.c.id)
            found = int(self._connection.execute(new).scalar_one())
        return found

    def publish(self, section_id: int) -> None:
        """Tell every process's index that the section has moved on to `revision`."""
        self._connection.execute(update(schema.clock).values(revision=self.revision))
        self._connection.execute(
            update(schema.sections).where(schema.sections.c.id == section_id).values(revision=self.revision)
        )

    def _store(self, entry: Entry) -> int:
        twin = self.twin(entry)
        if twin is None:
            return self.insert(entry)
        if twin.pair != entry.pair and self._translates(entry):
            # A look-up prefers its exact pair, where an older translation would stay ahead of this one.
            this = _units.id == twin.id
            holders = self._connection.execute(select(_units.import_id, _units.kept).where(this)).one()
            self.remove(twin.pair, this)
            twin = replace(twin, pair=entry.pair)
            self.insert(twin.entry, twin.id)
            self._connection.execute(update(schema.units).where(this), holders._asdict())
        self.absorb(twin, entry)
        return twin.id

    def _rivals(self, entry: Entry) -> list[Unit]:
        """The other translations of the entry's source."""
        others = select(schema.units).where(
            _units.section_id.in_(self.overlapping(entry.pair)),
            _units.source_hash == source_hash(entry.source),
            _units.digest != digest(entry),
        )
        return [*map(self._unit, self._connection.execute(others).all())]

    def _leave_context(self, unit: Unit, context: Context) -> None:
        """Take a context from a unit.

        The unit keeps its revision, since a newer one would rank it first, and no index holds contexts.
        """
        needed = holds.row_contexts(self._connection, unit.id)
        contexts = [own for own in unit.contexts if own in needed or not agreement(context, [own])]
        details = pack_details(unit.creator, unit.properties, contexts)
        self._connection.execute(update(schema.units).where(_units.id == unit.id).values(details=details))

    def _unit(self, row: "Row[*tuple[Any, ...]]") -> Unit:
        pair = next(pair for pair, section in self._sections.items() if section == row.section_id)
        return unit_from_row(row, Section(row.section_id, self._memory, pair, self.revision))

    def _translates(self, entry: Entry) -> bool:
        """Whether the section of exactly the entry's pair has a unit for its source."""
        same = (
            _units.section_id == self._sections.get(entry.pair),
            _units.source_hash == source_hash(entry.source),
        )
        return self._connection.scalar(select(_units.id).where(*same).limit(1)) is not None

    def _new_row(self, entry: Entry) -> dict[str, object]:
        self.revision += 1
        columns = entry_columns(entry if entry.created else replace(entry, created=self.now))
        return columns | {"section_id": self.section(entry.pair), "revision": self.revision}
