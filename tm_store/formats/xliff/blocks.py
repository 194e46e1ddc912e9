"""A segment that holds HTML as text, such as a whole web page, as a row for each of its blocks.

Such a row's anchor is its segment's, and then its bounds in the source and in any target, in which an
inline code counts as one character. So the stored rows decide how a segment is put together again.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from tm_store.formats.base import Passage, Row, State, shared_decision
from tm_store.formats.cutting import segment_passage
from tm_store.formats.review import Review, distributed, numbered, unseen
from tm_store.formats.xliff.parsing import Slot
from tm_store.text.placeholders import ANY_TAG
from tm_store.text.segment import Code, Segment
from tm_store.text.sentences import HTML_BLOCKS, Span, gap_between
from tm_store.text.tags import CODE_MARK

_ATTRIBUTES = r"""(?![\w:-])(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+>"""
_BETWEEN = re.compile(
    rf"""
      <!--.*?(?:-->|\Z) | <[!?][^<>]*+>
    | <(?P<program>script|style){_ATTRIBUTES}.*?(?:</(?P=program)\s*+>|\Z)
    | </?(?:{HTML_BLOCKS}){_ATTRIBUTES}
    | <br\s*+/?>(?!\s*+(?-i:[a-zß-ÿа-џ]))  # unless the sentence plainly goes on
    | \n[ \t\r]*+\n  # WordPress makes paragraphs of these.
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# Prose about HTML has its tags inside its sentences: "Put it between <p> and </p>."
_OPENING = re.compile(
    rf"(?:^|[>.!?:。])[ \t]*+<(?:(?P<name>{HTML_BLOCKS}){_ATTRIBUTES}|!--)", re.MULTILINE | re.IGNORECASE
)
_CLOSING = re.compile(r"</(\w+)\s*+>|-->")
_MARKUP = re.compile(rf"{ANY_TAG}|&#?\w{{1,30}};")
_NUMBERED_WARNING = re.compile(r"Block ([0-9]{1,6}): ")

_Items = list[str | Code]


def divided(slot: Slot) -> list[Row]:
    """The slot's row, or those of its blocks. What a CAT tool has segmented or locked stays as it is."""
    row = slot.row
    if slot.status or slot.source.name == "mrk" or row.locked or not _is_html(row.source.text):
        return [row]
    sources, targets = _blocks(row.source), _blocks(row.target)
    # With other blocks than its source, there is no telling which words of a target go with which.
    if not sources or (row.target.parts and len(targets) != len(sources)):
        return [row]
    return _rows(row, [(*span, *(targets[at] if targets else ())) for at, span in enumerate(sources)])


def passage(slot: Slot) -> Passage:
    """A row may lie anywhere in the slot's source, but not across its blocks."""
    whole, rows = segment_passage(slot.row.source), divided(slot)
    blocks = [[*map(int, row.anchor.split(":")[1:3])] or [0, len(whole.text)] for row in rows]

    def source(start: int, end: int) -> Segment | None:
        return (
            whole.source(start, end)
            if any(first <= start and end <= last for first, last in blocks)
            else None
        )

    return whole._replace(source=source)


def by_segment(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """The rows under the anchor of the segment that each is, or is a block of."""
    found: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        found[row.anchor.partition(":")[0]].append(row)
    return dict(found)


def rejoined(whole: Row, rows: Sequence[Row]) -> Row:
    """The segment `whole` with the work on its rows. A block with no translation keeps its source."""
    if rows[0].anchor == whole.anchor:
        return rows[0]
    bounds = [tuple(map(int, row.anchor.split(":")[1:])) for row in rows]
    as_read = _rows(whole, bounds)
    # The halves of a segment that was split by hand have no places in its old target.
    same = [row.work for row in rows] == [row.work for row in as_read] and (
        len(bounds[0]) > 2 or not whole.target.parts
    )
    joined = whole if same else _with_targets(whole, rows, bounds)
    new = [unseen(row.review.comments, old.review.comments) for row, old in zip(rows, as_read, strict=True)]
    return replace(joined, review=Review.of(shared_decision(rows), joined.target, numbered(new, "Block")))


def _with_targets(whole: Row, rows: Sequence[Row], bounds: Sequence[tuple[int, ...]]) -> Row:
    if all(row.target.blank for row in rows):
        return replace(whole, target=Segment(()), state="empty", warnings=())
    # A target's own markup stays, as it may have other links and pictures.
    frame = _items(whole.target if len(bounds[0]) > 2 else whole.source)
    parts: _Items = []
    done, before = 0, ""
    for row, (*_, start, end) in zip(rows, bounds, strict=True):
        gap = _segment(frame[done:start])
        parts += [gap_between(before, gap.text)] if before and not gap.codes else gap.parts
        parts += (row.source if row.target.blank else row.target).parts
        done, before = end, row.target.text
    finished = all(row.state == "confirmed" and not row.target.blank for row in rows)
    warnings = tuple(
        warning._replace(message=f"Block {place}: {warning.message}")
        for place, row in enumerate(rows, 1)
        for warning in row.warnings
    )
    target = _segment([*parts, *frame[done:]])
    return replace(whole, target=target, state="confirmed" if finished else "draft", warnings=warnings)


def _is_html(text: str) -> bool:
    if "<" not in text:
        return False
    closed = {name.lower() for name in _CLOSING.findall(text)}
    return any((found["name"] or "").lower() in closed for found in _OPENING.finditer(text))


def _blocks(segment: Segment) -> list[Span]:
    """Those with words. There are none if one would part a pair of codes, or the braces of a message."""
    items = _items(segment)
    text = "".join([item if isinstance(item, str) else CODE_MARK for item in items])
    edges = [0, *(edge for found in _BETWEEN.finditer(text) for edge in found.span()), len(text)]
    spans = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        block = text[start:end]
        if not any(map(str.isalnum, _MARKUP.sub("", block))):
            continue
        kinds = Counter(item.kind for item in items[start:end] if isinstance(item, Code))
        if block.count("{") != block.count("}") or kinds["open"] != kinds["close"]:
            return []
        spans.append((end - len(block.lstrip()), start + len(block.rstrip())))
    return spans


def _rows(whole: Row, bounds: Sequence[tuple[int, ...]]) -> list[Row]:
    sources, targets = _items(whole.source), _items(whole.target)
    pieces = [_segment(sources[start:end]) for start, end, *_ in bounds]
    limits = tuple(
        limit
        if limit.measure in ("width", "lines")
        else limit._replace(
            scope=limit.scope or whole.anchor,
            taken=limit.taken + limit.size(whole.source.text) - sum(limit.size(each.text) for each in pieces),
        )
        for limit in whole.limits
    )
    warnings = defaultdict(list)
    for warning in whole.warnings:
        found = _NUMBERED_WARNING.match(warning.message)
        message = warning.message[found.end() :] if found else warning.message
        warnings[int(found[1]) if found else 1].append(warning._replace(message=message))
    comments = distributed(whole.review.comments, len(bounds), "Block")
    rows = []
    for place, (source, own) in enumerate(zip(pieces, bounds, strict=True), 1):
        target = _segment(targets[slice(*own[2:])] if own[2:] else [])
        state: State = whole.state
        if not target.parts or (target == source and state != "confirmed"):
            target, state = Segment(()), "empty"
        anchor = ":".join([whole.anchor, *map(str, own)])
        row = replace(whole, anchor=anchor, source=source, target=target, state=state, limits=limits)
        review = Review.of(whole.review.decision if target.parts else None, target, comments.get(place, ()))
        rows.append(replace(row, warnings=tuple(warnings[place]) if state == "draft" else (), review=review))
    return rows


def _items(segment: Segment) -> _Items:
    return [item for part in segment.parts for item in (part if isinstance(part, str) else [part])]


def _segment(items: _Items) -> Segment:
    runs = groupby(items, lambda item: isinstance(item, str))
    return Segment(
        tuple(part for is_text, run in runs for part in (["".join(map(str, run))] if is_text else run))
    )
