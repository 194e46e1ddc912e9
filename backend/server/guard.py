"""Keep other web pages out. Any page that the user has open can send requests to loopback."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response

#: In the environment: the key of an address such as /key/SECRET/tmserver, for tools with no field for one.
KEY_IN_PATH = "retouche.key"
NOT_LOCAL = "Without keys, Retouche answers only this machine, at localhost or a loopback address."

_KEY_PREFIX = re.compile(r"/key/([^/]+)(/.*)", re.DOTALL)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def is_local(environ: WSGIEnvironment) -> bool:
    """Whether the request may go without a key, while there are none."""
    try:
        name = urlsplit(f"//{environ.get('HTTP_HOST', '')}").hostname or ""
    except ValueError:
        return False
    # A page whose own domain has been pointed at 127.0.0.1 passes for same-origin; its Host gives it away.
    # The editor's relay and nginx call from loopback too, and mark what they pass on for other machines.
    return (
        is_loopback(name)
        and is_loopback(environ.get("REMOTE_ADDR", "127.0.0.1"))
        and "HTTP_RETOUCHE_REMOTE" not in environ
    )


def local_only(app: WSGIApplication) -> WSGIApplication:
    """Guard an application that checks no keys."""
    return guarded(app, (), lambda: False)


def guarded(app: WSGIApplication, origins: Collection[str], keyed: Callable[[], bool]) -> WSGIApplication:
    """Refuse other pages, but for edit streams from `origins`; and other machines, unless `keyed`."""

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if prefixed := _KEY_PREFIX.fullmatch(environ.get("PATH_INFO", "")):
            environ[KEY_IN_PATH], environ["PATH_INFO"] = prefixed.groups()
        if not _is_own_page(environ, origins):
            reason = "Retouche does not answer other web pages."
        elif not (is_local(environ) or keyed()):
            reason = NOT_LOCAL
        else:
            return app(environ, start_response)
        body = json.dumps({"error": {"code": "forbidden", "message": reason}})
        return Response(body, 403, mimetype="application/json")(environ, start_response)

    return serve


def _is_own_page(environ: WSGIEnvironment, origins: Collection[str]) -> bool:
    host, origin = environ.get("HTTP_HOST", ""), environ.get("HTTP_ORIGIN")
    if origin in origins and environ.get("PATH_INFO", "").startswith("/socket.io"):
        return True
    # An <img> or a <script> sends no Origin, but browsers still say where it comes from.
    if environ.get("HTTP_SEC_FETCH_SITE") in ("cross-site", "same-site"):
        return False
    return origin in (None, f"http://{host}", f"https://{host}")
