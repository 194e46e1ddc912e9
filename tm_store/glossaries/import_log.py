"""The list of imports into glossaries, and undoing one."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, delete, exists, insert, select, update

from tm_store.errors import ConflictError, UnknownImportError
from tm_store.glossaries.sections import find_sections
from tm_store.glossaries.store import Glossaries
from tm_store.import_report import ImportReport, counted
from tm_store.rows import MAX_ID, from_stored_date, to_stored_date
from tm_store.schema.glossaries import holdings, imports, sections, terms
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


def undo_import(glossaries: Glossaries, id: int) -> str:
    """Remove the terms that only this import holds, and say what was done."""
    with glossaries.database.writing() as connection:
        lock_clock(connection)
        record = _read_import(connection, id)
        if record.undone:
            raise ConflictError(f"Import {id} has been undone already.")
        held = select(holdings.c.term_id).where(holdings.c.import_id == id)
        shared = exists().where(holdings.c.term_id == terms.c.id, holdings.c.import_id != id)
        touched = set(connection.scalars(select(terms.c.section_id).where(terms.c.id.in_(held)).distinct()))
        removed = connection.execute(delete(terms).where(terms.c.id.in_(held), ~shared)).rowcount
        connection.execute(delete(holdings).where(holdings.c.import_id == id))
        connection.execute(
            update(imports).where(imports.c.id == id).values(undone=to_stored_date(datetime.now(UTC)))
        )
        _drop_empty_pairs(connection, record.glossary, touched)
    kept = " The others were edited or removed since, or another import has them." * (removed < record.added)
    return f"Removed {counted(removed, 'term')} from {record.glossary}.{kept}"


def unknown_import(id: int) -> UnknownImportError:
    return UnknownImportError(f"There is no glossary import {id}.")


def _drop_empty_pairs(connection: Connection, glossary: str, touched: set[int]) -> None:
    """A file in the wrong languages leaves no pair behind. The glossary stays: documents may name it."""
    empty = [
        id
        for id in sorted(touched)
        if not connection.scalar(select(exists().where(terms.c.section_id == id)))
    ]
    spare_one = len(empty) == len(find_sections(connection, [glossary], None))
    connection.execute(delete(sections).where(sections.c.id.in_(empty[spare_one:])))


def _read_import(connection: Connection, id: int) -> GlossaryImport:
    row = connection.execute(select(imports).where(imports.c.id == id)).first() if 0 < id <= MAX_ID else None
    if row is None:
        raise unknown_import(id)
    return _from_row(row)


def _from_row(row: Any) -> GlossaryImport:
    dates = {"date": from_stored_date(row.date), "undone": from_stored_date(row.undone)}
    return GlossaryImport(**row._asdict() | dates | {"files": json.loads(row.files)})
