"""TMX, the trade's exchange format: versions 1.1 to 1.4b in, 1.4b out."""

import json
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import astuple
from datetime import datetime
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from itertools import count, zip_longest
from pathlib import Path
from typing import BinaryIO, get_args

from lxml import etree

from tm_store.errors import BadFileError, BadLanguageError, NoUnitsError
from tm_store.formats.base import (
    ASK_FOR_PAIR,
    Format,
    ImportIssue,
    MemoryExport,
    ReadOptions,
    Record,
    closest_languages,
    list_languages,
)
from tm_store.formats.dates import read_date
from tm_store.formats.textfile import TextFile
from tm_store.formats.xmlstream import ILLEGAL_IN_XML, local_name, stream_elements, unqualified, xml_root
from tm_store.text.languages import Pair, base_language, normalise_language
from tm_store.text.pairing import pair_tags
from tm_store.text.segment import Code, CodeKind, Segment
from tm_store.text.unit import (
    MAX_NAME_CHARS,
    Context,
    Entry,
    Property,
    PropertyKind,
    Side,
    Unit,
    first_written_in,
    join_contexts,
)

_TOOL = "Retouche"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_STAMPS = frozenset(("creationid", "creationdate", "changeid", "changedate"))

#: Gives the codes of one unit their numbers, so that a source's code and its target's share one.
_Numbering = dict[Hashable, int]


# Reading


_CONTROLS = re.compile("[\x00-\x1f\x7f]+")
_LANGUAGE_ATTRIBUTES = frozenset(("srclang", "lang", _XML_LANG))


def read_tmx(path: Path, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    """Stream the file's units for `options.pair`, or else for the only pair that the file holds."""
    file = TextFile(path, options.encoding)
    languages = _Languages(file, options.pair, options.usual_pair)
    if languages.assumed:
        reason = f"The file names no source language, so it was read as {languages.assumed}."
        yield ImportIssue(1, reason, skipped=False)
    found, declared = False, None
    for tu in stream_elements(file, "tmx", ["header", "tu"], options.progress):
        if isinstance(tu, ImportIssue):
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
                tags.append(child.get(_XML_LANG) or child.get("lang"))
            else:
                notes.append(child)
        sides = languages.sides(tu.get("srclang"), *tags)
        if isinstance(sides, str):
            yield ImportIssue(line, sides)
            continue
        found = True
        original = _declared_original(tu.get("srclang", declared), *tags)
        for pair, source, target in sides:
            entry, problem = _entry(pair, tu, notes, tuvs[source], tuvs[target])
            if problem:
                yield ImportIssue(line, problem, skipped=False)
            yield Record(line, first_written_in(original, entry) if original else entry)
    if not found:
        raise languages.no_units()


def _entry(
    pair: Pair,
    tu: etree._Element,
    notes: list[etree._Element],
    source_tuv: etree._Element,
    target_tuv: etree._Element,
) -> tuple[Entry, str]:
    """The entry, and why it lacks a date that the file has, if it does."""
    stamps: dict[str, str] = {}
    properties: list[Property] = []
    for name, value in tu.items():
        if name in _STAMPS:
            stamps[name] = value
        elif name not in _LANGUAGE_ATTRIBUTES:
            properties.append(Property(name, value, "attribute"))
    for note in notes:
        if found := _read_property(note, "unit"):
            properties.append(found)
    numbering: _Numbering = {}
    source = _read_tuv(source_tuv, "source", numbering, stamps, properties)
    target = _read_tuv(target_tuv, "target", numbering, stamps, properties)
    author, creator = _people(stamps.get("creationid"), stamps.get("changeid"), "changedate" in stamps)
    created, changed = read_date(stamps.get("creationdate", "")), read_date(stamps.get("changedate", ""))
    entry = Entry(
        pair, source, target, author, created.date, changed.date, creator, *_read_contexts(properties)
    )
    return entry, created.problem or changed.problem


def _read_tuv(
    tuv: etree._Element, side: Side, numbering: _Numbering, stamps: dict[str, str], properties: list[Property]
) -> Segment:
    """The segment. What else the variant says is added to `stamps` and `properties`."""
    if len(tuv.keys()) > 1:
        for name, value in tuv.items():
            if name in _STAMPS and side == "target":
                # The translation's own author and dates outrank the unit's, which are kept beside them.
                if stamps.get(name, value) != value and value:
                    properties.append(Property(name, stamps[name], "attribute"))
                stamps[name] = value or stamps.get(name, "")
            elif name not in _LANGUAGE_ATTRIBUTES:
                properties.append(Property(name, value, "attribute", side))
    segment = None
    for child in tuv[:]:
        if unqualified(child.tag) == "seg":
            segment = segment or _read_seg(child, numbering)
        elif found := _read_property(child, side):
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


# Which variants of a TMX unit are its source and its targets.


#: Of one unit. Each repeats the source.
MAX_TARGETS = 100

_SURVEYED_UNITS = 500

#: Each translation's pair, and the places of its source and its target among the unit's variants.
_Sides = list[tuple[Pair, int, int]]


class _Languages:
    """Chooses each unit's sides. With no pair given, they keep the regions and direction of the file."""

    def __init__(self, file: TextFile, pair: Pair | None, usual: Pair | None) -> None:
        self._file, self._given, self._usual = file, pair, usual
        self._seen: set[str] = set()
        self._surveyed_whole = False
        #: The direction, if nothing said which it is.
        self.assumed: Pair | None = None
        #: None for a file of our own, in which each unit has its own pair.
        self._pair = pair or self._only_pair(_SURVEYED_UNITS)
        # A file has few arrangements of languages, however many units it has.
        self.sides = lru_cache(maxsize=1024)(self._sides)

    def no_units(self) -> NoUnitsError:
        path = self._file.path
        if not self._seen:
            return NoUnitsError(f"{path} holds no translation units.")
        wanted = f"for {self._given}" if self._given else "with two languages"
        return NoUnitsError(
            f"{path} holds no units {wanted}. Its languages are: {list_languages(self._seen)}."
        )

    def _sides(self, srclang: str | None, *attributes: str | None) -> _Sides | str:
        """For a unit whose variants have these language attributes; or else why it is skipped."""
        places = self._places(attributes)
        pair = self._pair
        if pair is None:
            if len(places) != 2:
                return "The unit does not have two languages."
            pair = Pair(*places)
        if not self._given and closest_languages(_tags(srclang), pair.target, pair.source):
            pair = Pair(pair.target, pair.source)
        sources = closest_languages(places, pair.source, pair.target)[:1]
        targets = closest_languages(places, pair.target, pair.source)
        if not self._given and not self._surveyed_whole and len(places) > len(sources) + len(targets[:1]):
            self._only_pair(None)  # A third language has turned up late, and the refusal lists them all.
        if not sources or not targets:
            return f"The unit has no {pair.target if sources else pair.source} text."
        sides = [
            (self._given or Pair(sources[0], target), places[sources[0]][0], place)
            for target in targets
            for place in places[target]
        ]
        return sides if len(sides) <= MAX_TARGETS else f"The unit has over {MAX_TARGETS} targets."

    def _places(self, attributes: Sequence[str | None]) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, attribute in enumerate(attributes):
            tags = _tags(attribute)
            self._seen.update(tags or [f"{attribute[:40]!r} (not a language tag)" if attribute else "(none)"])
            for tag in tags:
                places.setdefault(tag, []).append(place)
        return places

    def _only_pair(self, enough: int | None) -> Pair | None:
        """Read ahead until two languages and `enough` units have been seen, or to the end."""
        languages: dict[str, None] = {}  # in order of appearance
        declared: dict[str, None] = {}
        side_by_side = False  # Whether some unit has two varieties of a language, which are then two sides.
        numbers = count()
        for element in stream_elements(self._file, "tmx", ["header", "tu"]):
            if isinstance(element, ImportIssue):
                continue
            if local_name(element) == "header" and element.get("creationtool") == _TOOL:
                return None
            declared.update(dict.fromkeys(_tags(element.get("srclang"))))
            places = self._places([v.get(_XML_LANG) or v.get("lang") for v in element.iterchildren("{*}tuv")])
            languages.update(dict.fromkeys(places))
            side_by_side = side_by_side or len(set(map(base_language, places))) < len(places)
            if enough and next(numbers) >= enough and len(languages) == 2 and len(places) == 2:
                break
        else:
            self._surveyed_whole = True
        if len(languages) < 2:
            raise self.no_units()
        distinct = side_by_side or len(languages) == 2
        sides = list(languages if distinct else dict.fromkeys(map(base_language, languages)))
        if len(sides) != 2:
            found = list_languages(languages)
            raise BadFileError(f"{self._file.path} holds several languages: {found}. {ASK_FOR_PAIR}")
        return self._direction(sides[0], sides[1], declared)

    def _direction(self, one: str, other: str, declared: Iterable[str]) -> Pair:
        ways = Pair(one, other), Pair(other, one)
        for source in declared:
            for way in ways:
                if closest_languages([source], way.source, way.target):
                    return way
        self.assumed = next((way for way in ways if self._usual and way.serves(self._usual)), ways[0])
        return self.assumed


@lru_cache(maxsize=256)
def _declared_original(srclang: str | None, *attributes: str | None) -> str | None:
    """The `srclang`, if the unit has a variant in it. Some tools write the same one in every file."""
    held = {base_language(tag) for attribute in attributes for tag in _tags(attribute)}
    return next((tag for tag in _tags(srclang) if base_language(tag) in held), None)


@lru_cache(maxsize=256)
def _tags(attribute: str | None) -> tuple[str, ...]:
    """The tag in an attribute, or nothing if it is absent, `*all*` or malformed."""
    try:
        return (normalise_language(attribute or ""),)
    except BadLanguageError:
        return ()


# What TMX says of a unit beside its text: properties, notes and attributes, and the contexts among them.


# Our own properties hold JSON: a context, and a property that TMX has no valid spelling for.
_OWN_CONTEXT = "x-retouche-context"
_OWN_PROPERTY = "x-retouche-property"

# Where in a `Context` each goes: OmegaT's, memoQ's and Phrase's. Trados's `x-Context` is only a hash.
_CONTEXT_PARTS = {
    "prev": 0,
    "next": 1,
    "id": 2,
    "x-context-pre": 0,
    "x-context-post": 1,
    "x-context": 2,
    "context_prev": 0,
    "context_next": 1,
}
_SPECIAL = frozenset((*_CONTEXT_PARTS, _OWN_CONTEXT, _OWN_PROPERTY))


def _read_property(element: etree._Element, side: Side) -> Property | None:
    """A <prop> or a <note>."""
    text = "".join(element.itertext()) if len(element) else element.text
    return _property(element.tag, text, side, *element.items())


@lru_cache(maxsize=32)  # Most are the same in unit after unit.
def _property(tag: str, text: str | None, side: Side, *items: tuple[str, str]) -> Property | None:
    attributes = dict(items)
    language = attributes.get(_XML_LANG) or attributes.get("lang", "")
    if unqualified(tag) == "prop":
        return Property(attributes.get("type", ""), text or "", "prop", side, language)
    return Property("note", text or "", "note", side, language) if unqualified(tag) == "note" else None


def _read_contexts(properties: Sequence[Property]) -> tuple[tuple[Property, ...], tuple[Context, ...]]:
    """The properties and the contexts. Other tools' contexts stay properties too, for their way back."""
    for found in properties:
        if found.name in _SPECIAL:
            break
    else:
        return tuple(properties), ()
    kept, own = [], []
    for found in properties:
        fields = _own_fields(found)
        if found.name == _OWN_CONTEXT and len(fields) == 3:
            own.append(Context(fields[0], fields[1], fields[2] or ""))
        elif len(fields) == 5 and fields[2] in get_args(PropertyKind) and fields[3] in get_args(Side):
            kept.append(Property(*(field or "" for field in fields)))  # type: ignore[arg-type]
        else:
            kept.append(found)
    return tuple(kept), join_contexts(_foreign_contexts(kept), own)


def _context_properties(contexts: Sequence[Context], properties: Sequence[Property]) -> list[Property]:
    """Our own properties for the contexts, unless the other properties state them already."""
    if not contexts or list(contexts) == _foreign_contexts(properties):
        return []
    return [Property(_OWN_CONTEXT, _json(context)) for context in contexts]


def _wrapped(unspellable: Property) -> Property:
    return Property(_OWN_PROPERTY, _json(unspellable), side=unspellable.side)


def _json(value: Context | Property) -> str:
    text = json.dumps(astuple(value), ensure_ascii=False)
    return ILLEGAL_IN_XML.sub(lambda character: f"\\u{ord(character[0]):04x}", text)


def _own_fields(found: Property) -> list[str | None]:
    """The values in a property of ours. Nothing if it is another's, or damaged."""
    if found.name not in (_OWN_CONTEXT, _OWN_PROPERTY):
        return []
    try:
        fields = json.loads(found.value)
    except (ValueError, RecursionError):
        return []
    return fields if isinstance(fields, list) and all(isinstance(f, str | None) for f in fields) else []


def _foreign_contexts(properties: Sequence[Property]) -> list[Context]:
    parts: list[list[str]] = [[], [], []]
    for found in properties:
        if found.kind == "prop" and found.side != "target" and found.name in _CONTEXT_PARTS:
            parts[_CONTEXT_PARTS[found.name]].append(_plain(found.value))
    return [Context(before, after, key or "") for before, after, key in zip_longest(*parts)]


def _plain(neighbour: str) -> str:
    """memoQ writes a whole <seg>, escaped."""
    if neighbour.startswith("<seg"):
        try:
            return _read_seg(
                etree.fromstring(neighbour, etree.XMLParser(remove_comments=True, remove_pis=True)), {}
            ).text
        except etree.XMLSyntaxError:
            pass
    return neighbour


# TMX's inline elements, to and from `Code`s.


# XML cannot hold a bell or an escape, though software messages do. We write an empty element in its place.
_CHARACTER_TYPE = re.compile(r"x-char-(00[01][0-9A-F]|FFF[EF])")


def _read_seg(seg: etree._Element, numbering: _Numbering) -> Segment:
    if len(seg) == 0:
        return Segment.of(seg.text or "")
    reader = _SegReader(numbering)
    reader.read(seg)
    return Segment(tuple(reader.parts))


class _SegReader:
    def __init__(self, numbering: _Numbering) -> None:
        self.parts: list[str | Code] = []
        self._numbering = numbering
        self._opened: dict[str | None, str] = {}
        self._unnumbered: dict[Hashable, int] = {}

    def read(self, parent: etree._Element) -> None:
        add = self.parts.append
        add(parent.text or "")
        for element in parent[:]:
            name, label = unqualified(element.tag), element.get("type", "")
            if label and (character := _character(label)):
                add(character)
            elif name == "bpt":
                code = self._opened[element.get("i")] = self._id(element, paired=True)
                add(Code(code, "open", _native(element), label))
            elif name == "ept":
                code = self._opened.pop(element.get("i"), "") or self._id(element, paired=True)
                add(Code(code, "close", _native(element)))
            elif name == "it":
                kind: CodeKind = "close" if element.get("pos") in ("end", "close") else "open"
                add(Code(self._id(element, paired=True), kind, _native(element), label))
            elif name in ("ph", "ut") or not (name == "hi" or element.text or len(element)):
                add(Code(self._id(element, paired=False), "standalone", _native(element), label))
            else:  # <hi>, or another format's element such as <g>: what it holds is text to translate.
                code = self._id(element, paired=True)
                add(Code(code, "open", "", label))
                self.read(element)
                add(Code(code, "close", ""))
            add(element.tail or "")

    def _id(self, element: etree._Element, paired: bool) -> str:
        key: Hashable
        # `x` is what TMX provides for matching codes across languages, but many tools leave it out.
        for attribute in ("x", "id", "i"):
            if value := element.get(attribute):
                key = paired, attribute, value
                break
        else:
            alike = element.tag, _native(element)
            self._unnumbered[alike] = self._unnumbered.get(alike, 0) + 1
            key = alike, self._unnumbered[alike]
        return str(self._numbering.setdefault(key, len(self._numbering) + 1))


def _native(element: etree._Element) -> str:
    """The markup inside a code, with the text of any <sub> in its place."""
    text: str = element.text or ""
    if len(element) == 0:
        return text
    inner = ((_character(child.get("type", "")) or _native(child)) + (child.tail or "") for child in element)
    return text + "".join(inner)


def _character(label: str) -> str:
    found = _CHARACTER_TYPE.fullmatch(label)
    return chr(int(found[1], 16)) if found else ""


def _write_seg(segment: Segment, numbering: _Numbering) -> etree._Element:
    seg = etree.Element("seg")
    pairs = _pair_numbers(segment) if segment.plain is None else {}
    for position, part in enumerate(segment.parts):
        if isinstance(part, str):
            _append_text(seg, part, "ph")
            continue
        x = str(numbering.setdefault((part.id, part.kind == "standalone"), len(numbering) + 1))
        if part.kind == "standalone":
            element = etree.SubElement(seg, "ph", x=x)
        elif position not in pairs:
            element = etree.SubElement(seg, "it", pos="begin" if part.kind == "open" else "end", x=x)
        elif part.kind == "open":
            element = etree.SubElement(seg, "bpt", i=pairs[position], x=x)
        else:
            element = etree.SubElement(seg, "ept", i=pairs[position])
        if part.type and element.tag != "ept":
            element.set("type", part.type)
        _append_text(element, part.native, "sub")
    return seg


def _pair_numbers(segment: Segment) -> dict[int, str]:
    """The `i` attribute, by position, of each code whose partner is in the segment."""
    closes = pair_tags((p.kind, p.id) if isinstance(p, Code) else ("text", None) for p in segment.parts)
    return {at: str(number) for number, pair in enumerate(closes.items(), 1) for at in pair}


def _append_text(parent: etree._Element, text: str, character_tag: str) -> None:
    first, *runs = ILLEGAL_IN_XML.split(text)
    if len(parent):
        parent[-1].tail = first
    else:
        parent.text = first or None
    for character, run in zip(ILLEGAL_IN_XML.findall(text), runs, strict=True):
        etree.SubElement(parent, character_tag, type=f"x-char-{ord(character):04X}").tail = run


# Writing TMX 1.4b that is valid by its DTD, and from which an import gets back all that a unit holds.


_COMMON = {
    "o-encoding",
    "o-tmf",
    "datatype",
    "usagecount",
    "lastusagedate",
    "creationtool",
    "creationtoolversion",
}
_ATTRIBUTES = {
    "unit": _COMMON | _STAMPS | {"tuid", "segtype"},
    "source": _COMMON | _STAMPS,
    "target": _COMMON,
}
_SEGTYPES = ("block", "paragraph", "sentence", "phrase")


def write_tmx(file: BinaryIO, export: MemoryExport) -> int:
    """Write the units, and say how many there were."""
    sources = {pair.source for pair in export.pairs}
    header = {
        "creationtool": _TOOL,
        "creationtoolversion": _tool_version(),
        "segtype": "sentence",
        "o-tmf": _TOOL,
        "adminlang": "en",
        "srclang": sources.pop() if len(sources) == 1 else "*all*",
        "datatype": "unknown",
    }
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
    file.write(etree.tostring(etree.Element("header", header)) + b"\n<body>\n")
    count = 0
    for unit in export.units():
        file.write(etree.tostring(_tu(unit), encoding="utf-8") + b"\n")
        count += 1
    file.write(b"</body>\n</tmx>\n")
    return count


def _tu(unit: Unit) -> etree._Element:
    tu = etree.Element("tu", srclang=unit.pair.source)
    source, target = (etree.Element("tuv", {_XML_LANG: tag}) for tag in (unit.pair.source, unit.pair.target))
    holders, stamps = {"unit": tu, "source": source, "target": target}, _stamps(unit)
    for one in (*unit.properties, *_context_properties(unit.contexts, unit.properties)):
        holder = holders[one.side]
        _attach(holder, one if _spellable(one, holder, stamps) else _wrapped(one))
    for name, value in stamps.items():
        # Where the unit keeps a stamp of its own, ours goes on the translation, which outranks it.
        (target if name in tu.attrib else tu).set(name, value)
    numbering: _Numbering = {}
    for tuv, segment in ((source, unit.source), (target, unit.target)):
        tuv.append(_write_seg(segment, numbering))
        tu.append(tuv)
    tu.text = "\n  "
    for child in tu:
        child.tail = "\n" if child is target else "\n  "
    return tu


def _stamps(unit: Unit) -> dict[str, str]:
    stamps = {"creationid": unit.creator or unit.author, "creationdate": _date_text(unit.created)}
    if unit.creator or (unit.changed and unit.author):
        stamps["changeid"] = unit.author or ""
    stamps["changedate"] = _date_text(unit.changed)
    return {name: value for name, value in stamps.items() if value is not None}


def _date_text(date: datetime | None) -> str | None:
    return f"{date.year:04}{date:%m%dT%H%M%SZ}" if date else None


def _spellable(one: Property, holder: etree._Element, stamps: dict[str, str]) -> bool:
    if ILLEGAL_IN_XML.search(one.name + one.value + one.language):
        return False
    if one.kind != "attribute":
        return one.kind == "prop" or one.name == "note"
    if one.name not in _ATTRIBUTES[one.side] or one.name in holder.attrib or one.language:
        return False
    if one.name in _STAMPS and one.side == "unit":  # It would be read as the translation's own.
        return stamps.get(one.name, "") not in ("", one.value)
    return one.name != "segtype" or one.value in _SEGTYPES


def _attach(holder: etree._Element, one: Property) -> None:
    if one.kind == "attribute":
        holder.set(one.name, one.value)
        return
    element = etree.SubElement(holder, one.kind, {"type": one.name} if one.kind == "prop" else {})
    element.text = one.value
    if one.language:
        element.set(_XML_LANG, one.language)


def _tool_version() -> str:
    try:
        return version("retouche")
    except PackageNotFoundError:  # Run from a checkout.
        return "unknown"


TMX = Format(
    name="tmx",
    extensions=(".tmx", ".xml"),
    recognises=lambda head: xml_root(head) == "tmx",
    multilingual=True,
    read_memory=read_tmx,
    write_memory=write_tmx,
)
