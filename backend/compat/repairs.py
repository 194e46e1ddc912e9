"""Repairs for tools that will not wait long: each comes by its deadline, or not at all."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing

import gevent

from backend.errors import REFUSALS
from backend.models import Models
from backend.server.faults import log_fault
from backend.server.workers import Workers
from backend.suggester import Suggester
from backend.suggestion import Request
from tm_store import Pair, Segment

_POLL_SECONDS = 0.05
_STOPS_WITH_THE_RAW_MATCH = ("no_model", "too_long", "low_confidence")


class Repairs:
    """For gevent's thread. Deadlines are on the clock of `time.monotonic`."""

    def __init__(self, suggester: Suggester, models: Models, workers: Workers) -> None:
        self._suggester, self._models, self._workers = suggester, models, workers
        self._loading: dict[tuple[Pair, tuple[str, ...]], threading.Thread] = {}
        self._unloads = models.unloads

    def load(self, pair: Pair, memories: Sequence[str] = ()) -> threading.Thread:
        """On a thread of its own: requests that waited for a download would fill the editors' pools."""
        if self._unloads != self._models.unloads:  # Any of them may have to be loaded again.
            self._unloads = self._models.unloads
            self._loading = {key: thread for key, thread in self._loading.items() if thread.is_alive()}
        key = pair.base, tuple(memories)
        if key not in self._loading:
            thread = threading.Thread(target=self._models.get, args=key, name="loading", daemon=True)
            self._loading[key] = thread
            thread.start()
        return self._loading[key]

    def target(self, request: Request, deadline: float) -> Segment | None:
        """None if the model is missing, loading or in doubt, the queue is full, or the time is up."""
        loading = self.load(request.pair, request.memories)
        while loading.is_alive() and time.monotonic() < deadline:
            gevent.sleep(_POLL_SECONDS)
        if time.monotonic() >= deadline:
            return None
        events = self._workers.repair(self._suggester, request, edits=False)
        done = None
        try:
            with gevent.Timeout(max(0, deadline - time.monotonic()), False), closing(events):
                _, done = events
        except Exception as error:
            if not isinstance(error, REFUSALS):
                log_fault(error)
        if done is None or done["stop"] in _STOPS_WITH_THE_RAW_MATCH:
            return None
        return Segment.from_wire(done["target"])
