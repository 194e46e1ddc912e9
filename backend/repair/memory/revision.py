"""A source beside its match: what has changed, and how the match's two sides are aligned."""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from nat_core.decoding.draft import Span
from tm_store.alignment.aligner import Counts, Floats, project
from tm_store.alignment.lexicon import Lexicon, Phrase
from tm_store.alignment.words import Words, keys_of

_REPAIRS_KEPT = 4  # the memory's, the model's, the corrected one, and one that follows typed words


def differences(old: Words, new: Words) -> list[Span]:
    """The runs `start:end` of `old` that are `at:to` in `new`. Spaces and kinds of apostrophe are ignored."""
    found, a, b = [], 0, 0
    for block in Indel.opcodes(
        *([keys_of(w).exact for w in side] for side in (old, new))
    ).as_matching_blocks():
        if (a, b) != (block.a, block.b):
            found.append(Span(a, block.a, b, block.b))
        a, b = block.a + block.size, block.b + block.size
    return found


class Neighbour(NamedTuple):
    """Another match of the source."""

    target: Words
    similarity: float


class Site(NamedTuple):
    """A run of the target's words."""

    start: int
    end: int
    agreement: float  # from 0 to 1: how clearly it translates the words that were asked for, and only those
    mass: float  # of its links to them


class Revision:
    """`old` and `target` are the match's sides, and `new` is the source to translate."""

    def __init__(
        self,
        old: Words,
        target: Words,
        new: Words,
        lexicon: Lexicon,
        neighbours: Sequence[Neighbour] = (),
        near: Collection[int] = (),
    ) -> None:
        self.old, self.target, self.new, self.lexicon, self.neighbours = old, target, new, lexicon, neighbours
        self.near = near  # the ids of the neighbours
        self._repaired = lru_cache(_REPAIRS_KEPT)(partial(Revision, new, new=(), lexicon=lexicon))
        self.changes = differences(old, new)
        self.removed, self.added = np.zeros(len(old), np.bool_), np.zeros(len(new), np.bool_)
        for change in self.changes:
            self.removed[change.start : change.end] = self.added[change.at : change.to] = True

    @cached_property
    def counts(self) -> Counts:
        return self.lexicon.counts(self.old, self.target)

    @cached_property
    def links(self) -> Floats:
        """[old words, target words]"""
        return self.counts.alignment()

    def repaired(self, words: Words) -> "Revision":
        """The new source and a repair, as a match. It is kept, for the next step that aligns the two."""
        return self._repaired(tuple(words))

    def sites(self, phrases: Collection[Phrase]) -> dict[Phrase, Site]:
        """Where the target translates each phrase of the old source."""
        sums = np.zeros((len(self.old) + 1, len(self.target)), np.float32)
        np.cumsum(self.links, axis=0, out=sums[1:])
        starts, ends = np.array([*phrases]).T
        own = sums[ends] - sums[starts]
        found = (column.tolist() for column in project(own, sums[-1] - own))
        return dict(zip(phrases, map(Site, *found), strict=True))
