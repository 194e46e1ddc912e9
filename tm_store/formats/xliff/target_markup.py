"""A translation as the content of a <target>: well-formed, whatever the translator did with its codes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from tm_store.formats.xliff.inline import Tag, is_comment, tags_of
from tm_store.formats.xliff.units import Slot
from tm_store.formats.xmlspans import XmlFile, start_tag
from tm_store.formats.xmlstream import ILLEGAL_IN_XML
from tm_store.segment import Code, Segment

_FORBIDDEN_CHARACTER = re.compile(f"({ILLEGAL_IN_XML.pattern})")


def target_markup(file: XmlFile, slot: Slot, target: Segment, version: int) -> str:
    if not target.parts:
        return ""
    if _is_cdata(file, slot) and not target.codes and not ILLEGAL_IN_XML.search(target.text):
        return file.cdata(target.text)
    pieces = []
    written: Counter[Tag] = Counter()
    for part in _balanced(_with_tags(slot, target), version):
        if isinstance(part, str):
            pieces.append(_text(file, part, slot.source.prefix) if version == 2 else file.escape(part))
        elif part.spelling:
            pieces.append(file.escape(part.spelling))
        else:
            pieces.append(_copy(part, written[part]) if version == 2 and written[part] else _markup(part))
            written[part] += 1
    # A reviewer's comment outlives the words that it was about.
    comments = list(filter(is_comment, slot.target.descendants())) if slot.target else []
    return "".join([*(c.start_tag for c in comments), *pieces, *(c.end_tag for c in reversed(comments))])


def keeps_codes(slot: Slot, target: Segment, version: int) -> bool:
    """Whether each code is written where it stands, with none added or left out."""
    written = _balanced(_with_tags(slot, target), version)
    return _places(written) == _places(target.parts)


def _places(parts: Iterable[str | Tag | Code]) -> list[str | tuple[str, str]]:
    return [part if isinstance(part, str) else (part.id, part.kind) for part in parts]


def _is_cdata(file: XmlFile, slot: Slot) -> bool:
    """Some plug-ins write every text so, and look for the same in the translation."""
    return file.source.startswith(b"<![CDATA[", slot.source.content_start)


def _with_tags(slot: Slot, target: Segment) -> Iterator[str | Tag]:
    """A code that neither the source nor the old target has is left out: no tool could merge it."""
    in_source, in_target = tags_of(slot.source_parts), tags_of(slot.target_parts)
    old_codes = {tag.code for tag in in_target}
    # The old target's elements stay if its codes do. Mixing them with the source's could repeat an id.
    first, second = (in_target, in_source) if old_codes == set(target.codes) else (in_source, in_target)
    by_id = {(tag.id, tag.kind): tag for tag in second + first}
    by_code = {tag.code: tag for tag in second + first}
    ends: dict[str, Tag | None] = {}  # so that both halves of a pair come from one side
    for part in target.parts:
        if isinstance(part, str):
            yield part
        elif tag := (
            (ends.get(part.id) if part.kind == "close" else None)
            or by_code.get(part)
            or by_id.get((part.id, part.kind))
        ):
            if tag.kind == "open":
                ends[tag.id] = tag.partner
            yield tag


def _balanced(parts: Iterator[str | Tag], version: int) -> Iterator[str | Tag]:
    """A pair that is left open ends with the segment, or with the element around it. A stray end goes."""
    awaited: dict[Tag, None] = {}  # ends, the innermost last
    spans: list[Tag] = []  # those of them that must nest
    seen: set[Tag] = set()
    for part in parts:
        if isinstance(part, str):
            yield part
        elif part.kind == "close" and part.partner:
            while part in awaited:
                end = spans.pop() if part.spans else part
                del awaited[end]
                yield end
        elif part.partner not in awaited and (part not in seen or _can_repeat(part, version)):
            seen.add(part)
            if part.partner:
                awaited[part.partner] = None
                spans += [part.partner] if part.spans else []
            yield part
    yield from reversed(awaited)


def _can_repeat(tag: Tag, version: int) -> bool:
    return version == 1 or (tag.element.name in ("ph", "pc") and tag.element.get("canCopy") != "no")


def _markup(tag: Tag) -> str:
    if not tag.spans:
        return tag.element.markup
    return tag.element.start_tag if tag.kind == "open" else tag.element.end_tag


def _copy(tag: Tag, number: int) -> str:
    """XLIFF 2 wants a new id for a repeated code, and a reference to either its data or its original."""
    element = tag.element
    if tag.kind == "close":
        return element.end_tag
    attributes = element.attributes | {"id": f"{element.get('id')}-copy{number}"}
    if not any(name.startswith("dataRef") for name in attributes):
        attributes["copyOf"] = element.get("id")
    start = start_tag(element.tag, attributes)
    return start if tag.spans else start.removesuffix(">") + "/>"


def _text(file: XmlFile, text: str, prefix: str) -> str:
    runs = _FORBIDDEN_CHARACTER.split(text)
    return "".join(
        [f'<{prefix}cp hex="{ord(run):04X}"/>' if n % 2 else file.escape(run) for n, run in enumerate(runs)]
    )
