"""TMX, the trade's exchange format: versions 1.1 to 1.4b in, 1.4b out."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import BinaryIO

from lxml import etree

from tm_store.errors import BadFileError, BadLanguageError
from tm_store.formats.reading import (
    ASK_FOR_PAIR,
    ReadOptions,
    Record,
    Remark,
    closest_languages,
    list_languages,
)
from tm_store.formats.textfile import TextFile
from tm_store.formats.tmx_codes import Numbering, read_seg, write_seg
from tm_store.formats.xmlstream import local_name, stream_elements
from tm_store.languages import Pair, base_language, normalise_language
from tm_store.segment import Segment
from tm_store.unit import MAX_NAME_CHARS, Entry, Unit

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

_Variants = dict[str, list[etree._Element]]  # A unit's <tuv> elements by language.


def read_tmx(path: Path, options: ReadOptions) -> Iterator[Record | Remark]:
    """Stream the file's units for `options.pair`, or else for the only pair that the file holds."""
    file = TextFile(path, options.encoding)
    pair = options.pair
    if pair is None:
        pair, stated = _only_pair(file, options.usual_pair)
        if not stated:
            yield Remark(1, f"The file names no source language, so it was read as {pair}.", skipped=False)
    languages: set[str] = set()
    found = False
    for tu in stream_elements(file, "tmx", ["tu"], options.progress):
        if isinstance(tu, Remark):
            yield tu
            continue
        variants = _variants(tu)
        languages.update(variants)
        for item in _read_unit(tu, variants, pair, keep_languages=options.pair is None):
            found = found or isinstance(item, Record)
            yield item
    if not found:
        raise _no_units(path, pair, languages)


def _read_unit(
    tu: etree._Element, variants: _Variants, pair: Pair, keep_languages: bool
) -> Iterator[Record | Remark]:
    """With `keep_languages`, the unit is taken as the file has it: its own regions and its own direction."""
    line = tu.sourceline or 1
    if keep_languages and closest_languages(_language(tu.get("srclang")), pair.target, pair.source):
        pair = Pair(pair.target, pair.source)
    sources = closest_languages(variants, pair.source, pair.target)
    targets = closest_languages(variants, pair.target, pair.source)
    if not sources or not targets:
        yield Remark(line, f"The unit has no {pair.target if sources else pair.source} text.")
        return
    for language in targets:
        for tuv in variants[language]:
            numbering: Numbering = {}
            source = _segment(variants[sources[0]][0], numbering)
            target = _segment(tuv, numbering)
            author = _attribute(tuv, tu, "changeid") or _attribute(tuv, tu, "creationid")
            entry = Entry(
                Pair(sources[0], language) if keep_languages else pair,
                source,
                target,
                author=" ".join(author.split())[:MAX_NAME_CHARS] or None,
                created=_date(_attribute(tuv, tu, "creationdate")),
                changed=_date(_attribute(tuv, tu, "changedate")),
            )
            yield Record(line, entry)


def _only_pair(file: TextFile, usual: Pair | None) -> tuple[Pair, bool]:
    """The file's one pair, and whether the file states its direction. This takes a pass of its own."""
    languages: dict[str, None] = {}  # in order of appearance
    declared: dict[str, None] = {}
    side_by_side = False  # Whether some unit has two varieties of a language, which are then two sides.
    for element in stream_elements(file, "tmx", ["header", "tu"]):
        if not isinstance(element, Remark):
            declared.update(dict.fromkeys(_language(element.get("srclang"))))
            if local_name(element) == "tu":
                variants = _variants(element)
                languages.update(dict.fromkeys(variants))
                side_by_side = side_by_side or len(set(map(base_language, variants))) < len(variants)
    if len(languages) < 2:
        raise _no_units(file.path, None, languages)
    sides = list(
        languages if side_by_side or len(languages) == 2 else dict.fromkeys(map(base_language, languages))
    )
    if len(sides) != 2:
        raise BadFileError(
            f"{file.path} holds several languages: {list_languages(languages)}. {ASK_FOR_PAIR}"
        )
    ways = Pair(sides[0], sides[1]), Pair(sides[1], sides[0])
    for source in declared:
        for way in ways:
            if closest_languages([source], way.source, way.target):
                return way, True
    return next((way for way in ways if usual and way.serves(usual)), ways[0]), False


def _no_units(path: Path, pair: Pair | None, languages: Iterable[str]) -> BadFileError:
    found = list_languages(languages)
    if not found:
        return BadFileError(f"{path} holds no translation units.")
    wanted = f"for {pair}" if pair else "with two languages"
    return BadFileError(f"{path} holds no units {wanted}. Its languages are: {found}.")


def _variants(tu: etree._Element) -> _Variants:
    variants: _Variants = {}
    for tuv in tu.iterchildren("{*}tuv"):
        for language in _language(tuv.get(_XML_LANG) or tuv.get("lang")):
            variants.setdefault(language, []).append(tuv)
    return variants


@lru_cache(maxsize=256)
def _language(attribute: str | None) -> tuple[str, ...]:
    """The tag in an attribute, or nothing if it is absent, `*all*` or malformed."""
    try:
        return (normalise_language(attribute or ""),)
    except BadLanguageError:
        return ()


def _segment(tuv: etree._Element, numbering: Numbering) -> Segment:
    seg = next(tuv.iterchildren("{*}seg"), None)
    return Segment(()) if seg is None else read_seg(seg, numbering)


def _attribute(tuv: etree._Element, tu: etree._Element, name: str) -> str:
    return str(tuv.get(name) or tu.get(name) or "")


def _date(text: str) -> datetime | None:
    """A malformed date is no reason to lose a translation."""
    try:
        date = datetime.fromisoformat(text.strip())
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def write_tmx(file: BinaryIO, units: Iterable[Unit], pairs: Sequence[Pair]) -> int:
    """Write the units, which are all for one of `pairs`, and say how many there were."""
    sources = {pair.source for pair in pairs}
    header = {
        "creationtool": "Retouche",
        "creationtoolversion": _tool_version(),
        "segtype": "sentence",
        "o-tmf": "Retouche",
        "adminlang": "en",
        "srclang": sources.pop() if len(sources) == 1 else "*all*",
        "datatype": "unknown",
    }
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
    file.write(etree.tostring(etree.Element("header", header)) + b"\n<body>\n")
    count = 0
    for unit in units:
        file.write(etree.tostring(_tu(unit), encoding="utf-8") + b"\n")
        count += 1
    file.write(b"</body>\n</tmx>\n")
    return count


def _tu(unit: Unit) -> etree._Element:
    tu = etree.Element("tu", srclang=unit.pair.source)
    if unit.author:
        tu.set("creationid", unit.author)
    for name, date in (("creationdate", unit.created), ("changedate", unit.changed)):
        if date:
            tu.set(name, f"{date.year:04}{date:%m%dT%H%M%SZ}")
    numbering: Numbering = {}
    tu.text = "\n  "
    for language, segment in ((unit.pair.source, unit.source), (unit.pair.target, unit.target)):
        tuv = etree.SubElement(tu, "tuv", {_XML_LANG: language})
        tuv.append(write_seg(segment, numbering))
        tuv.tail = "\n  "
    tu[-1].tail = "\n"
    return tu


def _tool_version() -> str:
    try:
        return version("retouche")
    except PackageNotFoundError:  # Run from a checkout.
        return "unknown"
