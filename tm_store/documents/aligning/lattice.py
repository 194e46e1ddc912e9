"""The chance of each pairing of sentences, over all the ways through two documents that lie in a band.

A cell (i, j) is the point after i source sentences and j target sentences. A bead, as Gale and Church (1993)
call it, leads from one cell to another, and pairs the sentences between them.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, int]  # how many source sentences and target sentences a bead has
Logs = NDArray[np.float64]
#: For the beads of each shape that end in these rows and columns, how much likelier their text is as a
#: translation than as unrelated text, as a logarithm: [shapes, rows, columns]
Evidence = Callable[[Sequence[Shape], range, range], Logs]

LONGEST = 3  # sentences on one side of a bead

_BLOCK = 8  # rows whose evidence is asked for together
_LEAST_CHANCE = 0.02
# Sentences go unpaired in two ways: here and there, or in a passage, which is rare but then goes on.
_GAP_OPENS = np.log([[1.0], [1e-4]])
_GAP_GOES_ON = np.log([[0.025], [0.49]])


class Bead(NamedTuple):
    source: range
    target: range
    chance: float


class Band(NamedTuple):
    """The first column of each row, and the one after its last."""

    starts: list[int]
    stops: list[int]

    @classmethod
    def around(cls, beads: Sequence[Bead], rows: int, columns: int, reach: int) -> "Band":
        """Within `reach` of the line through the beads, which with none is the diagonal."""
        inner = [bead for bead in beads if bead.source.stop < rows]
        known = [(0, 0), *((bead.source.stop, bead.target.stop) for bead in inner), (rows, columns)]
        line = np.interp(np.arange(-2, rows + 3), [row for row, _ in known], [c for _, c in known]).astype(
            int
        )
        starts, stops = (line[:-4] - reach).clip(0), (line[4:] + reach + 1).clip(max=columns + 1)
        return cls(starts.tolist(), stops.tolist())


def likeliest_beads(band: Band, odds: Mapping[Shape, float], evidence: Evidence) -> list[Bead]:
    """Beads that do not cross, in order. `odds` has each shape's chance before any text is read."""
    lattice = _Lattice(band, odds, evidence)
    chosen: list[Bead] = []
    for bead in sorted(lattice.candidates(), key=lambda bead: -bead.chance):
        at = bisect_left(chosen, bead.source.start, key=lambda bead: bead.source.start)
        follows = at == 0 or _precedes(chosen[at - 1], bead)
        if follows and (at == len(chosen) or _precedes(bead, chosen[at])):
            chosen.insert(at, bead)
    return chosen


def _precedes(one: Bead, other: Bead) -> bool:
    return one.source.stop <= other.source.start and one.target.stop <= other.target.start


class _Lattice:
    """The forward and backward sums. Only the last few rows are held at their full width."""

    def __init__(self, band: Band, odds: Mapping[Shape, float], evidence: Evidence) -> None:
        self._rows = [range(*bounds) for bounds in zip(*band, strict=True)]
        self._shapes = [*odds]
        self._down, self._across = np.array(self._shapes).T[:, :, None]
        self._width = band.stops[-1] + LONGEST  # The spare columns stay empty, and a negative index is one.
        priors = np.log([*odds.values()])[:, None]
        self._scores: list[NDArray[np.float16]] = []
        for first in range(0, len(self._rows), _BLOCK):
            rows = range(first, min(first + _BLOCK, len(self._rows)))
            left = band.starts[first]
            block = evidence(self._shapes, rows, range(left, band.stops[rows[-1]]))
            for row in rows:
                own = block[:, row - first, band.starts[row] - left : band.stops[row] - left]
                self._scores.append((own + priors).astype(np.float16))

    def candidates(self) -> Iterator[Bead]:
        """The likeliest bead that ends in each row."""
        arrivals, total = self._forward()
        onward = np.full((LONGEST + 1, len(self._shapes), self._width), -np.inf)
        gaps, shapes = _Gaps(self._width, -1), np.arange(len(self._shapes))[:, None]
        for row, columns in reversed([*enumerate(self._rows)]):
            places = np.arange(columns.start, columns.stop)
            leaving = _sum(onward[(row + self._down) % len(onward), shapes, places + self._across])
            if row == len(self._rows) - 1:
                leaving[-1] = 0
            rest = gaps.through(leaving, columns)
            slot = onward[row % len(onward)]
            if row + len(onward) < len(self._rows):
                slot[:, _cut(self._rows[row + len(onward)])] = -np.inf
            slot[:, _cut(columns)] = self._scores[row] + rest
            best, shape = arrivals.pop()
            at = int((best + rest).argmax())
            if (chance := float(np.exp(best[at] + rest[at] - total))) >= _LEAST_CHANCE:
                (down, across), column = self._shapes[shape[at]], columns[at]
                yield Bead(range(row - down, row), range(column - across, column), min(chance, 1.0))

    def _forward(self) -> tuple[list[tuple[Logs, NDArray[np.int8]]], float]:
        """For each cell, the weight and the shape of the best bead into it; and the weight of all ways."""
        reached, gaps = np.full((LONGEST + 1, self._width), -np.inf), _Gaps(self._width, 1)
        arrivals = []
        for row, columns in enumerate(self._rows):
            places = np.arange(columns.start, columns.stop)
            each = reached[(row - self._down) % len(reached), places - self._across] + self._scores[row]
            arrivals.append((each.max(0), each.argmax(0).astype(np.int8)))
            arriving = _sum(each)
            if row == 0:
                arriving[0] = 0
            slot = reached[row % len(reached)]
            if row >= len(reached):
                slot[_cut(self._rows[row - len(reached)])] = -np.inf
            slot[_cut(columns)] = gaps.through(arriving, columns)
        return arrivals, float(slot[columns[-1]])


class _Gaps:
    """Carries weights over unpaired sentences, from row to row and along each in the direction `step`."""

    def __init__(self, width: int, step: int) -> None:
        self._last, self._step = np.full((len(_GAP_OPENS), width), -np.inf), step

    def through(self, weights: Logs, columns: range) -> Logs:
        # A band only moves on, so a column that this row has and the last one lacked is still empty.
        held = self._last[:, _cut(columns)]
        entering = np.logaddexp(weights + _GAP_OPENS, held + _GAP_GOES_ON)[:, :: self._step]
        slope = _GAP_GOES_ON * np.arange(len(columns))
        held[:, :: self._step] = np.logaddexp.accumulate(entering - slope, axis=1) + slope
        return _sum(held)


def _sum(logs: Logs) -> Logs:
    summed: Logs = np.logaddexp.reduce(logs, axis=0)
    return summed


def _cut(columns: range) -> slice:
    return slice(columns.start, columns.stop)
