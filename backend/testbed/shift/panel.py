"""The systems under study, scored one by one and pooled."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from backend.testbed.scoring import Scorer
from backend.testbed.testset import Output, TestSet
from nat_core.evaluation.significance import LEVEL, resample

POOLED = "pooled"
DAGGER = "†"


class Panel(Scorer):
    def __init__(
        self,
        test_set: TestSet,
        outputs: Sequence[Output],
        metrics: Sequence[str] = (),
        back_translated: Collection[str] = (),
    ) -> None:
        super().__init__(test_set, outputs, metrics)
        self.test_set, self.back_translated = test_set, back_translated
        self.systems = [output.system for output in outputs]
        self.whole = POOLED if len(outputs) > 1 else self.systems[0]
        if len(outputs) > 1:
            # All their translations as one corpus, which is not the mean of their scores.
            each = [*self._statistics.values()]
            self._statistics[POOLED] = {
                metric: replace(first, counts=np.sum([other[metric].counts for other in each], axis=0))
                for metric, first in each[0].items()
            }

    def label(self, system: str) -> str:
        return f"{system} {DAGGER}" if system in self.back_translated else system

    def bleu(self, system: str, positions: Sequence[int]) -> float:
        return self._statistics[system]["bleu"].of(positions).score

    def interval(self, system: str, positions: Sequence[int]) -> tuple[float, float]:
        """Of BLEU, at 95%."""
        scores = resample(self._statistics[system]["bleu"].of(positions))
        low, high = np.quantile(scores, [LEVEL / 2, 1 - LEVEL / 2])
        return float(low), float(high)

    def groups(self, key: str, directions: Collection[str] = ()) -> dict[str, list[int]]:
        """The positions for each value of `key`, of segments in those directions if any are given."""
        groups: dict[str, list[int]] = {}
        for at, case in enumerate(self.test_set.cases):
            if key in case.metadata and (not directions or case.metadata.get("direction") in directions):
                groups.setdefault(case.metadata[key], []).append(at)
        return dict(sorted(groups.items()))

    def curve(self, system: str, key: str, directions: Collection[str] = ()) -> dict[str, float]:
        return {value: self.bleu(system, found) for value, found in self.groups(key, directions).items()}
