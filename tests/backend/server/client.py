"""A real Socket.IO client that keeps what it receives."""

import threading

import socketio

from tests.processes import PATIENCE, http

VALVE = {"source": "Open the valve.", "from": "en", "to": "fr", "memories": ["demo"]}

#: No match and many words: decoding it takes some hundred steps.
LONG = {
    **VALVE,
    "decoder": "sequential",
    "source": "When the committee met again in the spring, its members agreed that the old bridge over the "
    "river should be closed to heavy traffic, that a new one should be built a little further north, and "
    "that the people who live in the villages on both banks should be asked before any of the work begins.",
}


class Client:
    def __init__(self, url, websocket_origin=None, session=http, reconnection=False, **options):
        self.events = []
        self._arrived = threading.Condition()
        self.socket = socketio.Client(
            reconnection=reconnection,
            http_session=session,
            websocket_extra_options={"origin": websocket_origin} if websocket_origin else {},
        )
        self.socket.on("edit", self._receive)
        self.socket.connect(url, **{"transports": ["websocket"], "wait_timeout": PATIENCE, **options})

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.socket.disconnect()

    def _receive(self, event):
        with self._arrived:
            self.events.append(event)
            self._arrived.notify_all()

    def of(self, request):
        # This client library runs each handler on a thread of its own, which can swap two events.
        return sorted((event for event in self.events if event["request"] == request), key=lambda e: e["seq"])

    def wait(self, condition):
        with self._arrived:
            assert self._arrived.wait_for(condition, PATIENCE), self.events

    def send(self, request, fields):
        self.socket.emit("suggest", {**fields, "request": request})

    def wait_for_a_step(self, request):
        self.wait(lambda: any(event["type"] != "start" for event in self.of(request)))

    def finish(self, request):
        def ended():
            events = self.of(request)
            return events and events[-1]["type"] in ("done", "error") and events[-1]["seq"] == len(events) - 1

        self.wait(ended)
        return self.of(request)

    def ask(self, request, fields):
        self.send(request, fields)
        return self.finish(request)

    def cancel(self, request):
        self.socket.emit("cancel", {"request": request})
        return self.finish(request)
