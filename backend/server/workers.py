"""Native threads for everything that blocks.

gevent serves all clients from one thread, so a call to SQL or torch made there would stop them all.
"""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

from gevent.threadpool import ThreadPool

T = TypeVar("T")
Payload = dict[str, Any]


class Workers:
    """Four pools, so that no kind of work waits in line behind a slower kind."""

    def __init__(self) -> None:
        self._store = ThreadPool(4)
        self._long = ThreadPool(2)
        # A stream's first step is its look-up, but it also waits for a model that is still downloading.
        self._opening = ThreadPool(16)
        # torch spreads one step over the cores by itself. Streams take turns here, a step at a time.
        self._decoding = ThreadPool(2)

    def store(self, call: Callable[[], T]) -> T:
        return _run(self._store, call)

    def long(self, call: Callable[[], T]) -> T:
        """For work on a whole file or memory."""
        return _run(self._long, call)

    def steps(
        self, stream: Generator[Payload, None, None], wanted: Callable[[], bool] = lambda: True
    ) -> Generator[Payload, None, None]:
        """Yield each payload of a suggester's stream as it is made, for as long as it is `wanted`."""

        def advance() -> Payload | None:
            # Asked on the pool's thread, since a request can be cancelled while it waits for its turn.
            return next(stream, None) if wanted() else None

        pool = self._opening
        try:
            while (payload := _run(pool, advance)) is not None:
                pool = self._decoding
                yield payload
        finally:
            _run(pool, stream.close)

    def finish_writes(self) -> None:
        self._store.join()
        self._long.join()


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
