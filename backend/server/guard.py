"""Keep other web pages out. Any page that the user has open can send requests to loopback."""

import json
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def local_only(app: WSGIApplication) -> WSGIApplication:
    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        reason = _refusal(environ.get("HTTP_HOST", ""), environ.get("HTTP_ORIGIN"))
        if reason is None:
            return app(environ, start_response)
        body = json.dumps({"error": {"code": "forbidden", "message": reason}})
        return Response(body, 403, mimetype="application/json")(environ, start_response)

    return guarded


def _refusal(host: str, origin: str | None) -> str | None:
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    # A page whose own domain has been pointed at 127.0.0.1 passes for same-origin; its Host gives it away.
    if not is_loopback(name):
        return "Retouche answers only at localhost or a loopback address."
    if origin is not None and origin != f"http://{host}":
        return "Retouche does not answer other web pages."
    return None
