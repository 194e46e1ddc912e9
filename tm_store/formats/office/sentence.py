"""A sentence's pieces as a segment with as few codes as will do, and a translation of it as pieces."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from tm_store.formats.base import Passage, Row, Sentences, is_translated
from tm_store.formats.office.paragraphs import DROP_CAP, JOINT, Strand
from tm_store.formats.office.runs import (
    Look,
    Piece,
    Run,
    Wrapper,
    name_of,
    shows_on_a_space,
    usual_look,
)
from tm_store.text.languages import Pair, is_right_to_left
from tm_store.text.segment import Code, Segment
from tm_store.text.sentences import gap_between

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
        shown = as_shown(pieces)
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


def as_shown(pieces: Sequence[Piece]) -> list[Piece]:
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


def strand_passage(strand: Strand) -> Passage:
    def source(start: int, end: int) -> Segment | None:
        pieces = as_shown(strand.between(start, end))
        return Sentence(pieces).source if any(piece.text for piece in pieces) else None

    return Passage(strand.text, source)


def translated_pieces(strand: Strand, sentences: Sentences, pair: Pair | None) -> Iterator[Piece]:
    """The whole strand, with each translation in the place of its sentence."""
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
