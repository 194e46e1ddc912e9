"""Importing files into a glossary: all of them, or nothing. An import can be undone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select

from tm_store.db.records import now
from tm_store.db.schema import deleted_terms, glossary_imports, glossary_sections, imported_terms, terms
from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.base import ImportIssue, ReadOptions
from tm_store.formats.registry import glossary_reader
from tm_store.glossary.store import Glossaries, find_sections
from tm_store.memory.import_log import Import, ImportLog, Undoing
from tm_store.memory.import_report import ImportReport
from tm_store.text.languages import Pair
from tm_store.text.term import BadTermError, TermEntry

#: The files are read into RAM first, so that other writers wait only while the terms are stored.
MAX_IMPORT_TERMS = 1_000_000
MAX_IMPORT_CHARS = 500_000_000

_BATCH_TERMS = 800  # Each is a parameter of one query, and old SQLite builds allow 999.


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
        log = GlossaryImports(glossaries.database)
        log.begin(writer.connection, report, author, now(), glossary=glossary)
        for pair, entries in by_pair.items():
            for start in range(0, len(entries), _BATCH_TERMS):
                report.added += writer.add(pair, entries[start : start + _BATCH_TERMS], report.id)
        report.duplicates = count - report.added
        log.end(writer.connection, report)
    report.pairs.update(by_pair)
    return report


def _read_file(path: Path, options: ReadOptions, report: ImportReport) -> Iterator[tuple[Pair, TermEntry]]:
    own, found = ImportReport(), False
    try:
        for item in glossary_reader(path)(path, options):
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


class GlossaryImports(ImportLog):
    kind = "glossary"
    _table = glossary_imports
    _named = select(glossary_imports, glossary_imports.c.glossary.label("name"))

    def _require(self, connection: Connection, name: str) -> None:
        find_sections(connection, [name], None)

    def _plan(self, connection: Connection, found: Import) -> Undoing:
        counts = select(terms.c.section_id, func.count()).group_by(terms.c.section_id)
        going = dict(connection.execute(counts.where(_held_only_by(found.id))).all())
        sizes = dict(connection.execute(counts.where(terms.c.section_id.in_(going))).all())
        restorable = {*connection.scalars(select(deleted_terms.c.section_id).distinct())}
        own = find_sections(connection, [found.name], None)
        # A file in the wrong languages leaves no pair behind. The glossary stays: documents may name it.
        emptied = [own[at].pair for at in sorted(going) if going[at] == sizes[at] and at not in restorable]
        pairs = emptied[1:] if len(emptied) == len(own) else emptied
        held = select(func.count()).where(imported_terms.c.import_id == found.id)
        removed = sum(going.values())
        shared = connection.execute(held).scalar_one() - removed
        return Undoing(found.id, self.kind, found.name, removed, shared, tuple(pairs))

    def _carry_out(self, connection: Connection, plan: Undoing) -> None:
        connection.execute(delete(terms).where(_held_only_by(plan.id)))
        connection.execute(delete(imported_terms).where(imported_terms.c.import_id == plan.id))
        own = find_sections(connection, [plan.name], None)
        emptied = [section_id for section_id, section in own.items() if section.pair in plan.pairs_removed]
        connection.execute(delete(glossary_sections).where(glossary_sections.c.id.in_(emptied)))


def _held_only_by(import_id: int) -> ColumnElement[bool]:
    held = select(imported_terms.c.term_id).where(imported_terms.c.import_id == import_id)
    shared = exists().where(imported_terms.c.term_id == terms.c.id, imported_terms.c.import_id != import_id)
    return terms.c.id.in_(held) & ~shared
