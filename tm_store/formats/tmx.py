"""TMX, the trade's exchange format: versions 1.1 to 1.4b in, 1.4b out."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from lxml import etree

from tm_store.formats.reading import ReadOptions, Record, Remark
from tm_store.formats.textfile import TextFile
from tm_store.formats.tmx_codes import Numbering, read_seg
from tm_store.formats.tmx_details import STAMPS, XML_LANG, read_contexts, read_property
from tm_store.formats.tmx_languages import Languages, declared_original
from tm_store.formats.tmx_writing import write_tmx
from tm_store.formats.xmlstream import stream_elements, unqualified
from tm_store.languages import Pair
from tm_store.origin import first_written_in
from tm_store.segment import Segment
from tm_store.unit import MAX_NAME_CHARS, Entry, Property, Side

__all__ = ["read_tmx", "write_tmx"]

_CONTROLS = re.compile("[\x00-\x1f\x7f]+")
_LANGUAGE_ATTRIBUTES = frozenset(("srclang", "lang", XML_LANG))


def read_tmx(path: Path, options: ReadOptions) -> Iterator[Record | Remark]:
    """Stream the file's units for `options.pair`, or else for the only pair that the file holds."""
    file = TextFile(path, options.encoding)
    languages = Languages(file, options.pair, options.usual_pair)
    if languages.assumed:
        reason = f"The file names no source language, so it was read as {languages.assumed}."
        yield Remark(1, reason, skipped=False)
    found, declared = False, None
    for tu in stream_elements(file, "tmx", ["header", "tu"], options.progress):
        if isinstance(tu, Remark):
            yield tu
            continue
        if unqualified(tu.tag) == "header":
            declared = tu.get("srclang")
            continue
        line = tu.sourceline or 1
        tuvs, tags, notes = [], [], []
        for child in tu[:]:  # A slice costs less than an iterator.
            if unqualified(child.tag) == "tuv":
                tuvs.append(child)
                tags.append(child.get(XML_LANG) or child.get("lang"))
            else:
                notes.append(child)
        sides = languages.sides(tu.get("srclang"), *tags)
        if isinstance(sides, str):
            yield Remark(line, sides)
            continue
        found = True
        original = declared_original(tu.get("srclang", declared), *tags)
        for pair, source, target in sides:
            entry = _entry(pair, tu, notes, tuvs[source], tuvs[target])
            yield Record(line, first_written_in(original, entry) if original else entry)
    if not found:
        raise languages.no_units()


def _entry(
    pair: Pair,
    tu: etree._Element,
    notes: list[etree._Element],
    source_tuv: etree._Element,
    target_tuv: etree._Element,
) -> Entry:
    stamps: dict[str, str] = {}
    properties: list[Property] = []
    for name, value in tu.items():
        if name in STAMPS:
            stamps[name] = value
        elif name not in _LANGUAGE_ATTRIBUTES:
            properties.append(Property(name, value, "attribute"))
    for note in notes:
        if found := read_property(note, "unit"):
            properties.append(found)
    numbering: Numbering = {}
    source = _read_tuv(source_tuv, "source", numbering, stamps, properties)
    target = _read_tuv(target_tuv, "target", numbering, stamps, properties)
    author, creator = _people(stamps.get("creationid"), stamps.get("changeid"), "changedate" in stamps)
    created, changed = _date(stamps.get("creationdate")), _date(stamps.get("changedate"))
    return Entry(pair, source, target, author, created, changed, creator, *read_contexts(properties))


def _read_tuv(
    tuv: etree._Element, side: Side, numbering: Numbering, stamps: dict[str, str], properties: list[Property]
) -> Segment:
    """The segment. What else the variant says is added to `stamps` and `properties`."""
    if len(tuv.keys()) > 1:
        for name, value in tuv.items():
            if name in STAMPS and side == "target":
                # The translation's own author and dates outrank the unit's, which are kept beside them.
                if stamps.get(name, value) != value and value:
                    properties.append(Property(name, stamps[name], "attribute"))
                stamps[name] = value or stamps.get(name, "")
            elif name not in _LANGUAGE_ATTRIBUTES:
                properties.append(Property(name, value, "attribute", side))
    segment = None
    for child in tuv[:]:
        if unqualified(child.tag) == "seg":
            segment = segment or read_seg(child, numbering)
        elif found := read_property(child, side):
            properties.append(found)
    return segment or Segment(())


@lru_cache(maxsize=1024)
def _people(creationid: str | None, changeid: str | None, changed: bool) -> tuple[str | None, str | None]:
    """The author, and the creator if that is someone else. A change with an empty id is anonymous."""
    creator, changer = (
        _CONTROLS.sub(" ", name or "").strip()[:MAX_NAME_CHARS] or None for name in (creationid, changeid)
    )
    author = None if changed and changeid == "" else changer or creator
    return author, None if creator == author else creator


def _date(text: str | None) -> datetime | None:
    """A malformed date is no reason to lose a translation."""
    if not text:
        return None
    try:
        date = datetime.fromisoformat(text.strip())
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
