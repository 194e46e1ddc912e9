"""Counts of the runs of one, two and three words in a text, in one sorted array."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from tm_store.alignment.aligner import Floats, Integers
from tm_store.alignment.words import Keyed, Keys, Words, edged

_BITS = np.uint64(21)  # of each word's hash
_ONE = np.uint64(1)
# What a key may have in place of the words that a run lacks.
_FREE = np.array([[(_ONE << _BITS + _BITS) - _ONE], [(_ONE << _BITS) - _ONE], [0]], dtype=np.uint64)


def trigrams(words: Keys) -> Keys:
    """A key for the three words from each place on. Runs that begin alike have keys side by side."""
    short = words & (_ONE << _BITS) - _ONE
    keys = short << _BITS + _BITS
    keys[:-1] |= short[1:] << _BITS
    keys[:-2] |= short[2:]
    return keys


@dataclass(frozen=True)
class Ngrams:
    keys: Keys  # sorted
    sums: Floats | None = None  # of the weights of the keys before each one, unless all weigh 1

    @classmethod
    def of(cls, sentences: Sequence[Words], weights: Sequence[float]) -> "Ngrams":
        keys = trigrams(Keyed.of(chain.from_iterable(map(edged, sentences))).cased)
        order = keys.argsort()
        each = np.repeat(np.array(weights, np.float32), [len(words) + 4 for words in sentences] or 0)
        return cls(keys[order], np.concatenate([[0], each[order].cumsum()], dtype=np.float32))

    def ranges(self, keys: Keys) -> tuple[Integers, Integers]:
        """Where the first word of each trigram is in `keys`, its first two, and all three: [3, trigrams]"""
        return self.keys.searchsorted(keys & ~_FREE), self.keys.searchsorted(keys | _FREE, "right")

    def counts(self, keys: Keys) -> Floats:
        """How often each trigram's first word occurs, its first two, and all three: [3, trigrams]"""
        starts, ends = self.ranges(keys)
        return (
            (ends - starts).astype(np.float32) if self.sums is None else self.sums[ends] - self.sums[starts]
        )

    def pair_counts(self, firsts: Keys, seconds: Keys) -> Floats:
        """How often each of some words comes just before each of others, unweighted."""
        keys = (firsts[:, None] & _FREE[1]) << _BITS + _BITS | (seconds & _FREE[1]) << _BITS
        counts: Integers = self.keys.searchsorted(keys | _FREE[1], "right") - self.keys.searchsorted(keys)
        return counts.astype(np.float32)
