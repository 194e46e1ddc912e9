"""Importing files into a glossary: all of them, or nothing."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from tm_store.db.records import MAX_ID, from_stored_date, to_stored_date
from tm_store.db.schema import deleted_terms, glossary_imports, glossary_sections, imported_terms, terms
from tm_store.db.sections import lock_clock
from tm_store.errors import BadFileError, ConflictError, NoUnitsError, UnknownImportError
from tm_store.formats.base import ImportIssue, ReadOptions, TermRecord
from tm_store.formats.registry import GLOSSARY_ROOTS, check_importable, xml_root
from tm_store.formats.tables.terms import read_text, read_workbook
from tm_store.formats.tbx import read_tbx
from tm_store.formats.textfile import TextFile
from tm_store.glossary.store import Glossaries, find_sections
from tm_store.memory.import_log import ImportReport, check_as_stated, describe_undoing
from tm_store.text.languages import Pair
from tm_store.text.term import BadTermError, TermEntry
from tm_store.text.unit import wire_date

# The list of imports into glossaries, and undoing one.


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
    new = insert(glossary_imports).values(
        glossary=glossary,
        files=json.dumps([path.name.encode(errors="replace").decode() for path in report.files]),
        author=author,
        date=to_stored_date(datetime.now(UTC)),
        added=0,
        duplicates=0,
        skipped=report.skipped,
    )
    return int(connection.execute(new.returning(glossary_imports.c.id)).scalar_one())


def end_import(connection: Connection, report: ImportReport) -> None:
    counts = {"added": report.added, "duplicates": report.duplicates}
    connection.execute(update(glossary_imports).where(glossary_imports.c.id == report.id).values(counts))


def list_imports(glossaries: Glossaries, glossary: str) -> list[GlossaryImport]:
    """Newest first."""
    query = (
        select(glossary_imports)
        .where(glossary_imports.c.glossary == glossary)
        .order_by(glossary_imports.c.id.desc())
    )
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
        connection.execute(delete(imported_terms).where(imported_terms.c.import_id == id))
        connection.execute(
            update(glossary_imports)
            .where(glossary_imports.c.id == id)
            .values(undone=to_stored_date(datetime.now(UTC)))
        )
        held = find_sections(connection, [plan.glossary], None)
        emptied = [section_id for section_id, section in held.items() if section.pair in plan.pairs_removed]
        connection.execute(delete(glossary_sections).where(glossary_sections.c.id.in_(emptied)))
    return replace(plan, done=True)


def unknown_import(id: int) -> UnknownImportError:
    return UnknownImportError(f"There is no glossary import {id}.")


def _held_only_by(import_id: int) -> ColumnElement[bool]:
    held = select(imported_terms.c.term_id).where(imported_terms.c.import_id == import_id)
    shared = exists().where(imported_terms.c.term_id == terms.c.id, imported_terms.c.import_id != import_id)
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
    held = connection.execute(select(func.count()).where(imported_terms.c.import_id == id)).scalar_one()
    removed = sum(going.values())
    pairs = emptied[1:] if len(emptied) == len(own) else emptied
    return GlossaryUndoing(id, record.glossary, removed, held - removed, tuple(pairs))


def _read_import(connection: Connection, id: int) -> GlossaryImport:
    row = (
        connection.execute(select(glossary_imports).where(glossary_imports.c.id == id)).first()
        if 0 < id <= MAX_ID
        else None
    )
    if row is None:
        raise unknown_import(id)
    return _from_row(row)


def _from_row(row: Any) -> GlossaryImport:
    dates = {"date": from_stored_date(row.date), "undone": from_stored_date(row.undone)}
    return GlossaryImport(**row._asdict() | dates | {"files": json.loads(row.files)})


# Importing files into a glossary: all of them, or nothing.


#: The files are read into RAM first, so that other writers wait only while the terms are stored.
MAX_IMPORT_TERMS = 1_000_000
MAX_IMPORT_CHARS = 500_000_000

_BATCH_TERMS = 800  # Each is a parameter of one query, and old SQLite builds allow 999.
_READERS: dict[str, Callable[[Path, ReadOptions], Iterator[TermRecord | ImportIssue]]] = {
    **dict.fromkeys((".tbx", ".tbxm", ".xml"), read_tbx),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".utf8"), read_text),
    **dict.fromkeys((".xlsx", ".xlsm"), read_workbook),
}


def import_glossary(
    glossaries: Glossaries,
    paths: Sequence[Path],
    glossary: str,
    options: ReadOptions,
    author: str | None = None,
) -> ImportReport:
    """Add the files' terms to `glossary`, creating it if need be. The report counts sources with targets."""
    options = replace(options, usual_pair=glossaries.usual_pair(glossary))
    report = ImportReport()
    by_pair: defaultdict[Pair, list[TermEntry]] = defaultdict(list)
    count = characters = 0
    for path in paths:
        for pair, entry in _read_file(path, options, report):
            by_pair[pair].append(entry)
            count += 1
            characters += len(entry.source) + len(entry.target) + len(entry.note)
            if count > MAX_IMPORT_TERMS or characters > MAX_IMPORT_CHARS:
                raise BadFileError(
                    f"{path} goes past the limit of one import: {MAX_IMPORT_TERMS:,} terms, "
                    f"or {MAX_IMPORT_CHARS:,} characters. Split it."
                )
    with glossaries.writing(glossary) as writer:
        report.id = begin_import(writer.connection, glossary, report, author)
        for pair, entries in by_pair.items():
            for start in range(0, len(entries), _BATCH_TERMS):
                report.added += writer.add(pair, entries[start : start + _BATCH_TERMS], report.id)
        report.duplicates = count - report.added
        end_import(writer.connection, report)
    report.pairs.update(by_pair)
    return report


def _read_file(path: Path, options: ReadOptions, report: ImportReport) -> Iterator[tuple[Pair, TermEntry]]:
    reader = _READERS.get(path.suffix.lower())
    if not check_importable(path) or reader is None:
        raise BadFileError(f"{path} is not a glossary file that can be imported: {', '.join(_READERS)}.")
    own, found = ImportReport(), False
    try:
        if reader is read_text and xml_root(TextFile(path, options.encoding).head()) in GLOSSARY_ROOTS:
            reader = read_tbx
        for item in reader(path, options):
            if isinstance(item, ImportIssue):
                own.record(path, item)
                continue
            try:
                yield item.pair, item.entry.tidied()
                found = True
            except BadTermError as error:
                own.record(path, ImportIssue(item.line, str(error)))
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
    except NoUnitsError as error:  # Tables are read by code that speaks of memories.
        raise NoUnitsError(str(error).replace(" holds no units", " holds no terms")) from error
    if not found:
        why = "".join(f" {count:,} skipped: {reason}" for reason, count in own.reasons.most_common(3))
        raise NoUnitsError(f"{path} holds no terms that can be imported.{why}")
    report.include(path, own)
