"""The edit stream: `suggest` and `cancel` come in, and numbered `edit` events go to that client alone."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

import flask
from flask_socketio import SocketIO

from backend.errors import UserError
from backend.server import wire
from backend.server.faults import describe
from backend.server.workers import Payload, Workers
from backend.suggester import Suggester

PROTOCOL_VERSION = 1
MAX_IN_FLIGHT = 8

RequestId = str | int


class Reply:
    """The events of one request. Nothing is sent after the `done` or `error` that ends it."""

    def __init__(self, request: RequestId | None, emit: Callable[[Payload], None]) -> None:
        self.ended = False
        self._request = request
        self._emit = emit
        self._sent = 0

    def send(self, payload: Payload) -> None:
        if self.ended:
            return
        self.ended = payload["type"] in ("done", "error")
        seq, self._sent = self._sent, self._sent + 1
        self._emit({"v": PROTOCOL_VERSION, "request": self._request, "seq": seq, **payload})

    def fail(self, error: Exception) -> None:
        self.send({"type": "error", **describe(error)})

    def cancel(self) -> None:
        self.fail(UserError("cancelled", "The request was cancelled."))


class EditStreams:
    """Each client's requests. Only gevent's thread changes them, so they need no lock."""

    def __init__(self, socketio: SocketIO, suggester: Suggester, workers: Workers) -> None:
        self._socketio = socketio
        self._suggester = suggester
        self._workers = workers
        self._replies: dict[str, dict[RequestId, Reply]] = {}
        socketio.on_event("suggest", self._suggest)
        socketio.on_event("cancel", self._cancel)
        socketio.on_event("disconnect", self._disconnect)

    def _suggest(self, payload: object = None, *_extra: object) -> None:
        request = self._request_id(payload)
        if request is None:
            return
        # Two live streams under one id could not be told apart, so the newer replaces the older.
        self._cancel(payload)
        replies = {name: reply for name, reply in self._replies.get(_client(), {}).items() if not reply.ended}
        reply = self._reply(request)
        if len(replies) >= MAX_IN_FLIGHT:
            message = f"This connection has {MAX_IN_FLIGHT} requests running. Wait for one, or cancel one."
            reply.fail(UserError("too_many_requests", message))
            return
        self._replies[_client()] = {**replies, request: reply}
        self._socketio.start_background_task(self._answer, payload, reply)

    def _answer(self, payload: Payload, reply: Reply) -> None:
        try:
            fields = {name: value for name, value in payload.items() if name != "request"}
            stream = self._suggester.stream(wire.parse(wire.Suggest, fields).to_request())
            with closing(self._workers.steps(stream, wanted=lambda: not reply.ended)) as steps:
                for step in steps:
                    reply.send(step)
        except Exception as error:
            reply.fail(error)

    def _cancel(self, payload: object = None, *_extra: object) -> None:
        request = self._request_id(payload)
        replies = self._replies.get(_client(), {})
        # A cancel that crossed its `done` on the wire is no fault, and gets no answer.
        if request is not None and request in replies:
            replies[request].cancel()

    def _disconnect(self, _reason: object = None) -> None:
        for reply in self._replies.pop(_client(), {}).values():
            reply.ended = True

    def _request_id(self, payload: object) -> RequestId | None:
        """The payload's id. If it has none, the client is told so under the id null."""
        try:
            return wire.request_id(payload)
        except UserError as error:
            self._reply(None).fail(error)
            return None

    def _reply(self, request: RequestId | None) -> Reply:
        return Reply(request, partial(self._socketio.emit, "edit", to=_client()))


def _client() -> str:
    sid: str = flask.request.sid  # type: ignore[attr-defined]  # Flask-SocketIO adds it.
    return sid
