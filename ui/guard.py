"""Keep other web pages and other machines out.

The relay speaks to the backend as a local program, so the backend's own guard never sees the browser.
"""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose


class LocalOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # Framed in another page, the editor could be made to take clicks meant for that page.
                headers.append("Content-Security-Policy", "frame-ancestors 'none'")
                # Otherwise a browser may mix cached modules with new ones after an upgrade.
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        if scope["type"] == "lifespan" or _is_local(scope):
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            message = "Retouche answers only its own page, on this machine, at localhost or 127.0.0.1."
            await JSONResponse({"error": {"code": "forbidden", "message": message}}, 403)(
                scope, receive, send
            )


def _is_local(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
        # A page whose domain has been pointed at 127.0.0.1 passes for same-origin; its Host gives it away.
        named_loopback = name == "localhost" or ip_address(name).is_loopback
        from_loopback = ip_address(scope["client"][0]).is_loopback
    except ValueError:
        return False
    return named_loopback and from_loopback and headers.get("origin") in (None, f"http://{host}")
