"""Putting the changed rows into the original file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from tm_store.documents.contents import MAX_DOCUMENT_BYTES, OpenOptions, Row, State
from tm_store.errors import BadFileError
from tm_store.formats.reading import ASK_FOR_PAIR
from tm_store.formats.xliff import states
from tm_store.formats.xliff.header import language
from tm_store.formats.xliff.inline import has_layout, segment_of
from tm_store.formats.xliff.parsing import read_units
from tm_store.formats.xliff.target_markup import keeps_codes, target_markup
from tm_store.formats.xliff.units import Marks, Slot, Unit, child, segment_marks, target_marks
from tm_store.formats.xmlspans import Element, Splice, XmlFile, start_tag
from tm_store.segment import Segment

_Attributes = dict[str, str | None]  # None removes one.


def write_document(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    file = XmlFile.open(path, options.encoding, MAX_DOCUMENT_BYTES)
    unplaced = {row.anchor: row for row in rows}
    splices: list[Splice] = []
    labels: dict[Element, str] = {}  # the target language of each <file> that was written to
    for unit in read_units(file):
        changed = {}
        for slot in unit.slots:
            row, old = _settled(unplaced.pop(slot.row.anchor, slot.row)), slot.row
            if not old.locked and (row.target, row.state) != (old.target, old.state):
                changed[slot] = row
        if changed:
            owner = unit.header.root if unit.version == 2 else unit.header.file
            if owner not in labels:
                labels[owner], label = _target_language(file, unit, owner, options)
                splices += label
            splices += _UnitWriter(file, unit, changed, labels[owner]).splices()
    for number, row in enumerate(rows, 1):
        if row.anchor in unplaced:
            raise BadFileError(
                f"{path} has no place for segment {number}: it is not the file that was opened."
            )
    return file.spliced(splices)


def mended_rows(path: Path, rows: Sequence[Row], options: OpenOptions) -> Iterator[Row]:
    """The rows whose codes would be written otherwise than they stand."""
    by_anchor = {row.anchor: row for row in rows}
    for unit in read_units(XmlFile.open(path, options.encoding, MAX_DOCUMENT_BYTES)):
        for slot in unit.slots:
            row = by_anchor.get(slot.row.anchor)
            if row and row.target != slot.row.target and not keeps_codes(slot, row.target, unit.version):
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
    def __init__(self, file: XmlFile, unit: Unit, changed: Mapping[Slot, Row], target_language: str) -> None:
        self._file, self._unit, self._changed, self._language = file, unit, changed, target_language
        self._markup = {
            slot: target_markup(file, slot, row.target, unit.version)
            for slot, row in changed.items()
            if row.target != slot.row.target
        }

    def splices(self) -> Iterator[Splice]:
        yield from self._version_2() if self._unit.version == 2 else self._version_1()

    def _version_2(self) -> Iterator[Splice]:
        parts = self._unit.element.find_all("segment", "ignorable")
        orders = _free_orders(parts)
        for slot, row in self._changed.items():
            if segment := slot.source.parent:
                yield from _set(segment, states.segment_attributes(row.state))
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
        if any(not slot.status for slot in slots) or (target and target.get("state")):
            attributes["state"] = states.VERSION_1[state]
        if target and not target.get("state-qualifier").startswith("x-"):
            attributes["state-qualifier"] = None  # It says where the old text came from.
        if state != "confirmed" and unit.get("approved") == "yes":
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

    def _weakest(self, slots: Sequence[Slot]) -> State:
        found = {self._changed.get(slot, slot.row).state for slot in slots}
        return "draft" if "draft" in found else "empty" if "empty" in found else "confirmed"

    def _tool_states(self) -> Iterator[Splice]:
        sharing: dict[states.Status, list[Slot]] = {}
        for slot in self._unit.slots:
            if slot.status:
                sharing.setdefault(slot.status, []).append(slot)
        for status, slots in sharing.items():
            if any(slot in self._changed for slot in slots):
                yield from status.splices(self._weakest(slots), any(slot in self._markup for slot in slots))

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

    def _marks(self, seg_source: Element, unit_state: State) -> str:
        """The content of a new target: that of the segmented source, with each segment's translation."""
        pieces: list[str] = []
        position = seg_source.content_start
        for slot in self._unit.slots:
            pieces += self._file.markup(position, slot.source.start), self._new_mark(slot, unit_state)
            position = slot.source.end
        return "".join([*pieces, self._file.markup(position, seg_source.content_end)])

    def _marks_in_place(self, sources: Marks, marks: Marks, unit_state: State) -> Iterator[Splice]:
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

    def _new_mark(self, slot: Slot, unit_state: State) -> str:
        attributes = slot.source.attributes | self._own_state(slot, unit_state)
        return _element(slot.source.tag, attributes, self._markup.get(slot, ""))

    def _own_state(self, slot: Slot, unit_state: State) -> _Attributes:
        """Only for a segment that the state of its unit would misreport."""
        row = self._changed.get(slot, slot.row)
        if row.state == "empty":
            copy_stays = slot not in self._markup and not segment_of(slot.target_parts).blank
            differs = copy_stays and unit_state != "empty"
        else:
            differs = row.state != unit_state
        return states.own_attributes(row.state if differs and not slot.status else None)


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
