"""Signing in with an API key. The browser keeps it in a cookie that no script can read."""

import secrets
from collections.abc import Mapping
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from ui.relay import REMOTE, Relay
from ui.sessions import Sessions, session_name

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
        status = await relay.standing({"authorization": f"Bearer {secret}", **remote})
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
    """It carries nothing. The guard closes it when its sign-in ends, which is how the page finds out."""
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
