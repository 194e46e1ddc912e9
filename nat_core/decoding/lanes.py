"""For a caller that wants no stream: batches side by side, each on a core of its own.

One batch cannot keep several cores busy, as all but one wait whenever the loop is in Python.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy

from nat_core.decoding import loop
from nat_core.decoding.job import Job
from nat_core.decoding.outcome import Outcome
from nat_core.decoding.runtime import Runtime

_ROWS = 24  # smaller than a lone batch, so that the lanes end together


def decode_all(runtime: Runtime, jobs: Sequence[Job], decoder: str) -> dict[int, Outcome]:
    """By each job's place. A cancelled job has none."""
    lanes, lane = 1, copy(runtime)
    if len(jobs) > _ROWS:
        lanes, lane.engine = runtime.engine.lanes()

    def outcomes(batch: list[int]) -> dict[int, Outcome]:
        steps = loop.decode(lane, [jobs[at] for at in batch], decoder)
        return {batch[index]: step for index, step in steps if isinstance(step, Outcome)}

    if lanes == 1:
        return {at: outcome for batch in loop.batches(jobs) for at, outcome in outcomes(batch).items()}
    with ThreadPoolExecutor(lanes) as threads:
        longest_first = reversed([*loop.batches(jobs, _ROWS)])
        return {at: outcome for done in threads.map(outcomes, longest_first) for at, outcome in done.items()}
