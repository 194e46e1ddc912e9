"""Putting translations into a Word document. Only the paragraphs that have one are written again."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tm_store.documents.contents import OpenOptions, Row
from tm_store.formats.docx.formatting import is_right_to_left
from tm_store.formats.docx.markup import markup_of
from tm_store.formats.docx.package import Part, open_package
from tm_store.formats.docx.paragraphs import Paragraph, Strand, Walk, ancestors
from tm_store.formats.docx.pieces import Flattener, Piece
from tm_store.formats.docx.sentence import Sentence
from tm_store.formats.prose import Anchor, is_translated
from tm_store.formats.xmlspans import Element, Splice, XmlFile
from tm_store.languages import Pair
from tm_store.segmentation import gap_between

_Sentences = Sequence[tuple[Anchor, Row]]

# The schema fixes the order of a paragraph's properties. These come after <w:bidi>.
_AFTER_DIRECTION = (
    *("adjustRightInd", "snapToGrid", "spacing", "ind", "contextualSpacing", "mirrorIndents"),
    *("suppressOverlap", "jc", "textDirection", "textAlignment", "textboxTightWrap", "outlineLvl"),
    *("divId", "cnfStyle", "rPr", "sectPr", "pPrChange"),
)


def write_document(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    work = _by_paragraph(rows)
    if not work:
        return path.read_bytes()
    walk, changed = Walk(), {}
    with open_package(path) as package:
        for part in package.parts():
            if splices := list(_changes(walk, part, work, options.pair)):
                changed[part.member] = part.xml.spliced(splices)
        return package.repacked(changed)


def mended_rows(path: Path, rows: Sequence[Row], _options: OpenOptions) -> Iterator[Row]:
    """The rows whose codes would be written otherwise than they stand."""
    work, walk = _by_paragraph(rows), Walk()
    with open_package(path) as package:
        paragraphs = (each for part in package.parts() for _, block in walk.blocks(part) for each in block)
        for paragraph in paragraphs:
            for anchor, row in work.get(paragraph.number, ()):
                if not Sentence(paragraph.strand.between(anchor.start, anchor.end)).keeps_codes(row.target):
                    yield row


def _by_paragraph(rows: Sequence[Row]) -> dict[int, _Sentences]:
    """The sentences of each paragraph that has a translation."""
    sentences: defaultdict[int, list[tuple[Anchor, Row]]] = defaultdict(list)
    for row in rows:
        anchor = Anchor.parse(row.anchor)
        sentences[anchor.paragraph].append((anchor, row))
    return {number: found for number, found in sentences.items() if any(is_translated(r) for _, r in found)}


def _changes(walk: Walk, part: Part, work: Mapping[int, _Sentences], pair: Pair | None) -> Iterator[Splice]:
    # Word fills a bound content control from the document's properties, over its translation.
    bindings: defaultdict[Element | None, list[Element]] = defaultdict(list)
    for block, paragraphs in walk.blocks(part):
        translated = [paragraph for paragraph in paragraphs if paragraph.number in work]
        if translated or block.name == "dataBinding":
            for each in (block, *block.descendants()):
                if each.name == "dataBinding" and each.parent:
                    bindings[each.parent.parent].append(each)
        draft = _Draft(part.xml)
        # Backwards, so that a text box is translated before the paragraph that it stands in is copied.
        for paragraph in reversed(translated):
            sentences = work[paragraph.number]
            for control in _controls(paragraph, sentences) if bindings else ():
                for binding in bindings.pop(control, ()):
                    draft.put(Splice(binding.start, binding.end, ""))
            element, strand = paragraph.element, paragraph.strand
            if draft.changes_within(element.start, element.end):
                strand = Strand(Flattener(draft.markup, walk.accidental).pieces(element))
            content = markup_of(_pieces(strand, sentences), pair)
            draft.put(element.with_content(_properties(element, pair) + content))
        yield from draft.splices


class _Draft:
    """Changes to a part, of which a later one may enclose earlier ones."""

    def __init__(self, xml: XmlFile) -> None:
        self._xml = xml
        self.splices: list[Splice] = []

    def changes_within(self, start: int, end: int) -> list[Splice]:
        return self.splices[self._within(start, end)]

    def put(self, splice: Splice) -> None:
        self.splices[self._within(splice.start, splice.end)] = [splice]

    def markup(self, start: int, end: int) -> str:
        pieces = []
        for splice in self.changes_within(start, end):
            pieces += [self._xml.markup(start, splice.start), splice.markup]
            start = splice.end
        return "".join([*pieces, self._xml.markup(start, end)])

    def _within(self, start: int, end: int) -> slice:
        return slice(bisect_left(self.splices, (start,)), bisect_left(self.splices, (end,)))


def _controls(paragraph: Paragraph, sentences: _Sentences) -> Iterator[Element | None]:
    """The elements that hold translated text."""
    yield from ancestors(paragraph.element)
    for anchor, row in sentences:
        for piece in paragraph.strand.between(anchor.start, anchor.end) if is_translated(row) else ():
            yield from (wrapper.element for wrapper in piece.path)


def _pieces(strand: Strand, sentences: _Sentences) -> Iterator[Piece]:
    done, translation = 0, ""
    for anchor, row in sentences:
        gap = strand.between(done, anchor.start)
        source = strand.between(anchor.start, anchor.end)
        yield from _respaced(gap, translation, source) if translation else gap
        translation = row.target.text if is_translated(row) else ""
        yield from Sentence(source).translated(row.target) if translation else source
        done = anchor.end
    yield from strand.between(done, len(strand.text))


def _respaced(gap: list[Piece], translation: str, following: Sequence[Piece]) -> list[Piece]:
    spaces = "".join([piece.text for piece in gap])
    wanted = gap_between(translation, spaces)
    if wanted == spaces or any(piece.role in ("gap", "word") for piece in gap):
        return gap
    run = next(piece.run for piece in following if piece.text)
    space = Piece("text", following[0].path, run, wanted)
    return [*(piece for piece in gap if piece.role != "text"), space]


def _properties(paragraph: Element, pair: Pair | None) -> str:
    """As they were, unless the translation runs the other way."""
    properties, prefix = paragraph.find("pPr"), paragraph.prefix
    if pair is None or not prefix or is_right_to_left(pair.source) == is_right_to_left(pair.target):
        return properties.markup if properties else ""
    children = [child for child in properties.find_all() if child.name != "bidi"] if properties else []
    markup = [child.markup for child in children]
    position = next((at for at, child in enumerate(children) if child.name in _AFTER_DIRECTION), len(markup))
    markup.insert(position, f'<{prefix}bidi {prefix}val="{int(is_right_to_left(pair.target))}"/>')
    return (properties.start_tag if properties else f"<{prefix}pPr>") + "".join(markup) + f"</{prefix}pPr>"
