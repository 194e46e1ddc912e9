"""What surrounds a segment's words: white space, and tags that enclose the whole of it."""

from typing import NamedTuple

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
