"""One row's log-probabilities, read with as few waits for the device as can be."""

from collections.abc import Iterator
from math import exp

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


class Scores:
    """The best token at each place is fetched at once. Mostly it is the expected one, and will do."""

    def __init__(self, scores: Tensor) -> None:
        self._scores = scores
        self._fetched: dict[int, NDArray[np.float32]] = {}
        if scores.is_cpu:
            self._fetched = dict(enumerate(scores.numpy()))
            self.best = [int(place.argmax()) for place in self._fetched.values()]
        else:
            top = scores.max(1)
            ids, self._top = torch.stack([top.indices.float(), top.values]).tolist()
            self.best = [*map(int, ids)]

    def of(self, at: int, token_id: int) -> float:
        if at not in self._fetched and token_id == self.best[at]:
            return float(self._top[at])
        return float(self.place(at)[token_id])

    def place(self, at: int) -> NDArray[np.float32]:
        if at not in self._fetched:
            self._fetched[at] = self._scores[at].cpu().numpy()
        return self._fetched[at]

    def near(self, at: int, reach: float, most: int) -> list[int]:
        """The likeliest ids whose log-probability is within `reach` of the best, best first."""
        floor = self.of(at, self.best[at]) - reach
        if 1 - exp(floor + reach) < exp(floor):  # All the others together have less.
            return [self.best[at]]
        place = self.place(at)
        near = np.flatnonzero(place > floor)
        return [*near[np.argsort(-place[near])[:most]].tolist()]

    def ranked(self, at: int, most: int) -> Iterator[int]:
        """The likeliest ids, best first. The others are sorted only if the first is turned down."""
        yield self.best[at]
        place = self.place(at)
        top = np.argpartition(-place, min(most, len(place)) - 1)[:most]
        yield from (i for i in top[np.argsort(-place[top])].tolist() if i != self.best[at])
