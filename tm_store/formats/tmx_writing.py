"""Writing TMX 1.4b that is valid by its DTD, and from which an import gets back all that a unit holds."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from importlib.metadata import PackageNotFoundError, version
from typing import BinaryIO

from lxml import etree

from tm_store.formats.tmx_codes import Numbering, write_seg
from tm_store.formats.tmx_details import STAMPS, TOOL, XML_LANG, context_properties, wrapped
from tm_store.formats.xmlstream import ILLEGAL_IN_XML
from tm_store.languages import Pair
from tm_store.unit import Property, Unit

_COMMON = {
    "o-encoding",
    "o-tmf",
    "datatype",
    "usagecount",
    "lastusagedate",
    "creationtool",
    "creationtoolversion",
}
_ATTRIBUTES = {"unit": _COMMON | STAMPS | {"tuid", "segtype"}, "source": _COMMON | STAMPS, "target": _COMMON}
_SEGTYPES = ("block", "paragraph", "sentence", "phrase")


def write_tmx(file: BinaryIO, units: Iterable[Unit], pairs: Sequence[Pair]) -> int:
    """Write the units, which are all for one of `pairs`, and say how many there were."""
    sources = {pair.source for pair in pairs}
    header = {
        "creationtool": TOOL,
        "creationtoolversion": _tool_version(),
        "segtype": "sentence",
        "o-tmf": TOOL,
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
    source, target = (etree.Element("tuv", {XML_LANG: tag}) for tag in (unit.pair.source, unit.pair.target))
    holders, stamps = {"unit": tu, "source": source, "target": target}, _stamps(unit)
    for one in (*unit.properties, *context_properties(unit.contexts, unit.properties)):
        holder = holders[one.side]
        _attach(holder, one if _spellable(one, holder, stamps) else wrapped(one))
    for name, value in stamps.items():
        # Where the unit keeps a stamp of its own, ours goes on the translation, which outranks it.
        (target if name in tu.attrib else tu).set(name, value)
    numbering: Numbering = {}
    for tuv, segment in ((source, unit.source), (target, unit.target)):
        tuv.append(write_seg(segment, numbering))
        tu.append(tuv)
    tu.text = "\n  "
    for child in tu:
        child.tail = "\n" if child is target else "\n  "
    return tu


def _stamps(unit: Unit) -> dict[str, str]:
    stamps = {"creationid": unit.creator or unit.author, "creationdate": _date(unit.created)}
    if unit.creator or (unit.changed and unit.author):
        stamps["changeid"] = unit.author or ""
    stamps["changedate"] = _date(unit.changed)
    return {name: value for name, value in stamps.items() if value is not None}


def _date(date: datetime | None) -> str | None:
    return f"{date.year:04}{date:%m%dT%H%M%SZ}" if date else None


def _spellable(one: Property, holder: etree._Element, stamps: dict[str, str]) -> bool:
    if ILLEGAL_IN_XML.search(one.name + one.value + one.language):
        return False
    if one.kind != "attribute":
        return one.kind == "prop" or one.name == "note"
    if one.name not in _ATTRIBUTES[one.side] or one.name in holder.attrib or one.language:
        return False
    if one.name in STAMPS and one.side == "unit":  # It would be read as the translation's own.
        return stamps.get(one.name, "") not in ("", one.value)
    return one.name != "segtype" or one.value in _SEGTYPES


def _attach(holder: etree._Element, one: Property) -> None:
    if one.kind == "attribute":
        holder.set(one.name, one.value)
        return
    element = etree.SubElement(holder, one.kind, {"type": one.name} if one.kind == "prop" else {})
    element.text = one.value
    if one.language:
        element.set(XML_LANG, one.language)


def _tool_version() -> str:
    try:
        return version("retouche")
    except PackageNotFoundError:  # Run from a checkout.
        return "unknown"
