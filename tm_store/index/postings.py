"""Which slots hold each term, and how many terms each slot shares with a query.

A term is a token's k-th occurrence, so that counting shared terms intersects multisets. Rare terms have a
list of slots. Frequent ones have a bit for every slot, and are summed 64 slots at a time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tm_store.index.sequences import Integers, Sequences

Bits = NDArray[np.uint64]

ROW = 512  # Slots are counted in whole rows of this many, a multiple of 64.
_FREQUENT = 1 / 80  # of the slots
_OCCURRENCE_BITS = 24


@dataclass(frozen=True)
class Postings:
    rare_terms: Integers  # sorted
    rare_starts: Integers  # of each one's slots, and the end of the last
    rare_slots: Integers
    frequent_terms: Integers  # sorted
    frequent_bits: Bits  # [terms, slots / 64]

    @classmethod
    def of(cls, sequences: Sequences) -> "Postings":
        terms, sizes = _census(sequences)
        frequent = sizes > max(_FREQUENT * len(sequences), ROW / 4)
        starts = np.concatenate(([0], np.cumsum(sizes[~frequent])))
        bits = np.zeros((np.count_nonzero(frequent), -(-len(sequences) // ROW) * ROW // 64), dtype=np.uint64)
        postings = cls(terms[~frequent], starts, np.empty(starts[-1], dtype=np.int32), terms[frequent], bits)
        postings._fill(sequences)
        return postings

    def _fill(self, sequences: Sequences) -> None:
        free = self.rare_starts[:-1].copy()
        for terms, sizes, slots in _inverted(sequences):
            rows, frequent = find(self.frequent_terms, terms)
            in_bits = np.repeat(frequent, sizes)
            place = np.repeat(rows, sizes[frequent]) * self.frequent_bits.shape[1] * 64 + slots[in_bits]
            values = (1 << (place & 7)).astype(np.uint8)
            np.add.at(self.frequent_bits.reshape(-1).view(np.uint8), place >> 3, values)
            rows, _ = find(self.rare_terms, terms)
            sizes, slots = sizes[~frequent], slots[~in_bits]
            shifts = free[rows] - np.cumsum(sizes) + sizes
            self.rare_slots[np.repeat(shifts, sizes) + np.arange(len(slots))] = slots
            free[rows] += sizes

    def count_shared(self, terms: Integers, first_row: int, end_row: int) -> Integers:
        """How many of the terms each slot of these rows holds. [rows, ROW]"""
        kind = np.min_scalar_type(len(terms) + 1)
        counts = np.zeros(self.frequent_bits.shape[1] * 64, dtype=kind)
        window = counts[first_row * ROW : end_row * ROW]
        bits = self.frequent_bits[:, first_row * ROW // 64 : end_row * ROW // 64]
        for digit in reversed(_binary_sum([bits[row] for row in find(self.frequent_terms, terms)[0]])):
            window += window
            window += np.unpackbits(digit.view(np.uint8), bitorder="little")
        rows, _ = find(self.rare_terms, terms)
        spans = zip(self.rare_starts[rows].tolist(), self.rare_starts[rows + 1].tolist(), strict=True)
        if slots := [self.rare_slots[start:end] for start, end in spans]:
            np.add.at(counts, np.concatenate(slots, dtype=np.intp), kind.type(1))
        return window.reshape(-1, ROW)


def terms_of(symbols: Sequence[int]) -> Integers:
    seen: dict[int, int] = {}
    terms = []
    for symbol in symbols:
        occurrence = seen[symbol] = seen.get(symbol, -1) + 1
        terms.append(symbol << _OCCURRENCE_BITS | occurrence)
    return np.array(terms, dtype=np.int64)


def find(ordered: Integers, values: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """The places in `ordered` of the values that are there, and which values those are."""
    places = ordered.searchsorted(values)
    there = ordered.searchsorted(values, "right") > places
    return places[there], there


def _binary_sum(addends: list[Bits]) -> list[Bits]:
    """Add up bits position by position, as a circuit of adders does. The lowest digit comes first."""
    digits = []
    while addends:
        total, carries = addends.pop(), []
        while addends:
            other = addends.pop()
            carry, total = total & other, total ^ other
            if addends:
                other = addends.pop()
                carry |= total & other
                total ^= other
            carries.append(carry)
        digits.append(total)
        addends = carries
    return digits


def _census(sequences: Sequences) -> tuple[Integers, Integers]:
    """Every term, in order, and how many slots hold it."""
    terms: Integers = np.empty(0, dtype=np.int64)
    sizes: Integers = np.empty(0, dtype=np.int64)
    for some, their_sizes, _ in _inverted(sequences):
        places, known = find(terms, some)
        sizes[places] += their_sizes[known]
        places = terms.searchsorted(some[~known])
        terms, sizes = np.insert(terms, places, some[~known]), np.insert(sizes, places, their_sizes[~known])
    return terms, sizes


def _inverted(sequences: Sequences) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Chunk by chunk: its terms in order, how many slots hold each, and those slots, term after term."""
    for start, end in sequences.chunks():
        symbols = sequences.symbols[sequences.offsets[start] : sequences.offsets[end]].astype(np.int64)
        pairs = np.sort(symbols << 32 | np.repeat(np.arange(start, end), sequences.lengths[start:end]))
        firsts, repeats = _runs(pairs)
        terms = pairs >> 32 << _OCCURRENCE_BITS | np.arange(len(pairs)) - np.repeat(firsts, repeats)
        order = np.argsort(terms)
        terms = terms[order]
        firsts, sizes = _runs(terms)
        yield terms[firsts], sizes, pairs[order] & 0xFFFFFFFF


def _runs(ordered: Integers) -> tuple[Integers, Integers]:
    """The start and the length of each run of equal values, none of which is negative."""
    firsts = np.flatnonzero(np.diff(ordered, prepend=-1))
    return firsts, np.diff(firsts, append=len(ordered))
