"""One native thread decodes for the whole server, with all the cores. This decides whose turn it is."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from backend.server import batching
from backend.server.ticket import Ticket
from backend.suggester import Suggester
from backend.suggestion import PRIORITIES, Priority, Request, Suggestion

#: How long a batch decodes before it lets others of its priority have a turn.
TURN_SECONDS = 0.03
#: How many turns in a row higher priorities may take from a lower one that has work.
MAX_PASSED_OVER = 16
#: A batch that has begun holds its encoding and its caches. Requests that wait hold little.
MAX_BEGUN: dict[Priority, int] = {"interactive": 6, "prefetch": 2, "batch": 1}
#: How many tickets of one job are submitted at a time: the batch being decoded, and enough to fill the next.
MAX_AHEAD = 3 * batching.MAX_ROWS


@dataclass(eq=False)
class _Batch:
    tickets: list[Ticket]
    steps: Iterator[None]
    place: int = 0

    @property
    def open(self) -> bool:
        return any(ticket.open for ticket in self.tickets)


@dataclass(eq=False)
class _Line:
    """The work of one priority. Tickets and suspended batches are served in the order of their places."""

    priority: Priority
    waiting: dict[Ticket, int] = field(default_factory=dict)
    suspended: deque[_Batch] = field(default_factory=deque)
    passed_over: int = 0

    @property
    def busy(self) -> bool:
        return bool(self.waiting or self.suspended)

    def forget_cancelled(self) -> None:
        self.waiting = {ticket: place for ticket, place in self.waiting.items() if ticket.open}
        self.suspended = deque(batch for batch in self.suspended if batch.open)

    def begins_another(self) -> bool:
        if not self.waiting or len(self.suspended) >= MAX_BEGUN[self.priority]:
            return False
        return not self.suspended or next(iter(self.waiting.values())) < self.suspended[0].place


class Scheduler:
    """Safe to share between threads. It never waits for a batch to fill: those who wait anyway share one."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        #: Each is told the priority and the size of every batch that begins, on the decoding thread.
        self.watchers: list[Callable[[Priority, int], None]] = []
        self._clock = clock
        self._lines = {priority: _Line(priority) for priority in PRIORITIES}
        self._places = count()
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="decoding", daemon=True)

    def submit(self, *tickets: Ticket) -> None:
        """Returns at once. Each ticket's `decoded` tells when it has ended."""
        for ticket in tickets:
            ticket.settle()
            if not ticket.jobs:
                ticket.end()
        with self._changed:
            for ticket in tickets:
                if ticket.open:
                    self._lines[ticket.priority].waiting[ticket] = next(self._places)
                    if self._thread.ident is None:
                        self._thread.start()
                    self._changed.notify()

    def suggestions(self, suggester: Suggester, requests: Sequence[Request]) -> list[Suggestion]:
        """As `Suggester.suggestions`, but taking turns with all other work. It blocks."""
        tickets = [Ticket(suggester, request) for request in requests]
        self.decode(tickets)
        return [ticket.repair.suggestion() for ticket in tickets]

    def decode(self, tickets: Sequence[Ticket]) -> None:
        """Blocks until a job's tickets are decoded. Few wait at a time, so another job's turn comes soon."""
        ordered = sorted(tickets, key=lambda ticket: ticket.length)
        try:
            self.submit(*ordered[:MAX_AHEAD])
            for at, ticket in enumerate(ordered, MAX_AHEAD):
                ticket.decoded.result()
                self.submit(*ordered[at : at + 1])
        finally:
            for ticket in tickets:
                ticket.cancel()

    def _serve(self) -> None:
        while True:
            self._turn()

    def _turn(self) -> None:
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
        tickets = batching.gather([*line.waiting])
        for ticket in tickets:
            del line.waiting[ticket]
        return _Batch(tickets, self._steps(tickets))

    def _steps(self, tickets: list[Ticket]) -> Iterator[None]:
        try:
            for watcher in self.watchers:
                watcher(tickets[0].priority, len(tickets))
            yield from batching.decode(tickets)
        except Exception as error:
            for ticket in tickets:
                ticket.end(error)
