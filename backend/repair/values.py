"""The values that a model moves as one symbol and never spells, with what each is to read as in the target.

A value is a number with all that a model would garble or lose: its sign, its currency, its words in
"thirty (30)". A date in figures, a time of day and a row of numbers are each one value.
"""

import re
from collections.abc import Container, Hashable, Iterator, Sequence
from typing import NamedTuple

from backend.repair.rules.conventions import Conventions
from backend.repair.rules.pieces import Piece, find_values
from tm_store.text.dates import Date, Time
from tm_store.text.measures import Measure
from tm_store.text.numbers import find_figures

_SHORTEST_ROW = 5  # A model keeps fewer numbers in their order.
_IN_WORD = re.compile(r"[A-Za-zÀ-ÿ_]")
# A unit may follow with no space, as in "15Nm".
_WORD_FOLLOWS = re.compile(r"[A-Za-z]{4}|[A-Za-z]*+[0-9_]")
_ROW_GAP = re.compile(r"[^\w(){}\[\]]{1,8}")


class Value(NamedTuple):
    """A stretch of a source, and the pieces in it: one, or the cells of a row."""

    start: int
    end: int
    text: str
    pieces: tuple[Piece, ...]


def source_values(text: str, language: str) -> list[Value]:
    values: list[Value] = []
    for row in _rows(text, [p for p in find_values(text, language) if _stands_apart(p, text)]):
        groups = [row] if len(row) >= _SHORTEST_ROW else [[each] for p in row for each in _carried(p, text)]
        values += (Value(g[0].start, g[-1].end, text[g[0].start : g[-1].end], tuple(g)) for g in groups)
    return values


def target_values(text: str, values: Sequence[Value], language: str) -> Iterator[tuple[int, int, str]]:
    """The start and the end of each rendering of one of a source's `values`, and that value's text."""
    originals = [piece.value for value in values for piece in value.pieces]
    expected = {"".join(each.figure.runs) for each in originals if isinstance(each, Measure) and each.figure}
    times = {each.value for each in originals if isinstance(each, Time)}
    dates = {r.value for each in originals if isinstance(each, Date) for r in each.readings}
    found = find_values(text, language, expected, (lambda time: time.value in times) if times else None)
    pieces = [
        each
        for piece in found
        for each in ([piece] if _is_among(piece, dates, times) else _figures(piece, text, language))
    ]
    by_key: dict[Hashable, list[Value]] = {}
    for original in values:
        for key in _keys(original.pieces[0]):
            by_key.setdefault(key, []).append(original)
    at = 0
    while at < len(pieces):
        piece = pieces[at]
        alike = [v for key in _keys(piece) for v in by_key.get(key, ()) if _opens(pieces, at, v)]
        value = max(alike, key=lambda value: _likeness(value, piece), default=None)
        at += len(value.pieces) if value else 1
        if value and len(value.pieces) > 1:
            yield piece.start, pieces[at - 1].end, value.text
        elif value:
            yield *_span(piece, value.pieces[0].value), value.text


def written(value: Value, text: str, conventions: Conventions) -> str:
    """A value of the source `text`, as the target is to have it."""
    cells = [conventions.localise_piece(piece, text) for piece in value.pieces]
    ends = [value.start, *(piece.end for piece in value.pieces)]
    return "".join(
        text[end : p.start] + cell for end, p, cell in zip(ends, value.pieces, cells, strict=False)
    )


def _stands_apart(piece: Piece, text: str) -> bool:
    """Ordinals and identifiers, such as "2nd" and "0x1F", are words."""
    value = piece.value
    if not isinstance(value, Measure):
        return isinstance(value, Date | Time)
    if not value.figure or value.ending:
        return False
    is_inside = value.start and _IN_WORD.match(text, value.start - 1)
    return not (is_inside or (value.end == value.figure.end and _WORD_FOLLOWS.match(text, value.end)))


def _rows(text: str, pieces: Sequence[Piece]) -> list[list[Piece]]:
    rows: list[list[Piece]] = []
    for piece in pieces:
        last = rows[-1][-1] if rows else None
        if last and _is_cell(last) and _is_cell(piece) and _ROW_GAP.fullmatch(text, last.end, piece.start):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return rows


def _is_cell(piece: Piece) -> bool:
    """Whether it has no word to translate."""
    if not isinstance(value := piece.value, Measure):
        return not isinstance(value, Date) or value.month.text.isdecimal()
    marks = (value.scale, value.currency, *value.units)
    return not value.words and all("name" not in mark.form for mark in marks if mark)


def _carried(piece: Piece, text: str) -> list[Piece]:
    """The piece without what a model does well to translate: a month's name, a scale, a usual unit."""
    value = piece.value
    if isinstance(value, Date) and not _is_cell(piece):
        return _figures(piece, text, "en")
    if not isinstance(value, Measure):
        return [piece]
    currency = value.currency if value.currency and "name" not in value.currency.form else None
    units = value.units if any(re.search("[µμΩ]", unit.text) for unit in value.units) else ()
    value = value._replace(
        comparison=None, scale=None, currency=None if value.scale else currency, units=units
    )
    start, end = _span(piece, value)
    sign = value.sign if value.sign and value.sign.start >= start else None
    return [Piece(start, end, "number", text[start:end], value._replace(start=start, end=end, sign=sign))]


def _figures(piece: Piece, text: str, language: str) -> list[Piece]:
    """A number as it is. Of a date or a time, the numbers that are no ordinals."""
    value = piece.value
    if not isinstance(value, Date | Time):
        return [piece] if isinstance(value, Measure) and value.figure else []
    figures = (
        f._replace(start=piece.start + f.start, end=piece.start + f.end)
        for f in find_figures(piece.text, language)
    )
    return [
        Piece(f.start, f.end, "number", f.text, Measure(f.start, f.end, f, None))
        for f in figures
        if not re.match(r"st|nd|rd|th", text[f.end : f.end + 2])
    ]


def _span(piece: Piece, like: object) -> tuple[int, int]:
    """The stretch of the piece that has those of its parts which `like` has."""
    value = piece.value
    if not (isinstance(value, Measure) and isinstance(like, Measure) and value.figure):
        return piece.start, piece.end
    start, end = value.figure[:2]
    if value.words and like.words:
        start, end = min(start, value.words.start), max(end, value.words.end) + 1  # with the bracket
    marks = [value.currency] * bool(like.currency and not value.scale) + [*value.units] * bool(like.units)
    for mark in filter(None, marks):
        start, end = min(start, mark.start), max(end, mark.end)
    if (
        value.sign
        and like.sign
        and not piece.text[value.sign.end - piece.start : start - piece.start].strip()
    ):
        start = min(start, value.sign.start)
    return start, end


def _is_among(piece: Piece, dates: Container[Hashable], times: Container[Hashable]) -> bool:
    if isinstance(piece.value, Date):
        return any(reading.value in dates for reading in piece.value.readings)
    return isinstance(piece.value, Time) and piece.value.value in times


def _keys(piece: Piece) -> list[Hashable]:
    """What it may be in any language."""
    value = piece.value
    if isinstance(value, Measure):
        return ["".join(value.figure.runs)] if value.figure else []
    if isinstance(value, Date):
        return [("date", reading.value) for reading in value.readings]
    return [value and value.value]


def _opens(pieces: Sequence[Piece], at: int, value: Value) -> bool:
    """Whether the value's pieces stand in turn from this place on."""
    return at + len(value.pieces) <= len(pieces) and all(
        set(_keys(own)).intersection(_keys(pieces[at + n])) for n, own in enumerate(value.pieces)
    )


def _likeness(value: Value, piece: Piece) -> tuple[int, int, bool]:
    """Tells apart the values that have the same digits: "-25" and "25", "€5" and "£5"."""
    own, other = value.pieces[0].value, piece.value
    same = 0
    if isinstance(own, Measure) and isinstance(other, Measure):
        marks = ((own.sign, other.sign), (own.currency, other.currency))
        same = sum((one and one.meaning) == (two and two.meaning) for one, two in marks)
        same += own.value == other.value
    elif isinstance(own, Date) and isinstance(other, Date):
        same = own.value == other.value
    return len(value.pieces), same, value.text == piece.text
