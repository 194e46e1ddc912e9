"""A paragraph as a flat list of pieces, each of which knows its run and the elements around it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tm_store.formats.docx.formatting import Run
from tm_store.formats.xmlspans import Element

WORD_NAMESPACES = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
)

#: What a piece is to a sentence. A "word", such as a page number, is always a code in it. A "mark", such
#: as a footnote's, is a code only between its words, and so is a "gap", which usually ends it. A "silent"
#: piece is kept without being shown. A "hyphen" is a hint that means nothing in a translation.
Role = Literal["text", "word", "mark", "gap", "silent", "hyphen"]

_IN_RUN: dict[str, tuple[Role, str]] = {
    "tab": ("gap", "tab"),
    "ptab": ("gap", "tab"),
    "br": ("gap", "br"),
    "cr": ("gap", "br"),
    "softHyphen": ("hyphen", ""),
    "footnoteReference": ("mark", "note"),
    "endnoteReference": ("mark", "note"),
    "footnoteRef": ("mark", "note"),
    "endnoteRef": ("mark", "note"),
    "commentReference": ("mark", "comment"),
    "annotationRef": ("mark", "comment"),
    "fldChar": ("mark", "field"),
    "instrText": ("mark", "field"),
    "sym": ("word", "symbol"),
    "drawing": ("word", "img"),
    "pict": ("word", "img"),
    "delText": ("silent", ""),
}
_WRAPPERS = {
    "hyperlink": "a",
    "sdt": "control",
    "fldSimple": "field",
    "ins": "ins",
    "moveTo": "ins",
    "smartTag": "span",
    "customXml": "span",
    "dir": "span",
    "bdo": "span",
}
_PROPERTIES = ("pPr", "rPr", "smartTagPr", "customXmlPr", "fldData")
_STALE = ("proofErr", "lastRenderedPageBreak")  # Word works them out again.
_ACCIDENTAL_BOOKMARKS = ("_GoBack", "_Hlk", "_Hlt", "OLE_LINK")
_FLOATING = re.compile(r"position:\s*absolute")
# The result of any other field is computed, and a translation of it would be overwritten.
_WRITTEN_FIELD = re.compile(r"\s*(HYPERLINK|REF|TOC|INDEX|FORMTEXT|BIBLIOGRAPHY)\b", re.I)


@dataclass(frozen=True, slots=True, eq=False)
class Wrapper:
    """What encloses runs: a hyperlink, a content control, a tracked insertion or a field."""

    name: str
    opening: str
    closing: str
    element: Element | None = None
    #: Whether two of it, side by side, mean the same as one.
    divisible: bool = False


@dataclass(frozen=True, slots=True)
class Piece:
    role: Role
    path: tuple[Wrapper, ...]
    run: Run | None = None
    text: str = ""
    markup: str = ""  # Text has it only where it is not a plain <w:t>.
    name: str = ""  # of its code
    #: One end of a range or of a field, which must not change places with the other.
    ordered: bool = False
    element: Element | None = None
    translated: bool = False

    @property
    def length(self) -> int:
        return len(self.text) if self.role == "text" else 1


class Flattener:
    """`markup` gives an element as it is to be written, which for a text box is with its translation.

    `accidental` collects the ids of the bookmarks that Word leaves behind, since their ends have no name.
    """

    def __init__(self, markup: Callable[[int, int], str], accidental: set[str]) -> None:
        self._markup = markup
        self._accidental = accidental

    def pieces(self, paragraph: Element) -> list[Piece]:
        return list(self._content(paragraph, (), {}))

    def _content(
        self, parent: Element, path: tuple[Wrapper, ...], namespaces: Mapping[str, str]
    ) -> Iterator[Piece]:
        for child in parent.find_all():
            if child.name in _PROPERTIES or child.name in _STALE:
                continue
            if child.name == "r" and child.prefix == parent.prefix:
                run = Run.of(child, namespaces)
                yield from (self._in_run(each, run, path) for each in child.find_all() if _is_content(each))
            elif child.name in _WRAPPERS:
                yield from self._wrapped(child, path, namespaces)
            else:
                yield self._between_runs(child, path)

    def _in_run(self, element: Element, run: Run, path: tuple[Wrapper, ...]) -> Piece:
        if element.name == "t":
            return Piece("text", path, run, re.sub("[\r\n]", " ", element.text))
        markup = self._whole(element)
        if element.name == "noBreakHyphen":
            return Piece("text", path, run, "\u2011", markup)
        if (base := element.find("rubyBase")) and base.text.strip():
            return Piece(
                "text", path, run, "".join(t.text for t in base.descendants() if t.name == "t"), markup
            )
        role, name = _IN_RUN.get(element.name, ("word", "object"))
        if role == "word" and _floats(element):
            role = "silent"
        return Piece(role, path, run, markup=markup, name=name, ordered=name == "field", element=element)

    def _between_runs(self, element: Element, path: tuple[Wrapper, ...]) -> Piece:
        piece = Piece("silent", path, markup=self._whole(element))
        name, identifier = element.name, setting(element, "id")
        if name == "bookmarkStart" and setting(element, "name").startswith(_ACCIDENTAL_BOOKMARKS):
            self._accidental.add(identifier)
        if name in ("del", "moveFrom"):
            holds_field = any(each.name == "fldChar" for each in element.descendants())
            return replace(piece, role="mark", name="del", ordered=True) if holds_field else piece
        if name.startswith(("move", "customXml")) or ("bookmark" in name and identifier in self._accidental):
            return piece
        if name.endswith(("Start", "End")):
            return replace(
                piece, role="mark", name="comment" if "comment" in name else "bookmark", ordered=True
            )
        return replace(piece, role="word", name="math" if name.startswith("oMath") else "object")

    def _wrapped(
        self, element: Element, path: tuple[Wrapper, ...], namespaces: Mapping[str, str]
    ) -> Iterator[Piece]:
        content = element.find("sdtContent") or element
        properties = content.find_all(*_PROPERTIES)
        start = properties[-1].end if properties else content.content_start
        name, instruction = _WRAPPERS[element.name], setting(element, "instr")
        wrapper = Wrapper(
            field_name(instruction) if name == "field" else name,
            self._markup(element.start, start),
            self._markup(content.content_end, element.end),
            element,
            divisible=name not in ("control", "field"),
        )
        declared = {
            k: v for e in (element, content) for k, v in e.attributes.items() if k.startswith("xmlns")
        }
        inner = list(self._content(content, (*path, wrapper), {**namespaces, **declared}))
        if name == "field":
            whole = is_computed(instruction, inner)
        else:  # A check box is a control whose text is a sign.
            whole = not any(_has_words(piece) if name == "control" else piece.text for piece in inner)
        if not whole:
            yield from inner
            return
        shown = next((piece for piece in inner if piece.role not in ("silent", "hyphen")), None)
        piece = Piece("silent", path, markup=self._whole(element), ordered=any(p.ordered for p in inner))
        if name in ("field", "control"):
            yield replace(piece, role="word", name=name)
        else:
            yield replace(piece, role=shown.role, name=shown.name) if shown else piece

    def _whole(self, element: Element) -> str:
        return self._markup(element.start, element.end)


def setting(element: Element, name: str) -> str:
    return next((value for key, value in element.attributes.items() if key.rpartition(":")[2] == name), "")


def field_name(instruction: str) -> str:
    return "a" if instruction.lstrip().upper().startswith("HYPERLINK") else "field"


def is_computed(instruction: str, result: Sequence[Piece]) -> bool:
    return not (_WRITTEN_FIELD.match(instruction) and any(map(_has_words, result)))


def _has_words(piece: Piece) -> bool:
    return any(map(str.isalnum, piece.text))


def _is_content(element: Element) -> bool:
    return (
        element.name != "rPr" and element.name not in _STALE and (element.name != "t" or bool(element.text))
    )


def _floats(element: Element) -> bool:
    """A picture or a text box that is placed on the page, not among the words."""
    for each in element.descendants():
        if each.name in ("anchor", "inline", "txbxContent") or _FLOATING.search(each.get("style")):
            return each.name not in ("inline", "txbxContent")
    return False
