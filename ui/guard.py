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
from ui.sessions import PRIVATE, SESSION, Sessions, session_name
from ui.sign_in import COOKIE, SIGN_IN, SIGN_OUT, cookie_session, sign_in_id

_PUBLIC = ("/static/", "/editor/", "/_stcore/health", SIGN_IN, SIGN_OUT)
_OPENED_BY = "retouche-opened-by"  # See ui/editor/server/sign_in.js.


class LocalOnly:
    """Serves those whom the backend would: everyone with a key, or this machine if there are no keys."""

    def __init__(self, app: ASGIApp, relay: Relay, sessions: Sessions) -> None:
        self._app, self._relay, self._sessions = app, relay, sessions

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # Framed in another page, the editor could be made to take clicks meant for that page.
                headers.append("Content-Security-Policy", "frame-ancestors 'none'")
                # Over plain HTTP beyond loopback, a browser does not say that a <script> is another page's.
                headers["Cross-Origin-Resource-Policy"] = "same-origin"
                if is_relayed(scope["path"]) or scope["path"].startswith(PRIVATE):
                    headers["Cache-Control"] = "no-store"  # The browser's disk outlasts a sign-in.
                # Otherwise a browser may mix cached modules with new ones after an upgrade.
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        refusal = None if scope["type"] == "lifespan" else await self._refusal(scope)
        if refusal is None and scope["type"] == "websocket":
            await self._sessions.serve_socket(self._app, scope, receive, send)
        elif refusal is None:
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
        headers = _identify(scope, self._sessions)
        local = REMOTE not in headers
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
        if scope["path"].startswith(PRIVATE) and not self._sessions.was_given(
            headers[SESSION], scope["path"]
        ):
            return Response("There is no such file for this sign-in.", 404, media_type="text/plain")
        # With the backend down, this machine's pages can still say so. Nobody else can be vouched for.
        if local or status in (200, 429):
            return None
        return Response("The backend does not answer. Try again in a moment.", 502, media_type="text/plain")


_NOT_LOCAL = "Without keys, Retouche answers only this machine, at localhost or 127.0.0.1."


def _forbidden(message: str) -> Response:
    return JSONResponse({"error": {"code": "forbidden", "message": message}}, 403)


def _identify(scope: Scope, sessions: Sessions) -> Headers:
    """Adds the key from the browser's cookie, its sign-in, and the mark of a caller on another machine."""
    cookies = HTTPConnection(scope).cookies
    secret, sign_in = cookies.get(COOKIE, ""), sign_in_id(cookies)
    local = _is_local(scope)
    # Made last: each reading of the scope's headers replaces their list, and would detach this view of it.
    headers = MutableHeaders(scope=scope)
    if not headers.get("authorization", "").isascii():
        del headers["authorization"]  # It is no key, and could not be passed on.
    # A tab that was opened before the present sign-in sends its cookies too, but may not act as its holder.
    current = headers.get(_OPENED_BY, sign_in) == sign_in and not sessions.has_ended(cookie_session(cookies))
    if current and secret.isascii() and secret.isidentifier():
        headers.setdefault("authorization", f"Bearer {secret}")
    headers[SESSION] = session_name(headers.get("authorization", ""), sign_in)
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
