"""What TMX says of a unit beside its text: properties, notes and attributes, and the contexts among them."""

import json
from collections.abc import Sequence
from dataclasses import astuple
from functools import lru_cache
from itertools import zip_longest
from typing import get_args

from lxml import etree

from tm_store.formats.tmx_codes import read_seg
from tm_store.formats.xmlstream import ILLEGAL_IN_XML, unqualified
from tm_store.unit import Context, Property, PropertyKind, Side, join_contexts

TOOL = "Retouche"
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
STAMPS = frozenset(("creationid", "creationdate", "changeid", "changedate"))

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


def read_property(element: etree._Element, side: Side) -> Property | None:
    """A <prop> or a <note>."""
    text = "".join(element.itertext()) if len(element) else element.text
    return _property(element.tag, text, side, *element.items())


@lru_cache(maxsize=32)  # Most are the same in unit after unit.
def _property(tag: str, text: str | None, side: Side, *items: tuple[str, str]) -> Property | None:
    attributes = dict(items)
    language = attributes.get(XML_LANG) or attributes.get("lang", "")
    if unqualified(tag) == "prop":
        return Property(attributes.get("type", ""), text or "", "prop", side, language)
    return Property("note", text or "", "note", side, language) if unqualified(tag) == "note" else None


def read_contexts(properties: Sequence[Property]) -> tuple[tuple[Property, ...], tuple[Context, ...]]:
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


def context_properties(contexts: Sequence[Context], properties: Sequence[Property]) -> list[Property]:
    """Our own properties for the contexts, unless the other properties state them already."""
    if not contexts or list(contexts) == _foreign_contexts(properties):
        return []
    return [Property(_OWN_CONTEXT, _json(context)) for context in contexts]


def wrapped(unspellable: Property) -> Property:
    return Property(_OWN_PROPERTY, _json(unspellable), side=unspellable.side)


def _json(value: Context | Property) -> str:
    text = json.dumps(astuple(value), ensure_ascii=False)
    return ILLEGAL_IN_XML.sub(lambda character: f"\\u{ord(character[0]):04x}", text)


def _own_fields(found: Property) -> list[str | None]:
    """Nothing unless it is one of ours, and sound."""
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
            return read_seg(
                etree.fromstring(neighbour, etree.XMLParser(remove_comments=True, remove_pis=True)), {}
            ).text
        except etree.XMLSyntaxError:
            pass
    return neighbour
