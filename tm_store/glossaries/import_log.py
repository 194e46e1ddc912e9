"""The list of imports into glossaries, and undoing one."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from tm_store.errors import ConflictError, UnknownImportError
from tm_store.glossaries.sections import find_sections
from tm_store.glossaries.store import Glossaries
from tm_store.import_log import check_as_stated, describe_undoing
from tm_store.import_report import ImportReport
from tm_store.languages import Pair
from tm_store.rows import MAX_ID, from_stored_date, to_stored_date
from tm_store.schema.glossaries import deleted_terms, holdings, imports, sections, terms
from tm_store.unit import wire_date
from tm_store.writer import lock_clock


@dataclass(frozen=True)
class GlossaryImport:
    id: int
    glossary: str
    files: list[str]
    author: str | None
    date: datetime | None
    added: int
    duplicates: int
    skipped: int
    undone: datetime | None

    def to_wire(self) -> dict[str, object]:
        return asdict(self) | {"date": wire_date(self.date), "undone": wire_date(self.undone)}


@dataclass(frozen=True)
class GlossaryUndoing:
    """What the undoing of an import does, or has `done`. `shared` stay because another import has them."""

    id: int
    glossary: str
    removed: int
    shared: int
    pairs_removed: tuple[Pair, ...]
    done: bool = False

    @property
    def message(self) -> str:
        kept = {"that another import holds too": self.shared}
        said = describe_undoing(self.glossary, "term", self.removed, kept, self.pairs_removed, self.done)
        return f"{said} Terms that were added or edited by hand stay."

    def to_wire(self) -> dict[str, object]:
        pairs = [{"from": pair.source, "to": pair.target} for pair in self.pairs_removed]
        return asdict(self) | {"pairs_removed": pairs, "message": self.message}


def begin_import(connection: Connection, glossary: str, report: ImportReport, author: str | None) -> int:
    new = insert(imports).values(
        glossary=glossary,
        files=json.dumps([path.name.encode(errors="replace").decode() for path in report.files]),
        author=author,
        date=to_stored_date(datetime.now(UTC)),
        added=0,
        duplicates=0,
        skipped=report.skipped,
    )
    return int(connection.execute(new.returning(imports.c.id)).scalar_one())


def end_import(connection: Connection, report: ImportReport) -> None:
    counts = {"added": report.added, "duplicates": report.duplicates}
    connection.execute(update(imports).where(imports.c.id == report.id).values(counts))


def list_imports(glossaries: Glossaries, glossary: str) -> list[GlossaryImport]:
    """Newest first."""
    query = select(imports).where(imports.c.glossary == glossary).order_by(imports.c.id.desc())
    with glossaries.database.reading() as connection:
        find_sections(connection, [glossary], None)
        return [_from_row(row) for row in connection.execute(query)]


def find_import(glossaries: Glossaries, id: int) -> GlossaryImport:
    with glossaries.database.reading() as connection:
        return _read_import(connection, id)


def plan_undo(glossaries: Glossaries, id: int) -> GlossaryUndoing:
    """Say what `undo_import` would do now."""
    with glossaries.database.snapshot() as connection:
        return _plan(connection, id)


def undo_import(glossaries: Glossaries, id: int, removed: int | None = None) -> GlossaryUndoing:
    """Remove the terms that only this import holds.

    `removed` is that of the plan which the user agreed to. If it is another by now, nothing changes.
    """
    with glossaries.database.erasing() as connection:
        lock_clock(connection)
        plan = _plan(connection, id)
        check_as_stated(removed, plan.removed, "term")
        connection.execute(delete(terms).where(_held_only_by(id)))
        connection.execute(delete(holdings).where(holdings.c.import_id == id))
        connection.execute(
            update(imports).where(imports.c.id == id).values(undone=to_stored_date(datetime.now(UTC)))
        )
        held = find_sections(connection, [plan.glossary], None)
        emptied = [section_id for section_id, section in held.items() if section.pair in plan.pairs_removed]
        connection.execute(delete(sections).where(sections.c.id.in_(emptied)))
    return replace(plan, done=True)


def unknown_import(id: int) -> UnknownImportError:
    return UnknownImportError(f"There is no glossary import {id}.")


def _held_only_by(import_id: int) -> ColumnElement[bool]:
    held = select(holdings.c.term_id).where(holdings.c.import_id == import_id)
    shared = exists().where(holdings.c.term_id == terms.c.id, holdings.c.import_id != import_id)
    return terms.c.id.in_(held) & ~shared


def _plan(connection: Connection, id: int) -> GlossaryUndoing:
    record = _read_import(connection, id)
    if record.undone:
        raise ConflictError(f"Import {id} has been undone already.")
    counts = select(terms.c.section_id, func.count()).group_by(terms.c.section_id)
    going = dict(connection.execute(counts.where(_held_only_by(id))).all())
    sizes = dict(connection.execute(counts.where(terms.c.section_id.in_(going))).all())
    restorable = {*connection.scalars(select(deleted_terms.c.section_id).distinct())}
    own = find_sections(connection, [record.glossary], None)
    # A file in the wrong languages leaves no pair behind. The glossary stays: documents may name it.
    emptied = [own[at].pair for at in sorted(going) if going[at] == sizes[at] and at not in restorable]
    held = connection.execute(select(func.count()).where(holdings.c.import_id == id)).scalar_one()
    removed = sum(going.values())
    pairs = emptied[1:] if len(emptied) == len(own) else emptied
    return GlossaryUndoing(id, record.glossary, removed, held - removed, tuple(pairs))


def _read_import(connection: Connection, id: int) -> GlossaryImport:
    row = connection.execute(select(imports).where(imports.c.id == id)).first() if 0 < id <= MAX_ID else None
    if row is None:
        raise unknown_import(id)
    return _from_row(row)


def _from_row(row: Any) -> GlossaryImport:
    dates = {"date": from_stored_date(row.date), "undone": from_stored_date(row.undone)}
    return GlossaryImport(**row._asdict() | dates | {"files": json.loads(row.files)})
