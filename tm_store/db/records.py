"""How segments and units are spelled in the `units` table.

Short JSON is spelled out here, since `json.dumps` takes longer to set itself up than to write so little.
"""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import starmap
from json.encoder import encode_basestring as quote
from json.encoder import encode_basestring_ascii as quote_in_ascii
from typing import Any

from sqlalchemy import Row

from tm_store.db.sections import Section
from tm_store.text.segment import UNSTORABLE, Code, Segment
from tm_store.text.unit import Context, Entry, Property, Unit

MAX_ID = 2**31 - 1  # Drivers raise on a number that the column could not hold.
ENTRY_COLUMNS = (
    "source",
    "source_codes",
    "target",
    "target_codes",
    "source_hash",
    "digest",
    "author",
    "created",
    "changed",
    "details",
)


def pack_codes(segment: Segment) -> str | None:
    """The codes as JSON, each with its offset in the text; None if there are none."""
    codes, offset = [], 0
    for part in segment.parts:
        if isinstance(part, str):
            offset += len(part)
        else:
            label = f",{quote(part.type)}" if part.type else ""
            codes.append(f'[{offset},{quote(part.id)},"{part.kind}",{quote(part.native)}{label}]')
    return f"[{','.join(codes)}]" if codes else None


def unpack_segment(text: str, codes: str | None) -> Segment:
    if codes is None:
        return Segment.of(text)
    parts: list[str | Code] = []
    position = 0
    for offset, *fields in json.loads(codes):
        parts += [text[position:offset], Code(*fields)]
        position = offset
    return Segment((*parts, text[position:]))


def source_hash(source: Segment) -> int:
    """A hash that is equal for sources that match each other exactly."""
    return _short_hash(json.dumps(source.shape))


def digest(entry: Entry) -> bytes:
    """A hash that is equal for duplicates.

    Every tool numbers codes its own way, so only which ones share an id counts.
    """
    numbers: dict[tuple[str, bool], int] = {}

    def spell(code: Code) -> tuple[int, str, str]:
        return numbers.setdefault((code.id, code.kind == "standalone"), len(numbers)), code.kind, code.native

    sides = [
        [part if isinstance(part, str) else spell(part) for part in segment.parts]
        for segment in (entry.source, entry.target)
    ]
    return _long_hash(json.dumps(sides))


def _short_hash(spelling: str) -> int:
    return int.from_bytes(blake2b(spelling.encode(), digest_size=8).digest(), signed=True)


def _long_hash(spelling: str) -> bytes:
    return blake2b(spelling.encode(), digest_size=16).digest()


def pack_details(
    creator: str | None, properties: Sequence[Property], contexts: Sequence[Context]
) -> str | None:
    if not (creator or properties or contexts):
        return None
    said = [
        f'[{quote(p.name)},{quote(p.value)},"{p.kind}","{p.side}",{quote(p.language)}]' for p in properties
    ]
    places = (
        json.dumps([[c.before, c.after, c.key] for c in contexts], ensure_ascii=False) if contexts else "[]"
    )
    details = f"[{quote(creator) if creator else 'null'},[{','.join(said)}],{places}]"
    return details if details.isascii() else UNSTORABLE.sub("\ufffd", details)


def unpack_details(details: str | None) -> tuple[str | None, tuple[Property, ...], tuple[Context, ...]]:
    if details is None:
        return None, (), ()
    creator, properties, contexts = json.loads(details)
    return creator, tuple(starmap(Property, properties)), tuple(starmap(Context, contexts))


def unpack_contexts(details: str | None, section: Section) -> tuple[Context, ...]:
    *_, contexts = unpack_details(details)
    return _reversed(contexts) if section.reversed else contexts


def _reversed(contexts: Sequence[Context]) -> tuple[Context, ...]:
    """A reversed unit's neighbours are known in the other language only. A key means the same in both."""
    return tuple(Context(key=context.key) for context in contexts if context.key)


def entry_values(entry: Entry) -> tuple[object, ...]:
    """The values of `ENTRY_COLUMNS` for writing in bulk. Dates are in seconds, which cost less than text."""
    source, target = entry.source.plain, entry.target.plain
    if source and target:
        # What `source_hash` and `digest` give for plain text, which most units are, at a third of the cost.
        shape = f"[{quote_in_ascii(source)}]"
        hashes = _short_hash(shape), _long_hash(f"[{shape}, [{quote_in_ascii(target)}]]")
        source_codes = target_codes = None
    else:
        source, target, hashes = (
            entry.source.text,
            entry.target.text,
            (source_hash(entry.source), digest(entry)),
        )
        source_codes, target_codes = pack_codes(entry.source), pack_codes(entry.target)
    return (
        source,
        source_codes,
        target,
        target_codes,
        *hashes,
        entry.author,
        entry.created and entry.created.timestamp() // 1,
        entry.changed and entry.changed.timestamp() // 1,
        pack_details(entry.creator, entry.properties, entry.contexts),
    )


def entry_columns(entry: Entry) -> dict[str, object]:
    dates = {"created": to_stored_date(entry.created), "changed": to_stored_date(entry.changed)}
    return dict(zip(ENTRY_COLUMNS, entry_values(entry), strict=True)) | dates


def unit_from_row(row: "Row[*tuple[Any, ...]]", section: Section) -> Unit:
    """The unit as the section is read: with its sides changed over, if that is in reverse."""
    creator, properties, contexts = unpack_details(row.details)
    source, target = (
        unpack_segment(row.source, row.source_codes),
        unpack_segment(row.target, row.target_codes),
    )
    if section.reversed:
        source, target, contexts = target, source, _reversed(contexts)
    return Unit(
        id=row.id,
        memory=section.memory,
        pair=section.pair,
        source=source,
        target=target,
        author=row.author,
        created=from_stored_date(row.created),
        changed=from_stored_date(row.changed),
        revision=row.revision,
        creator=creator,
        properties=properties,
        contexts=contexts,
        reversed=section.reversed,
    )


def now() -> datetime:
    """The present time in UTC, to the second, which is as fine as dates are stored."""
    return datetime.now(UTC).replace(microsecond=0)


def to_stored_date(date: datetime | None) -> datetime | None:
    return date.astimezone(UTC).replace(tzinfo=None) if date else None


def from_stored_date(date: datetime | None) -> datetime | None:
    return date.replace(tzinfo=UTC) if date else None
