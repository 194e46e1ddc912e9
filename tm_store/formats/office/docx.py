"""Word documents: a row for each sentence, with its formatting and objects as inline codes."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from tm_store.errors import NoUnitsError
from tm_store.formats.base import Anchor, Contents, OpenOptions, Row, check_row_count, is_translated
from tm_store.formats.office.package import Package, Part, open_package
from tm_store.formats.office.paragraphs import DROP_CAP, JOINT, Paragraph, Strand, Walk, chains, joined
from tm_store.formats.office.runs import (
    Look,
    Piece,
    Run,
    Wrapper,
    ancestors,
    markup_of,
    name_of,
    shows_on_a_space,
    usual_look,
)
from tm_store.formats.office.styles import Styles
from tm_store.formats.office.untranslated import Untranslated
from tm_store.formats.xmlspans import Element, Splice, XmlFile
from tm_store.text.languages import Pair, is_right_to_left
from tm_store.text.segment import Code, Segment
from tm_store.text.sentences import gap_between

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

    @classmethod
    def of_row(cls, pieces: Sequence[Piece], row: Row) -> "Sentence":
        """The one whose codes are the row's. A stored row may hold hidden text, or tags that show nothing."""
        shown = _as_shown(pieces)
        if any(piece.text for piece in shown) and (sentence := cls(shown)).source == row.source:
            return sentence
        return cls(pieces)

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


def _as_shown(pieces: Sequence[Piece]) -> list[Piece]:
    """A drop cap is a letter like the next."""
    shown = [piece.as_shown() for piece in pieces]
    cap = _drop_cap(shown)
    run = next((piece.run for piece in shown[cap:] if piece.text), None) if cap else None
    return [replace(p, run=run) if run and at < cap and p.text else p for at, p in enumerate(shown)]


def _drop_cap(pieces: Sequence[Piece]) -> int:
    """How many of a sentence's pieces are a drop cap."""
    return next(
        (at * (piece.name == DROP_CAP) for at, piece in enumerate(pieces) if piece.markup == JOINT), 0
    )


def _with_drop_cap(translation: list[Piece], source: Sequence[Piece], pair: Pair | None) -> list[Piece]:
    """The translation's first letter takes the place of the source's drop cap, if that has one."""
    cap = _drop_cap(source)
    run = next((piece.run for piece in source[:cap] if piece.text), None)
    if run is None:
        return translation
    translation.pop(next(at for at, piece in enumerate(translation) if piece.markup == JOINT))
    at, first = next((at, piece) for at, piece in enumerate(translation) if piece.text.strip())
    end = next((end for end, letter in enumerate(first.text, 1) if letter.isalnum()), 1)
    while end < len(first.text) and unicodedata.category(first.text[end]).startswith("M"):
        end += 1
    if pair and is_right_to_left(pair.target):
        end = 0  # An Arabic letter changes its shape when it is parted from its word.
    letter = replace(first, text=first.text[:end], run=run, path=tuple(w for w in first.path if w.divisible))
    translation[at] = replace(first, text=first.text[end:])
    return [letter, source[cap], *translation]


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
    stays = piece.markup == JOINT or (piece.role == "word" and not piece.run)
    return piece if stays else replace(piece, path=path)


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
        raise NoUnitsError(" ".join([f"{path} has no text to translate.", *left.notes()]))
    return Contents(rows, notes=left.notes())


def _walk(package: Package) -> Walk:
    return Walk(Styles(next((xml for _, xml in package.related(["styles"])), None)))


def _rows(chain: Sequence[Paragraph], note: str, options: OpenOptions) -> Iterator[Row]:
    """A row is anchored in the paragraph where it starts. If it runs on, so do its offsets."""
    strand = joined(chain)
    offsets = [0, *accumulate(len(paragraph.strand.text) + 1 for paragraph in chain)]
    for start, end in strand.sentences(options):
        at = bisect_right(offsets, start) - 1
        anchor = Anchor(chain[at].number, start - offsets[at], end - offsets[at])
        yield Row(str(anchor), Sentence(_as_shown(strand.between(start, end))).source, note=note)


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


class _Passage(NamedTuple):
    """A paragraph, with those that its rows run on into. The anchors count from its start."""

    paragraphs: list[Paragraph]
    sentences: _Sentences


def write_document(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    if not any(map(is_translated, rows)):
        return path.read_bytes()
    work, changed = _by_paragraph(rows), {}
    with open_package(path) as package:
        walk = _walk(package)
        for part in package.parts():
            if splices := list(_changes(walk, part, work, options.pair)):
                changed[part.member] = part.xml.spliced(splices)
        return package.repacked(changed)


def mended_rows(path: Path, rows: Sequence[Row], _options: OpenOptions) -> Iterator[Row]:
    """The rows whose codes would be written otherwise than they stand."""
    work = _by_paragraph(rows)
    with open_package(path) as package:
        walk = _walk(package)
        for stretch in (each for part in package.parts() for each in walk.stretches(part)):
            for paragraphs, sentences in _passages(stretch.paragraphs, work):
                strand = joined(paragraphs)
                for anchor, row in sentences:
                    sentence = Sentence.of_row(strand.between(anchor.start, anchor.end), row)
                    if not sentence.keeps_codes(row.target):
                        yield row


def _by_paragraph(rows: Sequence[Row]) -> dict[int, _Sentences]:
    sentences: defaultdict[int, list[tuple[Anchor, Row]]] = defaultdict(list)
    for row in rows:
        anchor = Anchor.parse(row.anchor)
        sentences[anchor.paragraph].append((anchor, row))
    return dict(sentences)


def _passages(paragraphs: Sequence[Paragraph], work: Mapping[int, _Sentences]) -> list[_Passage]:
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
                    passages.append(_Passage(chain[first:at], sentences))
                sentences, first, offset = [], at, 0
    return sorted(passages, key=lambda passage: passage.paragraphs[0].element.start)


def _changes(walk: Walk, part: Part, work: Mapping[int, _Sentences], pair: Pair | None) -> Iterator[Splice]:
    # Word fills a bound content control from the document's properties, over its translation.
    bindings: defaultdict[Element | None, list[Element]] = defaultdict(list)
    for stretch in walk.stretches(part):
        passages = _passages(stretch.paragraphs, work)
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
            contents = markup_of(_pieces(joined(paragraphs), passage.sentences, pair), pair).split(JOINT)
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


def _controls(passage: _Passage) -> Iterator[Element | None]:
    """The elements that hold translated text."""
    yield from ancestors(passage.paragraphs[0].element)
    strand = joined(passage.paragraphs)
    for anchor, row in passage.sentences:
        for piece in strand.between(anchor.start, anchor.end) if is_translated(row) else ():
            yield from (wrapper.element for wrapper in piece.path)


def _pieces(strand: Strand, sentences: _Sentences, pair: Pair | None) -> Iterator[Piece]:
    done, translation = 0, ""
    for anchor, row in sentences:
        gap = strand.between(done, anchor.start)
        source = strand.between(anchor.start, anchor.end)
        yield from _respaced(gap, translation, source) if translation else gap
        translation = row.target.text if is_translated(row) else ""
        if translation:
            yield from _with_drop_cap(Sentence.of_row(source, row).translated(row.target), source, pair)
        else:
            yield from source
        done = anchor.end
    yield from strand.between(done, len(strand.text))


def _respaced(gap: list[Piece], translation: str, following: Sequence[Piece]) -> list[Piece]:
    """Hidden text and citations stay where they are."""
    shown = "".join([piece.text for piece in gap if piece.text.isspace() or not piece.hidden])
    found = shown if any(map(str.isspace, shown)) else ""
    wanted = gap_between(translation, found)
    if wanted == found or any(piece.role in ("gap", "word") for piece in gap):
        return gap
    run = next(piece.run for piece in following if piece.text)
    space = Piece("text", following[0].path, run, wanted)
    return [*(piece for piece in gap if not piece.text.isspace()), space]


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
