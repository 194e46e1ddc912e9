"""Cutting a file's rows otherwise than its reader did: one into two, or several into one.

A row's anchor is the name of its passage, with its bounds unless it is all of it. Writers go by those, so
new anchors are all that it takes.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from tm_store.errors import StoreError
from tm_store.formats.base import Passage, Row
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Code, Segment
from tm_store.text.tags import CODE_MARK


class BadCutError(StoreError):
    code = "bad_cut"


class Place(NamedTuple):
    passage: str
    start: int
    end: int


def passage_name(row: Row) -> str:
    return row.anchor.partition(":")[0]


def split(row: Row, at: int, passage: Passage) -> tuple[Row, Row]:
    """The two rows, with no work in them. `at` counts the source's characters, and each code as one."""
    name, start, end = _place(row, passage)
    text = flat(row.source)
    if any(found.start < at < found.end for found in find_placeholders(text)):
        raise BadCutError("A segment cannot be split inside a placeholder.")
    if not (any(map(str.isalnum, text[:at])) and any(map(str.isalnum, text[at:]))):
        raise BadCutError("Each half of a segment needs a word of its own.")

    def weight(bound: int) -> int:
        return _weight(passage.source(start, bound) or Segment(()))

    # The file counts what the row does not show, such as deleted text, so the place is found by trial.
    wanted = _weight(between(row.source, 0, at))
    cut = bisect_left(range(end), wanted, lo=start + 1, key=weight)
    while passage.text[cut : cut + 1] == CODE_MARK and weight(cut + 1) == wanted:
        grown = passage.source(start, cut + 1)
        if grown is None or grown.codes[-1].kind == "open":
            break
        cut += 1
    first = _row(row, Place(name, start, start + len(passage.text[start:cut].rstrip())), passage)
    second = _row(row, Place(name, end - len(passage.text[cut:end].lstrip()), end), passage)
    if _loose(first.source) & _loose(second.source):
        raise BadCutError("In this format, a segment cannot be split between the two tags of a pair.")
    return first, second


def join(rows: Sequence[Row], passage: Passage) -> Row:
    """The row that runs from the first of these neighbours to the last, with no work in it."""
    if len({*map(passage_name, rows)}) > 1:
        raise BadCutError("Only segments of one paragraph, cell or unit of the file can be joined.")
    places = [_place(row, passage) for row in rows]
    joined = _row(rows[0], places[0]._replace(end=places[-1].end), passage)
    joined.source.check()
    return joined


def flat(segment: Segment) -> str:
    """The text, with a `CODE_MARK` for each code."""
    return "".join([part if isinstance(part, str) else CODE_MARK for part in segment.parts])


def between(segment: Segment, start: int, end: int | None = None) -> Segment:
    """A slice, with the offsets of `flat`."""
    parts: list[str | Code] = []
    at = 0
    for part in segment.parts:
        if isinstance(part, str):
            parts.append(part[max(start - at, 0) : None if end is None else max(end - at, 0)])
        elif start <= at and (end is None or at < end):
            parts.append(part)
        at += len(part) if isinstance(part, str) else 1
    return Segment(tuple(parts))


def segment_passage(source: Segment) -> Passage:
    """For a format that has segments of its own, and puts the rows of one together again."""
    return Passage(flat(source), lambda start, end: between(source, start, end), is_segment=True)


def _place(row: Row, passage: Passage) -> Place:
    name, *bounds = row.anchor.split(":")
    if row.locked:
        raise BadCutError("A locked segment cannot be split or joined.")
    if row.limits:
        raise BadCutError("A segment whose file limits its length cannot be split or joined.")
    if len(bounds) > 2:
        raise BadCutError("The blocks of a web page that came with a translation cannot be split or joined.")
    place = Place(name, *map(int, bounds or ("0", str(len(passage.text)))))
    if (passage.source(place.start, place.end) or Segment(())).text != row.source.text:
        raise BadCutError("A segment that holds hidden text cannot be split or joined.")
    return place


def _row(former: Row, place: Place, passage: Passage) -> Row:
    source = passage.source(place.start, place.end)
    if source is None:
        raise BadCutError("Only segments of one paragraph, cell or unit of the file can be joined.")
    whole = passage.is_segment and (place.start, place.end) == (0, len(passage.text))
    anchor = place.passage if whole else ":".join(map(str, place))
    return Row(anchor, source, key=former.key, note=former.note)


def _weight(segment: Segment) -> int:
    """How much of a row this is. Spaces and pairs of codes are left out, as they depend on where it ends."""
    return len("".join(segment.text.split())) + sum(code.kind == "standalone" for code in segment.codes)


def _loose(segment: Segment) -> set[str]:
    opened, closed = ({c.id for c in segment.codes if c.kind == kind} for kind in ("open", "close"))
    return opened ^ closed
