"""Declaring REST routes, and serving them under /api/v1, each handler off gevent's thread.

A handler's annotations are its schema, for checking and for OpenAPI. It takes a `Call`, then any of: integers
named in its path, a `schemas.Query` (the query string), another `schemas.Message` (the JSON body), and an
`Upload` (the raw body). It returns a `schemas.Reply` or a `Download`.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from shutil import copyfileobj
from typing import Any, Literal, TypeVar, get_origin, get_type_hints

import flask
import gevent
from werkzeug.exceptions import BadRequest

from backend import schemas
from backend.errors import REFUSALS, UserError
from backend.models.loading import Models
from backend.repair.service import Suggester
from backend.schemas import Reply
from backend.server.auth import Access
from backend.server.faults import describe, reworded
from backend.server.workers import Payload, Workers
from tm_store.files import safe_file_name, scratch_folder
from tm_store.memory.store import Store

NAME = "v1"
PREFIX = f"/api/{NAME}"
NDJSON = "application/x-ndjson"
_MAX_UPLOAD_BYTES = 4_000_000_000

_PROGRESS_SECONDS = 0.25


# Declaring a route.


Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
#: Where a handler runs. `store`, `write` and `long` are native threads (see `Workers`), so it may block.
#: One in `store` must never take the database's write lock. Only `long` reports progress.
#: `gevent` is the server's own thread, for a handler that hands its work to `Call.workers` itself.
Pool = Literal["store", "write", "long", "gevent"]


@dataclass(frozen=True)
class Upload:
    path: Path  # in the call's folder, under the name that the query's `filename` gave


@dataclass(frozen=True)
class Download:
    path: Path  # its name is the one that the client is offered


@dataclass(frozen=True)
class Call:
    """What a handler works with: the server's parts, and the caller's rights."""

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
        """Registers a handler. With no `pool`, a GET is taken to read, and any other method to write."""
        chosen = pool or ("store" if method == "GET" else "write")

        def register(handler: H) -> H:
            self.append(Route(self._tag, method, path, handler, status, chosen))
            return handler

        return register


# Serving a route.


class Scratch:
    """The temporary folders of one call, for the files that it is sent and those that it answers with."""

    def __init__(self) -> None:
        self._folders: list[Path] = []
        self._ending = ExitStack()

    def folder(self) -> Path:
        self._folders.append(self._ending.enter_context(scratch_folder()))
        return self._folders[-1]

    @contextmanager
    def unmentioned(self) -> Iterator[None]:
        """Keeps these folders out of a refusal, which then names a file as the user knows it."""
        try:
            yield
        except REFUSALS as error:
            for folder in self._folders:
                error.args = (str(error).replace(f"{folder}{os.sep}", ""),)
            raise

    def close(self) -> None:
        self._ending.close()


def api(
    routes: Iterable[Route], store: Store, models: Models, suggester: Suggester, workers: Workers
) -> flask.Blueprint:
    blueprint = flask.Blueprint(NAME, __name__, url_prefix=PREFIX)
    call = partial(Call, store, models, suggester, workers)
    for route in routes:
        rule = re.sub(r"\{(\w+)\}", rf"<int(max={schemas.MAX_ID}):\1>", route.path)
        name = f"{route.method} {route.path}".replace(".", "_")
        blueprint.add_url_rule(rule, name, partial(_serve, route, call), methods=[route.method])
    return blueprint


def _serve(route: Route, new_call: Callable[..., Call], **numbers: int) -> flask.Response:
    state: Payload = {}
    access = flask.g.get("access", Access())  # The application's `authenticate` sets it.
    with ExitStack() as ending:
        scratch = ending.enter_context(closing(Scratch()))
        call = new_call(access, scratch.folder, lambda done, total: state.update(done=done, total=total))
        arguments = _arguments(route, call)

        def work() -> Reply | Download:
            with scratch.unmentioned():
                return route.handler(call, **numbers, **arguments)

        if route.pool == "long" and NDJSON in flask.request.headers.get("Accept", ""):
            running = gevent.spawn(_outcome, partial(_in_pool, route, call, work), ending.pop_all())
            headers = {"X-Accel-Buffering": "no"}
            return flask.Response(_with_progress(running, state), mimetype=NDJSON, headers=headers)
        answer = _in_pool(route, call, work)
        if isinstance(answer, Reply):
            return flask.Response(
                answer.model_dump_json(context=reworded), route.status, mimetype="application/json"
            )
        response = flask.send_file(
            answer.path, "application/octet-stream", as_attachment=True, conditional=False
        )
        response.direct_passthrough = False  # Or werkzeug would not call what follows.
        response.call_on_close(ending.pop_all().close)
        return response


def _in_pool(route: Route, call: Call, work: Callable[[], Reply | Download]) -> Reply | Download:
    match route.pool:
        case "store":
            return call.workers.store(work)
        case "write":
            return call.workers.write(work)
        case "long":
            return call.workers.long(work, f"{route.method} {route.path}", call.access.key_id)
        case "gevent":
            return work()


def _outcome(work: Callable[[], Reply | Download], ending: ExitStack) -> Payload:
    with ending:
        try:
            answer = work()
            if isinstance(answer, Download):
                raise UserError("bad_request", f"This route answers with a file, not with {NDJSON}.")
        except Exception as error:
            return {"error": describe(error)}
        return {"result": answer.model_dump(mode="json", context=reworded)}


def _with_progress(running: gevent.Greenlet, state: Payload) -> Iterator[str]:
    """Lines of progress, and then the outcome. The work goes on to its end if the client leaves."""
    while not gevent.wait([running], _PROGRESS_SECONDS):
        yield json.dumps({"progress": {"done": 0, "total": 0, **state}}) + "\n"
    yield json.dumps(running.value) + "\n"


@cache
def inputs(route: Route) -> dict[str, Any]:
    """The types of the handler's query, body and upload, by parameter."""
    hints = get_type_hints(route.handler)
    return {name: kind for name, kind in hints.items() if name != "return" and kind not in (Call, int)}


def _arguments(route: Route, call: Call) -> Payload:
    arguments: Payload = {}
    kinds = inputs(route)
    # The upload comes last, so that a bad query is refused before gigabytes are read.
    for name, kind in sorted(kinds.items(), key=lambda item: item[1] is Upload):
        if kind is Upload:
            arguments[name] = _upload(call.folder())
        elif issubclass(kind, schemas.Query):
            arguments[name] = _query(kind, ignore=("filename",) if Upload in kinds.values() else ())
        else:
            arguments[name] = _json_body(kind)
    return arguments


def _query(shape: type[schemas.M], ignore: tuple[str, ...]) -> schemas.M:
    lists = {f.alias or name for name, f in shape.model_fields.items() if get_origin(f.annotation) is list}
    given = flask.request.args.lists()
    return schemas.parse(
        shape, {k: values if k in lists else values[-1] for k, values in given if k not in ignore}
    )


def _json_body(shape: type[schemas.M]) -> schemas.M:
    if not flask.request.is_json:
        raise UserError("bad_request", "Send JSON, with the header Content-Type: application/json.")
    try:
        payload = flask.request.get_json()
    except (BadRequest, RecursionError):
        raise UserError("bad_request", "The body is not valid JSON.") from None
    return schemas.parse(shape, payload)


def _upload(folder: Path) -> Upload:
    name = safe_file_name(flask.request.args.get("filename", ""))
    if not name:
        raise UserError("bad_request", "Give the file's name as `filename`: its extension tells the format.")
    return Upload(receive_file(folder / name))


def receive_file(path: Path) -> Path:
    """Save the request's body, which may be far larger than a message."""
    flask.request.max_content_length = _MAX_UPLOAD_BYTES
    try:
        with path.open("wb") as file:
            copyfileobj(flask.request.stream, file)
    except OSError as error:
        raise UserError("bad_file", f"{path.name} could not be received: {error.strerror}.") from error
    return path
