"""One search: the query, and the best segments found for it so far."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from tm_store.index.postings import terms_of
from tm_store.index.sequences import Integers, Sequences

Floats = NDArray[np.float64]


class Hit(NamedTuple):
    key: int
    similarity: float


class Ranking:
    def __init__(
        self, symbols: Sequence[int], vocabulary: int, limit: int, least: float, exclude: Collection[int]
    ) -> None:
        self.length, self.terms, self.limit = len(symbols), terms_of(symbols), limit
        self._exclude = exclude
        self._best: list[tuple[float, int, int]] = []  # (similarity, age, key), best first
        #: A segment gets in if it is more similar than this, or as similar and newer.
        self.floor, self._floor_age = least, -1
        # One byte a token is rapidfuzz's fastest input. Only the query's tokens need letters of their own:
        # 1 stands for all the others, and 0 for none.
        letters = {symbol: letter for letter, symbol in enumerate(dict.fromkeys(symbols), 2)}
        self._alphabet: Integers = np.ones(vocabulary, dtype=np.uint8 if len(letters) < 254 else np.uint32)
        self._alphabet[list(letters)] = list(letters.values())
        self._query = _strings(self._alphabet[np.array([symbols])])

    def hits(self) -> list[Hit]:
        return [Hit(key, similarity) for similarity, _, key in self._best]

    def admits(self, similarities: Floats, ages: Integers) -> NDArray[np.bool_]:
        return np.where(ages > self._floor_age, similarities >= self.floor, similarities > self.floor)

    def score(self, sequences: Sequences, slots: Integers) -> None:
        lengths = sequences.lengths[slots]
        columns = np.arange(max(lengths.max(), 1))
        symbols = sequences.symbols.take(sequences.offsets[slots, None] + columns, mode="clip")
        letters: Integers = self._alphabet.take(symbols) * (columns < lengths[:, None])
        distances = cdist(self._query, _strings(letters), scorer=Levenshtein.distance, dtype=np.int32)[0]
        longer = np.maximum(lengths, self.length)
        similarities, ages = (longer - distances) / longer, sequences.ages[slots]
        good = self.admits(similarities, ages)
        found = zip(
            *(each[good].tolist() for each in (similarities, ages, sequences.keys[slots])), strict=True
        )
        self._best += [entry for entry in found if entry[2] not in self._exclude]
        self._best = sorted(self._best, reverse=True)[: self.limit]
        if len(self._best) == self.limit:
            self.floor, self._floor_age, _ = self._best[-1]


def _strings(letters: Integers) -> list[bytes] | list[str]:
    """Each row, without the zeros at its end."""
    kind = "S" if letters.itemsize == 1 else "U"
    strings: list[bytes] | list[str] = letters.view(f"{kind}{letters.shape[1]}").ravel().tolist()
    return strings
