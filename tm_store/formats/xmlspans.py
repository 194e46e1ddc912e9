"""XML that is changed in place: each element knows where it stands, and every other byte is left alone.

The splicing is done by hand, because a library that writes a tree out again changes quotes, references,
namespaces and white space. Expat is given the file in UTF-8, as it reads no double-byte encoding.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat
from xml.sax import saxutils
from xml.sax.saxutils import escape

from tm_store.errors import BadFileError
from tm_store.formats.base import check_size
from tm_store.formats.textfile import UNICODE_ENCODINGS, TextFile, marked_encoding, undecodable
from tm_store.formats.xmlstream import ILLEGAL_IN_XML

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

    def removal(self) -> Splice:
        """Take it out, with its line if it starts one."""
        return Splice(self.start - len(self.indentation), self.end, "")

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


MAX_DEPTH = 200
#: Of an element that is held in memory, and of any one tag or comment.
MAX_ELEMENT_BYTES = 10_000_000

_CHUNK = 1 << 18
_LATE_DECLARATION = re.compile(rb"\A(?:\xef\xbb\xbf)*+\s+<\?xml\s[^>]*>")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_REFERENCE = re.compile(rb"&#(?:x([0-9A-Fa-f]{1,8})|([0-9]{1,8}));")
# References come in runs, because Java and .NET tools write an emoji as two surrogates.
_REFERENCES = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|(?:&#x?[0-9A-Fa-f]{1,8};)++", re.DOTALL)
# Stands in for the bytes of a forbidden character while the file is parsed, so that no offset moves.
_FILLER = "\x7f"


class XmlFile:
    """Offsets count the bytes of `source`, which is the file in UTF-8. `name` is for messages."""

    def __init__(self, data: bytes, name: str, encoding: str = "utf-8") -> None:
        self.name = name
        self._data = data
        self._encoding = marked_encoding(data) or encoding
        try:
            text = data.decode(self._encoding)
        except UnicodeError as error:
            valid = data[: getattr(error, "start", 0)].decode(self._encoding, "replace")
            raise self.error(valid.count("\n") + 1, undecodable(self._encoding)) from error
        self.source = data if self._encoding == "utf-8" else text.encode(errors="surrogatepass")
        self.newline = "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"

    @classmethod
    def open(cls, path: Path, encoding: str | None, max_bytes: int) -> "XmlFile":
        check_size(path, max_bytes)
        if path.stat().st_size == 0:
            raise BadFileError(f"{path} is empty.")
        return cls(path.read_bytes(), str(path), TextFile(path, encoding).encoding)

    def error(self, line: int, reason: str) -> BadFileError:
        return BadFileError(f"{self.name}, line {line}: {reason}")

    def elements(
        self, names: Collection[str], progress: Callable[[int], object] | None = None
    ) -> Iterator[Element]:
        """Each outermost element with one of these local names, whole, and last of all the root.

        What lies outside them is not kept: their ancestors have attributes, but no children.
        """
        source = _mended(self.source)
        builder = _Builder(self, names, filled=source != self.source)
        reported = 0
        for start in range(0, len(source), _CHUNK):
            end = min(start + _CHUNK, len(source))
            yield from builder.feed(source[start:end], end)
            if progress:
                done = end * len(self._data) // len(source)
                progress(done - reported)
                reported = done
        yield from builder.feed(b"", len(source))

    def escape(self, text: str) -> str:
        """Text as content, with the file's line ends, and without the characters that XML forbids."""
        return saxutils.escape(_allowed(text), {"\r": "&#13;"}).replace("\n", self.newline)

    def cdata(self, text: str) -> str:
        """Text as a CDATA section, or escaped if that cannot hold it."""
        if "]]>" in text or "\r" in text or not (self._encoding in UNICODE_ENCODINGS or text.isascii()):
            return self.escape(text)
        return "<![CDATA[" + _allowed(text).replace("\n", self.newline) + "]]>"

    def markup(self, start: int, end: int) -> str:
        return self.source[start:end].decode()

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """The file with these changes, which must not overlap. Insertions at one place keep their order."""
        pieces: list[bytes] = []
        position = original = 0
        for start, end, markup in sorted(splices, key=lambda splice: splice[:2]):
            if start < position:
                raise ValueError(f"Two changes overlap at byte {start}.")
            kept = self._original_length(position, start)
            pieces += self._data[original : original + kept], self._encode(markup)
            position, original = end, original + kept + self._original_length(start, end)
        return b"".join([*pieces, self._data[original:]])

    def _original_length(self, start: int, end: int) -> int:
        # The bytes are copied, not encoded again: Windows-932 has two spellings of some characters.
        if self._encoding == "utf-8":
            return end - start
        return len(self.markup(start, end).encode(self._encoding))

    def _encode(self, markup: str) -> bytes:
        def spell(found: re.Match[str]) -> str:
            held = found[0].encode(self._encoding, "replace").decode(self._encoding, "replace") == found[0]
            return found[0] if held else f"&#{ord(found[0])};"

        if self._encoding not in UNICODE_ENCODINGS:
            markup = re.sub("[^\x00-\x7f]", spell, markup)
        return markup.encode(self._encoding)


def _allowed(text: str) -> str:
    # Word's line and page breaks stand between words, which must not run together.
    return ILLEGAL_IN_XML.sub(lambda forbidden: " " if forbidden[0] in "\v\f" else "", text)


def _mended(source: bytes) -> bytes:
    """As many bytes, without the faults that CAT tools write and that expat would stop at."""

    def mend(run: re.Match[bytes]) -> bytes:
        if run[0].startswith(b"<"):
            return run[0]
        points = [int(x, 16) if x else int(decimal) for x, decimal in _REFERENCE.findall(run[0])]
        text = "".join([chr(point) if point <= 0x10FFFF else "\x00" for point in points])
        if not ILLEGAL_IN_XML.search(text):
            return run[0]
        text = _allowed(text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"))
        kept = re.sub("[<>&\"'\r]", lambda sign: f"&#{ord(sign[0])};", text)
        return kept.encode().ljust(len(run[0]), _FILLER.encode())

    if late := _LATE_DECLARATION.match(source):
        source = re.sub(rb"\S", b" ", late[0]) + source[late.end() :]
    if b"&#" in source:
        source = _REFERENCES.sub(mend, source)
    fillers = "".join([_allowed(chr(control)) or _FILLER for control in _CONTROLS])
    return source.translate(bytes.maketrans(_CONTROLS, fillers.encode()))


class _Builder:
    """Turns expat's events into elements. Expat loads nothing from outside unless it is given a way to."""

    def __init__(self, file: XmlFile, names: Collection[str], filled: bool) -> None:
        self._file, self._names, self._filled = file, frozenset(names), filled
        self._open: Element | None = None
        self._held: Element | None = None
        self._depth = 0
        self._finished: list[Element] = []
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = parser.specified_attributes = True
        parser.buffer_size = _CHUNK
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._entity
        parser.SkippedEntityHandler = self._unknown_entity

    def feed(self, chunk: bytes, end: int) -> list[Element]:
        """The elements that this chunk completes. An empty chunk ends the file."""
        try:
            self._parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            fault = "The XML is malformed" if chunk else "The file is cut short, or its XML is malformed"
            raise self._file.error(error.lineno, f"{fault}: {expat.ErrorString(error.code)}.") from error
        if end - (self._held.start if self._held else self._parser.CurrentByteIndex) > MAX_ELEMENT_BYTES:
            what = f"A <{self._held.name}>" if self._held else "A tag or a comment"
            raise self._error(f"{what} is longer than {MAX_ELEMENT_BYTES:,} bytes.")
        finished, self._finished = self._finished, []
        return finished

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._error(f"Elements are nested more than {MAX_DEPTH} deep.")
        if self._filled:
            attributes = {name: value.replace(_FILLER, "") for name, value in attributes.items()}
        parent, parser = self._open, self._parser
        element = self._open = Element(
            self._file.source, tag, attributes, parent, parser.CurrentByteIndex, parser.CurrentLineNumber
        )
        if self._held and parent:
            parent.children.append(element)
        elif element.name in self._names:
            self._held = element

    def _end(self, _tag: str) -> None:
        if element := self._open:
            element.closed_at = self._parser.CurrentByteIndex
            self._open = element.parent
            self._depth -= 1
            if element is self._held or not self._open:
                self._held = None
                self._finished.append(element)

    def _text(self, text: str) -> None:
        if self._held and self._open:
            children = self._open.children
            text = text.replace(_FILLER, "") if self._filled else text
            if children and isinstance(children[-1], str):
                children[-1] += text
            else:
                children.append(text)

    def _entity(self, name: str, _is_parameter: bool, value: str | None, *_location: str | None) -> None:
        if value is None or "<" in value or "&" in value:
            raise self._error(f"The entity {name[:40]!r} is refused: one can stand only for plain text.")
        if len(value) * self._references > MAX_ELEMENT_BYTES:
            raise self._error(f"The entity {name[:40]!r} is refused: it could make the file far larger.")

    @cached_property
    def _references(self) -> int:
        return self._file.source.count(b"&")

    def _unknown_entity(self, name: str, _is_parameter: bool) -> None:
        raise self._error(f"The entity {name[:40]!r} is not defined in the file.")

    def _error(self, reason: str) -> BadFileError:
        return self._file.error(self._parser.CurrentLineNumber, reason)
