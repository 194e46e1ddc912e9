"""Finding the paragraphs of a part, and the sentences of a paragraph."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from tm_store.errors import BadFileError
from tm_store.formats.docx.fields import fold_fields
from tm_store.formats.docx.package import Part
from tm_store.formats.docx.pieces import WORD_NAMESPACES, Flattener, Piece
from tm_store.formats.xmlspans import Element
from tm_store.segmentation import Span, sentence_spans

_OUTERMOST = ("p", "AlternateContent", "dataBinding")
_OBJECT = "\ufffc"


class Strand:
    """A paragraph's pieces, addressed by character. A piece that is not text counts as one."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = fold_fields(pieces)
        self._starts = [0, *accumulate(piece.length for piece in self.pieces)]
        self.text = "".join(
            [p.text if p.role == "text" else _OBJECT if p.role == "word" else " " for p in self.pieces]
        )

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

    def sentences(self, language: str | None) -> Iterator[Span]:
        """Those that have a letter or a digit."""
        for offset, limit in pairwise([0, *self._stops(), len(self.text)]):
            for start, end in sentence_spans(self.text[offset:limit], language):
                if any(map(str.isalnum, self.text[offset + start : offset + end])):
                    yield offset + start, offset + end

    def _stops(self) -> Iterator[int]:
        """A tab or a line break ends a sentence, unless that plainly goes on after it."""
        for piece, start in zip(self.pieces, self._starts, strict=False):
            if piece.role == "gap" and not self.text[start : start + 40].lstrip()[:1].islower():
                yield start


@dataclass(frozen=True)
class Paragraph:
    number: int
    element: Element
    strand: Strand
    #: The copy of a text box that is kept for old programs has the numbers of the original's paragraphs.
    is_copy: bool


class Walk:
    """Numbers the paragraphs of a document's parts, in reading order."""

    def __init__(self) -> None:
        self._count = 0
        self.accidental: set[str] = set()

    def blocks(self, part: Part) -> Iterator[tuple[Element, list[Paragraph]]]:
        """Each outermost paragraph, or binding of a content control, with the paragraphs in it."""
        flattener = Flattener(part.xml.markup, self.accidental)
        for block in part.xml.elements(_OUTERMOST):
            if block.parent:
                yield block, list(self._paragraphs(block, flattener))
            elif block.namespace not in WORD_NAMESPACES:
                raise BadFileError(f"{part.xml.name} is not part of a Word document. Save the file as .docx.")

    def _paragraphs(self, block: Element, flattener: Flattener) -> Iterator[Paragraph]:
        originals: defaultdict[str, deque[int]] = defaultdict(deque)
        for element in (block, *block.descendants()):
            if element.name != "p" or element.namespace not in WORD_NAMESPACES:
                continue
            strand = Strand(flattener.pieces(element))
            in_fallback = any(each.name == "Fallback" for each in ancestors(element))
            if in_fallback and originals[strand.text]:
                yield Paragraph(originals[strand.text].popleft(), element, strand, is_copy=True)
                continue
            if any(each.name == "Choice" for each in ancestors(element)):
                originals[strand.text].append(self._count)
            yield Paragraph(self._count, element, strand, is_copy=False)
            self._count += 1


def ancestors(element: Element) -> Iterator[Element]:
    while element.parent:
        element = element.parent
        yield element
