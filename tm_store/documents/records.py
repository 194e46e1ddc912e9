"""How documents and their rows are spelled in SQL."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC
from typing import Any

from sqlalchemy import ColumnElement, Connection, select
from sqlalchemy import Row as Record

from tm_store.db.records import MAX_ID, pack_codes, source_hash, unpack_segment
from tm_store.db.schema import documents, project_documents, rows
from tm_store.documents.document import Count, Document, Offer, StoredRow
from tm_store.errors import UnknownDocumentError
from tm_store.formats.base import Row, RowWarning, parse_date
from tm_store.formats.review import UNREVIEWED, Comment, Review
from tm_store.text.languages import Pair
from tm_store.text.limits import Limit

_DOCUMENTS = select(documents, project_documents.c.project_id, project_documents.c.folder).outerjoin(
    project_documents
)


def unknown_document(document_id: int) -> UnknownDocumentError:
    return UnknownDocumentError(f"There is no document {document_id}.")


def read_document(connection: Connection, document_id: int, lock: bool = False) -> Document:
    query = _DOCUMENTS.where(documents.c.id == min(document_id, MAX_ID))
    # PostgreSQL's stronger lock would stop a confirm in another document from giving this one a hold.
    record = connection.execute(
        query.with_for_update(of=documents, key_share=True) if lock else query
    ).first()
    if record is None:
        raise unknown_document(document_id)
    return _to_document(record)


def read_documents(connection: Connection, *where: ColumnElement[bool]) -> list[Document]:
    """The one that changed last first."""
    query = _DOCUMENTS.where(*where).order_by(documents.c.changed.desc(), documents.c.id.desc())
    return [*map(_to_document, connection.execute(query))]


def _to_document(record: "Record[*tuple[Any, ...]]") -> Document:
    return Document(
        id=record.id,
        name=record.name,
        format=record.format,
        encoding=record.encoding,
        pair=Pair(record.source_language, record.target_language),
        memories=tuple(record.memories),
        glossaries=tuple(record.glossaries),
        revision=record.revision,
        tally={status: Count(*count) for status, count in record.tally.items()},
        created=record.created.replace(tzinfo=UTC),
        changed=record.changed.replace(tzinfo=UTC),
        restored=record.restored,
        extension=record.extension,
        used_memories=tuple(record.used_memories or ()),
        used_glossaries=tuple(record.used_glossaries or ()),
        notes=tuple(record.notes or ()),
        layout=record.layout or 0,
        project=record.project_id,
        folder=record.folder or "",
    )


def read_rows(connection: Connection, document_id: int, *where: ColumnElement[bool]) -> list[StoredRow]:
    # Sorted here: asked for an order, SQLite would walk the whole document rather than use an index.
    records = connection.execute(select(rows).where(rows.c.document_id == document_id, *where)).all()
    return sorted(map(_to_row, records), key=lambda stored: stored.position)


def from_columns(columns: Mapping[str, Any]) -> StoredRow:
    """The reverse of `fixed_columns` and `work_columns`."""
    return _to_row([columns.get(column.name) for column in rows.columns])


def _to_row(record: Sequence[Any]) -> StoredRow:
    # Unpacking is several times faster than reading by name, which tells at 10,000 rows.
    _, position, anchor, source, source_codes, _, key, note, locked, words, *work = record
    target, target_codes, state, version, author, score, origin, offer, warnings, limits, review, id = work
    sides = unpack_segment(source, source_codes), unpack_segment(target, target_codes)
    row = Row(
        anchor,
        *sides,
        state,
        locked,
        key,
        note,
        _unpack_warnings(warnings),
        limits=_unpack_limits(limits),
        review=_unpack_review(review),
    )
    return StoredRow(position, row, words, version, origin, score, offer and _unpack_offer(offer), author, id)


def fixed_columns(stored: StoredRow) -> dict[str, object]:
    row = stored.row
    return {
        "id": stored.id,
        "position": stored.position,
        "anchor": row.anchor,
        "source": row.source.text,
        "source_codes": pack_codes(row.source),
        "source_hash": source_hash(row.source),
        "key": row.key,
        "note": row.note,
        "locked": row.locked,
        "words": stored.words,
        "limits": json.dumps(row.limits) if row.limits else None,
    }


def work_columns(stored: StoredRow) -> dict[str, object]:
    offer = stored.offer
    return {
        "target": stored.row.target.text,
        "target_codes": pack_codes(stored.row.target),
        "state": stored.row.state,
        "version": stored.version,
        "author": stored.author,
        "score": stored.score,
        "origin": stored.origin,
        "offer": offer and _pack_offer(offer),
        "warnings": json.dumps(stored.row.warnings) if stored.row.warnings else None,
        "review": _pack_review(stored.row.review),
    }


def _unpack_warnings(packed: str | None) -> tuple[RowWarning, ...]:
    return tuple(RowWarning(*warning) for warning in json.loads(packed)) if packed else ()


def _unpack_limits(packed: str | None) -> tuple[Limit, ...]:
    return tuple(Limit(*limit) for limit in json.loads(packed)) if packed else ()


def _pack_review(review: Review) -> str | None:
    if review == UNREVIEWED:
        return None
    comments = [[c.text, c.author, c.date and c.date.isoformat(), c.in_file] for c in review.comments]
    translated = review.translated and [review.translated.text, pack_codes(review.translated)]
    decided = review.decision, review.about, review.reviewer
    return json.dumps([*decided, comments, translated, review.translator, review.earlier], ensure_ascii=False)


def _unpack_review(packed: str | None) -> Review:
    if not packed:
        return UNREVIEWED
    decision, about, reviewer, comments, translated, translator, earlier = json.loads(packed)
    said = tuple(Comment(text, author, parse_date(date), in_file) for text, author, date, in_file in comments)
    before = unpack_segment(*translated) if translated else None
    return Review(decision, about, said, reviewer, before, translator, tuple(earlier))


def _pack_offer(offer: Offer) -> str:
    return json.dumps([*([side.text, pack_codes(side)] for side in (offer.repair, offer.match)), offer.score])


def _unpack_offer(packed: str) -> Offer:
    repair, match, score = json.loads(packed)
    return Offer(unpack_segment(*repair), unpack_segment(*match), score)
