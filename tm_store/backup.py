"""Backups. Each is an SQLite database, whichever kind made it, so the migrations keep old ones usable."""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from uuid import uuid4

from sqlalchemy import Connection, LargeBinary, Table, delete, func, insert, select, text, update

from tm_store.db import schema
from tm_store.db.database import Database, sqlite_url
from tm_store.db.schema import documents, keys
from tm_store.db.sections import lock_clock
from tm_store.errors import BadFileError, DatabaseError, StoreError
from tm_store.files import replacing, scratch_folder
from tm_store.memory.store import Store

#: Called with the number of rows copied since its last call.
Progress = Callable[[int], object]

_BATCH_ROWS = 2000
_BLOB_BATCH_ROWS = 4  # A row that holds a whole file can be 200 MB.


class NotEmptyError(StoreError):
    code = "not_empty"


def back_up(store: Store, path: Path, progress: Progress = lambda _rows: None) -> dict[str, int]:
    """Write the database as it is at one moment, while others go on using it. Returns each table's size."""
    if store.database.is_file(path):
        raise BadFileError(f"{path} is the database itself. Name another file.")
    with (
        replacing(path, private=True) as partial,
        closing(Database(sqlite_url(partial))) as copy,
        store.database.snapshot() as source,
        copy.writing() as target,
    ):
        return _copy(source, target, schema.metadata.sorted_tables, progress)


def restore(
    store: Store, path: Path, replace: bool = False, progress: Progress = lambda _rows: None
) -> dict[str, int]:
    """Make the database what the backup holds, in one transaction. The file is left as it is."""
    with (
        scratch_folder() as folder,
        closing(_open_copy(path, folder)) as backup,
        backup.snapshot() as source,
        store.erasing(thorough=replace) as target,
    ):
        revision = lock_clock(target)
        tables = schema.metadata.sorted_tables
        access = [
            table for table in tables if table is keys or any(f.references(keys) for f in table.foreign_keys)
        ]
        work = [table for table in tables if table not in access]
        bookkeeping = schema.clock, schema.deleted_memories
        if not replace and any(_has_rows(target, table) for table in work if table not in bookkeeping):
            raise NotEmptyError("The database is not empty. Back it up, then add --replace to overwrite it.")
        # An old backup must not bring back a key that has been revoked since.
        sizes = _copy(source, target, work if _has_rows(target, keys) else tables, progress)
        # Running servers hold indexes by section and revision, and must not take these for the old ones.
        revision += target.execute(select(schema.clock.c.revision)).scalar_one() + 1
        target.execute(update(schema.clock).values(revision=revision))
        target.execute(update(schema.sections).values(revision=revision))
        # An open editor's rows may now be older or newer than the stored ones, whatever their versions say.
        target.execute(update(documents).values(restored=uuid4().hex))
        return sizes


def _open_copy(path: Path, folder: Path) -> Database:
    """Open a copy of the backup, because opening an older one migrates it."""
    copy = folder / "backup.db"
    try:
        shutil.copyfile(path, copy)
        # The `retouche.db` of a server that was killed has its last writes beside it.
        if (log := Path(f"{path}-wal")).is_file():
            shutil.copyfile(log, f"{copy}-wal")
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
    try:
        with closing(sqlite3.connect(copy)) as connection:
            sound = connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
            connection.execute("SELECT 1 FROM alembic_version, clock, units LIMIT 1")
    except sqlite3.DatabaseError:
        sound = False
    if not sound:
        raise BadFileError(f"{path} is damaged, or is not a backup of Retouche's. Nothing was changed.")
    try:
        return Database(sqlite_url(copy))
    except DatabaseError as error:
        raise BadFileError(str(error).replace(str(copy), str(path))) from error


def _has_rows(connection: Connection, table: Table) -> bool:
    return connection.execute(select(1).select_from(table).limit(1)).first() is not None


def _copy(source: Connection, target: Connection, tables: list[Table], progress: Progress) -> dict[str, int]:
    """Replaces the rows of `tables`. Ids stay, but for those of sections, which are given unused ones."""
    last_ids = {table: _last_id(target, table) for table in tables if table.autoincrement_column is not None}
    for table in reversed(tables):
        if table is not schema.clock:  # Writers wait on its row, which must stay.
            target.execute(delete(table))
    shift, sizes = last_ids[schema.sections], {}
    for table in tables:
        if table is schema.clock:
            target.execute(update(table).values(**source.execute(select(table)).one()._asdict()))
            continue
        sizes[table.name] = _copy_rows(source, target, table, shift, progress)
        if table in last_ids:
            copied = _last_id(source, table) + (shift if table is schema.sections else 0)
            _set_last_id(target, table, max(copied, last_ids[table]))
    return sizes


def _copy_rows(source: Connection, target: Connection, table: Table, shift: int, progress: Progress) -> int:
    section_id = schema.sections.c.id
    columns = [
        (c + shift).label(c.name) if c is section_id or c.references(section_id) else c for c in table.c
    ]
    holds_files = any(isinstance(c.type, LargeBinary) and not c.type.length for c in table.c)
    batch = _BLOB_BATCH_ROWS if holds_files else _BATCH_ROWS
    count = 0
    with source.execute(select(*columns).execution_options(yield_per=batch)) as result:
        for rows in result.partitions():
            target.execute(insert(table), [row._asdict() for row in rows])
            count += len(rows)
            progress(len(rows))
    return count


def _last_id(connection: Connection, table: Table) -> int:
    """The highest id ever given out. Clients hold on to ids, so none is given out again after a restore."""
    if connection.dialect.name == "sqlite":
        counter = text("SELECT seq FROM sqlite_sequence WHERE name = :table")
    else:
        counter = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id'))")
    return max(
        connection.scalar(counter, {"table": table.name}) or 0,
        connection.scalar(select(func.max(table.c.id))) or 0,
    )


def _set_last_id(connection: Connection, table: Table, last: int) -> None:
    if connection.dialect.name == "sqlite":
        statements = [
            "DELETE FROM sqlite_sequence WHERE name = :table",
            "INSERT INTO sqlite_sequence VALUES (:table, :last)",
        ]
    else:
        statements = ["SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"] if last else []
    for statement in statements:
        connection.execute(text(statement), {"table": table.name, "last": last})
