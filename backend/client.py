"""A client for a running Retouche. It imports nothing else of Retouche's, so a plugin may copy this one file.

It needs `pip install certifi httpx2 websocket-client`.
"""

import json
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, TypeVar

import certifi
import httpx2
import websocket


class Code(TypedDict):
    code: str
    kind: Literal["open", "close", "standalone"]
    native: str


Segment = str | list[str | Code]
#: An `edit` event. The server's /api/v1/stream.schema.json describes them.
Event = dict[str, Any]
T = TypeVar("T")


class RetoucheError(Exception):
    """A call that failed. `code` is the server's, such as `unknown_memory`, or else `unreachable`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Match:
    id: int
    source: Segment
    target: Segment
    score: int
    similarity: float
    penalties: list[str]
    memory: str
    author: str | None
    reversed: bool  # The unit is stored under the opposite pair.


@dataclass(frozen=True)
class Suggestion:
    target: Segment
    kind: Literal["exact", "repaired", "copied", "scratch", "none"]
    confidence: float | None
    warnings: list[str]
    match: Match | None


@dataclass(frozen=True)
class Job:
    """The languages of a job, its memories by priority, and its glossaries."""

    source_language: str
    target_language: str
    memories: Sequence[str] = ()
    glossaries: Sequence[str] = ()

    def pair(self) -> dict[str, str]:
        return {"from": self.source_language, "to": self.target_language}

    def asking(self, source: Segment) -> dict[str, Any]:
        return {
            "source": source,
            **self.pair(),
            "memories": [*self.memories],
            "glossaries": [*self.glossaries],
        }


class Client:
    def __init__(
        self,
        url: str = "http://127.0.0.1:8765",
        key: str | None = None,
        timeout: float = 120,
        ca_file: str | None = None,
    ) -> None:
        """Calls the server at `url`. `ca_file` vouches for a server whose certificate is your own."""
        self._url, self._key, self._timeout = url.rstrip("/"), key, timeout
        self._tls = ssl.create_default_context(cafile=ca_file or certifi.where())
        self._http = httpx2.Client(
            headers={"Authorization": f"Bearer {key}"} if key else None,
            verify=self._tls,
            timeout=timeout,
            follow_redirects=True,
            trust_env=False,  # A proxy from the environment would be sent the text.
        )

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def matches(self, source: Segment, job: Job, limit: int = 3, min_score: int = 40) -> list[Match]:
        body = {"source": source, **job.pair(), "memories": [*job.memories], "limit": limit, "min": min_score}
        return [_build(Match, match) for match in self.call("POST", "/matches", json=body)["matches"]]

    def suggest(self, source: Segment, job: Job, **options: Any) -> Suggestion:
        """Repair the best match. `options` are further fields of the request, such as `prefix` or `decoder`.

        If nobody is waiting for the answer, give `priority="prefetch"` or `"batch"`.
        """
        done = self.call("POST", "/suggest", json=job.asking(source) | options)
        match = done["match"] and _build(Match, done["match"])
        return _build(
            Suggestion, done | {"match": match, "warnings": [w["message"] for w in done["warnings"]]}
        )

    def confirm(self, source: Segment, target: Segment, job: Job, author: str | None = None) -> int:
        """Store a translation in the job's first memory, and return the unit's id."""
        if not job.memories:
            raise ValueError("The job has no memory to confirm into.")
        body = {"source": source, "target": target, **job.pair(), "memory": job.memories[0], "author": author}
        return int(self.call("POST", "/units", json=body)["id"])

    def import_file(self, path: Path, memory: str, **options: str) -> dict[str, Any]:
        with path.open("rb") as file:
            query = {"filename": path.name, "memory": memory, **options}
            return self.call("POST", "/imports", params=query, content=file, timeout=None)

    def call(self, method: str, path: str, **arguments: Any) -> dict[str, Any]:
        """Any route under /api/v1 that answers with JSON. `arguments` go to `httpx2`."""
        try:
            answer = self._http.request(method, f"{self._url}/api/v1{path}", **arguments)
            body: dict[str, Any] = answer.json()
        except (httpx2.RequestError, httpx2.InvalidURL, json.JSONDecodeError) as error:
            raise self._unreachable() from error
        if answer.is_error:
            raise RetoucheError(body["error"]["code"], body["error"]["message"])
        return body

    def stream(self, source: Segment, job: Job, **options: Any) -> Iterator[Event]:
        """Each event as it is made, from `start` to `done`. Closing the iterator cancels the repair."""
        for event in self._events({**job.asking(source), **options, "request": 1}):
            if event["type"] == "error":
                raise RetoucheError(event["code"], event["message"])
            yield event
            if event["type"] == "done":
                return

    def _events(self, request: Mapping[str, Any]) -> Iterator[Event]:
        # Socket.IO's packets, on one thread. The clients of python-socketio and websockets read and write on
        # several, which now and then breaks a TLS connection.
        address = f"{self._url.replace('http', 'ws', 1)}/socket.io/?EIO=4&transport=websocket"
        # The library takes a proxy from the environment unless it is given one, with a list of exceptions.
        direct = {"http_proxy_host": "localhost", "http_no_proxy": ["*"]}
        options: dict[str, Any] = {"sslopt": {"context": self._tls}, "suppress_origin": True, **direct}
        try:
            with closing(websocket.create_connection(address, self._timeout, **options)) as socket:
                while packet := str(socket.recv()):
                    if packet.startswith("0"):  # open
                        socket.send("40" + json.dumps({"key": self._key}))
                    elif packet == "2":  # ping
                        socket.send("3")
                    elif packet.startswith("40"):  # connected
                        socket.send("42" + json.dumps(["suggest", request]))
                    elif packet.startswith("42"):  # event
                        yield json.loads(packet[2:])[1]
                    elif packet.startswith("44"):  # refused
                        yield {"type": "error", **json.loads(packet[2:])["data"]}
        except (OSError, ValueError, websocket.WebSocketException) as error:
            raise self._unreachable() from error
        raise self._unreachable()

    def _unreachable(self) -> RetoucheError:
        return RetoucheError("unreachable", f"Retouche does not answer at {self._url}.")


def _build(shape: type[T], wire: Mapping[str, Any]) -> T:
    """Read the fields that `shape` has: a later server may send more."""
    return shape(**{field.name: wire[field.name] for field in fields(shape)})  # type: ignore[arg-type]
