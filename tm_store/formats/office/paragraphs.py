"""Finding the paragraphs of a Word document, and their sentences.

Stored rows rely on the paragraphs' numbers and on the offsets in a `Strand`, so neither may change.
"""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from tm_store.errors import BadFileError
from tm_store.formats.base import OpenOptions
from tm_store.formats.office.package import Part
from tm_store.formats.office.runs import WORD_NAMESPACES, Flattener, Piece, ancestors, fold_fields
from tm_store.formats.office.styles import Styles, setting
from tm_store.formats.xmlspans import Element
from tm_store.text.sentences import ITEM_MARKER, Span, opens_with_ordinal, sentence_spans

#: The markup of the piece between two paragraphs that are read as one. No XML holds this character.
JOINT = "\0"
DROP_CAP = "drop cap"

_OUTERMOST = ("p", "AlternateContent", "dataBinding")
_OBJECT = "\ufffc"
_MARKER = re.compile(rf"\s{{0,40}}+{ITEM_MARKER}\s+")
_RAISED = "\x01"  # stands for a digit in superscript
_CITATION = re.compile(
    rf"(?:(?<=[.!?…。！？])|(?<=[.!?…。！？][\"”’»)」』]))(?:\[?{_RAISED}[{_RAISED},–\-\]]*+)"
)


class Strand:
    """A paragraph's pieces, addressed by character. A piece that is not text counts as one."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        self._starts = [0, *accumulate(piece.length for piece in self.pieces)]
        self.text = "".join(map(_text_of, pieces))

    def between(self, start: int, end: int) -> list[Piece]:
        found = []
        for index in range(bisect_right(self._starts, start) - 1, len(self.pieces)):
            piece, offset = self.pieces[index], self._starts[index]
            if max(offset, start) >= end:
                break
            if start > offset or end < offset + piece.length:
                piece = replace(piece, text=piece.text[max(start - offset, 0) : end - offset], markup="")
            found.append(piece)
        return found

    def sentences(self, options: OpenOptions) -> Iterator[Span]:
        """Those that have a letter or a digit, without the number of their item."""
        text, language = self._as_read(), options.pair.source if options.pair else None
        for offset, limit in pairwise([0, *self._stops(text), len(text)]):
            marker = _MARKER.match(text, offset)
            if marker and not opens_with_ordinal(text[offset:limit], language):
                offset = marker.end()
            for start, end in sentence_spans(text[offset:limit], language, options.abbreviations):
                if any(map(str.isalnum, text[offset + start : offset + end])):
                    yield offset + start, offset + end

    def _as_read(self) -> str:
        """The text, with spaces for what is hidden, and for a citation in superscript after a sentence."""
        shown = [" " * piece.length if piece.hidden else _text_of(piece) for piece in self.pieces]
        marked = [
            re.sub(r"[\d ,–\-\[\]]", _RAISED, text) if piece.text and piece.run and piece.run.raised else text
            for piece, text in zip(self.pieces, shown, strict=True)
        ]
        characters = list("".join(shown))
        for citation in _CITATION.finditer("".join(marked)):
            characters[citation.start() : citation.end()] = " " * len(citation[0])
        return "".join(characters)

    def _stops(self, text: str) -> Iterator[int]:
        """A tab or a line break ends a sentence, unless that plainly goes on after it."""
        for piece, start in zip(self.pieces, self._starts, strict=False):
            following = text[start : start + 40] if piece.role == "gap" else ""
            if following and (not following.lstrip()[:1].islower() or _MARKER.match(following)):
                yield start


def _text_of(piece: Piece) -> str:
    return piece.text if piece.role == "text" else _OBJECT if piece.role == "word" else " "


@dataclass(frozen=True)
class Paragraph:
    number: int
    element: Element
    strand: Strand
    #: The copy of a text box that is kept for old programs has the numbers of the original's paragraphs.
    is_copy: bool

    @property
    def joint(self) -> Piece | None:
        """What leads on to the next paragraph, if this is a drop cap or its mark is a tracked deletion."""
        if (properties := self.element.find("pPr")) is None:
            return None
        if setting(properties.find("framePr"), "dropCap") in ("drop", "margin"):
            return Piece("silent", (), markup=JOINT, name=DROP_CAP)
        mark = properties.find("rPr")
        return Piece("silent", (), markup=JOINT) if mark and mark.find_all("del", "moveFrom") else None


def joined(paragraphs: Sequence[Paragraph]) -> Strand:
    """Paragraphs that run on into each other, as one. Each joint counts as a character."""
    if len(paragraphs) == 1:
        return paragraphs[0].strand
    pieces = [piece for each in paragraphs[:-1] for piece in (*each.strand.pieces, each.joint) if piece]
    return Strand([*pieces, *paragraphs[-1].strand.pieces])


def chains(paragraphs: Sequence[Paragraph]) -> list[list[Paragraph]]:
    """Each run of paragraphs that are read as one. Most have one paragraph."""
    found: list[list[Paragraph]] = []
    waiting: dict[Element | None, list[Paragraph]] = {}
    for paragraph in paragraphs:
        chain = waiting.pop(paragraph.element.parent, [])
        if not chain:
            found.append(chain)
        chain.append(paragraph)
        if paragraph.joint:
            waiting[paragraph.element.parent] = chain
    return found


@dataclass
class Stretch:
    """Outermost elements that are handled together: one, unless its paragraph runs on into the next."""

    blocks: list[Element]
    paragraphs: list[Paragraph]


class Walk:
    """Numbers the paragraphs of a document's parts, in reading order."""

    def __init__(self, styles: Styles) -> None:
        self._count = 0
        self._styles = styles
        self._accidental: set[str] = set()

    def stretches(self, part: Part) -> Iterator[Stretch]:
        """Each outermost paragraph, or binding of a content control, with the paragraphs in it."""
        stretch = Stretch([], [])
        for block in part.xml.elements(_OUTERMOST):
            if stretch.blocks and block.parent is not stretch.blocks[0].parent:
                yield stretch
                stretch = Stretch([], [])
            if block.parent:
                paragraphs = list(self._paragraphs(block, part.xml.markup))
                stretch.blocks.append(block)
                stretch.paragraphs += paragraphs
                if not (paragraphs and paragraphs[0].element is block and paragraphs[0].joint):
                    yield stretch
                    stretch = Stretch([], [])
            elif block.namespace not in WORD_NAMESPACES:
                raise BadFileError(f"{part.xml.name} is not part of a Word document. Save the file as .docx.")

    def strand(self, paragraph: Element, markup: Callable[[int, int], str]) -> Strand:
        return Strand(fold_fields(Flattener(markup, self._accidental, self._styles, paragraph).pieces()))

    def _paragraphs(self, block: Element, markup: Callable[[int, int], str]) -> Iterator[Paragraph]:
        originals: defaultdict[str, deque[int]] = defaultdict(deque)
        for element in (block, *block.descendants()):
            if element.name != "p" or element.namespace not in WORD_NAMESPACES:
                continue
            strand = self.strand(element, markup)
            in_fallback = any(each.name == "Fallback" for each in ancestors(element))
            if in_fallback and originals[strand.text]:
                yield Paragraph(originals[strand.text].popleft(), element, strand, is_copy=True)
                continue
            if any(each.name == "Choice" for each in ancestors(element)):
                originals[strand.text].append(self._count)
            yield Paragraph(self._count, element, strand, is_copy=False)
            self._count += 1
