"""Every metric, as statistics of each segment: any slice or resample is scored by adding rows up."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

Counts = NDArray[np.float64]
LABELS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "comet": "COMET"}
WORSE_BY = 5.0  # chrF points under the raw match, at which a repair counts as bad
_TOKEN = re.compile(r"\w+|[^\w\s]")
_CHUNK = 256  # sacreBLEU holds the n-grams of every reference that it is given


@dataclass(frozen=True)
class Statistics:
    counts: Counts  # [segments, statistics]
    formula: Callable[[Counts], float]  # of the counts summed over segments
    signature: str = ""
    lower_is_better: bool = False

    @property
    def score(self) -> float:
        return self.formula(self.counts.sum(0))

    def of(self, segments: Sequence[int]) -> "Statistics":
        return replace(self, counts=self.counts[list(segments)])


def measure(
    name: str, hypotheses: Sequence[str], references: Sequence[str], language: str = ""
) -> Statistics:
    """Measures bleu, chrf or ter. `language` is the references', and chooses the tokenizer."""
    metric = _metric(name, language.lower().split("-")[0])
    rows = []
    # sacreBLEU's own significance tests stand on these two methods, which have no public equivalent.
    for at in range(0, len(references), _CHUNK):
        rows += metric._extract_corpus_statistics(
            hypotheses[at : at + _CHUNK], [references[at : at + _CHUNK]]
        )
    return Statistics(
        np.array(rows, dtype=np.float64),
        lambda sums: float(metric._compute_score_from_stats(sums.tolist()).score),
        str(metric.get_signature()),
        lower_is_better=name == "ter",
    )


def ratio(parts: Sequence[tuple[float, float]], scale: float = 1.0, signature: str = "") -> Statistics:
    """The sum of the segments' numerators over the sum of their denominators."""
    return Statistics(
        np.array(parts, dtype=np.float64),
        lambda sums: float(scale * sums[0] / sums[1]) if sums[1] else 0.0,
        signature,
    )


def lengths(bleu: Statistics) -> tuple[int, int]:
    """The lengths of the hypotheses and the references, in BLEU's tokens."""
    sums = bleu.counts.sum(0)
    return int(sums[0]), int(sums[1])


def unrelated_rate(
    hypotheses: Sequence[str], references: Sequence[str], matches: Sequence[str]
) -> Statistics:
    """Of the match's tokens that the reference lacks, the percentage that the hypothesis has all the same."""
    parts = []
    for texts in zip(hypotheses, references, matches, strict=True):
        hypothesis, reference, match = (Counter(_TOKEN.findall(text)) for text in texts)
        unrelated = Counter({token: times for token, times in match.items() if token not in reference})
        parts.append(((unrelated & hypothesis).total(), unrelated.total()))
    return ratio(parts, 100)


def shares(
    chrf: Statistics, references: Sequence[str], matches: Sequence[str]
) -> tuple[Statistics, Statistics]:
    """Of the segments with a match, the percentages whose `chrf` is clearly over it, and clearly under."""
    raw = measure("chrf", matches, references)
    gains = [chrf.formula(own) - raw.formula(its) for own, its in zip(chrf.counts, raw.counts, strict=True)]
    cases = [(gain if match else 0.0, bool(match)) for gain, match in zip(gains, matches, strict=True)]
    return (
        ratio([(gain > WORSE_BY, counted) for gain, counted in cases], 100),
        ratio([(gain < -WORSE_BY, counted) for gain, counted in cases], 100),
    )


def _metric(name: str, language: str) -> Metric:
    unspaced = language in ("zh", "ja", "th", "km", "lo", "my")
    if name == "bleu":
        # sacreBLEU's Japanese tokenizer needs MeCab and a dictionary; characters need nothing.
        return BLEU(force=True, tokenize="zh" if language == "zh" else "char" if unspaced else "13a")
    return CHRF() if name == "chrf" else TER(normalized=unspaced, asian_support=unspaced)


# Paired bootstrap resampling (Koehn, 2004): could a difference be the luck of the test set?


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
    """Tests a system against a baseline.

    `resampled` is `resample(system) - resample(baseline)`, if the caller has it already.
    """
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
