"""What each protocol's module is made with: a blueprint whose errors have its client's shape."""

import time
from collections.abc import Callable

import flask
from werkzeug.exceptions import HTTPException

from backend.errors import UserError
from backend.server.cat.service import RequestContext
from backend.server.faults import describe, http_status

#: The name under which the application's `extensions` hold the `Service`.
SERVICE = "cat-tools"

#: Makes the answer from a message and the status that Retouche's own routes would give.
ErrorShape = Callable[[str, int], tuple[dict[str, object], int]]

_KEY_HINT = "A tool with no field for it takes it in the address: http://HOST:PORT/key/KEY"


def protocol(name: str, shape: ErrorShape) -> flask.Blueprint:
    blueprint = flask.Blueprint(name, __name__)

    @blueprint.errorhandler(Exception)
    def refuse(error: Exception) -> tuple[dict[str, object], int, dict[str, str]]:
        if isinstance(error, HTTPException):
            message, status = error.description or error.name, error.code or 500
        else:
            fault = describe(error)
            message, status = fault["message"], http_status(fault["code"])
        body, sent = shape(f"{message} {_KEY_HINT}" if status == 401 else message, status)
        headers = {401: {"WWW-Authenticate": 'Basic realm="Retouche"'}, 429: {"Retry-After": "1"}}
        return body, sent, headers.get(sent, {})

    return blueprint


def request_context(patience: float = 0) -> RequestContext:
    """The present request's context. Its repairs may take `patience` seconds from its arrival."""
    arrived = flask.g.get("began", time.monotonic())
    return RequestContext(flask.current_app.extensions[SERVICE], flask.g.access, arrived + patience)


def parameter(name: str) -> str:
    value = flask.request.values.get(name)
    if value is None:
        raise UserError("bad_request", f"The request has no `{name}`.")
    return value


def json_body() -> object:
    """The body as JSON, or None, whatever the content type: not every tool sets it."""
    try:
        return flask.request.get_json(force=True, silent=True)
    except RecursionError:
        return None
