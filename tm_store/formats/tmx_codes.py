"""TMX's inline elements, to and from `Code`s."""

import re
from collections import defaultdict
from collections.abc import Hashable

from lxml import etree

from tm_store.formats.xmlstream import ILLEGAL_IN_XML, unqualified
from tm_store.segment import Code, CodeKind, Segment

# XML cannot hold a bell or an escape, though software messages do. We write an empty element in its place.
_CHARACTER_TYPE = re.compile(r"x-char-(00[01][0-9A-F]|FFF[EF])")

#: Gives the codes of one unit their numbers, so that a source's code and its target's share one.
Numbering = dict[Hashable, int]


def read_seg(seg: etree._Element, numbering: Numbering) -> Segment:
    if len(seg) == 0:
        return Segment.of(seg.text or "")
    reader = _SegReader(numbering)
    reader.read(seg)
    return Segment(tuple(reader.parts))


class _SegReader:
    def __init__(self, numbering: Numbering) -> None:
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


def write_seg(segment: Segment, numbering: Numbering) -> etree._Element:
    seg = etree.Element("seg")
    pairs = _pair_up(segment)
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


def _pair_up(segment: Segment) -> dict[int, str]:
    """The `i` attribute, by position, of each code whose partner is in the segment."""
    pairs: dict[int, str] = {}
    opened: defaultdict[str, list[int]] = defaultdict(list)
    for position, part in enumerate(segment.parts):
        if isinstance(part, Code) and part.kind == "open":
            opened[part.id].append(position)
        elif isinstance(part, Code) and part.kind == "close" and opened[part.id]:
            pairs[opened[part.id].pop()] = pairs[position] = str(len(pairs) // 2 + 1)
    return pairs


def _append_text(parent: etree._Element, text: str, character_tag: str) -> None:
    first, *runs = ILLEGAL_IN_XML.split(text)
    if len(parent):
        parent[-1].tail = first
    else:
        parent.text = first or None
    for character, run in zip(ILLEGAL_IN_XML.findall(text), runs, strict=True):
        etree.SubElement(parent, character_tag, type=f"x-char-{ord(character):04X}").tail = run
