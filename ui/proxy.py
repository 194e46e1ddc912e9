"""Pass the browser's websocket and REST calls on to the backend, so that the page has one origin."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import httpx2
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from ui.upstream import Upstream

REMOTE = "retouche-remote"
#: The headers that say who is calling.
CALLER = ("authorization", REMOTE)

# Retouche's own routes, and then those that CAT tools call.
_ROOTS = (
    *("api", "health", "metrics", "key", "socket.io"),
    *(
        "tmserver",
        "translate",
        "listPairs",
        "MtRestService",
        "MTRestService",
        "languages",
        "detect",
        "suggest",
    ),
)
_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
_REQUEST_HEADERS = ("accept", "content-length", "content-type", *CALLER)
_ANSWER_HEADERS = (
    "content-disposition",
    "content-length",
    "content-type",
    "retry-after",
    "www-authenticate",
    "allow",
    "x-accel-buffering",
)


class _Anything(PathConvertor):
    regex = r"[\s\S]*"  # A segment in a tmserver path may have line breaks.


register_url_convertor("anything", _Anything())


def is_relayed(path: str) -> bool:
    return path.split("/")[1:2] in ([root] for root in _ROOTS)


class Relay:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._client = httpx2.AsyncClient(
            trust_env=False,  # A proxy from the environment would be sent the user's text.
            timeout=httpx2.Timeout(None, connect=10),
            limits=httpx2.Limits(max_connections=None),
            headers={"Accept-Encoding": "identity"},
        )

    def routes(self) -> list[BaseRoute]:
        paths = [
            f"/{root}{rest}" for root in _ROOTS if root != "socket.io" for rest in ("", "/{rest:anything}")
        ]
        return [
            *(Route(path, self._http, methods=_METHODS) for path in paths),
            WebSocketRoute("/socket.io/", self._websocket),
        ]

    async def auth_status(self, headers: Mapping[str, str]) -> int:
        """The status that the backend gives this caller: 200 if it would serve them."""
        try:
            address = await self._address()
            return (
                await self._client.get(f"{address}/api/v1/me", headers=_only(headers, CALLER))
            ).status_code
        except (OSError, httpx2.TransportError):
            return 502

    @asynccontextmanager
    async def lifespan(self, _app: object) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await self._client.aclose()
            await asyncio.to_thread(self._upstream.stop)

    async def _address(self) -> str:
        # Not on asyncio's few threads, where Streamlit runs the pages' slow work.
        return await run_in_threadpool(self._upstream.url)

    async def _http(self, request: Request) -> Response:
        """Pass a request on, streamed both ways: a memory can be gigabytes, and progress must not wait."""
        unread = "content-length" in request.headers or "transfer-encoding" in request.headers

        async def body() -> AsyncIterator[bytes]:
            nonlocal unread
            async for chunk in request.stream():
                yield chunk
            unread = False

        try:
            address = httpx2.URL(await self._address())
            # Never joined to the address: a "path" such as `@host/api` would then name another server.
            target = address.raw_path.rstrip(b"/") + request.scope["raw_path"]
            query = request.scope["query_string"]
            forwarded = self._client.build_request(
                request.method,
                address,
                content=body() if unread else None,
                headers=_only(request.headers, _REQUEST_HEADERS),
                extensions={"target": target + b"?" + query if query else target},
            )
            answer = await self._client.send(forwarded, stream=True)
        except (OSError, httpx2.TransportError, ClientDisconnect):
            message = "The backend does not answer."
            return JSONResponse({"error": {"code": "backend_unreachable", "message": message}}, 502)
        headers = _only(answer.headers, _ANSWER_HEADERS)
        # Streamlit's server drops a connection that is idle for 5 s, with any request that is just arriving.
        # Closing on a caller who is still sending would lose them the answer.
        if not unread:
            headers["connection"] = "close"
        return StreamingResponse(
            answer.aiter_raw(), answer.status_code, headers, background=BackgroundTask(answer.aclose)
        )

    async def _websocket(self, browser: WebSocket) -> None:
        try:
            address = (await self._address()).replace("http", "ws", 1)
            # Socket.IO has its own pings and size limit.
            backend = await connect(
                f"{address}/socket.io/?{browser.url.query}",
                additional_headers=_only(browser.headers, CALLER),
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


def _only(headers: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    return {name: headers[name] for name in names if name in headers}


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
