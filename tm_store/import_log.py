"""The list of imports, and undoing one."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, true, update

from tm_store import schema
from tm_store.errors import ConflictError, UnknownImportError
from tm_store.import_report import counted
from tm_store.rows import MAX_ID, from_stored_date, to_stored_date
from tm_store.sections import find_sections
from tm_store.segment import UNSTORABLE
from tm_store.store import Store
from tm_store.unit import wire_date
from tm_store.writer import MemoryWriter, lock_clock

_imports, _claims, _units, _sections = schema.imports.c, schema.claims.c, schema.units.c, schema.sections.c


@dataclass(frozen=True, slots=True)
class Import:
    id: int
    memory: str
    files: tuple[str, ...]
    author: str | None
    date: datetime | None
    added: int
    duplicates: int
    skipped: int
    undone: datetime | None

    def to_wire(self) -> dict[str, object]:
        return asdict(self) | {"date": wire_date(self.date), "undone": wire_date(self.undone)}


@dataclass(frozen=True, slots=True)
class Undoing:
    """Of the import's units, `touched` stay for having been confirmed or edited since, and `shared` because
    the later imports in `shared_with` hold them too."""

    id: int
    memory: str
    removed: int
    touched: int
    shared: int
    shared_with: tuple[int, ...]
    memory_deleted: bool

    @property
    def message(self) -> str:
        sentences = [f"Removed {counted(self.removed, 'unit')} from {self.memory}."]
        if self.touched:
            sentences.append(f"Kept {self.touched:,} that someone has confirmed or edited since.")
        if self.shared:
            later = ", ".join(map(str, self.shared_with))
            sentences.append(
                f"Kept {self.shared:,} that a later import holds too: undo {later} to remove them."
            )
        if self.memory_deleted:
            sentences.append("That left the memory empty, so it was deleted.")
        return " ".join(sentences)

    def to_wire(self) -> dict[str, object]:
        return asdict(self) | {"message": self.message}


def begin_import(
    connection: Connection, writer: MemoryWriter, files: Sequence[Path], author: str | None
) -> int:
    names = [UNSTORABLE.sub("\ufffd", path.name) for path in files]
    new = insert(schema.imports).values(
        memory_id=writer.memory_id(),
        files=json.dumps(names, ensure_ascii=False),
        author=author,
        date=to_stored_date(writer.now),
        **dict.fromkeys(("revision", "added", "duplicates", "skipped"), 0),
    )
    return int(connection.execute(new.returning(_imports.id)).scalar_one())


def end_import(connection: Connection, import_id: int, added: int, duplicates: int, skipped: int) -> None:
    # An import that added nothing has not moved the clock.
    revision = select(schema.clock.c.revision).scalar_subquery()
    counts = {"revision": revision, "added": added, "duplicates": duplicates, "skipped": skipped}
    connection.execute(update(schema.imports).where(_imports.id == import_id).values(counts))


def list_imports(store: Store, memory: str | None = None) -> list[Import]:
    """The imports into one memory or all, newest first."""
    with store.database.reading() as connection:
        if memory is None:
            return _read(connection, true())
        find_sections(connection, [memory], None)
        return _read(connection, schema.memories.c.name == memory)


def find_import(store: Store, import_id: int) -> Import:
    with store.database.reading() as connection:
        return _find(connection, import_id)


def unknown_import(import_id: int) -> UnknownImportError:
    return UnknownImportError(f"There is no import {import_id}.")


def undo_import(store: Store, import_id: int) -> Undoing:
    """Leave the memory as if the import had never run, apart from the work that has been done on it since."""
    with store.database.writing() as connection:
        lock_clock(connection)
        found = _find(connection, import_id)
        if found.undone:
            raise ConflictError(f"Import {import_id} has already been undone.")
        writer = MemoryWriter(connection, found.memory)
        this = _imports.id == import_id
        own = _units.section_id.in_([*map(writer.section, writer.pairs)]) & (_units.import_id == import_id)
        touched = own & (_units.revision > select(_imports.revision).where(this).scalar_subquery())
        touched_count = connection.execute(
            update(schema.units).where(touched).values(import_id=None)
        ).rowcount
        connection.execute(delete(schema.claims).where(_claims.import_id == import_id))
        shared, heirs = _hand_over(connection, own)
        removed = sum(writer.remove(pair, _units.import_id == import_id) for pair in writer.pairs)
        connection.execute(update(schema.imports).where(this).values(undone=to_stored_date(writer.now)))
        gone = _drop_what_is_empty(connection, writer.memory_id())
    store.prepare([])  # The saved index of a section that went holds its words.
    return Undoing(import_id, found.memory, removed, touched_count, shared, heirs, gone)


def _hand_over(connection: Connection, own: ColumnElement[bool]) -> tuple[int, tuple[int, ...]]:
    """Give each unit that later imports met to the first of them."""
    claimed = _claims.unit_id == _units.id
    heir = select(func.min(_claims.import_id)).where(claimed).scalar_subquery()
    shared = own, exists().where(claimed)
    heirs = tuple(
        sorted(connection.scalars(select(heir).select_from(schema.units).where(*shared).distinct()))
    )
    return connection.execute(update(schema.units).where(*shared).values(import_id=heir)).rowcount, heirs


def _drop_what_is_empty(connection: Connection, memory_id: int) -> bool:
    """Whether the whole memory went."""
    own = _sections.memory_id == memory_id
    empty = ~exists().where(_units.section_id == _sections.id)
    connection.execute(delete(schema.sections).where(own, _sections.imported, empty))
    bare = delete(schema.memories).where(schema.memories.c.id == memory_id, ~exists().where(own))
    return connection.execute(bare).rowcount > 0


def _find(connection: Connection, import_id: int) -> Import:
    if 0 < import_id <= MAX_ID and (found := _read(connection, _imports.id == import_id)):
        return found[0]
    raise unknown_import(import_id)


def _read(connection: Connection, which: ColumnElement[bool]) -> list[Import]:
    query = select(schema.imports, schema.memories.c.name).join(schema.memories).where(which)
    return [
        Import(
            id=row.id,
            memory=row.name,
            files=tuple(json.loads(row.files)),
            author=row.author,
            date=from_stored_date(row.date),
            added=row.added,
            duplicates=row.duplicates,
            skipped=row.skipped,
            undone=from_stored_date(row.undone),
        )
        for row in connection.execute(query.order_by(_imports.id.desc()))
    ]
