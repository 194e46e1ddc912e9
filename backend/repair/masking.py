"""Turns segments into the model's text and back. Training and serving both come through here."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from backend.repair.rules.conventions import Conventions
from backend.repair.rules.pieces import LEADER
from backend.repair.values import Value, source_values, target_values, written
from nat_core.model.example import SLOTS, Example, Match, Symbol, SymbolKind, Text
from tm_store.text.languages import Pair, primary_subtag
from tm_store.text.literals import find_literals
from tm_store.text.segment import Code, Segment
from tm_store.text.tags import Atom, adopt_tags, retag, split_codes

Parts = list[str | Atom]
# A match's source, its target and its similarity.
MatchSides = tuple[Segment, Segment, float]
# A start, an end and an identity.
_Found = tuple[int, int, str]

_WORD = re.compile(r"[A-Za-zµμÀ-ÖØ-öø-ɏḀ-ỿ]+")
_MICRO = re.compile("[µμ]")
# T5 writes the accents of French and German. It has other letters, but puts a commoner one in their place.
_RARE_IN_ENGLISH = re.compile("(?i)[^a-zàâçéèêëîïôœùûäöüß]")


class _Source(NamedTuple):
    """A source in parts, with its values, each beside the run of text that it is in, and its copied words."""

    parts: Parts
    values: list[tuple[Value, str]]
    words: set[str]


class TooManyCodesError(Exception):
    """The source has more different codes than the model has symbols."""


class Masking:
    """One source and its matches, in which equal codes, literals and values are the same symbol.

    `covers` tells which characters the model can write; a run of others is copied like a literal.
    """

    def __init__(
        self, source: Segment, matches: Sequence[MatchSides], pair: Pair, covers: Callable[[str], bool]
    ) -> None:
        self._covers, self._pair = covers, pair
        self._slots: dict[tuple[SymbolKind, Hashable], tuple[SymbolKind, int]] = {}
        self._used = Counter[SymbolKind]()
        self._codes = split_codes(source)
        self._source = self._source_side(source)
        sides: list[tuple[Parts, Parts, float]] = []
        for old_source, old_target, similarity in matches:
            old_source, old_target = retag(source, old_source, old_target)
            old = self._source_side(old_source)
            sides.append((old.parts, self._target_parts(old_target, old), similarity))
        conventions = Conventions([(old.text, target.text) for old, target, _ in matches], pair)
        masked = self._symbols(self._respelled(sides[0][1] if sides else [], conventions), is_source=True)
        self.example = Example(
            masked, tuple(Match(self._symbols(s), self._symbols(t), sim) for s, t, sim in sides)
        )

    def target(self, segment: Segment) -> Text:
        """A translation of the source, or the start of one."""
        return self._symbols(self._target_parts(segment, self._source))

    def _source_side(self, segment: Segment) -> _Source:
        values: list[tuple[Value, str]] = []
        words = set(self._copied_words(segment.text))

        def find(text: str) -> list[_Found]:
            found = source_values(text, self._pair.source)
            values.extend((value, text) for value in found)
            return [value[:3] for value in found]

        return _Source(self._split(segment, find, words), values, words)

    def _target_parts(self, segment: Segment, source: _Source) -> Parts:
        values, language = [value for value, _ in source.values], self._pair.target
        return self._split(
            segment, lambda text: target_values(text, values, language) if values else (), source.words
        )

    def _split(self, segment: Segment, values: Callable[[str], Iterable[_Found]], words: set[str]) -> Parts:
        parts = adopt_tags(split_codes(segment), self._codes)
        parts = _carve(parts, "literal", lambda text: ((*f.span(), f[0]) for f in find_literals(text)))
        # Leaders of any length are the same symbol, since a translator fits them to the line.
        parts = _carve(parts, "literal", lambda text: ((*f.span(), "…") for f in LEADER.finditer(text)))
        parts = _carve(parts, "number", values)
        if words:
            parts = _carve(
                parts, "literal", lambda t: ((*w.span(), w[0]) for w in _WORD.finditer(t) if w[0] in words)
            )
        return _carve(parts, "literal", self._foreign_runs)

    def _copied_words(self, text: str) -> Iterator[str]:
        """A source's words that would lose a letter, or fall apart around it: "µg", "Muñoz", "Łódź"."""
        rare = _RARE_IN_ENGLISH if primary_subtag(self._pair.source) == "en" else _MICRO
        for word in () if text.isascii() else _WORD.findall(text):
            if not word.isascii() and (rare.search(word) or not all(map(self._covers, word))):
                yield word

    def _foreign_runs(self, text: str) -> Iterator[_Found]:
        start = 0
        for covered, characters in groupby(text, self._covers):
            end = start + len([*characters])
            if not covered:
                yield start, end, text[start:end]
            start = end

    def _respelled(self, match_target: Parts, conventions: Conventions) -> Parts:
        """The source, with each value as the match has it already, or else as it would have."""
        shown = {atom.identity: atom.text for atom in reversed([*_atoms(match_target, "number")])}
        values = iter(self._source.values)

        def respelled(atom: Atom) -> Atom:
            value, text = next(values)
            return replace(atom, text=shown.get(atom.identity) or written(value, text, conventions))

        return [respelled(p) if isinstance(p, Atom) and p.kind == "number" else p for p in self._source.parts]

    def _symbols(self, parts: Parts, is_source: bool = False) -> Text:
        text: list[str | Symbol] = []
        for part in parts:
            masked = part if isinstance(part, str) else self._symbol(part, is_source)
            if isinstance(masked, str) and text and isinstance(text[-1], str):
                text[-1] += masked
            else:
                text.append(masked)
        return tuple(text)

    def _symbol(self, atom: Atom, is_source: bool) -> str | Symbol:
        pool: SymbolKind = "open" if atom.kind == "close" else atom.kind
        key = pool, atom.identity
        if key not in self._slots:
            if pool == "number" and self._is_full(pool):
                pool = "literal"
            if self._is_full(pool) and pool == "literal":
                return atom.text
            if self._is_full(pool) and is_source:
                raise TooManyCodesError
            self._slots[key] = pool, min(self._used[pool], SLOTS[pool] - 1)
            self._used[pool] += 1
        pool, slot = self._slots[key]
        return Symbol("close" if atom.kind == "close" else pool, slot, atom.text, atom.ordered, atom.code)

    def _is_full(self, pool: SymbolKind) -> bool:
        """The last slot is never the source's, so codes that only a match has can always share it."""
        return self._used[pool] >= SLOTS[pool] - 1


def unmask(text: Text) -> Segment:
    return Segment(
        tuple(p if isinstance(p, str) else p.handle if isinstance(p.handle, Code) else p.text for p in text)
    )


def _atoms(parts: Parts, kind: SymbolKind) -> Iterator[Atom]:
    return (part for part in parts if isinstance(part, Atom) and part.kind == kind)


def _carve(parts: Parts, kind: SymbolKind, find: Callable[[str], Iterable[_Found]]) -> Parts:
    """Cuts atoms out of the text. `find` gives the start, the end and the identity of each."""
    carved: Parts = []
    for part in parts:
        if isinstance(part, Atom):
            carved.append(part)
            continue
        done = 0
        for start, end, identity in find(part):
            carved += [part[done:start], Atom(kind, identity, part[start:end])]
            done = end
        carved.append(part[done:])
    return [part for part in carved if part]
