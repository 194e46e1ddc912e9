"""Word documents: a row for each sentence, with its formatting and objects as inline codes."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from tm_store.formats.base import (
    Anchor,
    Contents,
    OpenOptions,
    Passage,
    Row,
    Sentences,
    by_paragraph,
    check_row_count,
    is_translated,
)
from tm_store.formats.office.package import Package, Part, open_package
from tm_store.formats.office.paragraphs import JOINT, Paragraph, Walk, chains, joined
from tm_store.formats.office.runs import (
    ancestors,
    markup_of,
)
from tm_store.formats.office.sentence import Sentence, as_shown, strand_passage, translated_pieces
from tm_store.formats.office.styles import Styles
from tm_store.formats.office.untranslated import Untranslated
from tm_store.formats.xmlspans import Element, Splice, XmlFile
from tm_store.text.languages import Pair, is_right_to_left

# The rows of a Word document.


_PLACES = {"txbxContent": "Text box", "tc": "Table"}


def read_document(path: Path, options: OpenOptions) -> Contents:
    """A row for each sentence, and no language: Word's marks say only how the author's keyboard was set."""
    rows: list[Row] = []
    left = Untranslated()
    with open_package(path) as package:
        package.verify()
        walk = _walk(package)
        for part in package.parts():
            for stretch in walk.stretches(part):
                left.search(stretch)
                for chain in chains([each for each in stretch.paragraphs if not each.is_copy]):
                    rows += _rows(chain, part.label or _place(chain[0]), options)
                    check_row_count(path, len(rows))
        left.search_other_parts(package)
    if not rows:
        raise left.nothing_else(path)
    return Contents(rows, notes=left.notes())


def read_passages(path: Path, _options: OpenOptions, names: Collection[str]) -> Iterator[tuple[str, Passage]]:
    with open_package(path) as package:
        walk = _walk(package)
        for stretch in (each for part in package.parts() for each in walk.stretches(part)):
            for chain in chains([each for each in stretch.paragraphs if not each.is_copy]):
                for at, paragraph in enumerate(chain):
                    if str(paragraph.number) in names:
                        yield str(paragraph.number), strand_passage(joined(chain[at:]))


def _walk(package: Package) -> Walk:
    return Walk(Styles(next((xml for _, xml in package.related(["styles"])), None)))


def _rows(chain: Sequence[Paragraph], note: str, options: OpenOptions) -> Iterator[Row]:
    """A row is anchored in the paragraph where it starts. If it runs on, so do its offsets."""
    strand = joined(chain)
    offsets = [0, *accumulate(len(paragraph.strand.text) + 1 for paragraph in chain)]
    for start, end in strand.sentences(options):
        at = bisect_right(offsets, start) - 1
        anchor = Anchor(chain[at].number, start - offsets[at], end - offsets[at])
        yield Row(str(anchor), Sentence(as_shown(strand.between(start, end))).source, note=note)


def _place(paragraph: Paragraph) -> str:
    return next((_PLACES[each.name] for each in ancestors(paragraph.element) if each.name in _PLACES), "")


# Putting translations into a Word document. Only the paragraphs that have one are written again.


# The schema fixes the order of a paragraph's properties. These come after <w:bidi>.
_AFTER_DIRECTION = (
    *("adjustRightInd", "snapToGrid", "spacing", "ind", "contextualSpacing", "mirrorIndents"),
    *("suppressOverlap", "jc", "textDirection", "textAlignment", "textboxTightWrap", "outlineLvl"),
    *("divId", "cnfStyle", "rPr", "sectPr", "pPrChange"),
)


class _Translated(NamedTuple):
    """A paragraph, with those that its rows run on into. The anchors count from its start."""

    paragraphs: list[Paragraph]
    sentences: Sentences


def write_document(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    if not any(map(is_translated, rows)):
        return path.read_bytes()
    work, changed = by_paragraph(rows), {}
    with open_package(path) as package:
        walk = _walk(package)
        for part in package.parts():
            if splices := list(_changes(walk, part, work, options.pair)):
                changed[part.member] = part.xml.spliced(splices)
        return package.repacked(changed)


def mended_rows(path: Path, rows: Sequence[Row], _options: OpenOptions) -> Iterator[Row]:
    """The rows whose codes would be written otherwise than they stand."""
    work = by_paragraph(rows)
    with open_package(path) as package:
        walk = _walk(package)
        for stretch in (each for part in package.parts() for each in walk.stretches(part)):
            for paragraphs, sentences in _translated(stretch.paragraphs, work):
                strand = joined(paragraphs)
                for anchor, row in sentences:
                    sentence = Sentence.of_row(strand.between(anchor.start, anchor.end), row)
                    if not sentence.keeps_codes(row.target):
                        yield row


def _translated(paragraphs: Sequence[Paragraph], work: Mapping[int, Sentences]) -> list[_Translated]:
    """Those that have a translation, in the file's order. The rows decide which paragraphs are joined."""
    passages = []
    for chain in chains(paragraphs):
        sentences: list[tuple[Anchor, Row]] = []
        first = offset = 0
        for at, paragraph in enumerate(chain, 1):
            for (number, start, end), row in work.get(paragraph.number, ()):
                sentences.append((Anchor(number, offset + start, offset + end), row))
            offset += len(paragraph.strand.text) + 1
            if not sentences or sentences[-1][0].end < offset:
                if any(is_translated(row) for _, row in sentences):
                    passages.append(_Translated(chain[first:at], sentences))
                sentences, first, offset = [], at, 0
    return sorted(passages, key=lambda passage: passage.paragraphs[0].element.start)


def _changes(walk: Walk, part: Part, work: Mapping[int, Sentences], pair: Pair | None) -> Iterator[Splice]:
    # Word fills a bound content control from the document's properties, over its translation.
    bindings: defaultdict[Element | None, list[Element]] = defaultdict(list)
    for stretch in walk.stretches(part):
        passages = _translated(stretch.paragraphs, work)
        for block in stretch.blocks:
            for each in (block, *block.descendants()) if passages else (block,):
                if each.name == "dataBinding" and each.parent:
                    bindings[each.parent.parent].append(each)
        draft = _Draft(part.xml)
        # Backwards, so that a text box is translated before the paragraph that it stands in is copied.
        for passage in reversed(passages):
            for control in _controls(passage) if bindings else ():
                for binding in bindings.pop(control, ()):
                    draft.put(Splice(binding.start, binding.end, ""))
            paragraphs = [
                replace(each, strand=walk.strand(each.element, draft.markup))
                if draft.changes_within(each.element.start, each.element.end)
                else each
                for each in passage.paragraphs
            ]
            contents = markup_of(translated_pieces(joined(paragraphs), passage.sentences, pair), pair).split(
                JOINT
            )
            for paragraph, content in zip(paragraphs, contents, strict=True):
                draft.put(paragraph.element.with_content(_properties(paragraph.element, pair) + content))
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


def _controls(passage: _Translated) -> Iterator[Element | None]:
    """The elements that hold translated text."""
    yield from ancestors(passage.paragraphs[0].element)
    strand = joined(passage.paragraphs)
    for anchor, row in passage.sentences:
        for piece in strand.between(anchor.start, anchor.end) if is_translated(row) else ():
            yield from (wrapper.element for wrapper in piece.path)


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
