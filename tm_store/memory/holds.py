"""Who holds a unit, which decides whether a correction may retire it.

An import holds the units that it added or met. A document's row holds what it confirmed last, and so does a
CAT tool's author in one context. A unit that is `kept` stays whatever is corrected later.
"""

import json
from dataclasses import astuple, dataclass

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from tm_store.db import schema
from tm_store.db.records import source_hash, unpack_segment
from tm_store.db.schema import documents, holds, rows
from tm_store.text.languages import Pair
from tm_store.text.unit import Context, Unit

_holds, _units, _claims = holds.c, schema.units.c, schema.claims.c

#: A condition on `units`: someone's own work holds the unit, whatever becomes of its imports.
HELD = _units.kept.is_(True) | exists().where(_holds.unit_id == _units.id)


@dataclass(frozen=True, slots=True)
class Place:
    """Where a translation is confirmed: in a document's row, or else by an author in a CAT tool."""

    context: Context
    document_id: int | None = None
    position: int | None = None
    author: str | None = None

    @property
    def condition(self) -> ColumnElement[bool]:
        """Finds the place's holds.

        Outside a document, those of other sources in the same context are among them.
        """
        if self.document_id is not None:
            return (_holds.document_id == self.document_id) & (_holds.position == self.position)
        return _holds.document_id.is_(None) & (_holds.author == self.author) & (_holds.context == self.packed)

    @property
    def packed(self) -> str:
        return json.dumps(astuple(self.context))


def take(connection: Connection, place: Place, memory_id: int, unit_id: int) -> None:
    release(connection, place, unit_id)
    connection.execute(
        insert(holds).values(
            memory_id=memory_id,
            unit_id=unit_id,
            document_id=place.document_id,
            position=place.position,
            author=place.author,
            context=place.packed,
        )
    )


def release(connection: Connection, place: Place, unit_id: int) -> bool:
    """End the place's hold on the unit, and say whether it had one."""
    return connection.execute(delete(holds).where(_holds.unit_id == unit_id, place.condition)).rowcount > 0


def keep(connection: Connection, which: ColumnElement[bool]) -> None:
    connection.execute(update(schema.units).where(which).values(kept=True))


def keep_those_of(connection: Connection, document_id: int) -> None:
    """Let the units that a document's rows hold outlive it."""
    keep(connection, _units.id.in_(select(_holds.unit_id).where(_holds.document_id == document_id)))


def held_by(connection: Connection, place: Place) -> list[tuple[str, bytes]]:
    """The memory and the digest of each unit that a row holds."""
    tables = holds.join(schema.memories).join(schema.units, _units.id == _holds.unit_id)
    query = select(schema.memories.c.name, _units.digest).select_from(tables).where(place.condition)
    return [(memory, digest) for memory, digest in connection.execute(query)]


def row_contexts(connection: Connection, unit_id: int) -> set[Context]:
    """The contexts of the rows that confirmed the unit, and still hold it."""
    query = select(_holds.context).where(_holds.unit_id == unit_id, _holds.document_id.is_not(None))
    return {Context(*json.loads(packed)) for packed in connection.scalars(query) if packed}


def pass_on(connection: Connection, unit: Unit, memory_id: int, former: Place) -> bool:
    """Leave a unit that `former` has released to its other holders. False if there are none."""
    this = _units.id == unit.id
    first_claim = select(func.min(_claims.import_id)).where(_claims.unit_id == unit.id).scalar_subquery()
    held, owner, claimant = connection.execute(select(HELD, _units.import_id, first_claim).where(this)).one()
    if claimant and not owner:  # So that undoing that import removes it.
        connection.execute(update(schema.units).where(this).values(import_id=claimant))
    if held or owner or claimant:
        return True
    heirs = [row for row in _rows_that_say(connection, unit) if row != (former.document_id, former.position)]
    if heirs:
        new = insert(holds).values(memory_id=memory_id, unit_id=unit.id)
        connection.execute(new, [{"document_id": document, "position": at} for document, at in heirs])
    return bool(heirs)


def _rows_that_say(connection: Connection, unit: Unit) -> list[tuple[int, int]]:
    """The rows that have the unit's words, confirmed by a pre-translation or by their file."""
    settings = select(
        documents.c.id, documents.c.memories, documents.c.source_language, documents.c.target_language
    )
    users = [
        document
        for document, memories, source, target in connection.execute(settings)
        if unit.memory in memories and unit.pair.overlaps(Pair(source, target))
    ]
    query = select(rows.c.document_id, rows.c.position, rows.c.target, rows.c.target_codes).where(
        rows.c.document_id.in_(users),
        rows.c.source_hash == source_hash(unit.source),
        rows.c.state == "confirmed",
        ~exists().where(_holds.document_id == rows.c.document_id, _holds.position == rows.c.position),
    )
    return [
        (document, position)
        for document, position, *target in connection.execute(query)
        if unpack_segment(*target).shape == unit.target.shape
    ]
