"""A CAT tool's text, whose marks must come back as they were sent, and its fit to a unit of the memory.

The memory has `%s`, or a code from TMX, where Weblate sends `[X12X]`. `Text` reads such marks. `Fit` respells
them in a unit's own terms, so that scoring and repair see what they would in the editor, and puts them back
into the target.
"""

import html
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal

from rapidfuzz.distance import Levenshtein

from tm_store.text.pairing import pair_nested
from tm_store.text.placeholders import ANY_TAG, LETTER_CODE, POSSIBLE_PLACEHOLDER, find_placeholders
from tm_store.text.segment import Code, CodeKind, Segment
from tm_store.text.tokens import MASK, split_words

#: Every dialect has Weblate's wildcards and the letter codes of OmegaT and Okapi.
Dialect = Literal["plain", "trados", "html"]

_COMMON = rf"(?P<wildcard>\[X[0-9]{{1,6}}X\])|(?P<code>{LETTER_CODE})"
_MARKS: dict[Dialect, re.Pattern[str]] = {
    "plain": re.compile(_COMMON),
    "trados": re.compile(rf"{_COMMON}| ?\b(?P<word>PLACEHOLDER|TAGPAIRSTART|TAGPAIREND)\b ?"),
    "html": re.compile(rf"{_COMMON}|(?P<tag>{ANY_TAG}|<![^<>]*+>)"),
}
_WORDS: dict[str, CodeKind] = {"PLACEHOLDER": "standalone", "TAGPAIRSTART": "open", "TAGPAIREND": "close"}
_LONE_TAG = re.compile(r"<(?:!|(?:br|hr|img|input|wbr)\b)|.*/>\Z", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, eq=False)
class Mark:
    """A tag or a placeholder as the tool spelt it.

    A `wildcard` hides a code of any kind, and a `code` one of its own. The others show what they are.
    """

    text: str
    kind: CodeKind
    sort: Literal["wildcard", "code", "tag", "placeholder"]
    inline: bool = True  # False if the model knows it as text, as it does `%s`


def _tag_kind(tag: str) -> CodeKind:
    return "close" if tag.startswith("</") else "standalone" if _LONE_TAG.match(tag) else "open"


class Text:
    """What a tool sent, as runs of words and marks.

    It is read when first used, which is on a worker's thread and not the server's own.
    """

    def __init__(self, sent: str, dialect: Dialect = "plain") -> None:
        Segment.of(sent).check()
        self.sent, self.dialect = sent, dialect

    @cached_property
    def parts(self) -> list[str | Mark]:
        return [part for part in self._read() if part]

    @cached_property
    def marks(self) -> list[Mark]:
        return [part for part in self.parts if isinstance(part, Mark)]

    @cached_property
    def words(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))

    @property
    def has_trados_markers(self) -> bool:
        return any(mark.text in _WORDS for mark in self.marks)

    @cached_property
    def codes(self) -> dict[Mark, Code]:
        """A code for each inline mark. Ids go by the mark's text, so that a target's agree with these."""
        inline, seen, ids = [mark for mark in self.marks if mark.inline], Counter[str](), []
        for mark in inline:
            seen[mark.text] += 1
            ids.append(f"{mark.text[:40]}{seen[mark.text]}")
        for opening, closing in pair_nested(mark.kind for mark in inline).items():
            ids[closing] = ids[opening]
        return {mark: Code(id, mark.kind, mark.text) for mark, id in zip(inline, ids, strict=True)}

    def segment(self, stand_ins: dict[Mark, str | Code] | None = None) -> Segment:
        known = self.codes | (stand_ins or {})
        return Segment(tuple(p if isinstance(p, str) else known.get(p, p.text) for p in self.parts))

    def write(self, parts: Iterable[str | Mark]) -> str:
        """A target, in this text's dialect."""
        written: list[str] = []
        after_word = False
        for part in filter(None, parts):
            text = part.text if isinstance(part, Mark) else self._escaped(part)
            is_word = isinstance(part, Mark) and text in _WORDS
            # Trados finds its markers as whole words, and would keep any other padding in the target.
            if (is_word or after_word) and written and _joins(written[-1], text):
                written.append(" ")
            written.append(text)
            after_word = is_word
        return "".join(written)

    def _escaped(self, run: str) -> str:
        # A memory may hold either `&` or `&amp;`.
        return html.escape(html.unescape(run), quote=False) if self.dialect == "html" else run

    def _read(self) -> Iterator[str | Mark]:
        done = 0
        for found in _MARKS[self.dialect].finditer(self.sent):
            start, end = found.span()
            if found.lastgroup == "word":
                mark = Mark(found["word"], _WORDS[found["word"]], "code")
                # Between two words, a single space is more likely the text's own than padding.
                start += mark.kind != "close" and self.sent[start - 1 : start].isalnum()
                end -= mark.kind != "open" and self.sent[end : end + 1].isalnum()
            elif found.lastgroup == "wildcard":
                mark = Mark(found[0], "standalone", "wildcard")
            else:
                mark = Mark(found[0], _tag_kind(found[0]), "code" if found["code"] else "tag")
            yield from self._run(self.sent[done:start])
            yield mark
            done = end
        yield from self._run(self.sent[done:])

    def _run(self, run: str) -> Iterator[str | Mark]:
        run, done = html.unescape(run) if self.dialect == "html" else run, 0
        for found in find_placeholders(run):
            if found.syntax != "html" or self.dialect != "html":  # There it was escaped, and is text.
                yield run[done : found.start]
                yield Mark(found.text, found.kind, "tag" if found.syntax == "html" else "placeholder", False)
                done = found.end
        yield run[done:]


def _joins(before: str, after: str) -> bool:
    return bool(re.fullmatch(r"\w\w", before[-1:] + after[:1]))


@dataclass(frozen=True, eq=False)
class _Slot:
    """A code or a placeholder of a unit, which a mark may stand for."""

    value: str | Code
    kind: CodeKind
    sure: bool = True  # False if it may be plain text, as `<file>` is

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else self.value.native


class Fit:
    """A tool's text, with each mark matched to the code of a unit's source that it stands for."""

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
        first = next(filter(None, filled), "")
        # Put straight before a word, `%s` would become the variable `%sopen`.
        runs_on = before and isinstance(first, str) and _joins(before[-1].text, first)
        return self._text.write([*before, " " if runs_on else "", *filled, *after])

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
        for found in POSSIBLE_PLACEHOLDER.finditer(part):
            if found["code"] or (text.codes and found[0] not in text.words):
                kind = _tag_kind(found[0]) if found.lastgroup else "standalone"
                spans.append((*found.span(), _Slot(found[0], kind, bool(found["code"]))))
        done = 0
        for start, end, slot in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done:
                yield from (part[done:start], slot)
                done = end
        yield part[done:]


def _pair_off(text: Text, unit: Sequence[str | _Slot]) -> dict[Mark, _Slot]:
    """Each mark's slot: by equal text, by the words around, then in order. A close follows its open."""
    slots = [part for part in unit if isinstance(part, _Slot)]
    closes = {text.marks[a]: text.marks[b] for a, b in pair_nested(mark.kind for mark in text.marks).items()}
    slot_closes = {slots[a]: slots[b] for a, b in pair_nested(slot.kind for slot in slots).items()}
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
