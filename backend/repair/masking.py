"""Turns segments into the model's text and back. Training and serving both come through here."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby

from nat_core.model.example import SLOTS, Example, Match, Symbol, SymbolKind, Text
from tm_store.text.languages import Pair
from tm_store.text.literals import find_literals
from tm_store.text.numbers import respell, source_numbers, target_numbers
from tm_store.text.segment import Code, Segment
from tm_store.text.tags import Atom, adopt_tags, retag, split_codes

Parts = list[str | Atom]
# A match's source, its target and its similarity.
MatchSides = tuple[Segment, Segment, float]


class TooManyCodesError(Exception):
    """The source has more different codes than the model has symbols."""


class Masking:
    """One source and its matches, in which equal codes, literals and numbers are the same symbol.

    `covers` tells which characters the model can write; a run of others is copied like a literal.
    """

    def __init__(
        self, source: Segment, matches: Sequence[MatchSides], pair: Pair, covers: Callable[[str], bool]
    ) -> None:
        self._covers = covers
        self._slots: dict[tuple[SymbolKind, Hashable], int] = {}
        self._used = Counter[SymbolKind]()
        self._codes = split_codes(source)
        self._parts = self._source_parts(source)
        sides: list[tuple[Parts, Parts, float]] = []
        for old_source, old_target, similarity in matches:
            old_source, old_target = retag(source, old_source, old_target)
            old_parts = self._source_parts(old_source)
            sides.append((old_parts, self._target_parts(old_target, old_parts), similarity))
        masked = self._symbols(self._respelled(sides[0][1] if sides else [], pair), is_source=True)
        self.example = Example(
            masked, tuple(Match(self._symbols(s), self._symbols(t), sim) for s, t, sim in sides)
        )

    def target(self, segment: Segment) -> Text:
        """A translation of the source, or the start of one."""
        return self._symbols(self._target_parts(segment, self._parts))

    def _source_parts(self, segment: Segment) -> Parts:
        return self._split(segment, lambda text: ((*n.span(), n[0]) for n in source_numbers(text)))

    def _target_parts(self, segment: Segment, source: Parts) -> Parts:
        numbers = [atom.text for atom in _atoms(source, "number")]
        return self._split(segment, lambda text: target_numbers(text, numbers) if numbers else ())

    def _split(self, segment: Segment, numbers: Callable[[str], Iterable[tuple[int, int, str]]]) -> Parts:
        parts = adopt_tags(split_codes(segment), self._codes)
        parts = _carve(parts, "literal", lambda text: ((*f.span(), f[0]) for f in find_literals(text)))
        return _carve(_carve(parts, "number", numbers), "literal", self._foreign_runs)

    def _foreign_runs(self, text: str) -> Iterator[tuple[int, int, str]]:
        start = 0
        for covered, characters in groupby(text, self._covers):
            end = start + len([*characters])
            if not covered:
                yield start, end, text[start:end]
            start = end

    def _respelled(self, match_target: Parts, pair: Pair) -> Parts:
        """The source, with each number as it is to read in the target."""
        current = {atom.identity for atom in _atoms(self._parts, "number")}
        spellings = [(str(atom.identity), atom.text) for atom in _atoms(match_target, "number")]
        spellings.sort(key=lambda spelling: spelling[0] in current)
        texts = ["", *(part if isinstance(part, str) else "" for part in self._parts), ""]
        return [
            Atom("number", part.identity, respell(part.text, texts[at], texts[at + 2], spellings, pair))
            if isinstance(part, Atom) and part.kind == "number"
            else part
            for at, part in enumerate(self._parts)
        ]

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
        slot = self._slots.get((pool, atom.identity))
        if slot is None:
            # The last slot is never the source's, so codes that only a match has can always share it.
            slot = min(self._used[pool], SLOTS[pool] - 1)
            if slot == SLOTS[pool] - 1:
                if pool in ("literal", "number"):
                    return atom.text
                if is_source:
                    raise TooManyCodesError
            self._slots[pool, atom.identity] = slot
            self._used[pool] += 1
        return Symbol(atom.kind, slot, atom.text, atom.ordered, atom.code)


def unmask(text: Text) -> Segment:
    return Segment(
        tuple(p if isinstance(p, str) else p.handle if isinstance(p.handle, Code) else p.text for p in text)
    )


def _atoms(parts: Parts, kind: SymbolKind) -> Iterator[Atom]:
    return (part for part in parts if isinstance(part, Atom) and part.kind == kind)


def _carve(parts: Parts, kind: SymbolKind, find: Callable[[str], Iterable[tuple[int, int, str]]]) -> Parts:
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
