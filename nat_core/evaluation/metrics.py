"""Metrics as statistics of each segment, so that any slice or resample is scored by adding rows up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

Counts = NDArray[np.float64]
LABELS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "comet": "COMET"}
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
    """`name` is bleu, chrf or ter. `language` is the references', and chooses the tokenizer."""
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
    """Of the hypotheses and the references, in BLEU's tokens."""
    sums = bleu.counts.sum(0)
    return int(sums[0]), int(sums[1])


def _metric(name: str, language: str) -> Metric:
    unspaced = language in ("zh", "ja", "th", "km", "lo", "my")
    if name == "bleu":
        # sacreBLEU's Japanese tokenizer needs MeCab and a dictionary; characters need nothing.
        return BLEU(force=True, tokenize="zh" if language == "zh" else "char" if unspaced else "13a")
    return CHRF() if name == "chrf" else TER(normalized=unspaced, asian_support=unspaced)
