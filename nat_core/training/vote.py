"""Fits the weights of the matches' vote, on units that the model has not been trained on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy

from nat_core.decoding import heads
from nat_core.decoding.job import Job
from nat_core.decoding.runtime import Runtime, Scores
from nat_core.decoding.vote import CANDIDATES, REACH, Vote
from nat_core.model.example import Example

_PULL = 3.0  # toward no vote at all


class Hesitation(NamedTuple):
    candidates: list[dict[str, float]]  # the features of each
    right: int  # the place of the reference's token


def hesitations(runtime: Runtime, examples: Iterable[Example]) -> Iterator[Hesitation]:
    """Along each reference, wherever the model has its token and at least one other within reach."""
    vocabulary = runtime.vocabulary
    for example in (example for example in examples if example.matches):
        job, encoder_output = Job(example, vocabulary), runtime.encode([example])
        heads.delete(encoder_output, {0: job}, runtime.config.tuning.delete_above)
        ids = [token.id for token in vocabulary.sentence(example.reference)]
        vote, scores, history = (
            Vote(job),
            Scores(encoder_output.force_decode(0, [ids])[0]),
            [vocabulary.start],
        )
        for at, right in enumerate([*ids, vocabulary.end]):
            near = scores.near(at, REACH, CANDIDATES)
            if len(near) > 1 and right in near:
                yield Hesitation(
                    [vote.features(history, i, scores.of(at, i)) for i in near], near.index(right)
                )
            history.append(right)


def fit_vote(seen: Sequence[Hesitation]) -> dict[str, float]:
    """Newton's method on the softmax over each hesitation's candidates."""
    names = sorted({name for hesitation in seen for features in hesitation.candidates for name in features})
    x = numpy.zeros((len(seen), CANDIDATES, len(names)))
    own = numpy.full((len(seen), CANDIDATES), -numpy.inf)
    for row, (candidates, _) in enumerate(seen):
        x[row, : len(candidates)] = [[features.get(name, 0.0) for name in names] for features in candidates]
        own[row, : len(candidates)] = [features["own"] for features in candidates]
    wanted = x[numpy.arange(len(seen)), [hesitation.right for hesitation in seen]].sum(0)
    weights = numpy.zeros(len(names))
    for _ in range(20):
        p = numpy.exp(own + x @ weights)
        weighted = x * (p / p.sum(1, keepdims=True))[:, :, None]
        means = weighted.sum(1)
        curvature = numpy.tensordot(weighted, x, ((0, 1), (0, 1))) - means.T @ means
        slope = means.sum(0) - wanted + _PULL * weights
        weights -= 0.5 * numpy.linalg.solve(curvature + _PULL * numpy.eye(len(names)), slope)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}
