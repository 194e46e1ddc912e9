"""Where the model hesitates between tokens, the matches get a say.

The encoder reads one match. The others often have the very word that is new, and all of them show which
wording this memory prefers. A linear model over a few counts adds that to the model's log-probabilities.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import log, log1p
from typing import NamedTuple

from nat_core.decoding.job import Job
from nat_core.model.vocabulary import Token

REACH = 5.0  # in log-probability under the best token, beyond which no vote can lift another
CANDIDATES = 6
_LONGEST_RUN = 4


class _Voter(NamedTuple):
    ids: list[int]  # of its target, between a start and an end token
    similarity: float
    covers: float  # the share of the source's new pieces that its source has


class Vote:
    """Scores one job's candidate tokens. Make it after the first deletion, whose probabilities it reads."""

    def __init__(self, job: Job) -> None:
        vocabulary, matches = job.vocabulary, job.example.matches
        source = vocabulary.sentence(job.example.source, "source")
        olds = [vocabulary.sentence(match.source, "source") for match in matches]
        self._source, self._old = (Counter(token.id for token in side) for side in (source, olds[0]))
        new = _pieces(source) - _pieces(olds[0])
        self._voters = [
            _Voter(
                [vocabulary.start, *(token.id for token in target), vocabulary.end],
                match.similarity,
                len(new & _pieces(old)) / max(1, len(new)),
            )
            for match, old, target in zip(matches, olds, job.targets, strict=True)
        ]
        self._total = sum(voter.similarity**4 for voter in self._voters) or 1.0
        self._places: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for rank, voter in enumerate(self._voters):
            for at, token_id in enumerate(voter.ids[1:], 1):
                self._places[token_id].append((rank, at))
        judged = len(job.first_deletion) == len(job.targets[0])
        self._doubts = [0.0, *(job.first_deletion if judged else [0.5] * len(job.targets[0])), 0.0]
        self._end = vocabulary.end

    def score(self, weights: Mapping[str, float], history: Sequence[int], token_id: int, own: float) -> float:
        features = self.features(history, token_id, own)
        return own + sum(weights.get(name, 0.0) * value for name, value in features.items())

    def features(self, history: Sequence[int], token_id: int, own: float) -> dict[str, float]:
        """`own` is the model's log-probability that the token follows `history`."""
        features = {
            "own": own,
            "end": float(token_id == self._end),
            "owed": float(self._source[token_id] > history.count(token_id)),
            "removed": float(self._old[token_id] > self._source[token_id]),
        }
        runs: dict[int, tuple[float, int]] = {}
        for rank, at in self._places.get(token_id, ()):
            if (run := _run(self._voters[rank].ids, at, history)) > runs.get(rank, (-1, 0))[0]:
                runs[rank] = run, at
        following = [self._voters[rank] for rank, (run, _) in runs.items() if run]
        features["share"] = sum(voter.similarity**4 for voter in following) / self._total
        first, at = runs.pop(0, (0.0, 0))
        if at:
            features |= {"first": 1.0, "first_run": first * self._voters[0].similarity}
        if first:
            doubt = self._doubts[at]
            features |= {"first_follows": 1.0, "deleted": doubt, "after_deleted": self._doubts[at - 1]}
            features["sure"] = -log(max(doubt, 1e-3)) / 5
        if others := [(run, self._voters[rank]) for rank, (run, _) in runs.items()]:
            longest = max(run for run, _ in others)
            features |= {
                "other": 1.0,
                "other_votes": log1p(sum(run > 0 for run, _ in others)),
                "other_run": longest,
                "other_near_run": max(run * voter.similarity for run, voter in others),
                "other_covering_run": max(run * voter.covers for run, voter in others),
                "other_covering_alone": 0.0 if at else max(voter.covers for _, voter in others),
                "other_run_alone": 0.0 if first else longest,
            }
        return features


def _pieces(tokens: Sequence[Token]) -> set[str]:
    return {token.body.lower() for token in tokens if len(token.body) > 1}


def _run(ids: Sequence[int], at: int, history: Sequence[int]) -> float:
    """From 0 to 1: how far back the tokens before `at` are those just written."""
    for back in range(1, min(_LONGEST_RUN, at, len(history)) + 1):
        if ids[at - back] != history[-back]:
            return (back - 1) / _LONGEST_RUN
    return 1.0
