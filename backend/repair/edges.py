"""What surrounds a segment's words: white space, and tags that enclose the whole of it."""

from itertools import accumulate
from typing import NamedTuple

from backend.repair.codes import Atom, split_codes
from tm_store.segment import Code, Segment


class Trimmed(NamedTuple):
    before: str
    core: Segment
    after: str


def trim(segment: Segment) -> Trimmed:
    parts: list[str | Code] = [*segment.parts]
    before = after = ""
    if parts and isinstance(first := parts[0], str):
        parts[0] = first.lstrip()
        before = first[: len(first) - len(first.lstrip())]
    if parts and isinstance(last := parts[-1], str):
        parts[-1] = last.rstrip()
        after = last[len(last.rstrip()) :]
    return Trimmed(before, Segment(tuple(parts)), after)


class Peeled(NamedTuple):
    head: Segment  # the opening tags, with the white space before each
    lead: str
    core: Segment
    tail: Segment
    layers: int


def peel(segment: Segment, most_layers: int = 8) -> Peeled:
    """A sentence in `<b>…</b>` is translated as a bare sentence, so its tags cannot drift."""
    lead, core, after = trim(segment)
    head: list[str | Code] = []
    tail: list[str | Code] = [after]
    layers = 0
    while layers < most_layers and _is_enclosed(parts := split_codes(core)):
        first, *inner, last = (part if isinstance(part, str) else part.code or part.text for part in parts)
        head += [lead, first]
        lead, core, after = trim(Segment(tuple(inner)))
        tail[:0] = [after, last]
        layers += 1
    return Peeled(Segment(tuple(head)), lead, core, Segment(tuple(tail)), layers)


def _is_enclosed(parts: list[str | Atom]) -> bool:
    steps = ({"open": 1, "close": -1}.get(part.kind, 0) if isinstance(part, Atom) else 0 for part in parts)
    depths = [*accumulate(steps)]
    return len(parts) > 2 and all(depths[:-1]) and any(isinstance(p, str) and p.strip() for p in parts)
