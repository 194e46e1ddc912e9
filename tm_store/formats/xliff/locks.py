"""Trados's locked text: an <x> in the segment, whose `xid` names a unit that holds the words.

Each such unit serves one <x>. A target that names its source's unit makes the file corrupt for Trados.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from uuid import uuid4

from tm_store.formats.xliff.inline import Parts, tags_of
from tm_store.formats.xmlspans import Element, Splice, XmlFile

MAX_SHOWN_CHARS = 1_000

_PREFIX = "lockTU_"
_REFERENCE = re.compile(
    rf"""<(?P<tag>(?:[\w.-]+:)?x)\s[^<>]*?\bxid\s*=\s*["'](?P<unit>{_PREFIX}[^"'<>]*)[^<>]*>"""
)
_CODE_NUMBER = re.compile(rb"""["']locked([0-9]{1,9})["']""")


class Locks:
    """The units of a file that hold locked text."""

    def __init__(self, file: XmlFile) -> None:
        self._file = file
        # A pass of its own, since such a unit may come after the one that names it.
        units = file.elements(("trans-unit",)) if _PREFIX.encode() in file.source else ()
        self._units = {
            unit.get("id"): unit
            for unit in units
            if unit.get("id").startswith(_PREFIX) and unit.inherited("translate") == "no"
        }

    def __contains__(self, unit: Element) -> bool:
        return unit.get("id") in self._units

    def show_in(self, parts: Parts) -> None:
        """Give each code that stands for locked text its words."""
        for tag in tags_of(parts) if self._units else ():
            if (unit := self._units.get(tag.element.get("xid"))) and (source := unit.find("source")):
                tag.native, tag.locked = source.text[:MAX_SHOWN_CHARS] or "locked", True

    def kept_apart(self, unit: Element, splices: Iterable[Splice]) -> Iterator[Splice]:
        """The changes to a unit, with a lock unit of its own for each <x> that they write."""
        if not self._units:
            yield from splices
            return
        for start, end, markup in splices:
            spare = {name for name in self._named(self._file.markup(start, end)) if self._uses[name] == 1}
            copies: list[str] = []
            yield Splice(start, end, self._with_copies(markup, spare, copies))
            yield from (Splice(unit.start, unit.start, copy + unit.indentation) for copy in copies)
            yield from self._removals(spare)

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(self._named(self._file.source.decode()))

    @cached_property
    def _numbers(self) -> Iterator[int]:
        return count(max(map(int, _CODE_NUMBER.findall(self._file.source)), default=0) + 1)

    def _named(self, markup: str) -> list[str]:
        return [found["unit"] for found in _REFERENCE.finditer(markup) if found["unit"] in self._units]

    def _with_copies(self, markup: str, spare: set[str], copies: list[str], nested: bool = False) -> str:
        """The markup, naming new units, which are added to `copies`. One of the `spare` is taken as it is."""

        def own(found: re.Match[str]) -> str:
            name = found["unit"]
            # Following a nested unit that is shared could go round in a circle.
            if name in spare or name not in self._units or (nested and self._uses[name] > 1):
                spare.discard(name)
                return found[0]
            unit, new = self._units[name], f"{_PREFIX}{uuid4()}"
            content = self._file.markup(unit.content_start, unit.content_end)
            content = self._with_copies(content, set(), copies, nested=True)
            copies.append(unit.start_tag.replace(name, new) + content + unit.end_tag)
            ending = "/>" if found[0].endswith("/>") else ">"
            return f'<{found["tag"]} id="locked{next(self._numbers)}" xid="{new}"{ending}'

        return _REFERENCE.sub(own, markup)

    def _removals(self, names: Iterable[str]) -> Iterator[Splice]:
        for name in names:
            unit = self._units[name]
            yield unit.removal()
            yield from self._removals(inner for inner in self._named(unit.markup) if self._uses[inner] == 1)
