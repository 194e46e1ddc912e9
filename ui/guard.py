"""Keep other web pages out, and everyone who has not signed in.

The relay and the pages speak to the backend as a local program, so the backend's own guard never sees the
browser. This one says who is calling in two headers, which they pass on for the backend to judge.
"""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ui.relay import REMOTE, Relay, is_relayed
from ui.sign_in import COOKIE, SIGN_IN, SIGN_OUT

_PUBLIC = ("/static/", "/editor/", "/_stcore/health", SIGN_IN, SIGN_OUT)


class LocalOnly:
    """With no `relay` to ask about keys, only this machine is served."""

    def __init__(self, app: ASGIApp, relay: Relay | None = None) -> None:
        self._app, self._relay = app, relay

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # Framed in another page, the editor could be made to take clicks meant for that page.
                headers.append("Content-Security-Policy", "frame-ancestors 'none'")
                # Over plain HTTP beyond loopback, a browser does not say that a <script> is another page's.
                headers["Cross-Origin-Resource-Policy"] = "same-origin"
                # Otherwise a browser may mix cached modules with new ones after an upgrade.
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        refusal = None if scope["type"] == "lifespan" else await self._refusal(scope)
        if refusal is None:
            if scope["type"] == "http" and is_relayed(scope["path"]):
                # Streamlit refuses a path with `../`, as a segment may have. The relay reads `raw_path`.
                scope = {**scope, "path": "/" + scope["path"].split("/")[1]}
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await refusal(scope, receive, send)

    async def _refusal(self, scope: Scope) -> Response | None:
        if not _is_own_page(scope):
            return _forbidden("Retouche does not answer other web pages.")
        headers = _identify(scope)
        local = REMOTE not in headers
        if self._relay is None:
            return None if local else _forbidden(_NOT_LOCAL)
        if is_relayed(scope["path"]):
            return None
        if scope["path"].startswith(_PUBLIC):
            # Asked without the key, so that a page's many files do not use up its rate.
            closed = not local and await self._relay.standing({REMOTE: "1"}) == 403
            return _forbidden(_NOT_LOCAL) if closed else None
        status = await self._relay.standing(headers)
        if status == 401:
            return RedirectResponse(SIGN_IN, 303)
        if status == 403:
            return _forbidden(_NOT_LOCAL)
        # With the backend down, this machine's pages can still say so. Nobody else can be vouched for.
        if local or status in (200, 429):
            return None
        return Response("The backend does not answer. Try again in a moment.", 502, media_type="text/plain")


_NOT_LOCAL = "Without keys, Retouche answers only this machine, at localhost or 127.0.0.1."


def _forbidden(message: str) -> Response:
    return JSONResponse({"error": {"code": "forbidden", "message": message}}, 403)


def _identify(scope: Scope) -> Headers:
    """Adds the key from the browser's cookie, and the mark of a caller who is not on this machine."""
    secret = HTTPConnection(scope).cookies.get(COOKIE, "")
    local = _is_local(scope)
    # Made last: each reading of the scope's headers replaces their list, and would detach this view of it.
    headers = MutableHeaders(scope=scope)
    if not headers.get("authorization", "").isascii():
        del headers["authorization"]  # It is no key, and could not be passed on.
    if secret and secret.isascii() and secret.isidentifier():
        headers.setdefault("authorization", f"Bearer {secret}")
    if not local or REMOTE in headers:
        headers[REMOTE] = "1"
    return headers


def _is_own_page(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    # A link from elsewhere may lead to a page, but not to a route. An <img> or a <script> sends no Origin.
    if is_relayed(scope["path"]) and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        return False
    host = headers.get("host", "")
    return headers.get("origin") in (None, f"http://{host}", f"https://{host}")


def _is_local(scope: Scope) -> bool:
    try:
        name = urlsplit(f"//{Headers(scope=scope).get('host', '')}").hostname or ""
        # A page whose domain has been pointed at 127.0.0.1 passes for same-origin; its Host gives it away.
        return (name == "localhost" or ip_address(name).is_loopback) and ip_address(
            scope["client"][0]
        ).is_loopback
    except ValueError:
        return False
