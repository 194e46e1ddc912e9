"""BLEU and chrF by similarity band, beside those of the raw match."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from nat_core.evaluation.metrics import Statistics, measure, ratio

# BLEU and chrF by similarity band, beside those of the raw match.


WORSE_BY = 5.0  # chrF points under the raw match, at which a repair counts as bad


def band(similarity: float) -> str:
    return "close" if similarity > 0.6 else "fair" if similarity >= 0.4 else "none"


@dataclass(frozen=True)
class Result:
    band: str
    hypothesis: str
    reference: str
    match: str

    @cached_property
    def chrf(self) -> float:
        return float(CHRF().sentence_score(self.hypothesis, [self.reference]).score)

    @cached_property
    def gain(self) -> float:
        """In chrF, over the raw match."""
        return self.chrf - float(CHRF().sentence_score(self.match, [self.reference]).score)


def score(results: Sequence[Result]) -> dict[str, float]:
    references = [[result.reference for result in results]]
    hypotheses, matches = [result.hypothesis for result in results], [result.match for result in results]
    figures = {
        "bleu": BLEU(force=True).corpus_score(hypotheses, references).score,
        "chrf": CHRF().corpus_score(hypotheses, references).score,
        "copy_bleu": BLEU(force=True).corpus_score(matches, references).score,
        "copy_chrf": CHRF().corpus_score(matches, references).score,
        "equal_percent": 100
        * sum(result.hypothesis == result.reference for result in results)
        / len(results),
        "worse_percent": 100 * sum(result.gain < -WORSE_BY for result in results) / len(results),
    }
    return {"segments": len(results)} | {name: round(value, 2) for name, value in figures.items()}


def score_bands(results: Sequence[Result]) -> dict[str, dict[str, float]]:
    bands = {
        name: [r for r in results if name in (r.band, "all")] for name in ("close", "fair", "none", "all")
    }
    return {name: score(members) for name, members in bands.items() if members}


def calibration_error(predictions: Sequence[tuple[float, bool]], bins: int = 10) -> float:
    """The expected calibration error: how far confidence is from the share that is right, over equal bins."""
    gaps = [0.0] * bins
    for confidence, right in predictions:
        gaps[min(bins - 1, int(confidence * bins))] += confidence - right
    return sum(map(abs, gaps)) / max(1, len(predictions))


# What a translation took from its match, and whether it improved on it.


_TOKEN = re.compile(r"\w+|[^\w\s]")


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
