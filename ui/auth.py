"""Signing in, and the guard that keeps out other web pages and everyone who has not signed in.

The relay and the pages speak to the backend as a local program, so the backend's own guard never sees the
browser. This one says who is calling in two headers, which they pass on for the backend to judge.
"""

import secrets
from collections.abc import Mapping
from html import escape
from ipaddress import ip_address
from pathlib import Path
from string import Template
from urllib.parse import parse_qs, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose

from ui.proxy import REMOTE, Relay, is_relayed
from ui.sessions import PRIVATE, SESSION, Sessions, session_name

# Signing in with an API key. The browser keeps it in a cookie that no script can read.


COOKIE = "retouche_key"
SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"

# Tells one sign-in from the next. It is no secret: ui/editor/server/sign_in.js reads it.
_ID_COOKIE = "retouche_sign_in"
_PAGE = Template((Path(__file__).parent / "sign_in.html").read_text("utf-8"))
_MAX_FORM_BYTES = 1000
_REMEMBERED_SECONDS = 30 * 24 * 3600
_PROBLEMS = {
    401: "This key is unknown or has been revoked.",
    429: "This key has made too many requests. Try again in a moment.",
}


def sign_in_id(cookies: Mapping[str, str]) -> str:
    return cookies.get(_ID_COOKIE, "none")


def cookie_session(cookies: Mapping[str, str]) -> str:
    return session_name(f"Bearer {cookies.get(COOKIE, '')}", sign_in_id(cookies))


def sign_in_routes(relay: Relay, sessions: Sessions) -> list[BaseRoute]:
    async def sign_in(request: Request) -> Response:
        if request.method != "POST":
            return _page()
        form = await _form(request)
        secret = form.get("key", [""])[0].strip()
        if not (secret.isascii() and secret.isidentifier()):
            return _page(_PROBLEMS[401], 401)
        remote = {REMOTE: "1"} if REMOTE in request.headers else {}
        status = await relay.auth_status({"authorization": f"Bearer {secret}", **remote})
        if status != 200:
            return _page(_PROBLEMS.get(status, "The backend does not answer. Try again in a moment."), status)
        before, id = cookie_session(request.cookies), sign_in_id(request.cookies)
        # The same person's other tabs stay open.
        if request.cookies.get(COOKIE) != secret or sessions.has_ended(before):
            sessions.end(before)
            id = secrets.token_hex(16)
        response = RedirectResponse("/", 303)
        for name, value in ((COOKIE, secret), (_ID_COOKIE, id)):
            response.set_cookie(
                name,
                value,
                max_age=_REMEMBERED_SECONDS if "remember" in form else None,
                httponly=name == COOKIE,
                secure=request.headers.get("origin", "").startswith("https:"),
            )
        return response

    async def sign_out(request: Request) -> Response:
        sessions.end(cookie_session(request.cookies))
        response = RedirectResponse(SIGN_IN, 303)
        response.delete_cookie(COOKIE)
        response.delete_cookie(_ID_COOKIE)
        return response

    return [
        Route(SIGN_IN, sign_in, methods=["GET", "POST"]),
        Route(SIGN_OUT, sign_out, methods=["GET", "POST"]),
        WebSocketRoute("/signed-in", _hold_open),
    ]


async def _hold_open(page: WebSocket) -> None:
    """Keep an empty socket open. The guard closes it when its sign-in ends, and so the page finds out."""
    await page.accept()
    await page.receive()


async def _form(request: Request) -> dict[str, list[str]]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_FORM_BYTES:
            return {}
    return parse_qs(body.decode(errors="replace"))


def _page(problem: str = "", status: int = 200) -> Response:
    return HTMLResponse(_PAGE.substitute(problem=escape(problem)), status)


# The guard, through which every request passes.


_PUBLIC = ("/static/", "/editor/", "/_stcore/health", SIGN_IN, SIGN_OUT)
_OPENED_BY = "retouche-opened-by"  # See ui/editor/server/sign_in.js.


class Guard:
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
            closed = not local and await self._relay.auth_status({REMOTE: "1"}) == 403
            return _forbidden(_NOT_LOCAL) if closed else None
        status = await self._relay.auth_status(headers)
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
