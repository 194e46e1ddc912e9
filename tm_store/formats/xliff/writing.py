"""Writing translations into an XLIFF file, whose other bytes stay as they are."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from tm_store.errors import BadFileError
from tm_store.formats.base import ASK_FOR_PAIR, MAX_DOCUMENT_BYTES, OpenOptions, Row, Stage
from tm_store.formats.copies import needs_translating
from tm_store.formats.review import unseen
from tm_store.formats.xliff import states
from tm_store.formats.xliff.blocks import by_segment, rejoined
from tm_store.formats.xliff.inline import Tag, has_layout, segment_of, tags_of
from tm_store.formats.xliff.notes import Added, Notes
from tm_store.formats.xliff.parsing import (
    Marks,
    Slot,
    Unit,
    as_read_now,
    child,
    language,
    read_units,
    segment_marks,
    target_marks,
)
from tm_store.formats.xmlspans import Element, Splice, XmlFile, start_tag
from tm_store.formats.xmlstream import ILLEGAL_IN_XML
from tm_store.text.segment import Code, Segment

# A translation as the content of a <target>: well-formed, whatever the translator did with its codes.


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
    return "".join(pieces)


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


# Putting the changed rows into the original file.


_Attributes = dict[str, str | None]  # None removes one.


def write_document(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    file = XmlFile.open(path, options.encoding, MAX_DOCUMENT_BYTES)
    unplaced = by_segment(rows)
    splices: list[Splice] = []
    reminders: list[Splice] = []
    notes = Notes(file)
    labels: dict[Element, str] = {}  # the target language of each <file> that was written to
    for unit in read_units(file):
        changed, added = {}, {}
        for slot in unit.slots:
            old = slot.row
            row = _settled(as_read_now(rejoined(old, unplaced.pop(old.anchor, [old])), unit, slot))
            if not old.locked and (comments := unseen(row.review.comments, old.review.comments)):
                added[slot] = comments
            if not row.review.decision and old.review.decision:
                # A row that was stored before decisions were read has none. The file's stands for its text.
                row = replace(row, review=old.review)
            if not old.locked and (row.work, row.stage) != (old.work, old.stage):
                changed[slot] = row
            elif slot.verdict == states.COPIED:
                reminders += _marked_untranslated(unit, slot)
        if changed or added:
            owner = unit.header.root if unit.version == 2 else unit.header.file
            if owner not in labels:
                labels[owner], label = _target_language(file, unit, owner, options)
                splices += label
            written = _UnitWriter(file, unit, changed, added, labels[owner], notes).splices()
            splices += unit.header.locks.kept_apart(unit.element, written)
    homeless = {row.anchor for group in unplaced.values() for row in group}
    for number, row in enumerate(rows, 1):
        # A stored document may have rows for the units of Trados's locked text, which now give none.
        if row.anchor in homeless and not row.locked:
            raise BadFileError(
                f"{path} has no place for segment {number}: it is not the file that was opened."
            )
    return file.spliced([*splices, *(reminders if splices else ()), *notes.of_file()])


def _marked_untranslated(unit: Unit, slot: Slot) -> Iterator[Splice]:
    """A state for a short copy, such as "Save", which among translations would pass for one."""
    left_as_copy = segment_of(slot.target_parts) == slot.row.source
    if left_as_copy and not needs_translating(slot.row.source, *unit.languages):
        if unit.version == 2 and slot.source.parent:
            yield from _set(slot.source.parent, states.segment_attributes("empty"))
        elif slot.target and slot.target.name == "target":
            yield slot.target.with_attribute("state", states.VERSION_1["empty"])


def mended_rows(path: Path, rows: Sequence[Row], options: OpenOptions) -> Iterator[Row]:
    """The rows whose codes would be written otherwise than they stand."""
    by_anchor = by_segment(rows)
    for unit in read_units(XmlFile.open(path, options.encoding, MAX_DOCUMENT_BYTES)):
        for slot in unit.slots:
            for row in by_anchor.get(slot.row.anchor, ()):
                target = as_read_now(row, unit, slot).target
                if target != slot.row.target and not keeps_codes(slot, target, unit.version):
                    yield row


def _settled(row: Row) -> Row:
    """With a state that agrees with its target."""
    if row.target.blank:
        return (
            replace(row, target=Segment(()), state="empty")
            if row.target.parts or row.state != "empty"
            else row
        )
    return replace(row, state="draft") if row.state == "empty" else row


def _target_language(
    file: XmlFile, unit: Unit, owner: Element, options: OpenOptions
) -> tuple[str, list[Splice]]:
    """As the file spells it, and the change that adds it if the file has none."""
    attribute = "trgLang" if unit.version == 2 else "target-language"
    stated = owner.get(attribute)
    if stated and (not language(stated) or language(stated) != unit.languages.source):
        return stated, []
    wanted = unit.languages.target or (options.pair and options.pair.target)
    if not wanted:
        raise file.error(owner.line, f"The file names no target language. {ASK_FOR_PAIR}")
    return wanted, [owner.with_attribute(attribute, wanted)]


class _UnitWriter:
    def __init__(
        self,
        file: XmlFile,
        unit: Unit,
        changed: Mapping[Slot, Row],
        added: Added,
        target_language: str,
        notes: Notes,
    ) -> None:
        self._file, self._unit, self._changed, self._language = file, unit, changed, target_language
        self._notes, self._added = notes, added
        self._retyped = {slot: row for slot, row in changed.items() if row.target != slot.row.target}
        self._markup = {
            slot: notes.commented(
                unit, slot, row, target_markup(file, slot, row.target, unit.version), added.get(slot, ())
            )
            for slot, row in changed.items()
            if slot in self._retyped or notes.in_target(unit, slot, row)
        }

    def splices(self) -> Iterator[Splice]:
        if self._changed:
            yield from self._version_2() if self._unit.version == 2 else self._version_1()
        for slot, comments in self._added.items():
            if not self._markup.get(slot):
                yield from self._notes.around(slot, comments, emptied=slot in self._markup)
        yield from self._notes.of_unit(self._unit, self._changed, self._added)

    def _version_2(self) -> Iterator[Splice]:
        parts = self._unit.element.find_all("segment", "ignorable")
        orders = _free_orders(parts)
        for slot, row in self._changed.items():
            if segment := slot.source.parent:
                yield from _set(segment, states.segment_attributes(row.stage))
                attributes = self._spacing(slot) | ({"order": orders[segment]} if segment in orders else {})
                yield from self._target(
                    slot.source, slot.source, slot.target, attributes, self._markup.get(slot)
                )

    def _version_1(self) -> Iterator[Splice]:
        unit, slots = self._unit.element, self._unit.slots
        source, target = child(unit, "source") or slots[0].source, child(unit, "target")
        seg_source = child(unit, "seg-source") or source
        state = self._weakest([slot for slot in slots if not slot.row.locked])
        yield from self._tool_states()
        attributes: _Attributes = {}
        standard = any(not slot.status for slot in slots)
        if standard or (target and target.get("state")):
            attributes["state"] = states.VERSION_1[state]
        if target and not target.get("state-qualifier").startswith("x-"):
            attributes["state-qualifier"] = None  # It says where the old text came from.
        if standard and state == "rejected":
            attributes["state-qualifier"] = states.REJECTED_QUALIFIER
        was_approved = any(slot.row.stage == "approved" for slot in slots)
        if standard and state == "approved":
            yield from _set(unit, {"approved": "yes"})
        elif unit.get("approved") == "yes" and state != "approved" and (state != "confirmed" or was_approved):
            yield unit.with_attribute("approved", "no")
        if slots[0].source is source:
            attributes |= self._spacing(slots[0])
            yield from self._target(source, seg_source, target, attributes, self._markup.get(slots[0]))
        elif marks := target_marks(target, sources := segment_marks(seg_source)):
            yield from self._target(seg_source, seg_source, target, attributes, None)
            yield from self._marks_in_place(sources, marks, state)
        else:
            yield from self._target(
                seg_source, seg_source, target, attributes, self._marks(seg_source, state)
            )

    def _weakest(self, slots: Sequence[Slot]) -> Stage:
        found = {self._changed.get(slot, slot.row).stage for slot in slots}
        return next((stage for stage in states.VERSION_1 if stage in found), "confirmed")

    def _tool_states(self) -> Iterator[Splice]:
        sharing: dict[states.Status, list[Slot]] = {}
        for slot in self._unit.slots:
            if slot.status:
                sharing.setdefault(slot.status, []).append(slot)
        for status, slots in sharing.items():
            if any(slot in self._changed for slot in slots):
                state = self._weakest(slots)
                origins = {self._retyped[slot].provenance for slot in slots if slot in self._retyped}
                shared = next(iter(origins)) if len(origins) == 1 and state != "empty" else None
                yield from status.splices(state, bool(origins), shared)

    def _spacing(self, slot: Slot) -> _Attributes:
        """Keeps indentation that the translator typed from being read as the file's own."""
        typed = has_layout(self._changed[slot].target.parts)
        kept = slot.target and slot.target.inherited("xml:space") == "preserve"
        return {"xml:space": "preserve"} if typed and not kept else {}

    def _target(
        self,
        source: Element,
        last: Element,
        target: Element | None,
        attributes: _Attributes,
        markup: str | None,
    ) -> Iterator[Splice]:
        """Change the target, or put a new one after `last`. Its codes may need the prefixes of `source`."""
        declared: _Attributes = {
            name: uri for name, uri in source.attributes.items() if name.startswith("xmlns")
        }
        if target is None:
            like_source: _Attributes = {
                "xml:lang": self._language if source.get("xml:lang") else None,
                "xml:space": source.get("xml:space") or None,
            }
            new = _element(f"{source.prefix}target", declared | like_source | attributes, markup or "")
            yield Splice(last.end, last.end, last.indentation + new)
            return
        yield from _set(
            target, {n: uri for n, uri in declared.items() if not target.inherited(n)} | attributes
        )
        if markup is not None:
            yield target.with_content(markup)

    def _marks(self, seg_source: Element, unit_state: Stage) -> str:
        """The content of a new target: that of the segmented source, with each segment's translation."""
        pieces: list[str] = []
        position = seg_source.content_start
        for slot in self._unit.slots:
            pieces += self._file.markup(position, slot.source.start), self._new_mark(slot, unit_state)
            position = slot.source.end
        return "".join([*pieces, self._file.markup(position, seg_source.content_end)])

    def _marks_in_place(self, sources: Marks, marks: Marks, unit_state: Stage) -> Iterator[Splice]:
        """A segment that the target lacks goes after the one before it, or else before them all."""
        slots = {slot.source: slot for slot in self._unit.slots}
        first = next(iter(marks.values()))
        previous: Element | None = None
        spaces = self._spaces_between(list(sources.values()))
        for position, (mid, mark) in enumerate(sources.items()):
            previous, slot = marks.get(mid, previous), slots.get(mark)
            if slot and slot.target:
                yield from _set(slot.target, self._own_state(slot, unit_state))
                if slot in self._markup:
                    yield slot.target.with_content(self._markup[slot])
            elif slot:
                new = self._new_mark(slot, unit_state)
                if previous:
                    yield Splice(previous.end, previous.end, spaces[position] + new)
                else:
                    yield Splice(first.start, first.start, new + spaces[position + 1])

    def _spaces_between(self, marks: Sequence[Element]) -> list[str]:
        gaps = [self._file.markup(one.end, other.start) for one, other in pairwise(marks)]
        return ["", *["" if "<" in gap else gap for gap in gaps], ""]

    def _new_mark(self, slot: Slot, unit_state: Stage) -> str:
        attributes = slot.source.attributes | self._own_state(slot, unit_state)
        return _element(slot.source.tag, attributes, self._markup.get(slot, ""))

    def _own_state(self, slot: Slot, unit_state: Stage) -> _Attributes:
        """Only for a segment that the state of its unit would misreport."""
        row = self._changed.get(slot, slot.row)
        if row.state == "empty":
            copy_stays = slot not in self._markup and not segment_of(slot.target_parts).blank
            differs = copy_stays and unit_state != "empty"
        else:
            differs = row.stage != unit_state
        return states.own_attributes(row.stage if differs and not slot.status else None)


def _free_orders(parts: Sequence[Element]) -> dict[Element, str]:
    """An `order` for each part with no target, whose own place in the translation another has taken."""
    targets = [child(part, "target") for part in parts]
    taken = {target.get("order") or str(place) for place, target in enumerate(targets, 1) if target}
    displaced = [
        part for place, part in enumerate(parts, 1) if not targets[place - 1] and str(place) in taken
    ]
    free = [str(place) for place, target in enumerate(targets, 1) if target and str(place) not in taken]
    return dict(zip(displaced, free, strict=False))


def _set(element: Element, attributes: _Attributes) -> Iterator[Splice]:
    for name, value in attributes.items():
        if element.attributes.get(name) != value:
            yield element.with_attribute(name, value)


def _element(tag: str, attributes: Mapping[str, str | None], markup: str) -> str:
    return f"{start_tag(tag, attributes)}{markup}</{tag}>"
