"""How the pages call the backend's REST routes.

Nothing is cached: an answer belongs to the browser session that asked for it.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import IO, Any, TypeVar
from urllib.parse import urlencode

import httpx2
import streamlit as st

from backend.schemas import Refusal, Reply
from ui.proxy import CALLER
from ui.upstream import open_upstream

PREFIX = "/api/v1"

R = TypeVar("R", bound=Reply)
Fields = Mapping[str, Any]
Progress = Callable[[int, int], None]

#: The relay and the pages have one backend between them.
upstream = cache(open_upstream)


class BackendError(Exception):
    """A refusal by the backend, with its code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class OfflineError(BackendError):
    def __init__(self) -> None:
        super().__init__("backend_unreachable", "The backend does not answer.")


def session_headers() -> dict[str, str]:
    """What every request says about the browser session that it is made for."""
    return {name: st.context.headers[name] for name in CALLER if name in st.context.headers}


class Client:
    """Calls the backend for one browser session.

    Make it in the page's script, where the session is known. Any thread may then use it.
    """

    def __init__(self) -> None:
        self._headers = session_headers()

    def get(self, shape: type[R], path: str, query: Fields | None = None) -> R:
        return self.send(shape, "GET", path, query)

    def send(
        self,
        shape: type[R],
        method: str,
        path: str,
        query: Fields | None = None,
        body: Fields | IO[bytes] | None = None,
    ) -> R:
        with self._request(method, path, query, body, "application/json") as answer:
            return shape.model_validate_json(answer.read(), extra="ignore")

    def call(self, method: str, path: str, query: Fields | None = None, body: Fields | None = None) -> None:
        """Send a request whose reply is of no interest, unless it is a refusal."""
        with self._request(method, path, query, body, "application/json") as answer:
            answer.read()

    def follow(
        self, shape: type[R], path: str, query: Fields, body: Fields | IO[bytes], progress: Progress
    ) -> R:
        """POST to a long route, which tells how much is done, of how much, until it answers."""
        with self._request("POST", path, query, body, "application/x-ndjson") as answer:
            for event in map(json.loads, answer.iter_lines()):
                if "error" in event:
                    raise BackendError(event["error"]["code"], event["error"]["message"])
                if "result" in event:
                    return shape.model_validate(event["result"], extra="ignore")
                progress(event["progress"]["done"], event["progress"]["total"])
        raise OfflineError

    @contextmanager
    def _request(
        self, method: str, path: str, query: Fields | None, body: Fields | IO[bytes] | None, accept: str
    ) -> Iterator[httpx2.Response]:
        try:
            with httpx2.stream(
                method,
                upstream().url() + link(path, query),
                json=body if isinstance(body, Mapping) else None,
                content=None if isinstance(body, Mapping) else body,
                headers={**self._headers, "Accept": accept},
                timeout=httpx2.Timeout(600, connect=10),
                follow_redirects=True,
                trust_env=False,  # A proxy from the environment would be sent the user's text.
            ) as answer:
                if answer.is_error:
                    raise _refusal(answer)
                yield answer
        except (OSError, httpx2.RequestError) as error:
            raise OfflineError from error


def link(path: str, query: Fields | None = None) -> str:
    """R route's address, on the backend and through the relay alike."""
    given = {name: value for name, value in (query or {}).items() if value not in (None, "")}
    return f"{PREFIX}{path}?{urlencode(given, doseq=True)}".rstrip("?")


def _refusal(answer: httpx2.Response) -> BackendError:
    try:
        fault = Refusal.model_validate_json(answer.read(), extra="ignore").error
        return BackendError(fault.code, fault.message)
    except ValueError:
        return OfflineError()  # A proxy has answered in the backend's place.
