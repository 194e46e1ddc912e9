"""BLEU and chrF by similarity band, beside those of the raw match."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from nat_core.evaluation.metrics import WORSE_BY, measure
from nat_core.model.example import CLOSE_ABOVE


def band(similarity: float) -> str:
    return "close" if similarity > CLOSE_ABOVE else "fair" if similarity >= 0.4 else "none"


@dataclass(frozen=True)
class Result:
    """One segment's translation, with its reference and the raw match."""

    band: str
    hypothesis: str
    reference: str
    match: str

    @cached_property
    def chrf(self) -> float:
        return measure("chrf", [self.hypothesis], [self.reference]).score

    @cached_property
    def gain(self) -> float:
        """The chrF that it gains over the raw match."""
        return self.chrf - measure("chrf", [self.match], [self.reference]).score


def score(results: Sequence[Result], language: str = "") -> dict[str, float]:
    """BLEU and chrF of the translations and of the raw matches, as a model's `scores.json` holds them."""
    references = [result.reference for result in results]
    hypotheses, matches = [result.hypothesis for result in results], [result.match for result in results]
    figures = {
        "bleu": measure("bleu", hypotheses, references, language).score,
        "chrf": measure("chrf", hypotheses, references).score,
        "copy_bleu": measure("bleu", matches, references, language).score,
        "copy_chrf": measure("chrf", matches, references).score,
        "equal_percent": 100
        * sum(result.hypothesis == result.reference for result in results)
        / len(results),
        "worse_percent": 100 * sum(result.gain < -WORSE_BY for result in results) / len(results),
    }
    return {"segments": len(results)} | {name: round(value, 2) for name, value in figures.items()}


def score_bands(results: Sequence[Result], language: str = "") -> dict[str, dict[str, float]]:
    bands = {
        name: [r for r in results if name in (r.band, "all")] for name in ("close", "fair", "none", "all")
    }
    return {name: score(members, language) for name, members in bands.items() if members}


def calibration_error(predictions: Sequence[tuple[float, bool]], bins: int = 10) -> float:
    """The expected calibration error: how far confidence is from the share that is right, over equal bins."""
    gaps = [0.0] * bins
    for confidence, right in predictions:
        gaps[min(bins - 1, int(confidence * bins))] += confidence - right
    return sum(map(abs, gaps)) / max(1, len(predictions))
