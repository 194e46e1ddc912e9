"""Sequences in order of length, with their postings. A shard takes no more of them, but can lose some."""

import numpy as np
from numpy.typing import NDArray

from tm_store.index.postings import ROW, Postings
from tm_store.index.ranking import Floats, Ranking
from tm_store.index.sequences import Integers, Sequences

# Candidates are drawn at these bounds in turn. Good matches at a high one spare the many at a low one.
_LEVELS = (0.8, 0.65, 0.55, 0.47)
_FIRST_BLOCK = 64
_BLOCK_GROWTH = 4
_TOKENS_A_BLOCK = 1 << 18
_ROUNDING = 1e-6  # Sifting may let too much through, but never too little.


class Shard:
    def __init__(self, sequences: Sequences, postings: Postings, live: NDArray[np.bool_]) -> None:
        self.sequences, self.postings, self.live = sequences, postings, live
        self.size = int(np.count_nonzero(live))
        self._highest_key = int(sequences.keys.max())
        self._shortest = sequences.lengths[::ROW].astype(np.float64)  # of each row

    @classmethod
    def of(cls, sequences: Sequences) -> "Shard":
        return cls(sequences, Postings.of(sequences), np.ones(len(sequences), dtype=np.bool_))

    def remove(self, keys: Integers) -> None:
        # The key of a new unit is beyond them all, which spares the search.
        if len(keys := keys[keys <= self._highest_key]):
            self.live &= ~np.isin(self.sequences.keys, keys)
            self.size = int(np.count_nonzero(self.live))

    def search(self, ranking: Ranking) -> None:
        first, end = self._rows(ranking.length, ranking.floor)
        counts = self.postings.count_shared(ranking.terms, first, end)
        longer = np.maximum(self._shortest[first:end], ranking.length)
        # No slot of a row has a higher bound than this, so most rows need no second look.
        row_bounds = counts.max(axis=1) / longer
        highest, done = row_bounds.max(initial=0), np.inf
        for step in (*_LEVELS, 0):
            level = max(step, ranking.floor)
            if level >= done:
                return
            if level <= highest:
                rows = (row_bounds >= level).nonzero()[0]
                shared = counts[rows]
                needed = np.ceil(longer[rows] * level - _ROUNDING).astype(counts.dtype)
                places = (shared >= needed[:, None]).ravel().nonzero()[0]
                slots = (first + rows[places // ROW]) * ROW + places % ROW
                slots = slots[: slots.searchsorted(len(self.live))]  # The last row is padded.
                lengths = np.maximum(self.sequences.lengths[slots], ranking.length)
                bounds = shared.take(places[: len(slots)]) / lengths
                new = (bounds >= level) & (bounds < done) & self.live[slots]
                self._score(ranking, slots[new], bounds[new])
            done = level

    def _rows(self, length: int, similarity: float) -> tuple[int, int]:
        """The rows that hold every sequence of a length that can reach the similarity."""
        longest = length / similarity if similarity > 0 else np.inf
        start, stop = self._shortest.searchsorted([length * similarity - _ROUNDING, longest + _ROUNDING])
        return max(int(start) - 1, 0), int(stop)

    def _score(self, ranking: Ranking, slots: Integers, bounds: Floats) -> None:
        size = max(_FIRST_BLOCK, ranking.limit)
        while len(slots):
            hopeful = ranking.admits(bounds, self.sequences.ages[slots])
            slots, bounds = slots[hopeful], bounds[hopeful]
            if not len(slots):
                return
            size = min(size, _TOKENS_A_BLOCK // int(self.sequences.lengths[slots[-1]] + 1) + 1)
            if len(slots) <= 2 * size:
                ranking.score(self.sequences, slots)
                return
            highest = np.zeros(len(slots), dtype=np.bool_)
            highest[np.argpartition(-bounds, size)[:size]] = True
            ranking.score(self.sequences, slots[highest])
            slots, bounds = slots[~highest], bounds[~highest]
            size *= _BLOCK_GROWTH
