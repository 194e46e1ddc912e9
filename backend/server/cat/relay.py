"""Passes CAT tools' calls from this machine to a server, with a key that they could not send."""

from collections import defaultdict
from urllib.parse import quote, urlencode
from wsgiref.types import WSGIApplication

import flask
import httpx2
from gevent.threadpool import ThreadPool
from werkzeug.exceptions import BadGateway

from backend.server.cat.protocols import BLUEPRINTS
from backend.server.guard import local_only
from tm_store.files import safe_file_name

MAX_BODY_BYTES = 200_000_000

_TIMEOUT = httpx2.Timeout(600, connect=5)  # A file may be imported.


class Upstream:
    """The server that the relay calls, with the key that it adds."""

    def __init__(self, url: str, key: str | None) -> None:
        self.url = url.rstrip("/")
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=_TIMEOUT,
            # A kept connection may be closed just as a write is sent, which could not safely be sent again.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            trust_env=False,  # A proxy from the environment would be sent the key and the text.
        )

    def send(self, method: str, path: str, body: bytes = b"", kind: str = "") -> httpx2.Response | None:
        """Pass a call on, and wait for its answer. None if the server gives none."""
        try:
            address = httpx2.URL(self.url)
            return self._client.request(
                method,
                address,
                content=body,
                headers={b"Content-Type": kind.encode("latin-1")} if kind else None,
                # Apart from the URL, which httpx2 limits to less than a long segment needs.
                extensions={"target": address.raw_path.rstrip(b"/") + path.encode()},
            )
        except (httpx2.RequestError, httpx2.InvalidURL):
            return None


def create_relay(upstream: Upstream) -> WSGIApplication:
    """The relay's application. It has the server's CAT routes: it passes just those, and fails as they do."""
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    # By route, so that look-ups find a thread while writes wait for the server.
    pools: defaultdict[tuple[str, str | None], ThreadPool] = defaultdict(lambda: ThreadPool(16))

    @app.before_request
    def relay() -> flask.Response | None:
        request = flask.request
        if request.blueprint is None:
            return None
        call = request.method, _path(request), request.get_data(), request.content_type or ""
        answer = pools[request.method, request.endpoint].apply(upstream.send, call)
        if answer is None:
            raise BadGateway(f"Retouche's relay cannot reach {upstream.url}.")
        return flask.Response(
            answer.content, answer.status_code, content_type=answer.headers.get("Content-Type")
        )

    @app.get("/health")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.errorhandler(404)
    def refuse(_error: Exception) -> tuple[dict[str, str], int]:
        return {"error": "This relay passes only the calls of CAT tools."}, 404

    return local_only(app)


def _path(request: flask.Request) -> str:
    """The path and query to send. The caller's text leaves the path, where a proxy would follow `../`."""
    path, values, query = request.path, request.view_args or {}, request.query_string.decode("latin-1")
    query = quote(query, safe="%&=+", encoding="latin-1")
    if text := values.get("text"):
        path, query = path.removesuffix(text), f"{urlencode({'source': text})}&{query}"
    elif name := values.get("name"):
        path = path.removesuffix(name) + quote(safe_file_name(name) or "store", safe="")
    return f"{path}?{query}" if query else path
