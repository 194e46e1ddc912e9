"""How segments and units are spelled in the `units` table."""

import json
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

from sqlalchemy import Row

from tm_store.sections import Section
from tm_store.segment import Code, Segment
from tm_store.unit import Context, Entry, Property, Unit


def pack_codes(segment: Segment) -> str | None:
    """The codes as JSON, each with its offset in the text; None if there are none."""
    codes, offset = [], 0
    for part in segment.parts:
        if isinstance(part, str):
            offset += len(part)
        else:
            codes.append([offset, part.id, part.kind, part.native])
    return json.dumps(codes, ensure_ascii=False, separators=(",", ":")) if codes else None


def unpack_segment(text: str, codes: str | None) -> Segment:
    if codes is None:
        return Segment.of(text)
    parts: list[str | Code] = []
    position = 0
    for offset, code, kind, native in json.loads(codes):
        parts += [text[position:offset], Code(code, kind, native)]
        position = offset
    return Segment((*parts, text[position:]))


def source_hash(source: Segment) -> int:
    """Equal for sources that match each other exactly."""
    return int.from_bytes(blake2b(json.dumps(source.shape).encode(), digest_size=8).digest(), signed=True)


def digest(entry: Entry) -> bytes:
    """Equal for duplicates. Every tool numbers codes its own way, so only which ones share an id counts."""
    numbers: dict[tuple[str, bool], int] = {}

    def spell(code: Code) -> tuple[int, str, str]:
        return numbers.setdefault((code.id, code.kind == "standalone"), len(numbers)), code.kind, code.native

    sides = [
        [part if isinstance(part, str) else spell(part) for part in segment.parts]
        for segment in (entry.source, entry.target)
    ]
    return blake2b(json.dumps(sides).encode(), digest_size=16).digest()


def pack_details(entry: Entry) -> str | None:
    if not (entry.creator or entry.properties or entry.contexts):
        return None
    properties = [[p.name, p.value, p.kind, p.side] for p in entry.properties]
    contexts = [[context.before, context.after, context.key] for context in entry.contexts]
    return json.dumps([entry.creator, properties, contexts], ensure_ascii=False, separators=(",", ":"))


def entry_columns(entry: Entry) -> dict[str, object]:
    return {
        "source": entry.source.text,
        "source_codes": pack_codes(entry.source),
        "target": entry.target.text,
        "target_codes": pack_codes(entry.target),
        "source_hash": source_hash(entry.source),
        "author": entry.author,
        "created": to_stored_date(entry.created),
        "changed": to_stored_date(entry.changed),
        "details": pack_details(entry),
    }


def unit_from_row(row: "Row[*tuple[Any, ...]]", section: Section) -> Unit:
    creator, properties, contexts = json.loads(row.details) if row.details else (None, (), ())
    return Unit(
        id=row.id,
        memory=section.memory,
        pair=section.pair,
        source=unpack_segment(row.source, row.source_codes),
        target=unpack_segment(row.target, row.target_codes),
        author=row.author,
        created=row.created and row.created.replace(tzinfo=UTC),
        changed=row.changed and row.changed.replace(tzinfo=UTC),
        revision=row.revision,
        creator=creator,
        properties=tuple(Property(*fields) for fields in properties),
        contexts=tuple(Context(*fields) for fields in contexts),
    )


def to_stored_date(date: datetime | None) -> datetime | None:
    return date.astimezone(UTC).replace(tzinfo=None) if date else None
