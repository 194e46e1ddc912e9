"""The log of imports into memories and glossaries, and undoing one."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, ClassVar

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Table,
    delete,
    exists,
    func,
    insert,
    select,
    true,
    update,
)

from tm_store.db import schema
from tm_store.db.database import Database
from tm_store.db.keys import ResourceKind
from tm_store.db.records import MAX_ID, from_stored_date, now, to_stored_date
from tm_store.db.sections import Section, find_sections, lock_clock
from tm_store.errors import ConflictError, UnknownImportError
from tm_store.memory.holds import HELD
from tm_store.memory.import_report import ImportReport, counted
from tm_store.memory.store import Store
from tm_store.memory.writer import MemoryWriter
from tm_store.text.languages import Pair
from tm_store.text.segment import UNSTORABLE

_claims, _units, _sections = schema.claims.c, schema.units.c, schema.sections.c
_ENTRIES = {"memory": "unit", "glossary": "term"}


@dataclass(frozen=True, slots=True)
class Import:
    id: int
    kind: ResourceKind
    name: str  # of the memory or the glossary
    files: tuple[str, ...]
    author: str | None
    date: datetime | None
    added: int
    duplicates: int
    skipped: int
    undone: datetime | None


@dataclass(frozen=True, slots=True)
class Undoing:
    """What the undoing of an import does, or has `done`.

    Of the import's entries, `shared` stay because other imports hold them too: in a memory, those in
    `shared_with`. There, `touched` stay for having been confirmed or edited since.
    """

    id: int
    kind: ResourceKind
    name: str
    removed: int
    shared: int
    pairs_removed: tuple[Pair, ...]
    touched: int = 0
    shared_with: tuple[int, ...] = ()
    done: bool = False

    @property
    def message(self) -> str:
        remove, keep, go = ("Removed", "Kept", "went") if self.done else ("This removes", "It keeps", "goes")
        said = [f"{remove} {counted(self.removed, _ENTRIES[self.kind])} from {self.name}."]
        if self.touched:
            said.append(f"{keep} {self.touched:,} that someone has confirmed or edited since.")
        if self.shared_with:
            others = f"import{'s' * (len(self.shared_with) > 1)} {', '.join(map(str, self.shared_with))}"
            said.append(f"{keep} {self.shared:,} that a later import holds too ({others}).")
        elif self.shared:
            said.append(f"{keep} {self.shared:,} that another import holds too.")
        if pairs := " and ".join(map(str, self.pairs_removed)):
            said.append(f"With nothing left in it, {self.name}’s {pairs} {go} too.")
        if self.kind == "glossary":
            said.append("Terms that were added or edited by hand stay.")
        return " ".join(said)


class ImportLog(ABC):
    """The imports into every memory, or into every glossary. A subclass knows what an import holds."""

    kind: ClassVar[ResourceKind]
    _table: ClassVar[Table]
    #: The table's rows, each with the `name` of its memory or glossary.
    _named: ClassVar["Select[*tuple[Any, ...]]"]

    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(
        self,
        connection: Connection,
        report: ImportReport,
        author: str | None,
        date: datetime,
        **owner: object,
    ) -> None:
        """Log an import, and give the report its id. `owner` has the columns that say what it goes into."""
        names = [UNSTORABLE.sub("\ufffd", path.name) for path in report.files]
        new = insert(self._table).values(
            **owner,
            **_counts(report),
            files=json.dumps(names, ensure_ascii=False),
            author=author,
            date=to_stored_date(date),
        )
        report.id = connection.execute(new.returning(self._table.c.id)).scalar_one()

    def end(self, connection: Connection, report: ImportReport, **more: object) -> None:
        """Log the report's final counts."""
        connection.execute(update(self._table).filter_by(id=report.id).values(**_counts(report), **more))

    def all(self, name: str | None = None) -> list[Import]:
        """The imports into one memory or glossary, or into all, newest first."""
        with self._database.reading() as connection:
            if name is None:
                return self._read(connection, true())
            self._require(connection, name)
            return self._read(connection, self._named.selected_columns.name == name)

    def find(self, id: int) -> Import:
        with self._database.reading() as connection:
            return self._find(connection, id)

    def unknown(self, id: int) -> UnknownImportError:
        return UnknownImportError(f"There is no {'glossary ' * (self.kind == 'glossary')}import {id}.")

    def plan_undo(self, id: int) -> Undoing:
        """Say what `undo` would do now."""
        with self._database.snapshot() as connection:
            return self._plan(connection, self._standing(connection, id))

    def undo(self, id: int, removed: int | None = None) -> Undoing:
        """Remove what only this import holds. The memory or glossary, its history and later work stay.

        `removed` is that of the plan which the user agreed to. If it is another by now, nothing changes.
        """
        with self._erasing() as connection:
            lock_clock(connection)
            plan = self._plan(connection, self._standing(connection, id))
            if removed not in (None, plan.removed):
                count = counted(plan.removed, _ENTRIES[self.kind])
                raise ConflictError(
                    f"The undo would now remove {count}, not {removed:,}, so nothing was changed."
                )
            self._carry_out(connection, plan)
            connection.execute(update(self._table).filter_by(id=id).values(undone=to_stored_date(now())))
        return replace(plan, done=True)

    @abstractmethod
    def _require(self, connection: Connection, name: str) -> None:
        """Raise if there is no memory or glossary of this name."""

    @abstractmethod
    def _plan(self, connection: Connection, found: Import) -> Undoing: ...

    @abstractmethod
    def _carry_out(self, connection: Connection, plan: Undoing) -> None: ...

    def _erasing(self) -> AbstractContextManager[Connection]:
        return self._database.erasing()

    def _standing(self, connection: Connection, id: int) -> Import:
        if (found := self._find(connection, id)).undone:
            raise ConflictError(f"Import {id} has already been undone.")
        return found

    def _find(self, connection: Connection, id: int) -> Import:
        if 0 < id <= MAX_ID and (found := self._read(connection, self._table.c.id == id)):
            return found[0]
        raise self.unknown(id)

    def _read(self, connection: Connection, which: ColumnElement[bool]) -> list[Import]:
        return [
            Import(
                id=row.id,
                kind=self.kind,
                name=row.name,
                files=tuple(json.loads(row.files)),
                author=row.author,
                date=from_stored_date(row.date),
                added=row.added,
                duplicates=row.duplicates,
                skipped=row.skipped,
                undone=from_stored_date(row.undone),
            )
            for row in connection.execute(self._named.where(which).order_by(self._table.c.id.desc()))
        ]


class MemoryImports(ImportLog):
    kind = "memory"
    _table = schema.imports
    _named = select(schema.imports, schema.memories.c.name).join(schema.memories)

    def __init__(self, store: Store) -> None:
        super().__init__(store.database)
        self._store = store

    def _require(self, connection: Connection, name: str) -> None:
        find_sections(connection, [name], None)

    def _erasing(self) -> AbstractContextManager[Connection]:
        return self._store.erasing()

    def _plan(self, connection: Connection, found: Import) -> Undoing:
        def count(units: ColumnElement[bool]) -> int:
            return connection.execute(
                select(func.count()).select_from(schema.units).where(units)
            ).scalar_one()

        sections = find_sections(connection, [found.name], None)
        fates = _Fates(found.id, sections)
        heirs = select(fates.heir).select_from(schema.units).where(fates.shared).distinct()
        return Undoing(
            id=found.id,
            kind=self.kind,
            name=found.name,
            removed=count(fates.removed),
            shared=count(fates.shared),
            pairs_removed=_emptied(connection, sections, fates.removed),
            touched=count(fates.touched),
            shared_with=tuple(sorted(connection.scalars(heirs))),
        )

    def _carry_out(self, connection: Connection, plan: Undoing) -> None:
        sections = find_sections(connection, [plan.name], None)
        fates, writer = _Fates(plan.id, sections), MemoryWriter(connection, plan.name)
        connection.execute(update(schema.units).where(fates.touched).values(import_id=None))
        connection.execute(update(schema.units).where(fates.shared).values(import_id=fates.heir))
        for pair in writer.pairs:
            writer.remove(pair, _units.import_id == plan.id)
        connection.execute(delete(schema.claims).where(_claims.import_id == plan.id))
        emptied = [section.id for section in sections if section.pair in plan.pairs_removed]
        connection.execute(delete(schema.sections).where(_sections.id.in_(emptied)))


class _Fates:
    """Conditions that sort an import's units. The plan and the deed share them, so the plan is true."""

    def __init__(self, import_id: int, sections: Sequence[Section]) -> None:
        own = _units.section_id.in_([section.id for section in sections]) & (_units.import_id == import_id)
        claims = _claims.unit_id == _units.id, _claims.import_id != import_id
        self.heir = select(func.min(_claims.import_id)).where(*claims).scalar_subquery()
        self.touched = own & HELD
        self.shared = own & ~HELD & exists().where(*claims)
        self.removed = own & ~HELD & ~exists().where(*claims)


def _emptied(
    connection: Connection, sections: Sequence[Section], removed: ColumnElement[bool]
) -> tuple[Pair, ...]:
    """The pairs that only imports asked for and that are left with no unit and no history, but never all."""
    stays = exists().where(_units.section_id == _sections.id, removed.is_not(true()))
    has_history = exists().where(schema.changes.c.section_id == _sections.id)
    own = _sections.id.in_([section.id for section in sections])
    bare = {*connection.scalars(select(_sections.id).where(own, _sections.imported, ~stays, ~has_history))}
    emptied = tuple(section.pair for section in sections if section.id in bare)
    return emptied[1:] if len(emptied) == len(sections) else emptied


def _counts(report: ImportReport) -> dict[str, int]:
    return {"added": report.added, "duplicates": report.duplicates, "skipped": report.skipped}
