"""Word documents: a row for each sentence, with its formatting and objects as inline codes."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.base import Anchor, Contents, OpenOptions, Row, check_row_count, is_translated
from tm_store.formats.office.package import Part, open_package
from tm_store.formats.office.runs import (
    WORD_NAMESPACES,
    Flattener,
    Look,
    Piece,
    Run,
    Wrapper,
    fold_fields,
    markup_of,
    name_of,
    shows_on_a_space,
    usual_look,
)
from tm_store.formats.xmlspans import Element, Splice, XmlFile
from tm_store.text.languages import Pair, is_right_to_left
from tm_store.text.segment import Code, Segment
from tm_store.text.sentences import Span, gap_between, sentence_spans

# Finding the paragraphs of a part, and the sentences of a paragraph.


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


# A sentence's pieces as a segment with as few codes as will do, and a translation of it as pieces.


_MAX_NESTED_LOOKS = 6


class _Style(NamedTuple):
    """How text is written between a pair of codes, or outside them all."""

    run: Run
    path: tuple[Wrapper, ...]


class Sentence:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._silent = [piece for piece in pieces if piece.role == "silent"]
        shown = [piece for piece in pieces if piece.role not in ("silent", "hyphen")]
        # Wrappers are unbroken, so one that holds both ends holds the whole sentence, and needs no code.
        path = tuple(wrapper for wrapper in shown[0].path if wrapper in shown[-1].path)
        run = _usual_run(shown, len(path))
        assert run is not None, "A sentence has text."
        self._usual = _Style(run, path)
        self._styles: dict[str, _Style] = {}
        self._objects: dict[str, Sequence[Piece]] = {}
        self._indivisible: set[str] = set()  # the pairs that a translation can have only once
        self.source = Segment(tuple(self._encode(shown, self._usual, 0)))

    def translated(self, target: Segment) -> list[Piece]:
        """Codes that are unknown or repeated are ignored, and what a missing one stands for is put last."""
        pieces: list[Piece] = []
        opened: dict[str, _Style] = {}
        unplaced = dict(self._objects)
        for part in target.parts:
            styles = [self._usual, *opened.values()]
            path = max((style.path for style in reversed(styles)), key=len)
            if isinstance(part, str):
                pieces.append(Piece("text", path, styles[-1].run, part, translated=True))
            elif part.kind == "standalone":
                pieces += [_moved(piece, path) for piece in unplaced.pop(part.id, ())]
            elif part.kind == "close":
                opened.pop(part.id, None)
            elif part.id in self._styles:
                opened[part.id] = self._styles[part.id]
        used = {wrapper for piece in pieces for wrapper in piece.path}
        for style in self._styles.values():
            if style.path and style.path[-1] not in used and style.path[-1].name != "ins":
                pieces.append(Piece("silent", style.path))
        for missing in (*unplaced.values(), self._silent):
            pieces += [_moved(piece, self._usual.path) for piece in missing]
        in_order = iter([piece for group in self._objects.values() for piece in group if piece.ordered])
        return [_moved(next(in_order), piece.path) if piece.ordered else piece for piece in pieces]

    def keeps_codes(self, target: Segment) -> bool:
        """Whether `translated` puts each code where it stands, and adds none. A pair may be left out."""
        singles = [code.id for code in target.codes if code.kind == "standalone"]
        ends = [name for name, pieces in self._objects.items() if any(piece.ordered for piece in pieces)]
        if sorted(singles) != sorted(self._objects) or [name for name in singles if name in ends] != ends:
            return False
        opened: list[str] = []
        spent: set[str] = set()
        for code in target.codes:
            if code.kind == "open":
                if code.id not in self._styles or code.id in opened or code.id in spent:
                    return False
                opened.append(code.id)
            elif code.kind == "close":
                if not opened or opened.pop() != code.id:
                    return False
                if code.id in self._indivisible:
                    spent.add(code.id)
        return not opened

    def _encode(self, pieces: Sequence[Piece], style: _Style, nesting: int) -> Iterator[str | Code]:
        depth, start = len(style.path), 0
        while start < len(pieces):
            piece, end = pieces[start], start + 1
            if len(piece.path) > depth:
                wrapper = piece.path[depth]
                while end < len(pieces) and wrapper in pieces[end].path:
                    end += 1
                # A link's blue underline is part of the link's code.
                inner = _Style(_usual_run(pieces[start:end], depth + 1) or style.run, piece.path[: depth + 1])
                if not wrapper.divisible:
                    self._indivisible.add(self._next_id())
                yield from self._pair(wrapper.name, pieces[start:end], inner, nesting)
            elif piece.role != "text":
                while end < len(pieces) and pieces[end].role != "text" and len(pieces[end].path) == depth:
                    end += 1
                yield self._standalone(pieces[start:end])
            elif piece.run and _stands_out(piece, style.run.look):
                end = _end_of_look(pieces, start, style, nested=nesting < _MAX_NESTED_LOOKS)
                name = name_of(piece.run.look, style.run.look)
                yield from self._pair(name, pieces[start:end], _Style(piece.run, style.path), nesting + 1)
            else:
                yield piece.text
            start = end

    def _pair(self, name: str, pieces: Sequence[Piece], style: _Style, nesting: int) -> Iterator[str | Code]:
        identifier = self._next_id()
        self._styles[identifier] = style
        yield Code(identifier, "open", f"<{name}>")
        yield from self._encode(pieces, style, nesting)
        yield Code(identifier, "close", f"</{name}>")

    def _standalone(self, pieces: Sequence[Piece]) -> Code:
        """Objects that stand together have one code."""
        identifier = self._next_id()
        self._objects[identifier] = pieces
        names = [name for name, _ in groupby(piece.name for piece in pieces)]
        return Code(identifier, "standalone", f"<{'+'.join(names[:3])}/>")

    def _next_id(self) -> str:
        return str(len(self._styles) + len(self._objects) + 1)


def _usual_run(pieces: Sequence[Piece], depth: int) -> Run | None:
    """Judged by the words that are not in a further wrapper, or else by the other text."""
    texts = [piece for piece in pieces if piece.text]
    outer = [piece for piece in texts if len(piece.path) == depth]
    words = [piece for piece in outer if any(map(str.isalnum, piece.text))]
    weights: Counter[Look] = Counter()
    runs: dict[Look, Run] = {}
    for piece in words or outer or texts:
        if piece.run:
            weights[piece.run.look] += len(piece.text)
            runs.setdefault(piece.run.look, piece.run)
    return runs[usual_look(weights)] if runs else None


def _stands_out(piece: Piece, usual: Look) -> bool:
    look = piece.run.look if piece.run else usual
    return look != usual and (not piece.text.isspace() or shows_on_a_space(look, usual))


def _end_of_look(pieces: Sequence[Piece], start: int, around: _Style, nested: bool) -> int:
    """Where the look of the text at `start` ends. If `nested`, bold goes on through bold italics."""
    first, end = pieces[start].run, start + 1
    assert first is not None
    for position in range(end, len(pieces)):
        piece = pieces[position]
        if len(piece.path) > len(around.path):
            break
        if piece.role != "text" or piece.run is None:
            continue
        look = piece.run.look
        if look == first.look or (nested and look > first.look and look != around.run.look):
            end = position + 1
        elif _stands_out(piece, first.look):
            break
    return end


def _moved(piece: Piece, path: tuple[Wrapper, ...]) -> Piece:
    """A link or an insertion cannot hold all that a paragraph can, but anything can hold a run or a range."""
    return replace(piece, path=path) if piece.run or piece.role != "word" else piece


# The rows of a Word document.


_PLACES = {"txbxContent": "Text box", "tc": "Table"}


def read_document(path: Path, options: OpenOptions) -> Contents:
    """A row for each sentence, and no language: Word's marks say only how the author's keyboard was set."""
    language = options.pair.source if options.pair else None
    rows: list[Row] = []
    walk = Walk()
    with open_package(path) as package:
        package.verify()
        for part in package.parts():
            for paragraph in (each for _, block in walk.blocks(part) for each in block if not each.is_copy):
                note = part.label or _place(paragraph)
                for start, end in paragraph.strand.sentences(language):
                    source = Sentence(paragraph.strand.between(start, end)).source
                    rows.append(Row(str(Anchor(paragraph.number, start, end)), source, note=note))
                    check_row_count(path, len(rows))
    if not rows:
        raise NoUnitsError(f"{path} has no text to translate.")
    return Contents(rows)


def _place(paragraph: Paragraph) -> str:
    return next((_PLACES[each.name] for each in ancestors(paragraph.element) if each.name in _PLACES), "")


# Putting translations into a Word document. Only the paragraphs that have one are written again.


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
