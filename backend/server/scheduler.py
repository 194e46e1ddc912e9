"""One native thread decodes for the whole server, with all the cores. This decides whose turn it is."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from backend.repair.repair import Repair, decode
from backend.schemas import PRIORITIES, Priority
from nat_core.decoding.batching import BatchLimits, next_batch

#: Smaller than a command's batches, since a translator's request may have to wait for a pass to end.
LIMITS = BatchLimits(rows=24, tokens=1800, ratio=3)
#: How long a batch decodes before it lets others of its priority have a turn.
TURN_SECONDS = 0.03
#: How many turns in a row higher priorities may take from a lower one that has work.
MAX_PASSED_OVER = 16
#: A batch that has begun holds its encoding and its caches. Requests that wait hold little.
MAX_BEGUN: dict[Priority, int] = {"interactive": 6, "prefetch": 2, "batch": 1}
#: How many repairs of one job are submitted at a time: the batch being decoded, and enough to fill the next.
MAX_AHEAD = 3 * LIMITS.rows


@dataclass(eq=False)
class _Batch:
    repairs: list[Repair]
    steps: Iterator[None]
    place: int = 0

    @property
    def open(self) -> bool:
        return any(repair.open for repair in self.repairs)


@dataclass(eq=False)
class _Line:
    """The work of one priority. Repairs and suspended batches are served in the order of their places."""

    priority: Priority
    waiting: dict[Repair, int] = field(default_factory=dict)
    suspended: deque[_Batch] = field(default_factory=deque)
    passed_over: int = 0

    @property
    def busy(self) -> bool:
        return bool(self.waiting or self.suspended)

    def forget_cancelled(self) -> None:
        self.waiting = {repair: place for repair, place in self.waiting.items() if repair.open}
        self.suspended = deque(batch for batch in self.suspended if batch.open)

    def begins_another(self) -> bool:
        if not self.waiting or len(self.suspended) >= MAX_BEGUN[self.priority]:
            return False
        return not self.suspended or next(iter(self.waiting.values())) < self.suspended[0].place


class Scheduler:
    """Batches the repairs of any thread, and decodes the batches in turns, the most urgent first.

    It never waits for a batch to fill: those who wait anyway share one.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        #: Each is told the priority and the size of every batch that begins, on the decoding thread.
        self.watchers: list[Callable[[Priority, int], None]] = []
        self._clock = clock
        self._lines = {priority: _Line(priority) for priority in PRIORITIES}
        self._places = count()
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="decoding", daemon=True)

    def submit(self, *repairs: Repair) -> None:
        """Queues the repairs, and returns at once. Each one's `decoded` tells when it has ended."""
        for repair in repairs:
            repair.settle()
        with self._changed:
            for repair in repairs:
                if repair.open:
                    self._lines[repair.request.priority].waiting[repair] = next(self._places)
                    if self._thread.ident is None:
                        self._thread.start()
                    self._changed.notify()

    def finish(self, repairs: Iterable[Repair]) -> None:
        """Decodes a job's repairs, and waits for them. Few are queued at a time, so other jobs get turns."""
        ordered = sorted(repairs, key=lambda repair: max((job.max_length for job in repair.jobs), default=0))
        try:
            self.submit(*ordered[:MAX_AHEAD])
            for at, repair in enumerate(ordered, MAX_AHEAD):
                repair.decoded.result()
                self.submit(*ordered[at : at + 1])
        finally:
            for repair in ordered:
                repair.decoded.cancel()

    def _serve(self) -> None:
        while True:
            self._turn()

    def _turn(self) -> None:
        """Decodes one batch until it ends, a higher priority has work, or its time is up and others wait."""
        with self._changed:
            while not (busy := self._busy()):
                self._changed.wait()
            line = next((line for line in busy if line.passed_over >= MAX_PASSED_OVER), busy[0])
            for other in self._lines.values():
                other.passed_over = other.passed_over + 1 if other in busy and other is not line else 0
            batch = self._begin(line) if line.begins_another() else line.suspended.popleft()
        lines = [*self._lines.values()]
        # A turn that is given so that a line does not starve would be worth nothing if it could be cut short.
        higher = lines[: lines.index(line)] if line is busy[0] else []
        ends = self._clock() + TURN_SECONDS
        for _ in batch.steps:
            if not batch.open:
                return
            if any(rival.busy for rival in (lines if self._clock() >= ends else higher)):
                with self._changed:
                    batch.place = next(self._places)
                    line.suspended.append(batch)
                return

    def _busy(self) -> list[_Line]:
        for line in self._lines.values():
            line.forget_cancelled()
        return [line for line in self._lines.values() if line.busy]

    def _begin(self, line: _Line) -> _Batch:
        key = next(iter(line.waiting)).batch_key
        alike = [repair for repair in line.waiting if repair.batch_key == key]
        repairs = [alike[at] for at in next_batch([repair.jobs for repair in alike], LIMITS)]
        for repair in repairs:
            del line.waiting[repair]
        return _Batch(repairs, self._steps(repairs))

    def _steps(self, repairs: Sequence[Repair]) -> Iterator[None]:
        """Yields after each step, and ends every repair. A fault ends only the one that causes it."""
        try:
            for watcher in self.watchers:
                watcher(repairs[0].request.priority, len(repairs))
            yield from decode(repairs)
        except Exception as error:
            if len(repairs) == 1:
                repairs[0].end(error)
        # A fault in a pass does not tell whose it is, so those that it broke off are tried one by one.
        for repair in repairs:
            try:
                if repair.open:
                    yield from repair.start_over()
            except Exception as error:
                repair.end(error)
