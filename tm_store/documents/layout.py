"""Putting other rows in the place of a document's, as a split, a join and a new version do.

A row keeps its `id` while its source stays, wherever it moves. Rows that leave the document are logged with
their work, so that an undo or a later version can bring them back.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, update

from tm_store.db import schema
from tm_store.db.records import now, to_stored_date
from tm_store.db.sections import lock_clock
from tm_store.documents.document import Document, StoredRow
from tm_store.documents.records import fixed_columns, from_columns, read_document, work_columns
from tm_store.errors import ConflictError

Action = Literal["split", "join", "undo", "update"]

NEW = -1  # the id of a row that is yet to get one
#: Rows move by way of positions that none has, since a database checks each as it goes.
_DETOUR = 2**30
_log = schema.recuts.c


@dataclass(frozen=True)
class Recut:
    action: Action
    made: list[StoredRow]  # as they were then. An update logs none.
    retired: list[StoredRow]


def recuts(connection: Connection, document_id: int) -> list[Recut]:
    """The latest first."""
    query = select(_log.action, _log.made, _log.retired).filter_by(document_id=document_id)
    return [
        Recut(action, _unpack(made), _unpack(retired))
        for action, made, retired in connection.execute(query.order_by(_log.revision.desc()))
    ]


def lock_as_read(connection: Connection, read: Document) -> Document:
    """Take the document's lock, unless its rows have been cut anew since they were read."""
    document = read_document(connection, read.id, lock=True)
    if (document.layout, document.restored) != (read.layout, read.restored):
        raise ConflictError("Someone has just split, joined or updated the segments. Nothing was changed.")
    return document


def replace_rows(
    connection: Connection,
    document: Document,
    action: Action,
    old: Sequence[StoredRow],
    new: Sequence[StoredRow],
) -> tuple[Document, list[StoredRow]]:
    """Put `new` in the place of `old`, which are neighbours, and renumber the rows after them.

    Each row that is new or has moved gets a new version, so that no save that was meant for the former
    row at its position is taken. The caller holds the document's lock.
    """
    lock_clock(connection)  # A confirm in another document may give one of these rows a hold.
    revision, first, after = document.revision + 1, old[0].position, old[-1].position + 1
    given = connection.scalar(select(func.max(_log.unused_id)).filter_by(document_id=document.id))
    ids = count(given or document.total.segments)
    made = [
        replace(stored, position=at, version=revision, id=next(ids) if stored.id == NEW else stored.id)
        for at, stored in enumerate(new, first)
    ]

    rows = schema.rows
    connection.execute(
        delete(rows).where(rows.c.document_id == document.id, rows.c.position.between(first, after - 1))
    )
    shift = len(new) - len(old)
    _shift(connection, rows, document.id, after, shift, version=revision)
    connection.execute(insert(rows).values(document_id=document.id), [*map(_columns, made)])
    for table in (schema.holds, schema.savings):
        # Those of a row that has left wait at a negative position: its unit stays held, its saving counts.
        _move(connection, table, document.id, {stored.position: -1 - stored.id for stored in old})
        _shift(connection, table, document.id, after, shift)
        _move(connection, table, document.id, {-1 - stored.id: stored.position for stored in made})

    staying = {stored.id for stored in made}
    connection.execute(
        insert(schema.recuts).values(
            document_id=document.id,
            revision=revision,
            action=action,
            unused_id=next(ids),
            made=_pack([] if action == "update" else made),
            retired=_pack([stored for stored in old if stored.id not in staying]),
        )
    )
    tally = dict(document.tally)
    for sign, stored in _signed(old, made):
        tally[stored.status] = tally[stored.status].plus(sign, sign * stored.words)
    about = {"revision": revision, "layout": revision, "tally": tally, "changed": to_stored_date(now())}
    connection.execute(update(schema.documents).filter_by(id=document.id).values(about))
    return read_document(connection, document.id), made


def _signed(old: Sequence[StoredRow], made: Sequence[StoredRow]) -> Iterator[tuple[int, StoredRow]]:
    yield from ((-1, stored) for stored in old)
    yield from ((1, stored) for stored in made)


def _shift(connection: Connection, table: Table, document_id: int, start: int, by: int, **also: int) -> None:
    if by:
        position, own = table.c.position, update(table).filter_by(document_id=document_id)
        connection.execute(own.where(position >= start).values(position=position + _DETOUR))
        connection.execute(own.where(position >= _DETOUR).values(position=position + (by - _DETOUR), **also))


def _move(connection: Connection, table: Table, document_id: int, moves: dict[int, int]) -> None:
    """No position may be both left and taken."""
    there = connection.scalars(select(table.c.position).filter_by(document_id=document_id).distinct())
    if records := [{"old": at, "new": moves[at]} for at in there if at in moves]:
        one = update(table).filter_by(document_id=document_id, position=bindparam("old"))
        connection.execute(one.values(position=bindparam("new")), records)


def _columns(stored: StoredRow) -> dict[str, object]:
    return fixed_columns(stored) | work_columns(stored)


def _pack(rows: Sequence[StoredRow]) -> str:
    return json.dumps([*map(_columns, rows)], ensure_ascii=False)


def _unpack(packed: str) -> list[StoredRow]:
    return [*map(from_columns, json.loads(packed))]
