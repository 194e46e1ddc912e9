"""What each sign-in has open, so that all of it ends when the sign-in does."""

import asyncio
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256

from cachetools import LRUCache
from google.protobuf.message import Message as Protobuf
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from ui.proxy import Relay

#: The header in which the guard names a request's sign-in. Streamlit's `trustedUserHeaders` has it too,
#: or a tab would reconnect to its old session, with all that it holds, as whoever signed in next.
SESSION = "retouche-session"
#: Streamlit's own addresses for files, which it would serve to anyone who knew them.
PRIVATE = ("/media/", "/_stcore/upload_file/")

_MENTIONS_PRIVATE = re.compile("|".join(PRIVATE).encode())
_KEY_CHECK_SECONDS = 3
_MAX_REMEMBERED = 100_000
_POLICY_VIOLATION = 1008


def session_name(authorization: str, sign_in: str) -> str:
    return sha256(f"{authorization}\n{sign_in}".encode(errors="replace")).hexdigest()


class Sessions:
    """The sockets and the file addresses of each sign-in. Use it only on the event loop's thread."""

    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self._ended: LRUCache[str, None] = LRUCache(_MAX_REMEMBERED)
        self._addresses: LRUCache[str, None] = LRUCache(_MAX_REMEMBERED)
        self._sockets: dict[str, set[asyncio.Event]] = {}
        self._key_checks: dict[str, asyncio.Task[None]] = {}

    def end(self, session: str) -> None:
        """End a sign-in and close its sockets. Its cookies open nothing from now on."""
        self._ended[session] = None
        self._close_sockets(session)

    def has_ended(self, session: str) -> bool:
        return session in self._ended

    def was_given(self, session: str, address: str) -> bool:
        return session + address in self._addresses

    async def serve_socket(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """Runs `app` on a websocket, through which nothing passes once its sign-in or its key has ended."""
        headers, ended = Headers(scope=scope), asyncio.Event()
        session = headers[SESSION]

        async def receive_until_ended() -> Message:
            message = await receive()
            if ended.is_set() and message["type"] == "websocket.receive":
                return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}
            return message

        async def send_until_ended(message: Message) -> None:
            if ended.is_set():
                return
            if scope["path"] == "/_stcore/stream":
                self._note_addresses(session, message.get("bytes") or b"")
            await send(message)

        async def close_when_ended() -> None:
            await ended.wait()
            with suppress(OSError, RuntimeError):  # The browser has closed it already.
                await send({"type": "websocket.close", "code": _POLICY_VIOLATION})

        if self.has_ended(session):  # While the guard waited for the backend.
            await send({"type": "websocket.close"})
            return
        if session not in self._sockets:
            self._key_checks[session] = asyncio.create_task(self._check_key(session, headers))
        self._sockets.setdefault(session, set()).add(ended)
        closing = asyncio.create_task(close_when_ended())
        try:
            await app(scope, receive_until_ended, send_until_ended)
        finally:
            closing.cancel()
            self._sockets[session].remove(ended)
            if not self._sockets[session]:
                del self._sockets[session]
                self._key_checks.pop(session).cancel()

    def _close_sockets(self, session: str) -> None:
        for ended in self._sockets.get(session, ()):
            ended.set()

    async def _check_key(self, session: str, headers: Mapping[str, str]) -> None:
        """Close a sign-in's sockets when its key is revoked: an idle page asks the backend nothing."""
        while "authorization" in headers:
            await asyncio.sleep(_KEY_CHECK_SECONDS)
            if await self._relay.auth_status(headers) in (401, 403):
                self._close_sockets(session)

    def _note_addresses(self, session: str, frame: bytes) -> None:
        if _MENTIONS_PRIVATE.search(frame):
            for address in _addresses(ForwardMsg.FromString(frame)):
                self._addresses[session + address] = None


def _addresses(message: Protobuf) -> Iterator[str]:
    """The file addresses in a message's URL fields. Any other field may repeat what the user has typed."""
    for field, value in message.ListFields():
        if isinstance(value, str):
            if field.name.endswith("url") and value.startswith(PRIVATE):
                yield value
        elif field.message_type:
            for part in [value] if isinstance(value, Protobuf) else value:
                if isinstance(part, Protobuf):
                    yield from _addresses(part)
