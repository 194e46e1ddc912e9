"""Decodes a whole job with all the cores, for a caller that shares them with nobody.

One batch cannot keep several cores busy, as all but one wait whenever the loop is in Python. So batches run
side by side, each in a lane with a core of its own, while the caller's thread prepares the next.
"""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

from backend.repair.repair import Repair, decode

# A lane's batch is full once it may grow to this many tokens: some four sentences, so that the lanes
# end together. For fewer, a lane's own engine takes longer to open than it saves.
_LANE_TOKENS = 400


def finish(repairs: Iterable[Repair]) -> None:
    """Decodes the repairs as they come. It is quickest if they come by length, the longest first."""
    batch: list[Repair] = []
    running: list[Future[None]] = []
    tokens = 0
    with ExitStack() as stack:
        for repair in repairs:
            batch.append(repair)
            tokens += sum(job.max_length for job in repair.jobs)
            if tokens >= _LANE_TOKENS and repair.model and (count := repair.model.runtime.lanes()[0]) > 1:
                if not running:
                    lanes = ThreadPoolExecutor(count)
                    stack.callback(lanes.shutdown, cancel_futures=True)
                running.append(lanes.submit(_decode, batch, in_lane=True))
                batch, tokens = [], 0
        _decode(batch, in_lane=bool(running))
        for one in running:
            one.result()


def _decode(repairs: Sequence[Repair], in_lane: bool) -> None:
    for _ in decode(repairs, in_lane):
        pass
