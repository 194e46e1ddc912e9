"""TMX's inline elements, to and from `Code`s."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import partial

from lxml import etree

from tm_store.formats.xmlstream import ILLEGAL_IN_XML, local_name
from tm_store.segment import Code, CodeKind, Segment

# XML cannot hold a bell or an escape, though software messages do. We write an empty element in its place.
_CHARACTER_TYPE = re.compile(r"x-char-(00[01][0-9A-F]|FFF[EF])")

#: Gives the codes of one unit their numbers, so that a source's code and its target's share one.
Numbering = dict[Hashable, int]


def read_seg(seg: etree._Element, numbering: Numbering) -> Segment:
    if len(seg) == 0:
        return Segment.of(seg.text or "")
    return Segment(tuple(_SegReader(numbering).parts(seg)))


class _SegReader:
    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self._opened: dict[str | None, str] = {}
        self._unnumbered: Counter[Hashable] = Counter()

    def parts(self, parent: etree._Element) -> Iterator[str | Code]:
        yield parent.text or ""
        for element in parent:
            name, typed = local_name(element), partial(Code, type=element.get("type", ""))
            if character := _character(element):
                yield character
            elif name == "bpt":
                code = self._opened[element.get("i")] = self._id(element, paired=True)
                yield typed(code, "open", _native(element))
            elif name == "ept":
                code = self._opened.pop(element.get("i"), "") or self._id(element, paired=True)
                yield Code(code, "close", _native(element))
            elif name == "it":
                kind: CodeKind = "close" if element.get("pos") in ("end", "close") else "open"
                yield typed(self._id(element, paired=True), kind, _native(element))
            elif name in ("ph", "ut") or not (name == "hi" or element.text or len(element)):
                yield typed(self._id(element, paired=False), "standalone", _native(element))
            else:  # <hi>, or another format's element such as <g>: what it holds is text to translate.
                code = self._id(element, paired=True)
                yield typed(code, "open", "")
                yield from self.parts(element)
                yield Code(code, "close", "")
            yield element.tail or ""

    def _id(self, element: etree._Element, paired: bool) -> str:
        # `x` is what TMX provides for matching codes across languages, but many tools leave it out.
        key: Hashable = next(((paired, a, element.get(a)) for a in ("x", "id", "i") if element.get(a)), None)
        if key is None:
            alike = (element.tag, _native(element))
            self._unnumbered[alike] += 1
            key = (alike, self._unnumbered[alike])
        return str(self._numbering.setdefault(key, len(self._numbering) + 1))


def _native(element: etree._Element) -> str:
    """The markup inside a code, with the text of any <sub> in its place."""
    inner = ((_character(child) or _native(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)


def _character(element: etree._Element) -> str:
    found = _CHARACTER_TYPE.fullmatch(element.get("type", ""))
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
