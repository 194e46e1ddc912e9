"""Documents in SQL: the original file, and the work on each row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import get_args

from sqlalchemy import Connection, delete, insert, select, update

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
from tm_store.documents.editing import Editing, MayWrite, Save, UnknownRowError
from tm_store.documents.records import fixed_columns, read_document, read_rows, to_document, work_columns
from tm_store.errors import BadFileError, BadMemoryNameError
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
        query = select(tables.documents).order_by(
            tables.documents.c.changed.desc(), tables.documents.c.id.desc()
        )
        with self._database.reading() as connection:
            return [to_document(record) for record in connection.execute(query)]

    def get(self, document_id: int) -> Document:
        with self._database.reading() as connection:
            return read_document(connection, document_id)

    def add(self, file: OpenFile, memories: Sequence[str], glossaries: Sequence[str] = ()) -> Document:
        """Store an opened file as a document.

        The first memory is the one that is written to, and is created if need be.
        """
        name = UNSTORABLE.sub("_", file.path.name)
        about = {
            "name": name,
            "format": file.format.name,
            "encoding": file.encoding,
            "extension": Path(name).suffix,
            "notes": file.notes,
        }
        return self._add(about, file.path.read_bytes(), file.rows, file.pair, memories, glossaries)

    def add_rows(
        self,
        name: str,
        rows: Sequence[Row],
        pair: Pair,
        memories: Sequence[str],
        glossaries: Sequence[str] = (),
    ) -> Document:
        """A document with no file behind it. The caller chose its pair, so the first memory gains that."""
        about = {"name": name, "format": text.PASTED.name}
        return self._add(about, text.pack(rows), rows, pair, memories, glossaries, new_pair=True)

    def change(
        self,
        document_id: int,
        name: str | None = None,
        memories: Sequence[str] | None = None,
        glossaries: Sequence[str] | None = None,
    ) -> Document:
        with self._database.writing() as connection:
            document = read_document(connection, document_id, lock=True)
            values = {"name": name or document.name} | _resources(
                connection, document.pair, memories, glossaries
            )
            connection.execute(update(tables.documents).filter_by(id=document_id).values(values))
            return read_document(connection, document_id)

    def remove(self, document_id: int) -> None:
        """Delete a document. What was confirmed stays in the memory."""
        with self._database.erasing() as connection:
            read_document(connection, document_id, lock=True)
            lock_clock(connection)
            holds.keep_those_of(connection, document_id)
            connection.execute(delete(tables.documents).filter_by(id=document_id))

    def rows(self, document_id: int, since: int | None = None) -> list[StoredRow]:
        """A document's rows: all of them, or those that changed after the revision `since`."""
        newer = () if since is None else (tables.rows.c.version > since,)
        with self._database.snapshot() as connection:
            read_document(connection, document_id)
            return read_rows(connection, document_id, *newer)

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
        return self._edit(document_id, lambda editing: editing.confirm(save))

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
            original = _original(connection, document.id)
            rows = [
                for_writing(each.row, each.origin, each.score) for each in read_rows(connection, document.id)
            ]
        # Confirmed by a pre-translation, an undo or the file, none of which is checked.
        doubtful = {
            at: row
            for at, row in enumerate(rows)
            if row.state == "confirmed" and in_doubt(DOCUMENT_FORMATS[document.format], row)
        }
        with _on_disk(original) as path:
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
                original = _original(connection, document_id)
            with _on_disk(original) as path:
                check_tags(DOCUMENT_FORMATS[document.format], path, {save.position: row}, _options(document))

    def _edit(self, document_id: int, change: Callable[[Editing], list[StoredRow]]) -> Saved:
        with self._database.writing() as connection:
            editing = Editing(connection, document_id, self._may_write)
            changed = change(editing)
            return editing.finish(), changed

    def _add(
        self,
        about: Mapping[str, object],
        original: bytes,
        rows: Sequence[Row],
        pair: Pair,
        memories: Sequence[str],
        glossaries: Sequence[str],
        new_pair: bool = False,
    ) -> Document:
        if not rows:
            raise BadFileError(f"{about['name']} has no text to translate.")
        for number, row in enumerate(rows, 1):
            if UNSTORABLE.search(row.source.text + row.target.text + row.key + row.note):
                raise BadFileError(f"Segment {number} of {about['name']} holds a NUL, which is not text.")
        stored_rows = as_opened(rows)
        tally: dict[Status, Count] = dict.fromkeys(get_args(Status), Count())
        for stored in stored_rows:
            tally[stored.status] = tally[stored.status].plus(1, stored.words)
        records = [fixed_columns(stored) | work_columns(stored) for stored in stored_rows]
        created = to_stored_date(now())
        with self._database.writing() as connection:
            if new_pair and memories:
                MemoryWriter(connection, memories[0]).serve(pair)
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


def _original(connection: Connection, document_id: int) -> bytes:
    return connection.scalar(select(tables.originals.c.content).filter_by(document_id=document_id)) or b""


@contextmanager
def _on_disk(original: bytes) -> Iterator[Path]:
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
