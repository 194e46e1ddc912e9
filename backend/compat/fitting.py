"""Lets a tool's marks stand for the codes and placeholders of a unit, and puts them into its target.

The memory has `%s`, or a code from TMX, where Weblate sends `[X12X]`. The tool's text is respelt in the
unit's own terms, so that scoring and repair see what they would in Retouche's editor.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from rapidfuzz.distance import Levenshtein

from backend.compat.marks import LETTER_CODE, TAG, Mark, Text, partners, tag_kind
from tm_store.placeholders import find_placeholders
from tm_store.segment import Code, CodeKind, Segment
from tm_store.similarity import MASK
from tm_store.words import split_words

# What tools hide besides the placeholders that Retouche knows: any XML, and Ruby, shell and reST syntax.
_HIDDEN = re.compile(
    rf"(?P<code>{LETTER_CODE})|(?P<tag>{TAG})|&#?\w{{1,30}};|%\{{\w{{1,80}}\}}|%<\w{{1,80}}>[a-z]"
    r"|\$[A-Za-z_]\w{0,80}|:[a-z:]{1,30}:`[^`]{1,200}`"
)


@dataclass(frozen=True, eq=False)
class _Slot:
    value: str | Code
    kind: CodeKind
    sure: bool = True  # False if it may be plain text, as `<file>` is

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else self.value.native


class Fit:
    def __init__(self, text: Text, unit_source: Segment) -> None:
        self._text = text
        stand_ins = {mark: slot.value for mark, slot in _pair_off(text, [*_slots(unit_source, text)]).items()}
        #: The tool's text in the unit's terms.
        self.source = text.segment(stand_ins)
        self._marks: defaultdict[str | Code, list[Mark]] = defaultdict(list)
        for mark in text.marks:
            self._marks[stand_ins.get(mark) or text.codes.get(mark) or mark.text].append(mark)

    def shown(self, segment: Segment) -> str:
        """A side of the unit, with the tool's marks where they have a place. Other inline codes go."""
        return self._text.write(
            _kept(part) if isinstance(part, _Slot) else part for part in self._marked(segment)
        )

    def completed(self, target: Segment) -> str:
        """A target with all of the tool's marks and no others, fit to go into its document."""
        parts = [*self._marked(target)]
        placed = {part for part in parts if isinstance(part, Mark)}
        missing = [mark for mark in self._text.marks if mark not in placed]
        lone = deque(mark for mark in missing if mark.kind == "standalone")
        filled: list[str | Mark] = []
        for part in parts:
            if isinstance(part, _Slot) and part.sure:
                part = lone.popleft() if lone and part.kind == "standalone" else ""
            filled.append(_kept(part) if isinstance(part, _Slot) else part)
        placed.update(part for part in filled if isinstance(part, Mark))
        opening = {*takewhile(lambda part: isinstance(part, Mark), self._text.parts)}
        missing = [mark for mark in missing if mark not in placed]
        before, after = ([m for m in missing if (m in opening) == first] for first in (True, False))
        return self._text.write([*before, *filled, *after])

    def _marked(self, segment: Segment) -> Iterator[str | Mark | _Slot]:
        waiting = {value: deque(marks) for value, marks in self._marks.items()}
        for part in _slots(segment, self._text):
            if isinstance(part, _Slot) and (marks := waiting.get(part.value)):
                # A target may use `%1$s` more often than its source does.
                yield marks.popleft() if len(marks) > 1 else marks[0]
            else:
                yield part


def _kept(slot: _Slot) -> str:
    return slot.value if isinstance(slot.value, str) else ""


def _slots(segment: Segment, text: Text) -> Iterator[str | _Slot]:
    for part in segment.parts:
        if isinstance(part, Code):
            yield _Slot(part, part.kind)
            continue
        spans = [(found.start, found.end, _Slot(found.text, found.kind)) for found in find_placeholders(part)]
        for found in _HIDDEN.finditer(part):
            if found["code"] or (text.codes and found[0] not in text.words):
                kind = tag_kind(found[0]) if found.lastgroup else "standalone"
                spans.append((*found.span(), _Slot(found[0], kind, bool(found["code"]))))
        done = 0
        for start, end, slot in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done:
                yield from (part[done:start], slot)
                done = end
        yield part[done:]


def _pair_off(text: Text, unit: Sequence[str | _Slot]) -> dict[Mark, _Slot]:
    """By equal text, then by the words around them, then in order. A close follows its open."""
    slots = [part for part in unit if isinstance(part, _Slot)]
    closes = {text.marks[a]: text.marks[b] for a, b in partners(mark.kind for mark in text.marks).items()}
    slot_closes = {slots[a]: slots[b] for a, b in partners(slot.kind for slot in slots).items()}
    paired: dict[Mark, _Slot] = {}
    free = set(slots)

    def pair(mark: Mark, slot: _Slot | None) -> None:
        if slot in free and mark not in paired and _may_stand_for(mark, slot):
            paired[mark] = slot
            free.remove(slot)
            if (close := closes.get(mark)) and (slot_close := slot_closes.get(slot)):
                pair(close, slot_close)

    followers = set(closes.values())
    leaders = [mark for mark in text.marks if mark not in followers]
    alike: defaultdict[str, deque[_Slot]] = defaultdict(deque)
    for slot in slots:
        alike[slot.text].append(slot)
    for mark in leaders:
        if mark.sort in ("tag", "placeholder") and alike[mark.text]:
            pair(mark, alike[mark.text].popleft())
    if len(text.marks) != len(slots):
        for mark, slot in _aligned(text.parts, unit):
            if mark not in followers:
                pair(mark, slot)
    unseen = defaultdict[tuple[str, str], Iterator[_Slot]](lambda: iter(slots))
    for mark in leaders:
        if mark not in paired and mark.sort != "placeholder":
            fitting = (s for s in unseen[mark.sort, mark.kind] if s in free and _may_stand_for(mark, s))
            pair(mark, next(fitting, None))
    return paired


def _may_stand_for(mark: Mark, slot: _Slot) -> bool:
    if mark.sort == "wildcard" or mark.text == slot.text:
        return True
    return mark.kind == slot.kind and (
        mark.sort == "code" or (mark.sort == "tag" and isinstance(slot.value, Code))
    )


def _aligned(text: Sequence[str | Mark], unit: Sequence[str | _Slot]) -> Iterator[tuple[Mark, _Slot]]:
    new, old = (
        [
            token
            for part in side
            for token in (split_words(part.casefold()) if isinstance(part, str) else [part])
        ]
        for side in (text, unit)
    )
    edits = Levenshtein.editops(*([t if isinstance(t, str) else MASK for t in side] for side in (new, old)))
    for block in edits.as_matching_blocks():
        for mark, slot in zip(new[block.a : block.a + block.size], old[block.b :], strict=False):
            if isinstance(mark, Mark) and isinstance(slot, _Slot):
                yield mark, slot
