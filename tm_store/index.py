"""An exact top-k index for word edit distance.

Two segments cannot be more similar than their shared tokens over the longer length. Postings give that
bound for every segment at once. Candidates are then scored in falling order of it, until it drops under
the k-th best similarity, so the answer is that of a full scan.
"""

import sys
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

_UNSEEN = 0  # The symbol of every query token that no segment holds.
_FIRST_BLOCK = 48
_BLOCK_GROWTH = 4
_SLOTS_WORTH_COMPACTING = 1024

# One character a token is rapidfuzz's fastest input. Past Unicode's last one it takes the numbers instead.
_Spelling = str | tuple[int, ...]


class Hit(NamedTuple):
    key: int
    similarity: float


class FuzzyIndex:
    """Token sequences by key. The last one added is the newest. Callers must not share it unlocked."""

    def __init__(self) -> None:
        self._symbols: dict[str, int] = {}
        self._clear_slots()

    def _clear_slots(self) -> None:
        # A slot is a position in these arrays. They only grow, so a higher slot is a newer segment.
        self._slots: dict[int, int] = {}
        self._keys = array("q")
        self._lengths = array("i")
        self._live = bytearray()
        self._spellings: list[_Spelling] = []
        self._postings: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))

    def __len__(self) -> int:
        return len(self._slots)

    def add(self, key: int, tokens: Sequence[str]) -> None:
        """Insert a segment as the newest, replacing any under the same key."""
        self.remove(key)
        symbols = self._symbols
        self._append(key, [symbols.setdefault(token, len(symbols) + 1) for token in tokens])

    def remove(self, key: int) -> None:
        """Forget a segment, if it is there."""
        slot = self._slots.pop(key, None)
        if slot is None:
            return
        self._live[slot] = False
        if len(self._keys) >= max(_SLOTS_WORTH_COMPACTING, 2 * len(self._slots)):
            self._compact()

    def search(
        self, tokens: Sequence[str], limit: int, min_similarity: float = 0.0, exclude: Collection[int] = ()
    ) -> list[Hit]:
        """The `limit` most similar segments, newest first among ties. An empty query finds nothing."""
        if not tokens or limit <= 0 or not self._slots:
            return []
        symbols = [self._symbols.get(token, _UNSEEN) for token in tokens]
        query = [_spell(symbols)]
        longer = np.maximum(np.frombuffer(self._lengths, dtype=np.intc), len(symbols))
        bounds = self._count_shared(symbols) / longer
        pending = np.flatnonzero((bounds >= min_similarity) & np.frombuffer(self._live, dtype=np.bool_))

        best: list[tuple[float, int]] = []  # (similarity, slot), best first
        size = max(_FIRST_BLOCK, limit)
        while pending.size:
            block, pending = _split_highest(pending, bounds, size)
            spellings = [self._spellings[slot] for slot in block.tolist()]
            distances = cdist(query, spellings, scorer=Levenshtein.distance, dtype=np.int32)[0]
            similarities = (longer[block] - distances) / longer[block]
            good = similarities >= (best[-1][0] if len(best) == limit else min_similarity)
            scored = zip(similarities[good].tolist(), block[good].tolist(), strict=True)
            best += [(value, slot) for value, slot in scored if self._keys[slot] not in exclude]
            best = sorted(best, reverse=True)[:limit]
            if len(best) == limit:
                # What can only tie with the k-th best must also be newer than it.
                floor, floor_slot = best[-1]
                left = bounds[pending]
                pending = pending[(left > floor) | ((left == floor) & (pending > floor_slot))]
            size *= _BLOCK_GROWTH
        return [Hit(self._keys[slot], value) for value, slot in best]

    def _count_shared(self, symbols: Sequence[int]) -> NDArray[np.intp]:
        """For each slot, the size of the multiset intersection of its tokens with the query's."""
        postings = [self._postings[term] for term in _terms(symbols) if term in self._postings]
        return np.bincount(np.frombuffer(b"".join(postings), dtype=np.intc), minlength=len(self._keys))

    def _append(self, key: int, symbols: Sequence[int]) -> None:
        slot = self._slots[key] = len(self._keys)
        self._keys.append(key)
        self._lengths.append(len(symbols))
        self._live.append(True)
        self._spellings.append(_spell(symbols))
        for term in _terms(symbols):
            self._postings[term].append(slot)

    def _compact(self) -> None:
        """Drop the slots of removed segments, which every search would otherwise go on counting."""
        kept = [(key, self._spellings[slot]) for key, slot in self._slots.items()]
        self._clear_slots()
        for key, spelling in kept:
            self._append(key, list(map(ord, spelling)) if isinstance(spelling, str) else spelling)


def _spell(symbols: Sequence[int]) -> _Spelling:
    return "".join(map(chr, symbols)) if max(symbols, default=0) <= sys.maxunicode else tuple(symbols)


def _terms(symbols: Sequence[int]) -> Iterator[int]:
    """One number for each (token, k-th occurrence), so that counting postings intersects multisets."""
    seen: dict[int, int] = {}
    for symbol in symbols:
        occurrence = seen[symbol] = seen.get(symbol, -1) + 1
        yield occurrence << 32 | symbol


def _split_highest(
    slots: NDArray[np.intp], bounds: NDArray[np.float64], size: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The `size` slots with the highest bounds, and the rest."""
    if slots.size <= size:
        return slots, slots[:0]
    ordered = slots[np.argpartition(-bounds[slots], size)]
    return ordered[:size], ordered[size:]
