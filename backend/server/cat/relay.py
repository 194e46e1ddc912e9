"""Passes CAT tools' calls from this machine to a server, with a key that they could not send."""

from collections import defaultdict
from urllib.parse import quote, urlencode
from wsgiref.types import WSGIApplication

import flask
import requests
from gevent.threadpool import ThreadPool
from werkzeug.exceptions import BadGateway

from backend.server.cat.protocols import BLUEPRINTS
from backend.server.guard import local_only
from backend.server.routing import safe_file_name

MAX_BODY_BYTES = 200_000_000

_SECONDS = (5, 600)  # to connect, and to answer: a file may be imported


class Upstream:
    def __init__(self, url: str, key: str | None) -> None:
        self.url = url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    def send(self, method: str, path: str, body: bytes = b"", kind: str = "") -> requests.Response | None:
        """It blocks. None if the server does not answer."""
        with requests.Session() as session:
            session.trust_env = False  # A proxy from the environment would be sent the key and the text.
            headers = self._headers | ({"Content-Type": kind} if kind else {})
            try:
                return session.request(
                    method,
                    self.url + path,
                    data=body,
                    headers=headers,
                    timeout=_SECONDS,
                    allow_redirects=False,
                )
            except requests.RequestException:
                return None


def create_relay(upstream: Upstream) -> WSGIApplication:
    """It has the server's own CAT routes, so that it passes just those, and fails in each client's shape."""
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
    """With none of the caller's text in the path, where a proxy would follow `../` to another route."""
    path, values, query = request.path, request.view_args or {}, request.query_string.decode("latin-1")
    query = quote(query, safe="%&=+", encoding="latin-1")
    if text := values.get("text"):
        path, query = path.removesuffix(text), f"{urlencode({'source': text})}&{query}"
    elif name := values.get("name"):
        path = path.removesuffix(name) + quote(safe_file_name(name) or "store", safe="")
    return f"{path}?{query}" if query else path
