"""Paired bootstrap resampling (Koehn, 2004): could a difference be the luck of the test set?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nat_core.evaluation.metrics import Counts, Statistics

RESAMPLES = 1000
LEVEL = 0.05
MIN_SEGMENTS = 20  # resamples of fewer are so alike that any difference looks sure
_SEED = 12345


@dataclass(frozen=True)
class Difference:
    """A system's score less its baseline's, with a 95% interval and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p: float
    verdict: Literal["better", "worse", "inconclusive"]


def resample(statistics: Statistics) -> Counts:
    """The score of each resample. The seed is fixed, so all systems meet the same draws of a slice."""
    size, random = len(statistics.counts), np.random.default_rng(_SEED)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(RESAMPLES))
    return np.array([statistics.formula(times @ statistics.counts) for times in draws])


def compare(system: Statistics, baseline: Statistics, resampled: Counts | None = None) -> Difference:
    """`resampled` is `resample(system) - resample(baseline)`, if the caller has it already."""
    gaps = resample(system) - resample(baseline) if resampled is None else resampled
    observed = system.score - baseline.score
    # Centred, the gaps are what chance alone would give. Ties count, or equal outputs would differ.
    p = float((np.abs(gaps - gaps.mean()) >= abs(observed) - 1e-9).sum() + 1) / (RESAMPLES + 1)
    low, high = map(float, np.quantile(gaps, [LEVEL / 2, 1 - LEVEL / 2]))
    if p >= LEVEL or low <= 0 <= high or len(system.counts) < MIN_SEGMENTS:
        return Difference(observed, low, high, p, "inconclusive")
    return Difference(
        observed, low, high, p, "better" if (observed < 0) == system.lower_is_better else "worse"
    )
