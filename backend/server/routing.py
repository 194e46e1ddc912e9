"""How a REST route is declared. Its handler's annotations are its schema, for checking and for OpenAPI.

A handler takes a `Call`, then any of: integers named in its path, a `wire.Query` (the query string), another
`wire.Message` (the JSON body), and an `Upload` (the raw body). It returns a `Reply` or a `Download`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from backend.models.loading import Models
from backend.repair.service import Suggester
from backend.schemas import Reply
from backend.server.auth import Access
from backend.server.workers import Workers
from tm_store.memory.store import Store

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
#: Where a handler runs. `store`, `write` and `long` are native threads (see `Workers`), so it may block.
#: One in `store` must never take the database's write lock. Only `long` reports progress.
#: `gevent` is the server's own thread, for a handler that hands its work to `Call.workers` itself.
Pool = Literal["store", "write", "long", "gevent"]

_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f<>:"|?*]')


@dataclass(frozen=True)
class Upload:
    path: Path  # in the call's folder, under the name that the query's `filename` gave


@dataclass(frozen=True)
class Download:
    path: Path  # its name is the one that the client is offered


@dataclass(frozen=True)
class Call:
    store: Store
    models: Models
    suggester: Suggester
    workers: Workers
    access: Access
    #: Gives an empty folder that is deleted when the answer has been sent.
    folder: Callable[[], Path]
    #: Tells a client that accepts `application/x-ndjson` how much is done, of how much.
    progress: Callable[[int, int], None]


@dataclass(frozen=True)
class Route:
    tag: str
    method: Method
    path: str
    handler: Callable[..., Reply | Download]
    status: int
    pool: Pool


H = TypeVar("H", bound=Callable[..., Reply | Download])


class Routes(list[Route]):
    """The routes of one subject. In OpenAPI, `tag` groups them and begins each one's `operationId`."""

    def __init__(self, tag: str) -> None:
        self._tag = tag

    def add(self, method: Method, path: str, status: int = 200, pool: Pool | None = None) -> Callable[[H], H]:
        """With no `pool`, a GET is taken to read, and any other method to write."""
        chosen = pool or ("store" if method == "GET" else "write")

        def register(handler: H) -> H:
            self.append(Route(self._tag, method, path, handler, status, chosen))
            return handler

        return register


def safe_file_name(name: str) -> str:
    """The last part of a path, as any system can store it. A long one loses its start, not its extension."""
    last = _NOT_IN_FILE_NAMES.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ")
    return last.encode(errors="replace")[-200:].decode(errors="ignore")
