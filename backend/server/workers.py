"""Native threads for everything that blocks.

gevent serves all clients from one thread, so a call to SQL or torch made there would stop them all.
"""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, Generic, TypeVar

from gevent import get_hub, sleep
from gevent.event import Event
from gevent.lock import BoundedSemaphore
from gevent.threadpool import ThreadPool

from backend import schemas
from backend.errors import UserError
from backend.repair.repair import Repair
from backend.repair.request import Request
from backend.repair.service import Suggester
from backend.server.scheduler import Scheduler

#: Of one kind of job: how many one key may have running, how many in all, and how many run for all keys.
JOBS_RUNNING, JOBS_ACCEPTED, JOB_THREADS = 2, 16, 8

Payload = dict[str, Any]
T = TypeVar("T")


class _Mailbox(Generic[T]):
    """Carries messages from native threads, which `put` and never wait, to the greenlet that made it."""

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

    def __init__(self) -> None:
        #: Unlike the rest, it serves any thread.
        self.scheduler = Scheduler()
        self._store = ThreadPool(16)
        # Look-ups can all be waiting for one memory's index to be built.
        self._checking = ThreadPool(4)
        # The database takes one write at a time, and each thread that waits for it holds a connection.
        self._writing = ThreadPool(8)
        self._long: defaultdict[str, ThreadPool] = defaultdict(partial(ThreadPool, JOB_THREADS))
        self._lanes: defaultdict[tuple[str, int | None], _Lane] = defaultdict(_Lane)
        # A stream's first step is its look-up, but it also waits for a model that is still downloading.
        self._opening = ThreadPool(16)
        self._calls, self._jobs, self._streams, self._writes = self.queues = (
            Queue("calls", 2000),  # Writes count here too, but can take only half.
            Queue("jobs", 1000),
            Queue("repairs", 128),
            Queue("writes", 1000),
        )

    def check(self, call: Callable[[], T]) -> T:
        """Runs the reading of a key, which every request does first."""
        with self._calls.place():
            return _run(self._checking, call)

    def store(self, call: Callable[[], T]) -> T:
        """Runs short work that never takes the database's write lock."""
        with self._calls.place():
            return _run(self._store, call)

    def write(self, call: Callable[[], T]) -> T:
        """Runs short work that takes the write lock, and so may wait as long as an import lasts."""
        with self._writes.place(), self._calls.place():
            return _run(self._writing, call)

    def long(self, call: Callable[[], T], kind: str, key_id: int | None) -> T:
        """Runs work on a whole file or memory. Each `kind` has threads of its own, and a key only some."""
        lane = self._lanes[kind, key_id]
        with self._jobs.place(), lane.queue.place(), lane.running:
            return _run(self._long[kind], call)

    def repair(
        self, suggester: Suggester, request: Request, decoded: Future[None] | None = None, edits: bool = True
    ) -> Generator[schemas.Event, None, None]:
        """The request's events, as the scheduler makes them. Without `edits`, only `start` and `done`.

        Decoding runs ahead of the reader. Cancelling `decoded` stops it at any stage, and the stream then
        ends with no `done`. So does closing the stream.
        """
        began, decoded = time.monotonic(), decoded or Future()

        def begin(mailbox: _Mailbox[schemas.Event | None]) -> Repair | None:
            if decoded.cancelled():  # While it waited for a thread.
                return None
            repair = suggester.prepare(request, decoded)
            repair.listener = mailbox.put if edits else None
            mailbox.put(repair.start())
            decoded.add_done_callback(lambda _: mailbox.put(None))
            self.scheduler.submit(repair)
            return repair

        with self._streams.place(), closing(_Mailbox[schemas.Event | None]()) as mailbox:
            try:
                if (repair := _run(self._opening, lambda: begin(mailbox))) is None:
                    return
                while (event := mailbox.get()) is not None:
                    yield event
                if not decoded.cancelled():
                    yield _run(self._store, lambda: suggester.done(repair, began))
            finally:
                decoded.cancel()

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
