"""Token sequences in a few flat arrays. A token is a number, its symbol; a slot is a sequence's place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer]

# Work on all the tokens goes by this many at a time, so that its scratch arrays stay small.
_TOKENS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Sequences:
    keys: Integers
    ages: Integers  # higher is newer
    marks: Integers
    lengths: Integers
    symbols: Integers  # of each sequence in turn

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def offsets(self) -> Integers:
        """Where each sequence starts in `symbols`, and where the last one ends."""
        offsets = np.zeros(len(self) + 1, dtype=np.int64)
        np.cumsum(self.lengths, out=offsets[1:])
        return offsets

    def chunks(self) -> Iterator[tuple[int, int]]:
        """Runs of slots that cover them all, each with a moderate number of tokens."""
        cuts = np.searchsorted(self.offsets, np.arange(_TOKENS_AT_ONCE, self.offsets[-1], _TOKENS_AT_ONCE))
        return pairwise(sorted({0, *cuts.tolist(), len(self)}))

    def positions(self, slots: Integers) -> Integers:
        """Where the tokens of these slots are in `symbols`, one slot after another."""
        lengths = self.lengths[slots]
        ends = np.cumsum(lengths)
        shifts: Integers = np.repeat(self.offsets[slots] - ends + lengths, lengths)
        return shifts + np.arange(len(shifts))


def by_length(parts: Sequence[tuple[Sequences, NDArray[np.bool_]]]) -> Sequences:
    """The chosen slots of all the parts together, shortest first."""

    def joined(field: str) -> Integers:
        values: Integers = np.concatenate([getattr(part, field)[chosen] for part, chosen in parts])
        narrow = values.astype(np.int32)
        return narrow if np.array_equal(narrow, values) else values

    order = np.argsort(joined("lengths"), kind="stable")
    keys, ages, marks, lengths = (joined(field)[order] for field in ("keys", "ages", "marks", "lengths"))
    highest = max(int(part.symbols.max(initial=0)) for part, _ in parts)
    symbols = np.zeros(max(lengths.sum(), 1), dtype=np.min_scalar_type(highest))  # `take` needs one
    result = Sequences(keys, ages, marks, lengths, symbols)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    done = 0
    for part, chosen in parts:
        for start, end in part.chunks():
            slots = start + np.flatnonzero(chosen[start:end])
            moved = result.positions(places[done : done + len(slots)])
            symbols[moved] = part.symbols[part.positions(slots)]
            done += len(slots)
    return result
