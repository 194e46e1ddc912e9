"""One translator of the load benchmark, who checks every event that their socket receives."""

import json
import random
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count, cycle

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from backend.client import Client, Event, Job, RetoucheError
from backend.replay import BrokenStreamError, replay, trimmed

REFERENCE = "reference"

_PATIENCE = 120
_PING, _PONG, _CONNECT, _EVENT = "2", "3", "40", "42"


@dataclass
class Tally:
    seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)
    crossed: list[str] = field(default_factory=list)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds[name].append(time.perf_counter() - began)


class Translator:
    """It reads Socket.IO's frames itself: the Python client reorders events, which would hide a fault."""

    def __init__(self, url: str, key: str | None, job: Job) -> None:
        self._rest, self._job, self._name = Client(url, key), job, job.memories[0]
        self._rest.call("POST", "/memories", json={"name": self._name, **job.pair()})
        self._requests = (f"{self._name}/{number}" for number in count())
        address = f"{url.replace('http', 'ws', 1)}/socket.io/?EIO=4&transport=websocket"
        self._socket = connect(address, proxy=None, ping_interval=None)
        self._socket.recv(_PATIENCE)
        self._socket.send(_CONNECT + json.dumps({"key": key}))
        if not self._frame(_PATIENCE).startswith(_CONNECT):
            raise SystemExit("The server refused a socket.")

    def work(
        self, segments: Sequence[tuple[str, str]], pace: Sequence[float], tally: Tally, stop: threading.Event
    ) -> None:
        """Open a segment, think and type, confirm, and open the next at once."""
        chance = random.Random(self._name)
        with self._socket, self._rest:
            try:
                self._listen(chance.uniform(0, max(pace)), tally, stop)
                for source, target in cycle(segments):
                    if stop.is_set():
                        return
                    due = time.monotonic() + chance.uniform(*pace)
                    try:
                        self.look_up(source, tally)
                        self.repair(source, tally)
                        if self._listen(due - time.monotonic(), tally, stop):
                            with tally.timing("Confirm"):
                                self._rest.confirm(source, target, self._job)
                    except RetoucheError as error:
                        tally.errors.append(error.code)
                        self._listen(due - time.monotonic(), tally, stop)
            except (WebSocketException, OSError) as error:
                tally.errors.append(f"the socket failed: {type(error).__name__}")

    def look_up(self, source: str, tally: Tally) -> None:
        with tally.timing("Look-up"):
            matches = self._rest.matches(source, self._job)
        if any(match.memory not in self._job.memories for match in matches):
            tally.crossed.append("a match from another translator's memory")

    def repair(self, source: str, tally: Tally) -> list[Event]:
        request, began = next(self._requests), time.perf_counter()
        with tally.timing("First event of a stream"):
            self._socket.send(
                _EVENT + json.dumps(["suggest", self._job.asking(source) | {"request": request}])
            )
            events = [self._event()]
        while events[-1]["type"] not in ("done", "error"):
            events.append(self._event())
        if events[-1]["type"] == "error":
            tally.errors.append(events[-1]["code"])
        elif fault := self._fault(events, request, source):
            tally.crossed.append(fault)
        elif events[-1]["kind"] != "exact":
            tally.seconds["Repair by the model"].append(time.perf_counter() - began)
        return events

    def timed(self, source: str, **options: object) -> list[tuple[float, Event]]:
        """Each event of one request, with the seconds that it took to arrive."""
        asking, began = self._job.asking(source) | options, time.perf_counter()
        self._socket.send(_EVENT + json.dumps(["suggest", asking | {"request": next(self._requests)}]))
        events: list[tuple[float, Event]] = []
        while not events or events[-1][1]["type"] != "done":
            if (event := self._event())["type"] == "error":
                raise SystemExit(event["message"])
            events.append((time.perf_counter() - began, event))
        return events

    def _fault(self, events: Sequence[Event], request: str, source: str) -> str | None:
        if any(event["request"] != request for event in events):
            return "an event of another request"
        if [event["seq"] for event in events] != [*range(len(events))]:
            return "a gap in seq"
        if match := events[0]["match"]:
            asked = "".join(run["text"] for run in match["diff"] if run["op"] != "removed")
            if asked.split() != source.split() or match["memory"] not in self._job.memories:
                return "a match for another source, or from another translator's memory"
        with suppress(BrokenStreamError):
            if replay(events) == trimmed(events[-1]["target"]):
                return None
        return "a replay that is not the target"

    def _listen(self, seconds: float, tally: Tally, stop: threading.Event) -> bool:
        """While nothing is asked, nothing but pings may come. False if the run ended meanwhile."""
        due = time.monotonic() + seconds
        while not stop.is_set() and (left := due - time.monotonic()) > 0:
            with suppress(TimeoutError):
                self._frame(min(left, 1))
                tally.crossed.append("an event that was not asked for")
        return not stop.is_set()

    def _event(self) -> Event:
        _, event = json.loads(self._frame(_PATIENCE).removeprefix(_EVENT))
        return event

    def _frame(self, timeout: float) -> str:
        while (frame := self._socket.recv(timeout)) == _PING:
            self._socket.send(_PONG)
        return frame
