"""How likely the model finds a finished target as a translation of its source, and of its match's source."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nat_core.decoding.job import Job
from nat_core.decoding.runtime import Runtime
from nat_core.model.example import Example

_TOGETHER = 4  # jobs in a pass. Each token has scores for the whole vocabulary.
_FLOOR = -12.0  # A piece that the model may not write must not drown the rest.


class Likelihoods(NamedTuple):
    """The log-probability of each token of a draft, and then of its end."""

    new: list[float]
    old: list[float]


def likelihoods(runtime: Runtime, jobs: Sequence[Job]) -> Iterator[Likelihoods]:
    """For each job, which must have a match. The model is not shown that, or it would only copy."""
    if len(jobs) == 1:  # It comes again with each word that is typed as suggested.
        (job,) = jobs
        yield runtime.once(job.example, tuple(job.ids), lambda: next(_likelihoods(runtime, jobs)))
    else:
        yield from _likelihoods(runtime, jobs)


def _likelihoods(runtime: Runtime, jobs: Sequence[Job]) -> Iterator[Likelihoods]:
    vocabulary = runtime.vocabulary
    for some in (jobs[at : at + _TOGETHER] for at in range(0, len(jobs), _TOGETHER)):
        sources = [source for job in some for source in (job.example.source, job.example.matches[0].source)]
        targets = [job.ids for job in some for _ in range(2)]
        with runtime.engine.exclusive():
            cache = runtime.encode([*map(Example, sources)]).new_cache(range(len(sources)))
            runs = {row: [vocabulary.start, *ids] for row, ids in enumerate(targets)}
            found = [
                scores[range(len(ids) + 1), [*ids, vocabulary.end]].clip(_FLOOR).tolist()
                for ids, scores in zip(targets, cache.advance(runs, [0] * len(runs)), strict=True)
            ]
        yield from map(Likelihoods, found[::2], found[1::2])
