"""The record of who edited, deleted or restored a unit, and of what it said before and after."""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, Connection, insert, select

from tm_store.db import schema
from tm_store.db.database import Database
from tm_store.db.records import (
    MAX_ID,
    from_stored_date,
    pack_codes,
    pack_details,
    to_stored_date,
    unpack_details,
    unpack_segment,
)
from tm_store.db.sections import all_sections, find_sections
from tm_store.text.languages import Pair
from tm_store.text.unit import Entry

Action = Literal["edit", "delete", "restore"]

_changes = schema.changes.c


@dataclass(frozen=True, slots=True)
class Change:
    """An edit, deletion or restoration of a unit.

    `before` is None for a unit that had been deleted, and `after` for one that this change deleted.

    A change that made the unit a duplicate of another removed it, and names that other in `merged_into`.
    """

    unit_id: int
    memory: str
    action: Action
    author: str | None
    date: datetime | None
    before: Entry | None
    after: Entry | None
    merged_into: int | None = None
    id: int = 0


def record_change(connection: Connection, section_id: int, change: Change) -> Change:
    new = insert(schema.changes).values(
        section_id=section_id,
        unit_id=change.unit_id,
        action=change.action,
        author=change.author,
        date=to_stored_date(change.date),
        old_version=change.before and _pack(change.before),
        new_version=change.after and _pack(change.after),
        merged_into=change.merged_into,
    )
    return replace(change, id=connection.execute(new.returning(_changes.id)).scalar_one())


def unit_changes(connection: Connection, unit_id: int) -> list[Change]:
    """A unit's changes, newest first."""
    return _read(connection, _changes.unit_id == unit_id) if 0 < unit_id <= MAX_ID else []


def memory_changes(database: Database, memory: str, limit: int, before: int = MAX_ID) -> list[Change]:
    """The newest changes to any of a memory's units, of those whose id is under `before`."""
    with database.reading() as connection:
        sections = [section.id for section in find_sections(connection, [memory], None)]
        return _read(connection, _changes.section_id.in_(sections) & (_changes.id < before), limit)


def _read(connection: Connection, which: ColumnElement[bool], limit: int | None = None) -> list[Change]:
    sections = {section.id: section for section in all_sections(connection)}
    query = select(schema.changes).where(which).order_by(_changes.id.desc()).limit(limit)
    return [
        Change(
            id=row.id,
            unit_id=row.unit_id,
            memory=section.memory,
            action=row.action,
            author=row.author,
            date=from_stored_date(row.date),
            before=row.old_version and _unpack(row.old_version, section.pair),
            after=row.new_version and _unpack(row.new_version, section.pair),
            merged_into=row.merged_into,
        )
        for row in connection.execute(query)
        if (section := sections.get(row.section_id))
    ]


def _pack(entry: Entry) -> str:
    dates = [date and date.isoformat() for date in (entry.created, entry.changed)]
    details = pack_details(entry.creator, entry.properties, entry.contexts)
    sides = [[side.text, pack_codes(side)] for side in (entry.source, entry.target)]
    version = [*sides, entry.author, *dates, details]
    return json.dumps(version, ensure_ascii=False)


def _unpack(version: str, pair: Pair) -> Entry:
    source, target, author, created, changed, details = json.loads(version)
    return Entry(
        pair,
        unpack_segment(*source),
        unpack_segment(*target),
        author,
        created and datetime.fromisoformat(created),
        changed and datetime.fromisoformat(changed),
        *unpack_details(details),
    )
