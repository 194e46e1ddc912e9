"""The edit stream: `suggest` and `cancel` come in, and numbered `edit` events go to that client alone."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from itertools import count

import flask
from flask_socketio import ConnectionRefusedError, SocketIO

from backend import schemas
from backend.errors import REFUSALS, UserError
from backend.repair.request import Request
from backend.repair.service import Suggester
from backend.server.auth import KEYLESS, Access, Auth, header_secret
from backend.server.faults import describe, log_fault, reworded
from backend.server.guard import is_local
from backend.server.metrics import Metrics
from backend.server.workers import Payload, Workers

MAX_IN_FLIGHT = 8

RequestId = str | int
Credentials = tuple[str | None, bool]  # the key, and whether the client is local


class _Reply:
    """Numbers and sends the events of one request, and nothing after the `done` or `error` that ends it."""

    def __init__(self, request: RequestId | None, emit: Callable[[Payload], None]) -> None:
        self.ended = False
        self.outcome = "disconnected"
        self.decoded: Future[None] = Future()
        self._request, self._emit, self._numbers = request, emit, count()

    def send(self, event: schemas.Event) -> None:
        if self.ended:
            return
        if isinstance(event, schemas.DoneEvent | schemas.ErrorEvent):
            self.ended, self.outcome = True, event.kind if event.type == "done" else event.code
        envelope = schemas.Envelope(request=self._request, seq=next(self._numbers))
        self._emit(envelope.to_json() | event.model_dump(mode="json", context=reworded))

    def fail(self, error: Exception, access: Access | None = None) -> None:
        self.send(schemas.ErrorEvent.model_validate(describe(error, access)))

    def cancel(self) -> None:
        self.fail(UserError("cancelled", "The request was cancelled."))
        self.decoded.cancel()

    def abandon(self) -> None:
        self.ended = True
        self.decoded.cancel()


class EditStreams:
    """Each client's requests. Only gevent's thread changes them, so they need no lock."""

    def __init__(
        self,
        socketio: SocketIO,
        suggester: Suggester,
        workers: Workers,
        auth: Auth | None = None,
        metrics: Metrics | None = None,
    ) -> None:
        self._socketio = socketio
        self._suggester = suggester
        self._workers = workers
        self._replies: dict[str, dict[RequestId, _Reply]] = {}
        self._auth, self._metrics = auth, metrics
        self._credentials: dict[str, Credentials] = {}
        socketio.on_event("connect", self._connect)
        socketio.on_event("suggest", self._suggest)
        socketio.on_event("cancel", self._cancel)
        socketio.on_event("disconnect", self._disconnect)
        socketio.on_error_default(_log_unless_refusal)

    def _connect(self, auth: object = None) -> None:
        given = auth.get("key") if isinstance(auth, dict) else None
        credentials = (
            given if given and isinstance(given, str) else header_secret(),
            is_local(flask.request.environ),
        )
        try:
            self._admit(credentials)
        except REFUSALS as error:
            raise ConnectionRefusedError(str(error), describe(error)) from None
        self._credentials[_client()] = credentials
        self._count_connections()

    def _admit(self, credentials: Credentials) -> Access:
        """Checks and charges the key at every request, since it can be revoked while its socket is open."""
        if (auth := self._auth) is None:
            return KEYLESS
        access = self._workers.check(lambda: auth.identify(*credentials))
        auth.charge(access)
        return access

    def _count_connections(self) -> None:
        if self._metrics:
            self._metrics.connections.set(len(self._credentials))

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
        credentials = self._credentials.get(_client(), (None, False))
        self._socketio.start_background_task(self._answer, payload, reply, credentials)

    def _answer(self, payload: Payload, reply: _Reply, credentials: Credentials) -> None:
        began, access = time.monotonic(), None
        try:
            access = self._admit(credentials)
            asked = schemas.parse(
                schemas.SuggestRequest, {name: value for name, value in payload.items() if name != "request"}
            )
            access.require("read", asked.memories)
            access.require("read", asked.glossaries, "glossary")
            events = self._workers.repair(self._suggester, Request.of(asked), reply.decoded)
            with closing(events):
                for event in events:
                    reply.send(event)
        except Exception as error:
            reply.fail(error, access)
        if self._metrics:
            self._metrics.count_stream(reply.outcome, time.monotonic() - began)

    def _cancel(self, payload: object = None, *_extra: object) -> None:
        request = self._request_id(payload)
        replies = self._replies.get(_client(), {})
        # A cancel that crossed its `done` on the wire is no fault, and gets no answer.
        if request is not None and request in replies:
            replies[request].cancel()

    def _disconnect(self, _reason: object = None) -> None:
        for reply in self._replies.pop(_client(), {}).values():
            reply.abandon()
        self._credentials.pop(_client(), None)
        self._count_connections()

    def _request_id(self, payload: object) -> RequestId | None:
        """The payload's id. If it has none, the client is told so under the id null."""
        try:
            return schemas.request_id(payload)
        except UserError as error:
            self._reply(None).fail(error)
            return None

    def _reply(self, request: RequestId | None) -> _Reply:
        return _Reply(request, partial(self._socketio.emit, "edit", to=_client()))


def _log_unless_refusal(error: Exception) -> None:
    """Logs a fault without its message, which the library would include."""
    if isinstance(error, ConnectionRefusedError):
        raise error
    log_fault(error)


def _client() -> str:
    sid: str = flask.request.sid  # type: ignore[attr-defined]  # Flask-SocketIO adds it.
    return sid
