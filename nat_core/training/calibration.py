"""Fits the confidence, and the threshold under which the raw match is offered, on held-out trials."""

from collections.abc import Sequence

import numpy

from nat_core.decoding.confidence import Features, probability
from nat_core.evaluation.metrics import WORSE_BY
from nat_core.evaluation.scores import calibration_error
from nat_core.evaluation.trials import Trial
from nat_core.model.config import Calibration

USABLE_CHRF = 60.0  # with no match to compare with, confidence is the chance of reaching this
_PULL = 2.0  # toward the earlier weights, so that a small memory cannot overfit them
_CHRF_COST = 0.1  # the mean chrF that taking repairs back may cost
_HIGHEST_THRESHOLD = 0.9
_ENOUGH = 200  # repairs from which to choose a threshold

Labelled = list[tuple[Features, bool]]


def calibrate(trials: Sequence[Trial], earlier: Calibration | None) -> Calibration:
    earlier = earlier or Calibration({}, {}, {}, 0.0)
    edits, repairs, scratch = _labelled(trials)
    weights = logistic(repairs, earlier.repair)
    threshold = _threshold(trials, weights) if len(repairs) >= _ENOUGH else earlier.threshold
    return Calibration(logistic(edits, earlier.edit), weights, logistic(scratch, earlier.scratch), threshold)


def calibration_scores(trials: Sequence[Trial], calibration: Calibration) -> dict[str, float]:
    weights = {"edit": calibration.edit, "repair": calibration.repair, "scratch": calibration.scratch}
    figures = {
        f"{name}_error": calibration_error([(probability(weights[name], x), y) for x, y in labelled])
        for name, labelled in zip(weights, _labelled(trials), strict=True)
    }
    judged = [
        (probability(calibration.repair, t.features) < calibration.threshold, t.result.gain < -WORSE_BY, t)
        for t in trials
        if t.features and t.result.match
    ]
    bad = sum(is_bad for _, is_bad, _ in judged)
    figures |= {
        "threshold": calibration.threshold,
        "repairs": len(judged),
        "bad": bad,
        "bad_caught": sum(low and is_bad for low, is_bad, _ in judged),
        "bad_withdrawn": sum(low and is_bad and trial.can_withdraw for low, is_bad, trial in judged),
        "others_caught": sum(low and not is_bad for low, is_bad, _ in judged),
    }
    return {name: round(value, 3) for name, value in figures.items()}


def _labelled(trials: Sequence[Trial]) -> tuple[Labelled, Labelled, Labelled]:
    modelled = [(trial.features, trial) for trial in trials if trial.features]
    return (
        [edit for _, trial in modelled for edit in trial.edits],
        [(features, t.result.gain >= -WORSE_BY) for features, t in modelled if t.result.match],
        [(features, t.result.chrf >= USABLE_CHRF) for features, t in modelled if not t.result.match],
    )


def logistic(labelled: Labelled, earlier: dict[str, float]) -> dict[str, float]:
    """Fits a logistic model by Newton's method, in half steps since a whole one can overshoot."""
    if not labelled:
        return earlier
    names = [*labelled[0][0]]
    x = numpy.array([[features[name] for name in names] for features, _ in labelled])
    y = numpy.array([label for _, label in labelled], dtype=float)
    prior = numpy.array([earlier.get(name, 0.0) for name in names])
    weights = numpy.zeros(len(names))
    for _ in range(40):
        p = 1 / (1 + numpy.exp(-(x @ weights).clip(-30, 30)))
        curvature = (x.T * (p * (1 - p))) @ x + _PULL * numpy.eye(len(names))
        weights -= 0.5 * numpy.linalg.solve(curvature, x.T @ (p - y) + _PULL * (weights - prior))
    return {name: round(float(weight), 4) for name, weight in zip(names, weights, strict=True)}


def _threshold(trials: Sequence[Trial], weights: dict[str, float]) -> float:
    """The highest at which the repairs taken back had gained next to nothing in all."""
    gains = sorted(
        (probability(weights, t.features), t.result.gain) for t in trials if t.features and t.can_withdraw
    )
    allowed, lost, threshold = _CHRF_COST * sum(bool(t.result.match) for t in trials), 0.0, 0.0
    for confidence, gain in gains:
        if lost <= allowed:
            threshold = confidence
        lost += gain
    return round(min(threshold, _HIGHEST_THRESHOLD), 3)
