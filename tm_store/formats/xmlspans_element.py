"""An XML element that knows where it stands in its file, and the changes that can be made to it."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.sax.saxutils import escape

_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
_START_TAG = re.compile(rb"""(<[^\s/>]+(?:\s+[^\s=>]+\s*=\s*(?:"[^"]*"|'[^']*'))*+)[^>]*>""")
_IN_ATTRIBUTE = {'"': "&quot;", "'": "&apos;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}


class Splice(NamedTuple):
    """Markup to put in place of the bytes from `start` to `end`. With equal offsets, it is an insertion."""

    start: int
    end: int
    markup: str


def start_tag(tag: str, attributes: Mapping[str, str | None]) -> str:
    """For a new element. An attribute that is None is left out."""
    given = {name: escape(value, _IN_ATTRIBUTE) for name, value in attributes.items() if value is not None}
    return "".join([f"<{tag}", *[f' {name}="{value}"' for name, value in given.items()], ">"])


class Element:
    """`tag` and the keys of `attributes` are spelled as in the file; `name` is `tag` without its prefix."""

    __slots__ = ("_source", "attributes", "children", "closed_at", "line", "name", "parent", "start", "tag")

    def __init__(
        self,
        source: bytes,
        tag: str,
        attributes: dict[str, str],
        parent: "Element | None",
        start: int,
        line: int,
    ) -> None:
        self._source = source
        self.tag = tag
        self.name = tag.rpartition(":")[2] if ":" in tag else tag
        self.attributes = attributes
        self.parent = parent
        self.children: list[Element | str] = []
        self.start = self.closed_at = start
        self.line = line

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def inherited(self, attribute: str) -> str:
        """Its value here, or on the nearest ancestor that has it."""
        element: Element | None = self
        while element and attribute not in element.attributes:
            element = element.parent
        return element.attributes[attribute] if element else ""

    @property
    def prefix(self) -> str:
        """With its colon, or empty."""
        return self.tag.removesuffix(self.name)

    @property
    def namespace(self) -> str:
        return self.inherited(f"xmlns:{self.prefix}".rstrip(":"))

    def prefix_of(self, namespace: str) -> str | None:
        """The prefix, with its colon, that stands for a namespace here."""
        for attribute, value in self.attributes.items():
            if value == namespace and attribute.startswith("xmlns:"):
                return attribute.removeprefix("xmlns:") + ":"
        return self.parent.prefix_of(namespace) if self.parent else None

    def find_all(self, *names: str) -> "list[Element]":
        """The child elements with one of these local names, or all of them."""
        return [c for c in self.children if not isinstance(c, str) and (c.name in names or not names)]

    def find(self, name: str) -> "Element | None":
        for child in self.children:
            if not isinstance(child, str) and child.name == name:
                return child
        return None

    def descendants(self) -> "Iterator[Element]":
        waiting = self.children[::-1]
        while waiting:
            if not isinstance(child := waiting.pop(), str):
                yield child
                waiting += child.children[::-1]

    @property
    def text(self) -> str:
        """With that of its descendants."""
        return "".join([child if isinstance(child, str) else child.text for child in self.children])

    @property
    def content_start(self) -> int:
        return self._start_tag().end()

    @property
    def self_closing(self) -> bool:
        return self._start_tag()[0].endswith(b"/>")

    @property
    def content_end(self) -> int:
        return self.content_start if self.self_closing else self.closed_at

    @property
    def end(self) -> int:
        return self.content_start if self.self_closing else self._source.index(b">", self.closed_at) + 1

    @property
    def markup(self) -> str:
        return self._source[self.start : self.end].decode()

    @property
    def start_tag(self) -> str:
        """As in the file, but never self-closing."""
        return self._start_tag()[1].decode() + ">"

    @property
    def end_tag(self) -> str:
        return f"</{self.tag}>"

    @property
    def indentation(self) -> str:
        """The line end and the spaces before it, if it starts a line."""
        before = self._source[max(self.start - 500, 0) : self.start].rstrip(b" \t")
        if not before.endswith(b"\n"):
            return ""
        start = max(self.start - 500, 0) + len(before) - (2 if before.endswith(b"\r\n") else 1)
        return self._source[start : self.start].decode()

    def with_content(self, markup: str) -> Splice:
        if self.self_closing:
            return Splice(self._start_tag().end(1), self.content_start, f">{markup}{self.end_tag}")
        return Splice(self.content_start, self.closed_at, markup)

    def with_attribute(self, attribute: str, value: str | None) -> Splice:
        """Change it where it stands, add it after the others and in their quotes, or with None remove it."""
        last = self._start_tag().end(1)
        escaped, quote = escape(value or "", _IN_ATTRIBUTE), '"'
        for found in _ATTRIBUTE.finditer(self._source, self.start, last):
            if found[1].decode() == attribute:
                if value is None:
                    return Splice(found.start(), found.end(), "")
                return Splice(found.start(2) + 1, found.end(2) - 1, escaped)
            quote = chr(found[2][0])
        return Splice(last, last, "" if value is None else f" {attribute}={quote}{escaped}{quote}")

    def _start_tag(self) -> re.Match[bytes]:
        found = _START_TAG.match(self._source, self.start)
        assert found, "Expat has read a start tag here."
        return found
