"""Documents in SQL: the original file, and the work on each row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from sqlalchemy import Connection, delete, exists, insert, select, update

from tm_store.db import schema as tables
from tm_store.db.records import now, source_hash, to_stored_date
from tm_store.db.sections import lock_clock, serving_sections
from tm_store.documents.document import (
    Count,
    Document,
    Status,
    StoredRow,
    Translation,
    as_opened,
    for_writing,
)
from tm_store.documents.editing import Editing, MayWrite, Save, UnknownRowError, Verdict
from tm_store.documents.records import fixed_columns, read_document, read_documents, read_rows, work_columns
from tm_store.errors import BadFileError, BadMemoryNameError, UnknownDocumentError
from tm_store.files import scratch_folder
from tm_store.formats import text
from tm_store.formats.base import OpenOptions, Row
from tm_store.formats.registry import DOCUMENT_FORMATS, OpenFile
from tm_store.formats.tags import check_tags, in_doubt
from tm_store.glossary import store as glossary_sections
from tm_store.memory import holds
from tm_store.memory.store import Store
from tm_store.memory.writer import MemoryWriter
from tm_store.text.languages import Pair
from tm_store.text.plurals import other_forms
from tm_store.text.segment import UNSTORABLE

Saved = tuple[Document, list[StoredRow]]


class Documents:
    def __init__(self, store: Store, may_write: MayWrite = lambda _memory: True) -> None:
        """`may_write` is asked before a correction reaches a memory that was a document's first."""
        self._may_write = may_write
        self._database = store.database

    def all(self) -> list[Document]:
        """Every document, the one that changed last first."""
        with self._database.reading() as connection:
            return read_documents(connection)

    def of_project(self, document: Document) -> list[Document]:
        """The documents of its project, in their order; or else itself."""
        if document.project is None:
            return [document]
        with self._database.reading() as connection:
            found = read_documents(connection, tables.project_documents.c.project_id == document.project)
        return sorted(found, key=lambda each: each.id)

    def get(self, document_id: int) -> Document:
        with self._database.reading() as connection:
            return read_document(connection, document_id)

    def add(self, file: OpenFile, memories: Sequence[str], glossaries: Sequence[str] = ()) -> Document:
        """Store an opened file as a document.

        The first memory is the one that is written to, and is created if need be.
        """
        with self._database.writing() as connection:
            return add_file(connection, file, memories, glossaries, file.path.name)

    def add_rows(
        self,
        name: str,
        rows: Sequence[Row],
        pair: Pair,
        memories: Sequence[str],
        glossaries: Sequence[str] = (),
    ) -> Document:
        """A document with no file behind it. The caller chose its pair, so the first memory gains that."""
        about, original = {"name": name, "format": text.PASTED.name}, text.pack(rows)
        with self._database.writing() as connection:
            if memories:
                MemoryWriter(connection, memories[0]).serve(pair)
            return _add(connection, about, original, rows, pair, memories, glossaries)

    def change(
        self,
        document_id: int,
        name: str | None = None,
        memories: Sequence[str] | None = None,
        glossaries: Sequence[str] | None = None,
    ) -> Document:
        """The memories and glossaries of a document in a project change for all of that project's."""
        with self._database.writing() as connection:
            change_document(connection, document_id, name, memories, glossaries)
            return read_document(connection, document_id)

    def remove(self, document_id: int) -> None:
        """Delete a document. What was confirmed stays in the memory."""
        with self._database.erasing() as connection:
            remove_document(connection, document_id)

    def rows(self, document_id: int, since: int | None = None) -> list[StoredRow]:
        """A document's rows: all of them, or those that changed after the revision `since`."""
        return self.read(document_id, since)[1]

    def read(self, document_id: int, since: int | None = None) -> Saved:
        """A document and its `rows`, as they are at one moment."""
        newer = () if since is None else (tables.rows.c.version > since,)
        with self._database.snapshot() as connection:
            return read_document(connection, document_id), read_rows(connection, document_id, *newer)

    def row(self, document_id: int, position: int) -> StoredRow:
        with self._database.reading() as connection:
            for stored in read_rows(connection, document_id, tables.rows.c.position == position):
                return stored
        raise UnknownRowError(f"The document has no row at position {position}.")

    def differing(self, document_id: int, stored: StoredRow) -> list[int]:
        """The positions of the row's confirmed repetitions that have another translation."""
        source, target, columns = stored.row.source, stored.row.target, tables.rows.c
        with self._database.reading() as connection:
            repetitions = read_rows(connection, document_id, columns.source_hash == source_hash(source))
            language = read_document(connection, document_id).pair.target
        return [
            other.position
            for other in repetitions
            if other.status == "confirmed"
            and other.position != stored.position
            and other.row.target.shape != target.shape
            and not other_forms(stored.row.key, other.row.key, language)
        ]

    def save(self, document_id: int, saves: Sequence[Save]) -> Saved:
        """Save drafts: all of them, or none if one is stale."""
        return self._edit(document_id, lambda editing: editing.draft(saves))

    def confirm(self, document_id: int, save: Save) -> Saved:
        """Confirm a row.

        The row, the memory, the repetitions and the savings change together, or not at all.
        """
        self._check_tags(document_id, save)
        saved = self._edit(document_id, lambda editing: editing.confirm(save))
        self._propagate(saved[0], saved[1][:1])
        return saved

    def review(self, document_id: int, verdicts: Sequence[Verdict]) -> Saved:
        """Take a reviewer's decisions, corrections and comments: all of them, or none if one is stale."""
        for verdict in verdicts:
            if verdict.target and verdict.decision == "approved":
                self._check_tags(document_id, Save(verdict.position, verdict.version, verdict.target))
        document, rows = self._edit(document_id, lambda editing: editing.review(verdicts))
        self._propagate(document, [stored for stored in rows if stored.row.stage == "approved"])
        return document, rows

    def _propagate(self, document: Document, confirmed: Sequence[StoredRow]) -> None:
        """Fill in repetitions in the project's other documents. Each is locked by itself."""
        if document.project is None:
            return
        members, rows = tables.project_documents.c, tables.rows.c
        others = select(members.document_id).where(
            members.project_id == document.project, members.document_id != document.id
        )
        for stored in confirmed:
            open_rows = rows.source_hash == source_hash(stored.row.source), rows.state != "confirmed"
            with self._database.reading() as connection:
                ids = connection.scalars(
                    select(rows.document_id).where(rows.document_id.in_(others), *open_rows).distinct()
                ).all()
            for other in ids:
                with suppress(UnknownDocumentError):  # It has just been deleted.
                    self._edit(other, partial(Editing.propagate, confirmed=stored, elsewhere=True))

    def fill(
        self,
        document_id: int,
        fillings: Sequence[tuple[StoredRow, Translation]],
        began: Document | None = None,
    ) -> Saved:
        """Store a pre-translation, which leaves the memory alone."""
        return self._edit(document_id, lambda editing: editing.fill(fillings, began))

    def written(self, document: Document) -> bytes:
        """The original file, with the targets and states of today."""
        with self._database.snapshot() as connection:
            document = read_document(connection, document.id)
            original = read_original(connection, document.id)
            rows = [
                for_writing(each.row, each.origin, each.score) for each in read_rows(connection, document.id)
            ]
        # Confirmed by a pre-translation, an undo or the file, none of which is checked.
        doubtful = {
            at: row
            for at, row in enumerate(rows)
            if row.state == "confirmed" and in_doubt(DOCUMENT_FORMATS[document.format], row)
        }
        with on_disk(original) as path:
            if doubtful:
                check_tags(DOCUMENT_FORMATS[document.format], path, doubtful, _options(document))
            return DOCUMENT_FORMATS[document.format].write_document(path, rows, _options(document))

    def _check_tags(self, document_id: int, save: Save) -> None:
        """Refuse tags that the document's file cannot hold.

        It may parse the file, so it is kept out of the transaction that writes.
        """
        document = self.get(document_id)
        row = replace(self.row(document_id, save.position).row, target=save.target)
        if in_doubt(DOCUMENT_FORMATS[document.format], row):
            with self._database.snapshot() as connection:
                read_document(connection, document_id)
                original = read_original(connection, document_id)
            with on_disk(original) as path:
                check_tags(DOCUMENT_FORMATS[document.format], path, {save.position: row}, _options(document))

    def _edit(self, document_id: int, change: Callable[[Editing], list[StoredRow]]) -> Saved:
        with self._database.writing() as connection:
            editing = Editing(connection, document_id, self._may_write)
            changed = change(editing)
            return editing.finish(), changed


def add_file(
    connection: Connection, file: OpenFile, memories: Sequence[str], glossaries: Sequence[str], name: str
) -> Document:
    name = UNSTORABLE.sub("_", name)
    about = {
        "name": name,
        "format": file.format.name,
        "encoding": file.encoding,
        "extension": Path(name).suffix,
        "notes": file.notes,
    }
    return _add(connection, about, file.path.read_bytes(), file.rows, file.pair, memories, glossaries)


def check_storable(name: object, rows: Sequence[Row]) -> None:
    if not rows:
        raise BadFileError(f"{name} has no text to translate.")
    for number, row in enumerate(rows, 1):
        if UNSTORABLE.search(row.source.text + row.target.text + row.key + row.note):
            raise BadFileError(f"Segment {number} of {name} holds a NUL, which is not text.")


def _add(
    connection: Connection,
    about: Mapping[str, object],
    original: bytes,
    rows: Sequence[Row],
    pair: Pair,
    memories: Sequence[str],
    glossaries: Sequence[str],
) -> Document:
    check_storable(about["name"], rows)
    stored_rows = as_opened(rows)
    tally: dict[Status, Count] = dict.fromkeys(get_args(Status), Count())
    for stored in stored_rows:
        tally[stored.status] = tally[stored.status].plus(1, stored.words)
    records = [fixed_columns(stored) | work_columns(stored) for stored in stored_rows]
    created = to_stored_date(now())
    new = insert(tables.documents).values(
        **about,
        **_resources(connection, pair, memories, glossaries),
        source_language=pair.source,
        target_language=pair.target,
        revision=0,
        tally=tally,
        created=created,
        changed=created,
    )
    document_id = connection.execute(new.returning(tables.documents.c.id)).scalar_one()
    connection.execute(insert(tables.originals).values(document_id=document_id, content=original))
    connection.execute(insert(tables.rows).values(document_id=document_id), records)
    return read_document(connection, document_id)


def change_document(
    connection: Connection,
    document_id: int,
    name: str | None,
    memories: Sequence[str] | None,
    glossaries: Sequence[str] | None,
) -> None:
    document, members = read_document(connection, document_id), tables.project_documents.c
    others = connection.scalars(select(members.document_id).where(members.project_id == document.project))
    ids = sorted({document_id, *others})
    for each in ids:  # In one order, and before the memories' clock, as a confirm takes them.
        read_document(connection, each, lock=True)
    if resources := _resources(connection, document.pair, memories, glossaries):
        connection.execute(update(tables.documents).where(tables.documents.c.id.in_(ids)).values(resources))
    if name:
        connection.execute(update(tables.documents).filter_by(id=document_id).values(name=name))


def remove_document(connection: Connection, document_id: int) -> None:
    """A project goes with its last document."""
    project = read_document(connection, document_id, lock=True).project
    lock_clock(connection)
    holds.keep_those_of(connection, document_id)
    connection.execute(delete(tables.documents).filter_by(id=document_id))
    left = exists().where(tables.project_documents.c.project_id == project)
    connection.execute(delete(tables.projects).where(tables.projects.c.id == project, ~left))


def read_original(connection: Connection, document_id: int) -> bytes:
    return connection.scalar(select(tables.originals.c.content).filter_by(document_id=document_id)) or b""


@contextmanager
def on_disk(original: bytes) -> Iterator[Path]:
    with scratch_folder() as folder:
        path = folder / "document"
        path.write_bytes(original)
        yield path


def _options(document: Document) -> OpenOptions:
    return OpenOptions(document.pair, document.encoding)


def _resources(
    connection: Connection, pair: Pair, memories: Sequence[str] | None, glossaries: Sequence[str] | None
) -> dict[str, object]:
    """The columns for those that are given, once they are known to exist."""
    columns: dict[str, object] = {}
    if memories is not None:
        if not memories:
            raise BadMemoryNameError("A document needs a memory, to keep what is confirmed.")
        first = MemoryWriter(connection, memories[0])
        if first.pairs:  # Or a memory of other languages would be taken, and match nothing.
            serving_sections(connection, memories[:1], pair)
        first.serve(pair)
        for memory in memories[1:]:
            serving_sections(connection, [memory], pair)
        columns["memories"] = [*dict.fromkeys(memories)]
    if glossaries is not None:
        for glossary in glossaries:
            glossary_sections.find_sections(connection, [glossary], pair)
        columns["glossaries"] = [*dict.fromkeys(glossaries)]
    return columns
