"""Cuts a text into the pieces that rules compare: codes, dates, times, amounts, words and signs."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count
from typing import Literal, NamedTuple

import regex

from tm_store.text.cldr import WORD
from tm_store.text.dates import CalendarName, Date, Time, find_calendar_names, find_dates, find_times
from tm_store.text.literals import find_literals
from tm_store.text.measures import Measure, find_measures
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Code, Segment

Kind = Literal[
    "open", "close", "standalone", "placeholder", "literal", "leader",
    "date", "time", "month", "weekday", "number", "ordinal", "word", "sign",
]  # fmt: skip
Value = Measure | Date | Time | CalendarName

TAGS: tuple[Kind, ...] = ("open", "close", "standalone")
LEADER = re.compile(r"(?:[.·_] ?){3,}[.·_]|…{2,}|(?:\.\.\.…|…\.)[.…]*")
_DIGIT = re.compile(r"\d")
_IN_BRACKETS = re.compile(r"[(（]\d+[)）]|\d ?[(（]")
_HIDDEN = "\ufffc"
_FIRST_MARK = 0xF0000
_MARK = re.compile("[\U000f0000-\U0010ffff]")
# Its digits are no number. But an amount may follow its currency's code with no space.
_PRODUCT_CODE = re.compile(
    r"(?<![A-Za-z0-9])(?!(?:EUR|USD|GBP|CHF|JPY)[0-9])"
    r"(?:[A-Za-z]++|[A-Z]++-|[0-9]++(?![hx][0-9])[A-Za-z]++|0x[A-Fa-f]*+)[0-9][A-Za-z0-9]*+(?:[-.][0-9]++)*+"
)
_WORD_OR_SIGN = regex.compile(rf"({WORD.pattern})|[^\s{_HIDDEN}]", regex.VERSION1)


class Piece(NamedTuple):
    start: int
    end: int
    kind: Kind
    text: str
    value: Value | None = None


class Edit(NamedTuple):
    """New text for a stretch of a string."""

    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit], offset: int = 0) -> str:
    """The text after edits that do not overlap. Their offsets count from `offset`."""
    parts, done = [], 0
    for start, end, new in sorted(edits):
        parts += [text[done : start - offset], new]
        done = end - offset
    return "".join([*parts, text[done:]])


class Marks:
    """Writes segments as strings, in which each code and placeholder is one private character."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        taken = set(_MARK.findall("".join(segment.text for segment in segments)))
        self._free = (mark for mark in map(chr, count(_FIRST_MARK)) if mark not in taken)
        self._marks: dict[Code | str, str] = {}
        self._codes: dict[str, Code | str] = {}
        #: What each character stands for.
        self.kinds: dict[str, Kind] = {}

    def flatten(self, segment: Segment) -> str:
        text = "".join(
            part if isinstance(part, str) else self._mark(part, part.kind) for part in segment.parts
        )
        found = (p for p in find_placeholders(text) if not _MARK.search(p.text))
        edits = [
            Edit(p.start, p.end, self._mark(p.text, p.kind if p.is_tag else "placeholder")) for p in found
        ]
        return edited(text, edits)

    def restore(self, text: str) -> Segment:
        return Segment(tuple(self._codes.get(run, run) for run in re.split(f"({_MARK.pattern})", text)))

    def _mark(self, code: Code | str, kind: Kind) -> str:
        if code not in self._marks:
            mark = self._marks[code] = next(self._free)
            self._codes[mark], self.kinds[mark] = code, kind
        return self._marks[code]


def cut(
    text: str,
    language: str,
    kinds: dict[str, Kind],
    expected: Collection[str] = (),
    is_time: Callable[[Time], bool] | None = None,
) -> list[Piece]:
    """The pieces of a flattened text, in order. The last two arguments are as for `find_values`."""
    cutter = _Cutter(text)
    cutter.take(
        (*found.span(), "literal", None) for found in find_literals(text) if not _MARK.search(found[0])
    )
    cutter.take((*found.span(), "leader", None) for found in LEADER.finditer(cutter.rest))
    cutter.take_dates_and_codes(language, is_time)
    cutter.take((name.start, name.end, name.kind, name) for name in _sure_names(cutter.rest, language))
    cutter.take_measures(language, expected, words=True)
    rest = [
        Piece(found.start(), found.end(), "word" if found[1] else kinds.get(found[0], "sign"), found[0])
        for found in _WORD_OR_SIGN.finditer(cutter.rest)
    ]
    return sorted(cutter.pieces + rest) if cutter.pieces else rest


def find_values(
    text: str, language: str, expected: Collection[str] = (), is_time: Callable[[Time], bool] | None = None
) -> list[Piece]:
    """Only the dates, times and amounts that have figures, in order.

    `expected` is as for `find_figures`, and `is_time` says whether a "14 h" is a time of day.
    """
    if not _DIGIT.search(text):
        return []
    cutter = _Cutter(text)
    cutter.take_dates_and_codes(language, is_time)
    cutter.take_measures(language, expected, words=bool(_IN_BRACKETS.search(text)))
    return sorted(piece for piece in cutter.pieces if piece.value and _DIGIT.search(piece.text))


class _Cutter:
    """Takes pieces out of a text, and hides them in the `rest` from whatever is looked for next."""

    def __init__(self, text: str) -> None:
        self._text = self.rest = text
        self.pieces: list[Piece] = []

    def take(self, found: Iterable[tuple[int, int, Kind, Value | None]]) -> None:
        if new := [
            Piece(start, end, kind, self._text[start:end], value) for start, end, kind, value in found
        ]:
            self.pieces += new
            self.rest = edited(self.rest, (Edit(p.start, p.end, _HIDDEN * len(p.text)) for p in new))

    def take_dates_and_codes(self, language: str, is_time: Callable[[Time], bool] | None) -> None:
        if _DIGIT.search(self.rest):
            self.take((date.start, date.end, "date", date) for date in find_dates(self.rest, language))
            self.take((time.start, time.end, "time", time) for time in find_times(self.rest))
            if is_time:
                self.take(
                    (t.start, t.end, "time", t) for t in find_times(self.rest, loose=True) if is_time(t)
                )
            self.take((*found.span(), "word", None) for found in _PRODUCT_CODE.finditer(self.rest))

    def take_measures(self, language: str, expected: Collection[str], words: bool) -> None:
        self.take(
            (m.start, m.end, _number_kind(m), m) for m in find_measures(self.rest, language, expected, words)
        )


def _number_kind(measure: Measure) -> Kind:
    return "ordinal" if measure.ending or (measure.words and measure.words.ordinal) else "number"


def _sure_names(text: str, language: str) -> Iterator[CalendarName]:
    """Months and weekdays in full, and a weekday's abbreviation beside a date, which is hidden by now."""
    done = 0
    for name in find_calendar_names(text, language):
        beside = text[max(name.start - 2, 0) : name.end + 3]
        if name.start >= done and (not name.abbreviated or (name.kind == "weekday" and _HIDDEN in beside)):
            done = name.end
            yield name
