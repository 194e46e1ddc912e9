"""Native threads for everything that blocks.

gevent serves all clients from one thread, so a call to SQL or torch made there would stop them all.
"""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any, Generic, TypeVar

from gevent import get_hub, sleep
from gevent.event import Event
from gevent.lock import BoundedSemaphore
from gevent.threadpool import ThreadPool

from backend.errors import UserError
from backend.repair.service import Suggester
from backend.repair.suggestion import Request
from backend.server.scheduler import Cancellation, Scheduler, Ticket

# Carries messages from native threads to one greenlet, without the sender waiting.


T = TypeVar("T")


class Mailbox(Generic[T]):
    """Only `put` may be called from another thread than the one that made it."""

    def __init__(self) -> None:
        self._messages: deque[T] = deque()
        self._arrived = Event()
        self._watcher = get_hub().loop.async_()
        self._watcher.start(self._arrived.set)
        self._closing = threading.Lock()
        self._closed = False

    def put(self, message: T) -> None:
        with self._closing:  # libuv frees a watcher that is closed.
            if not self._closed:
                self._messages.append(message)
                self._watcher.send()

    def get(self) -> T:
        while not self._messages:
            self._arrived.wait()
            self._arrived.clear()
        return self._messages.popleft()

    def close(self) -> None:
        with self._closing:
            self._closed = True
            self._watcher.stop()
            self._watcher.close()


# Native threads for everything that blocks.
# gevent serves all clients from one thread, so a call to SQL or torch made there would stop them all.


Payload = dict[str, Any]

#: Of one kind of job: how many one key may have running, how many in all, and how many run for all keys.
JOBS_RUNNING, JOBS_ACCEPTED, JOB_THREADS = 2, 16, 8

_STEPPING_THREADS = 2
_MAX_BEGUN = 6


class Queue:
    """Counts the work of one kind that is running or waiting, and refuses more than its limit."""

    def __init__(self, name: str, limit: int) -> None:
        self.name, self.limit = name, limit
        self.closed = False
        self._length = 0

    def __len__(self) -> int:
        return self._length

    @contextmanager
    def place(self) -> Iterator[None]:
        if self.closed:
            raise UserError("shutting_down", "The server is shutting down. Nothing was changed; try again.")
        if self._length >= self.limit:
            raise UserError(
                "overloaded",
                f"The server has {self.limit} {self.name} waiting, which is its limit. Try again shortly.",
            )
        self._length += 1
        try:
            yield
        finally:
            self._length -= 1


class _Lane:
    """One key's jobs of one kind. They wait here, where they are in nobody else's way."""

    def __init__(self) -> None:
        self.queue = Queue("such jobs of yours", JOBS_ACCEPTED)
        self.running = BoundedSemaphore(JOBS_RUNNING)


class Workers:
    """Threads for each kind of work, so that none waits behind a slower kind. For gevent's thread."""

    def __init__(self, share_cores: Callable[[int], None] = lambda _ways: None) -> None:
        """`share_cores` is told, on a thread that is about to decode, how many threads may do so at once."""
        self._share_cores = share_cores
        #: Unlike the rest, it serves any thread.
        self.scheduler = Scheduler()
        self.scheduler.watchers.append(lambda _priority, _size: share_cores(1))
        self._store = ThreadPool(16)
        # Look-ups can all be waiting for one memory's index to be built.
        self._checking = ThreadPool(4)
        # The database takes one write at a time, and each thread that waits for it holds a connection.
        self._writing = ThreadPool(8)
        self._long: defaultdict[str, ThreadPool] = defaultdict(partial(ThreadPool, JOB_THREADS))
        self._lanes: defaultdict[tuple[str, int | None], _Lane] = defaultdict(_Lane)
        # A stream's first step is its look-up, but it also waits for a model that is still downloading.
        self._opening = ThreadPool(16)
        # Only for `steps`. A pool starts no thread until it has work.
        self._stepping = ThreadPool(_STEPPING_THREADS)
        self._begun = BoundedSemaphore(_MAX_BEGUN)
        self._calls, self._jobs, self._streams, self._writes = self.queues = (
            Queue("calls", 2000),  # Writes count here too, but can take only half.
            Queue("jobs", 1000),
            Queue("repairs", 128),
            Queue("writes", 1000),
        )

    def check(self, call: Callable[[], T]) -> T:
        """For reading keys, which every request does first."""
        with self._calls.place():
            return _run(self._checking, call)

    def store(self, call: Callable[[], T]) -> T:
        """For short work that never takes the database's write lock."""
        with self._calls.place():
            return _run(self._store, call)

    def write(self, call: Callable[[], T]) -> T:
        """For short work that takes the write lock, and so may wait as long as an import lasts."""
        with self._writes.place(), self._calls.place():
            return _run(self._writing, call)

    def long(self, call: Callable[[], T], kind: str, key_id: int | None) -> T:
        """For work on a whole file or memory. Each `kind` has threads of its own, and a key only some."""
        lane = self._lanes[kind, key_id]
        with self._jobs.place(), lane.queue.place(), lane.running:
            return _run(self._long[kind], call)

    def repair(
        self,
        suggester: Suggester,
        request: Request,
        cancellation: Cancellation | None = None,
        edits: bool = True,
    ) -> Generator[Payload, None, None]:
        """The request's events, as the scheduler makes them. Without `edits`, only `start` and `done`.

        Decoding runs ahead of the reader. Closing cancels it, and a cancelled stream ends with no `done`.
        """
        stop = cancellation or Cancellation()

        def begin(mailbox: Mailbox[Payload | None]) -> Ticket | None:
            if stop.cancelled:  # While it waited for a thread.
                return None
            ticket = Ticket(suggester, request, mailbox.put if edits else None)
            mailbox.put(ticket.repair.start())
            ticket.decoded.add_done_callback(lambda _decoded: mailbox.put(None))
            stop.cover(ticket)
            self.scheduler.submit(ticket)
            return ticket

        with self._streams.place(), closing(Mailbox[Payload | None]()) as mailbox:
            try:
                if (ticket := _run(self._opening, lambda: begin(mailbox))) is None:
                    return
                while (event := mailbox.get()) is not None:
                    yield event
                if not stop.cancelled:
                    ticket.decoded.result()
                    yield _run(self._store, ticket.done)
            finally:
                stop.cancel()

    def steps(
        self, stream: Generator[Payload, None, None], wanted: Callable[[], bool] = lambda: True
    ) -> Generator[Payload, None, None]:
        """Yield each payload of a stream that does its own decoding, for as long as it is `wanted`.

        It is outside the scheduler: `repair` is the one that is batched, and keeps to priorities.
        """

        def advance() -> Payload | None:
            # Asked on the pool's thread, since a request can be cancelled while it waits for its turn.
            return next(stream, None) if wanted() else None

        def decode() -> Payload | None:
            self._share_cores(min(_MAX_BEGUN - self._begun.counter, _STEPPING_THREADS))
            return advance()

        with self._streams.place(), ExitStack() as held:
            try:
                if (start := _run(self._opening, advance)) is None:
                    return
                yield start
                if modelled := bool(start.get("model")):
                    held.enter_context(self._begun)
                while (payload := _run(self._stepping, decode if modelled else advance)) is not None:
                    yield payload
            finally:
                _run(self._opening, stream.close)

    def finish_writes(self) -> None:
        """Refuse new work, and wait for all that may write."""
        for queue in self.queues:
            queue.closed = True
        while len(self._calls) or len(self._jobs):
            sleep(0.02)


def _run(pool: ThreadPool, call: Callable[[], T]) -> T:
    # gevent prints a traceback for whatever a pool thread raises, even a refusal that the caller expects.
    def attempt() -> tuple[T] | Exception:
        try:
            return (call(),)
        except Exception as error:
            return error

    outcome: tuple[T] | Exception = pool.spawn(attempt).get()
    if isinstance(outcome, Exception):
        raise outcome
    return outcome[0]
