"""One native thread decodes for the whole server, with all the cores. This decides whose turn it is."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from backend.repair.parts import Part
from backend.repair.service import Suggester, done_event, steps
from backend.repair.suggestion import PRIORITIES, Event, Priority, Request, Suggestion
from backend.server.faults import reworded
from nat_core.decoding.confidence import Outcome
from nat_core.decoding.draft import Step
from nat_core.decoding.job import Job

# One request on its way through the scheduler.


class Ticket:
    """Making one looks the segment up, and may wait for a model to load.

    `send` is given each edit, on the thread that makes it. Without it, no events are built.
    """

    def __init__(
        self, suggester: Suggester, request: Request, send: Callable[[Event], None] | None = None
    ) -> None:
        self._began = time.monotonic()
        self._suggester, self._request, self._send = suggester, request, send
        self.repair = suggester.prepare(request)
        self.priority = request.priority
        #: Ends when `repair` has been decoded, has failed or is cancelled.
        self.decoded: Future[None] = Future()
        self.jobs: list[Job] = [part.job for part in self.repair.parts if part.job]
        self.length = max((job.max_length for job in self.jobs), default=0)
        #: Tickets of one kind can share a batch.
        self.kind: Hashable = id(self.repair.model), self.repair.decoder

    @property
    def open(self) -> bool:
        return not self.decoded.done()

    def settle(self) -> None:
        """Reports the edits that needed no model."""
        for part in self.repair.parts:
            for step in part.draft.take_steps():
                self.report(part, step)

    def report(self, part: Part, step: Step) -> None:
        if self._send and self.open:
            for event in self.repair.stream.events(part, step):
                self._send(event)

    def done(self) -> Event:
        """It blocks, if there are glossaries to check against."""
        done = done_event(self.repair, self._began)
        return done | {"warnings": [one | {"message": reworded(one["message"])} for one in done["warnings"]]}

    def cancel(self) -> None:
        """From any thread."""
        self.decoded.cancel()
        self._leave()

    def end(self, error: Exception | None = None) -> None:
        self._leave()
        with suppress(InvalidStateError):  # It was cancelled meanwhile.
            if error:
                self.decoded.set_exception(error)
            else:
                self.decoded.set_result(None)

    def start_over(self) -> Iterator[None]:
        """Decodes it again, alone, after its batch has failed. Yields after each step.

        The client holds the edits made so far, so it is then sent those that lead from there to the result.
        """
        afresh = self._suggester.prepare(replace(self._request, found=tuple(self.repair.matches)))
        self.jobs = [part.job for part in afresh.parts if part.job]
        for _ in steps([afresh]):
            yield
            if not self.open:
                return
        for part, finished in zip(self.repair.parts, afresh.parts, strict=True):
            part.draft.rewrite(finished.draft.tokens)
        self.settle()
        self.repair = afresh

    def _leave(self) -> None:
        for job in self.jobs:
            job.cancelled = True


# Which requests share a batch, and its decoding, a step at a time.


# These bound a batch's memory, and the time of one pass, which nothing can interrupt.
MAX_ROWS = 24
_MAX_TOKENS = 1800  # its rows, times the most tokens that the longest may grow to
# A batch ends with its longest row, so a short request does not join a much longer one.
_MAX_RATIO = 3


def gather(waiting: Sequence[Ticket]) -> list[Ticket]:
    """The first ticket, whatever its size, and those after it that fit."""
    first, *others = waiting
    batch, rows, shortest, longest = [first], len(first.jobs), first.length, first.length
    for ticket in others:
        more, low, high = rows + len(ticket.jobs), min(shortest, ticket.length), max(longest, ticket.length)
        fits = more <= MAX_ROWS and more * high <= _MAX_TOKENS and high <= _MAX_RATIO * low
        if fits and ticket.kind == first.kind:
            batch.append(ticket)
            rows, shortest, longest = more, low, high
    return batch


def decode(batch: Sequence[Ticket]) -> Iterator[None]:
    """Yields after each step, and ends every ticket. A fault ends only the ticket that causes it."""
    try:
        yield from _together(batch)
    except Exception as error:
        if len(batch) == 1:
            batch[0].end(error)
    # A fault in a pass does not tell whose it is, so those that it broke off are tried one by one.
    for ticket in batch:
        try:
            if ticket.open:
                yield from ticket.start_over()
            ticket.end()
        except Exception as error:
            ticket.end(error)


def _together(batch: Sequence[Ticket]) -> Iterator[None]:
    tickets = {ticket.repair: ticket for ticket in batch}
    for repair, part, step in steps([*tickets]):
        ticket = tickets[repair]
        if isinstance(step, Outcome):
            if all(each.outcome for each in repair.parts if each.job):
                ticket.end()
        else:
            try:
                ticket.report(part, step)
            except Exception as error:
                ticket.end(error)
        yield


# One native thread decodes for the whole server, with all the cores. This decides whose turn it is.


#: How long a batch decodes before it lets others of its priority have a turn.
TURN_SECONDS = 0.03
#: How many turns in a row higher priorities may take from a lower one that has work.
MAX_PASSED_OVER = 16
#: A batch that has begun holds its encoding and its caches. Requests that wait hold little.
MAX_BEGUN: dict[Priority, int] = {"interactive": 6, "prefetch": 2, "batch": 1}
#: How many tickets of one job are submitted at a time: the batch being decoded, and enough to fill the next.
MAX_AHEAD = 3 * MAX_ROWS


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
        tickets = gather([*line.waiting])
        for ticket in tickets:
            del line.waiting[ticket]
        return _Batch(tickets, self._steps(tickets))

    def _steps(self, tickets: list[Ticket]) -> Iterator[None]:
        try:
            for watcher in self.watchers:
                watcher(tickets[0].priority, len(tickets))
            yield from decode(tickets)
        except Exception as error:
            for ticket in tickets:
                ticket.end(error)


# Lets whoever asked for a repair stop it, at whatever stage it is.


class Cancellation:
    """Safe to share between threads. It may be cancelled before the look-up has made its ticket."""

    def __init__(self) -> None:
        self.cancelled = False
        self._ticket: Ticket | None = None
        self._lock = threading.Lock()

    def cover(self, ticket: Ticket) -> None:
        with self._lock:
            self._ticket = ticket
        if self.cancelled:
            self.cancel()

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            ticket, self._ticket = self._ticket, None
        if ticket:
            ticket.cancel()
