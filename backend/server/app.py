"""Put the routes, the edit stream and the guards together as one WSGI application."""

import threading
from collections.abc import Collection
from contextlib import suppress
from wsgiref.types import WSGIApplication

import flask
from flask_socketio import SocketIO
from werkzeug.exceptions import HTTPException

from backend import __version__, schemas
from backend.errors import REFUSALS
from backend.models.loading import Models
from backend.repair.service import Suggester
from backend.schemas import MAX_MESSAGE_BYTES
from backend.server import openapi, rest
from backend.server.auth import Auth, field_secret, header_secret
from backend.server.cat.protocol import SERVICE
from backend.server.cat.protocols import BLUEPRINTS
from backend.server.cat.service import Repairs, Service
from backend.server.faults import describe, http_status
from backend.server.guard import guarded, is_local
from backend.server.metrics import Metrics
from backend.server.routes import all_routes
from backend.server.sockets import EditStreams
from backend.server.workers import Payload, Workers
from backend.settings import RATE_LIMIT
from tm_store.db.cat_profiles import CatProfile
from tm_store.db.keys import Keys
from tm_store.errors import StoreError
from tm_store.memory.store import Store
from tm_store.text.languages import Pair

_SHIPPED = Pair("en", "fr")


def create_app(
    store: Store,
    models: Models,
    suggester: Suggester,
    workers: Workers,
    rate_limit: int = RATE_LIMIT,
    origins: Collection[str] = (),
    keyless_profile: CatProfile | None = None,
) -> WSGIApplication:
    """The server's application. CAT tools without a key get `keyless_profile` in place of the stored one."""
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_MESSAGE_BYTES  # An upload raises its own.
    metrics, auth, keys = Metrics(app, workers), Auth(store, rate_limit), Keys(store.database)
    app.register_blueprint(rest.api(all_routes(), store, models, suggester, workers))
    app.extensions[SERVICE] = Service(store, workers, Repairs(suggester, models, workers), keyless_profile)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    app.register_error_handler(Exception, _as_json)

    @app.before_request
    def authenticate() -> None:
        """Identify the caller before every route, so that a new one cannot be left open by mistake."""
        request = flask.request
        if request.endpoint in ("health", "ready"):
            return
        secret, local = header_secret(), is_local(request.environ)
        if not secret and request.blueprint not in (None, rest.NAME):
            secret = field_secret()
        flask.g.access = workers.check(lambda: auth.identify(secret, local))
        auth.charge(flask.g.access)

    @app.get("/health")
    def health() -> Payload:
        return {"status": "ok", "version": __version__}

    @app.get("/health/ready")
    def ready() -> Payload:
        """Whether the database answers. A model may still be loading: matches are served meanwhile."""
        workers.check(keys.in_force)
        return {"status": "ready"}

    app.add_url_rule(f"{rest.PREFIX}/openapi.json", "openapi", openapi.document)
    app.add_url_rule(f"{rest.PREFIX}/stream.schema.json", "stream_schema", schemas.stream_schema)

    def keyed() -> bool:
        try:
            return workers.check(keys.in_force)
        except REFUSALS:
            return True  # `authenticate` meets the same fault, and reports it.

    socketio = SocketIO(
        app,
        async_mode="gevent",
        # In the order sent, so that a `cancel` never overtakes its `suggest`. Only `connect` waits.
        async_handlers=False,
        max_http_buffer_size=MAX_MESSAGE_BYTES,
        cors_allowed_origins=[],  # The guard checks Origin, for sockets and REST alike.
    )
    EditStreams(socketio, suggester, workers, auth, metrics)
    return guarded(app, origins, keyed)


def warm_in_background(store: Store, models: Models) -> None:
    """Load the models, indexes and lexicons that the memories need, before a request asks for them."""
    held = {pair.base for memory in store.memories() for pair in memory.pairs}

    def warm() -> None:
        for pair in sorted(held, key=lambda pair: (pair != _SHIPPED, pair)):
            models.warm(pair)

    def index() -> None:
        with suppress(StoreError):  # The first look-up meets it again, and has someone to tell.
            store.prepare()
            store.prepare_lexicons()

    threading.Thread(target=warm, name="warming", daemon=True).start()
    threading.Thread(target=index, name="indexing", daemon=True).start()


def _as_json(error: Exception) -> tuple[Payload, int, dict[str, str]]:
    if isinstance(error, HTTPException):
        code = error.name.lower().replace(" ", "_")
        allowed = {name: value for name, value in error.get_headers() if name == "Allow"}
        return {"error": {"code": code, "message": error.description}}, error.code or 500, allowed
    fault = describe(error, flask.g.get("access"))
    status = http_status(fault["code"])
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "5"}}
    return {"error": fault}, status, headers.get(status, {})
