"""Signing in with an API key. The browser keeps it in a cookie that no script can read."""

from html import escape
from pathlib import Path
from string import Template
from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from ui.relay import REMOTE, Relay

COOKIE = "retouche_key"
SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"

_PAGE = Template((Path(__file__).parent / "sign_in.html").read_text("utf-8"))
_MAX_FORM_BYTES = 1000
_REMEMBERED_SECONDS = 30 * 24 * 3600
_PROBLEMS = {
    401: "This key is unknown or has been revoked.",
    429: "This key has made too many requests. Try again in a moment.",
}


def sign_in_routes(relay: Relay) -> list[BaseRoute]:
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
        response = RedirectResponse("/", 303)
        response.set_cookie(
            COOKIE,
            secret,
            max_age=_REMEMBERED_SECONDS if "remember" in form else None,
            httponly=True,
            secure=request.headers.get("origin", "").startswith("https:"),
        )
        return response

    async def sign_out(_request: Request) -> Response:
        response = RedirectResponse(SIGN_IN, 303)
        response.delete_cookie(COOKIE)
        return response

    return [
        Route(SIGN_IN, sign_in, methods=["GET", "POST"]),
        Route(SIGN_OUT, sign_out, methods=["GET", "POST"]),
    ]


async def _form(request: Request) -> dict[str, list[str]]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_FORM_BYTES:
            return {}
    return parse_qs(body.decode(errors="replace"))


def _page(problem: str = "", status: int = 200) -> Response:
    return HTMLResponse(_PAGE.substitute(problem=escape(problem)), status)
