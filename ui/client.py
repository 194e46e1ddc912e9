"""How the pages call the backend's REST routes.

Nothing is cached: an answer belongs to the browser session that asked for it.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import IO, Any, TypeVar
from urllib.parse import urlencode

import requests
import streamlit as st
from pydantic import BaseModel

from ui.proxy import CALLER
from ui.upstream import open_upstream

PREFIX = "/api/v1"

A = TypeVar("A", bound=BaseModel)
Fields = Mapping[str, Any]
Progress = Callable[[int, int], None]

#: The relay and the pages have one backend between them.
upstream = cache(open_upstream)


class BackendError(Exception):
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
    """Make it in the page's script, where the session is known. Any thread may then use it."""

    def __init__(self) -> None:
        self._headers = session_headers()

    def get(self, shape: type[A], path: str, query: Fields | None = None) -> A:
        return self.send(shape, "GET", path, query)

    def send(
        self,
        shape: type[A],
        method: str,
        path: str,
        query: Fields | None = None,
        body: Fields | IO[bytes] | None = None,
    ) -> A:
        with self._request(method, path, query, body, "application/json") as answer:
            return shape.model_validate_json(answer.content)

    def download(
        self, method: str, path: str, query: Fields | None = None, body: Fields | None = None
    ) -> bytes:
        with self._request(method, path, query, body, "*/*") as answer:
            return answer.content

    def follow(
        self, shape: type[A], path: str, query: Fields, body: Fields | IO[bytes], progress: Progress
    ) -> A:
        """POST to a long route, which tells how much is done, of how much, until it answers."""
        with self._request("POST", path, query, body, "application/x-ndjson") as answer:
            for event in map(json.loads, answer.iter_lines(chunk_size=2**16)):
                if "error" in event:
                    raise BackendError(event["error"]["code"], event["error"]["message"])
                if "result" in event:
                    return shape.model_validate(event["result"])
                progress(event["progress"]["done"], event["progress"]["total"])
        raise OfflineError

    @contextmanager
    def _request(
        self, method: str, path: str, query: Fields | None, body: Fields | IO[bytes] | None, accept: str
    ) -> Iterator[requests.Response]:
        try:
            with requests.Session() as session:
                # A proxy from the environment would be sent the user's text.
                session.trust_env = False
                with session.request(
                    method,
                    upstream().url() + link(path, query),
                    json=body if isinstance(body, Mapping) else None,
                    data=None if isinstance(body, Mapping) else body,
                    headers={**self._headers, "Accept": accept},
                    stream=True,
                    timeout=(10, 600),
                ) as answer:
                    if not answer.ok:
                        raise _refusal(answer)
                    yield answer
        except OSError as error:
            raise OfflineError from error


def link(path: str, query: Fields | None = None) -> str:
    """A route's address, on the backend and through the relay alike."""
    given = {name: value for name, value in (query or {}).items() if value not in (None, "")}
    return f"{PREFIX}{path}?{urlencode(given, doseq=True)}".rstrip("?")


def _refusal(answer: requests.Response) -> BackendError:
    try:
        error = answer.json()["error"]
        return BackendError(error["code"], error["message"])
    except (ValueError, KeyError, TypeError):
        return OfflineError()  # A proxy has answered in the backend's place.
