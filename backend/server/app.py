"""Put the routes, the edit stream and the guard together as one WSGI application."""

from wsgiref.types import WSGIApplication

import flask
from flask_socketio import SocketIO
from werkzeug.exceptions import HTTPException

from backend import __version__
from backend.models import Models
from backend.server import rest
from backend.server.faults import describe, http_status
from backend.server.guard import local_only
from backend.server.sockets import EditStreams
from backend.server.wire import MAX_MESSAGE_BYTES
from backend.server.workers import Payload, Workers
from backend.suggester import Suggester
from tm_store import Store


def create_app(store: Store, models: Models, suggester: Suggester, workers: Workers) -> WSGIApplication:
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_MESSAGE_BYTES  # An upload raises its own.
    app.register_blueprint(rest.api(store, models, suggester, workers))
    app.register_error_handler(Exception, _as_json)

    @app.get("/health")
    def health() -> Payload:
        return {"status": "ok", "version": __version__}

    socketio = SocketIO(
        app,
        async_mode="gevent",
        # In the order sent, so that a `cancel` never overtakes its `suggest`. No handler blocks.
        async_handlers=False,
        max_http_buffer_size=MAX_MESSAGE_BYTES,
    )
    EditStreams(socketio, suggester, workers)
    return local_only(app)


def _as_json(error: Exception) -> tuple[Payload, int]:
    if isinstance(error, HTTPException):
        code = error.name.lower().replace(" ", "_")
        return {"error": {"code": code, "message": error.description}}, error.code or 500
    fault = describe(error)
    return {"error": fault}, http_status(fault["code"])
