"""A repair as the translator reads it: the runs of whole words in which it differs from the match."""

from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel

from nat_core.encoding import words
from nat_core.vocabulary import Token


class Span(NamedTuple):
    """Tokens `start:end` of the match, and tokens `at:to` of the repair."""

    start: int
    end: int
    at: int
    to: int


class Comparison(NamedTuple):
    kept: list[Span]  # one for each word
    edits: list[Span]


def compare(match: Sequence[Token], repair: Sequence[Token]) -> Comparison:
    """A word that was deleted and put back counts as kept, as does one with another kind of space."""
    old, new = words(match), words(repair)
    old_at, new_at = ([0, *accumulate(map(len, side))] for side in (old, new))
    keys = [[_key(word, not index) for index, word in enumerate(side)] for side in (old, new)]
    kept, edits = [], []
    a = b = 0
    for block in Indel.opcodes(keys[0], keys[1]).as_matching_blocks():
        if (a, b) != (block.a, block.b):
            edits.append(Span(old_at[a], old_at[block.a], new_at[b], new_at[block.b]))
        a, b = block.a + block.size, block.b + block.size
        for i, j in zip(range(block.a, a), range(block.b, b), strict=True):
            kept.append(Span(old_at[i], old_at[i + 1], new_at[j], new_at[j + 1]))
    return Comparison(kept, edits)


def _key(word: Sequence[Token], first: bool) -> Hashable:
    symbol = word[0].symbol
    body = "".join(token.body for token in word).replace("’", "'")
    return first or bool(word[0].space), body, symbol.key if symbol else None
