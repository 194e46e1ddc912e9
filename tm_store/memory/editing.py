"""Editing, deleting and restoring units, and deleting memories."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection, delete, func, insert, select

from tm_store.db import schema
from tm_store.db.records import MAX_ID, unit_from_row
from tm_store.db.schema import savings
from tm_store.db.sections import all_sections, find_sections, lock_clock
from tm_store.errors import ConflictError, StoreError
from tm_store.memory import holds
from tm_store.memory.history import Action, Change, record_change, unit_changes
from tm_store.memory.store import Store
from tm_store.memory.writer import MemoryWriter, check_author, check_entry, joined
from tm_store.text.segment import Code, Segment
from tm_store.text.unit import Entry, Unit

_units = schema.units.c


class UnknownUnitError(StoreError):
    code = "unknown_unit"

    def __init__(self, unit_id: int) -> None:
        super().__init__(f"There is no unit {unit_id}.")


class UnknownChangeError(StoreError):
    code = "unknown_change"


@dataclass(frozen=True, slots=True)
class UnitRecord:
    """A unit, which is None while it is deleted, and its changes, newest first."""

    id: int
    memory: str
    unit: Unit | None
    changes: list[Change]

    def current(self, revision: int | None = None) -> Unit:
        """The unit, unless it has been deleted, or has moved on from the `revision` that the caller read."""
        if self.unit is None:
            last = self.changes[0]
            fate = f"merged into unit {last.merged_into}" if last.merged_into else "deleted"
            raise ConflictError(f"Unit {self.id} has been {fate}{_by(last.author)}. It can be restored.")
        if revision not in (None, self.unit.revision):
            raise ConflictError(f"Unit {self.id} has been changed{_by(self.unit.author)} since you read it.")
        return self.unit


def unit_record(store: Store, unit_id: int) -> UnitRecord:
    with store.database.reading() as connection:
        return _read_record(connection, unit_id)


def edit_unit(
    store: Store,
    unit_id: int,
    source: Segment | None = None,
    target: Segment | None = None,
    author: str | None = None,
    revision: int | None = None,
) -> Unit:
    """Change either side or both. If the memory holds the result already, the two become that one unit."""
    with store.database.writing() as connection:
        lock_clock(connection)
        record = _read_record(connection, unit_id)
        unit = record.current(revision)
        entry = replace(unit.entry, source=_edited(unit.source, source), target=_edited(unit.target, target))
        return unit if entry == unit.entry else _put(connection, record, entry, "edit", author)


def delete_unit(store: Store, unit_id: int, author: str | None = None, revision: int | None = None) -> Change:
    check_author(author)
    with store.database.writing() as connection:
        lock_clock(connection)
        unit = _read_record(connection, unit_id).current(revision)
        return MemoryWriter(connection, unit.memory).retire(unit, author)


def restore_unit(
    store: Store,
    unit_id: int,
    change_id: int | None = None,
    author: str | None = None,
    revision: int | None = None,
) -> Unit:
    """Bring back the unit as it was before one of its changes: by default, the last that has a `before`.

    It has the author and the dates of that version. `author` goes in the history.
    """
    check_author(author)
    with store.database.writing() as connection:
        lock_clock(connection)
        record = _read_record(connection, unit_id)
        if revision is not None:
            record.current(revision)
        versions = (change.before for change in record.changes if change_id in (None, change.id))
        version = next(filter(None, versions), None)
        if version is None:
            which = "" if change_id is None else f" before a change {change_id}"
            raise UnknownChangeError(f"Unit {unit_id} has no earlier version{which}.")
        if record.unit:  # It keeps the contexts in which it has been confirmed since.
            if (version.source, version.target) == (record.unit.source, record.unit.target):
                return record.unit
            version = replace(version, properties=record.unit.properties, contexts=record.unit.contexts)
        return _put(connection, record, version, "restore", author)


def delete_memory(store: Store, memory: str) -> int:
    """Delete a memory for good, with its history, imports and savings. Returns how many units it had."""
    with store.erasing(thorough=True) as connection:
        held = _units.section_id.in_([section.id for section in find_sections(connection, [memory], None)])
        count: int = connection.execute(select(func.count()).where(held)).scalar_one()
        connection.execute(delete(schema.memories).where(schema.memories.c.name == memory))
        connection.execute(delete(savings).filter_by(memory=memory))
        connection.execute(insert(schema.deleted_memories).values(name=memory))
    return count


def _edited(old: Segment, new: Segment | None) -> Segment:
    """A code that stays keeps its `type`, which clients do not send back."""
    kept: dict[str | Code, Code] = {code: code for code in old.codes}
    return Segment(tuple(kept.get(part, part) for part in (new or old).parts))


def _put(
    connection: Connection, record: UnitRecord, entry: Entry, action: Action, author: str | None
) -> Unit:
    writer = MemoryWriter(connection, record.memory)
    if action == "edit":
        entry = writer.signed(entry, author)
    check_entry(entry)
    twin = writer.twin(entry, other_than=record.id)
    if twin:
        writer.remove(entry.pair, _units.id == record.id)
        merged = joined(twin.entry, entry)
        writer.rewrite(twin.id, writer.signed(merged, author or twin.author) if action == "edit" else merged)
    elif record.unit:
        writer.rewrite(record.id, entry)
    else:
        writer.insert(entry, record.id)
    holds.keep(connection, _units.id == (twin or record).id)
    before = record.unit.entry if record.unit else None
    merged_into = twin.id if twin else None
    change = Change(record.id, record.memory, action, author, writer.now, before, entry, merged_into)
    record_change(connection, writer.section(entry.pair), change)
    return _read_record(connection, merged_into or record.id).current()


def _read_record(connection: Connection, unit_id: int) -> UnitRecord:
    query = select(schema.units).where(_units.id == unit_id)
    row = connection.execute(query).first() if 0 < unit_id <= MAX_ID else None
    changes = unit_changes(connection, unit_id)
    for section in all_sections(connection):
        if row and section.id == row.section_id:
            return UnitRecord(unit_id, section.memory, unit_from_row(row, section), changes)
    if not changes:
        raise UnknownUnitError(unit_id)
    return UnitRecord(unit_id, changes[0].memory, None, changes)


def _by(author: str | None) -> str:
    return f" by {author}" if author else ""
