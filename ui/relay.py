"""Pass the browser's websocket and REST calls on to the backend, so that the page has one origin."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import requests
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from ui.upstream import Upstream


class Relay:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/health", self._http),
            Route("/api/{path:path}", self._http, methods=["GET", "POST"]),
            WebSocketRoute("/socket.io/", self._websocket),
        ]

    @asynccontextmanager
    async def lifespan(self, _app: object) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await asyncio.to_thread(self._upstream.stop)

    async def _http(self, request: Request) -> Response:
        try:
            answer = await asyncio.to_thread(self._forward, request, await request.body())
        except OSError:
            message = "The backend does not answer."
            return JSONResponse({"error": {"code": "backend_unreachable", "message": message}}, 502)
        return Response(answer.content, answer.status_code, media_type=answer.headers.get("Content-Type"))

    def _forward(self, request: Request, body: bytes) -> requests.Response:
        with requests.Session() as session:
            # A proxy from the environment would be sent the user's text.
            session.trust_env = False
            return session.request(
                request.method,
                self._upstream.url() + request.url.path,
                data=body,
                headers={"Content-Type": request.headers.get("Content-Type", "")},
                timeout=(10, 600),
            )

    async def _websocket(self, browser: WebSocket) -> None:
        try:
            address = (await asyncio.to_thread(self._upstream.url)).replace("http", "ws", 1)
            # Socket.IO has its own pings and size limit.
            backend = await connect(
                f"{address}/socket.io/?{browser.url.query}",
                proxy=None,
                compression=None,
                ping_interval=None,
                max_size=None,
                close_timeout=1,
            )
        except (OSError, WebSocketException):
            await browser.close()
            return
        async with backend:
            await browser.accept()
            await asyncio.gather(_to_backend(browser, backend), _to_browser(backend, browser))


async def _to_backend(browser: WebSocket, backend: ClientConnection) -> None:
    with suppress(ConnectionClosed):
        while (message := await browser.receive())["type"] == "websocket.receive":
            await backend.send(message.get("text") or message.get("bytes") or "")
    await backend.close()


async def _to_browser(backend: ClientConnection, browser: WebSocket) -> None:
    # Starlette and uvicorn raise RuntimeError for a socket that the browser has already closed.
    with suppress(WebSocketDisconnect, RuntimeError):
        with suppress(ConnectionClosed):
            async for message in backend:
                await (
                    browser.send_text(message) if isinstance(message, str) else browser.send_bytes(message)
                )
        await browser.close()
