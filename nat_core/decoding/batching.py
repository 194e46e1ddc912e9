"""Which jobs share a batch, for a list that is all there and for a server's queue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

from nat_core.decoding.job import Job


@dataclass(frozen=True)
class BatchLimits:
    """These bound a batch's memory, and the time of one pass, which nothing can interrupt."""

    rows: int = 48
    tokens: int = 3600  # its rows, times the most tokens that the longest may grow to
    ratio: float = inf  # of its longest request to its shortest, since a batch ends with its longest row


def next_batch(waiting: Sequence[Sequence[Job]], limits: BatchLimits) -> list[int]:
    """The places of the first request, whatever its size, and of those after it that fit.

    A request is given as its jobs, which stay together.
    """
    batch: list[int] = []
    rows, shortest, longest = 0, inf, 0
    for at, jobs in enumerate(waiting):
        length = max(job.max_length for job in jobs)
        more, low, high = rows + len(jobs), min(shortest, length), max(longest, length)
        if not batch or (more <= limits.rows and more * high <= limits.tokens and high <= limits.ratio * low):
            batch.append(at)
            rows, shortest, longest = more, low, high
    return batch


def batches(jobs: Sequence[Job], limits: BatchLimits) -> Iterator[list[int]]:
    """The places of all the jobs, in batches of like length, the shortest first."""
    order, done = sorted(range(len(jobs)), key=lambda at: jobs[at].max_length), 0
    while ahead := order[done : done + limits.rows]:
        # They are sorted, so those that fit are the first.
        size = len(next_batch([[jobs[at]] for at in ahead], limits))
        yield ahead[:size]
        done += size
