"""A unit of either version, with each of its segments beside the elements that it was read from."""

from dataclasses import dataclass
from typing import NamedTuple

from tm_store.documents.contents import Row
from tm_store.formats.xliff.header import Header
from tm_store.formats.xliff.inline import Parts
from tm_store.formats.xliff.states import Status, Verdict
from tm_store.formats.xmlspans import Element

#: Each <mrk mtype="seg"> by its `mid`, and by how many before it have the same.
Marks = dict[tuple[str, int], Element]


class Languages(NamedTuple):
    source: str | None
    target: str | None

    def __str__(self) -> str:
        return f"{self.source or 'an unnamed language'} to {self.target or 'an unnamed language'}"


@dataclass(slots=True, eq=False)
class Slot:
    """`source` and `target` hold the row's text: they are <source> and <target>, or a <mrk> in each."""

    row: Row
    source: Element
    target: Element | None
    source_parts: Parts
    target_parts: Parts
    verdict: Verdict
    status: Status | None


@dataclass(slots=True)
class Unit:
    element: Element
    header: Header
    version: int  # 1 or 2
    languages: Languages
    slots: list[Slot]


def child(parent: Element, name: str) -> Element | None:
    """XLIFF's own element of that name, and not an extension's."""
    for found in parent.children:
        if isinstance(found, str) or found.name != name:
            continue
        if found.prefix == parent.prefix or found.namespace == parent.namespace:
            return found
    return None


def segment_marks(content: Element | None) -> Marks:
    marks: Marks = {}
    counts: dict[str, int] = {}
    waiting = content.find_all()[::-1] if content else []
    while waiting:
        element = waiting.pop()
        if element.name == "mrk" and element.get("mtype") == "seg":
            mid = element.get("mid")
            counts[mid] = counts.get(mid, -1) + 1
            marks[mid, counts[mid]] = element
        elif element.name in ("g", "mrk"):
            waiting += element.find_all()[::-1]
    return marks


def target_marks(target: Element | None, sources: Marks) -> Marks:
    """Under the `mid`s of the source. If it has as many under other ones, they go by position."""
    marks = segment_marks(target)
    if len(marks) == len(sources) and marks.keys() != sources.keys():
        return dict(zip(sources, marks.values(), strict=True))
    return {mid: mark for mid, mark in marks.items() if mid in sources}
