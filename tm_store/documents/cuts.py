"""Splitting and joining a stored document's rows by hand, and undoing that."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from sqlalchemy import Connection

from tm_store.db import schema
from tm_store.documents.document import Document, StoredRow
from tm_store.documents.editing import UnknownRowError
from tm_store.documents.layout import NEW, Action, lock_as_read, recuts, replace_rows
from tm_store.documents.records import read_document, read_rows
from tm_store.documents.store import Saved, on_disk, read_original
from tm_store.errors import ConflictError
from tm_store.formats import cutting
from tm_store.formats.base import OpenOptions, Passage, Row
from tm_store.formats.cutting import BadCutError, between
from tm_store.formats.registry import DOCUMENT_FORMATS
from tm_store.formats.review import Review
from tm_store.memory.store import Store
from tm_store.text.segment import Code, Segment
from tm_store.text.sentences import gap_between
from tm_store.text.tokens import count_words


class Cuts:
    """`version` is the row's as it was read, or None to take it as it is. Each returns the rows that it made.

    Those are drafts at most, since nobody has confirmed them. The memory stays as it is.
    """

    def __init__(self, store: Store, author: str | None = None) -> None:
        self._database, self._author = store.database, author

    def split(
        self, document_id: int, position: int, version: int | None, at: int, target_at: int | None = None
    ) -> Saved:
        """Split the source at `at`. The target is split at `target_at`, or else stays with the first half."""
        document, (old,), passage = self._read(document_id, position, version, 1)
        first, second = cutting.split(old.row, at, passage)
        source, target = old.row.source, old.row.target
        head, tail = target, Segment(())
        if target_at is not None:
            text = cutting.flat(target)
            head = between(target, 0, len(text[:target_at].rstrip()))
            tail = between(target, len(text) - len(text[target_at:].lstrip()))
        new = [
            self._made(
                replace(first, review=Review(comments=old.row.review.comments)),
                _recoded(head, source, first.source),
                [old],
            ),
            self._made(second, _recoded(tail, source, second.source, from_end=True), [old]),
        ]
        return self._write(document, "split", [old], new)

    def join(self, document_id: int, position: int, version: int | None) -> Saved:
        """Join a row with the next, and their targets too."""
        document, old, passage = self._read(document_id, position, version, 2)
        first, second = (stored.row for stored in old)
        review = Review(comments=first.review.comments + second.review.comments)
        row = replace(cutting.join([first, second], passage), review=review)
        head = _recoded(first.target, first.source, row.source)
        tail = _recoded(second.target, second.source, row.source, from_end=True)
        spaced = head.blank or tail.blank or head.text[-1:].isspace() or tail.text[:1].isspace()
        # What stood between the two, such as a line break, is in neither target.
        gap = _between_them(row.source, first.source, second.source) if head.parts and tail.parts else ()
        target = Segment(
            (*head.parts, *(gap or ["" if spaced else gap_between(head.text, " ")]), *tail.parts)
        )
        target.check()
        return self._write(document, "join", old, [self._made(row, target, old)])

    def undo(self, document_id: int, position: int, version: int | None) -> Saved:
        """Undo the split or the join that made a row, unless its rows have been worked on since."""
        with self._database.writing() as connection:
            document = read_document(connection, document_id, lock=True)
            (stored,) = _as_read(connection, document, position, version, 1)
            # The rows from before a new version have their anchors in the former file.
            log = takewhile(lambda recut: recut.action != "update", recuts(connection, document_id))
            for recut in log:
                ids = [made.id for made in recut.made]
                if recut.action != "undo" and stored.id in ids:
                    break
            else:
                raise BadCutError(f"Segment {position + 1} has no split or join to undo.")
            first = position - ids.index(stored.id)
            rows = read_rows(
                connection, document_id, schema.rows.c.position.between(first, first + len(ids) - 1)
            )
            if [(each.id, each.row) for each in rows] != [(each.id, each.row) for each in recut.made]:
                instead = "Join the halves" if recut.action == "split" else "Split it"
                raise BadCutError(
                    f"The {recut.action} cannot be undone: later work would be lost. {instead} instead."
                )
            return replace_rows(connection, document, "undo", rows, recut.retired)

    def _read(
        self, document_id: int, position: int, version: int | None, count: int
    ) -> tuple[Document, list[StoredRow], Passage]:
        """It parses the file, so it is kept out of the transaction that writes."""
        with self._database.snapshot() as connection:
            document = read_document(connection, document_id)
            rows = _as_read(connection, document, position, version, count)
            original = read_original(connection, document_id)
        passages, name = DOCUMENT_FORMATS[document.format].passages, cutting.passage_name(rows[0].row)
        if passages is None:
            raise BadCutError(f"The segments of a {document.format.upper()} file cannot be split or joined.")
        with on_disk(original) as path:
            return (
                document,
                rows,
                dict(passages(path, OpenOptions(document.pair, document.encoding), {name}))[name],
            )

    def _made(self, row: Row, target: Segment, old: Sequence[StoredRow]) -> StoredRow:
        if target.blank:
            return StoredRow(0, row, count_words(row.source), id=NEW)
        warnings = tuple(dict.fromkeys(warning for stored in old for warning in stored.row.warnings))
        row = replace(row, target=target, state="draft", warnings=warnings)
        return StoredRow(0, row, count_words(row.source), origin="typed", author=self._author, id=NEW)

    def _write(self, read: Document, action: Action, old: list[StoredRow], new: list[StoredRow]) -> Saved:
        with self._database.writing() as connection:
            document = lock_as_read(connection, read)
            for stored in old:
                _as_read(connection, document, stored.position, stored.version, 1)
            # A row that is cut as it once was holds its unit again, so that a correction replaces that.
            former = {
                (stored.row.anchor, stored.row.source): stored.id
                for recut in reversed(
                    [*takewhile(lambda r: r.action != "update", recuts(connection, read.id))]
                )
                for stored in recut.retired
            }
            new = [replace(each, id=former.get((each.row.anchor, each.row.source), NEW)) for each in new]
            return replace_rows(connection, document, action, old, new)


def _as_read(
    connection: Connection, document: Document, position: int, version: int | None, count: int
) -> list[StoredRow]:
    """The row at `position`, and those after it up to `count`."""
    if position >= document.total.segments:
        raise UnknownRowError(f"The document has no segment {position + 1}.")
    rows = read_rows(connection, document.id, schema.rows.c.position.between(position, position + count - 1))
    if version not in (None, rows[0].version):
        raise ConflictError(f"Segment {position + 1} has changed since you read it. Nothing was changed.")
    if len(rows) < count:
        raise BadCutError(f"Segment {position + 1} is the last, so there is none to join it with.")
    return rows


def _recoded(target: Segment, old: Segment, new: Segment, from_end: bool = False) -> Segment:
    """A translation of `old` with the codes of `new`, which starts as that does, or else ends so.

    A code that `new` lacks is left out: it is in the other half, or now stands for the usual formatting.
    """
    olds, news = ([code for code in side.codes if code.kind != "close"] for side in (old, new))
    ids: dict[str, str] = {}
    for code in reversed(olds) if from_end else olds:
        if twins := [other for other in news if (other.kind, other.native) == (code.kind, code.native)]:
            ids[code.id] = twins[-from_end].id
            news.remove(twins[-from_end])
    own = {(code.id, code.kind): code for code in new.codes}
    return Segment(
        tuple(p if isinstance(p, str) else own.get((ids.get(p.id, ""), p.kind), "") for p in target.parts)
    )


def _between_them(joined: Segment, first: Segment, second: Segment) -> tuple[str | Code, ...]:
    """The single codes that the joined source has between its two halves, with their spaces."""
    before, after = (sum(code.kind == "standalone" for code in side.codes) for side in (first, second))
    singles = [code for code in joined.codes if code.kind == "standalone"]
    codes = singles[before : len(singles) - after]
    spaces = len(joined.text) > len(first.text) + len(second.text)
    return (*codes, " " * spaces) if codes else ()
