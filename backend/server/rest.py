"""Serves the routes under /api/v1: reads each request, runs its handler off gevent's thread, and answers."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path
from shutil import copyfileobj
from typing import Any, get_origin, get_type_hints

import flask
import gevent
from werkzeug.exceptions import BadRequest

from backend import schemas
from backend.errors import UserError
from backend.models.loading import Models
from backend.repair.service import Suggester
from backend.schemas import Reply
from backend.server.auth import Access
from backend.server.faults import describe, reworded
from backend.server.routes import all_routes
from backend.server.routing import Call, Download, Route, Upload, safe_file_name
from backend.server.scratch import Scratch
from backend.server.workers import Payload, Workers
from tm_store.db.records import MAX_ID
from tm_store.memory.store import Store

NAME = "v1"
PREFIX = f"/api/{NAME}"
NDJSON = "application/x-ndjson"
MAX_UPLOAD_BYTES = 4_000_000_000

_PROGRESS_SECONDS = 0.25


def api(store: Store, models: Models, suggester: Suggester, workers: Workers) -> flask.Blueprint:
    blueprint = flask.Blueprint(NAME, __name__, url_prefix=PREFIX)
    call = partial(Call, store, models, suggester, workers)
    for route in all_routes():
        rule = re.sub(r"\{(\w+)\}", rf"<int(max={MAX_ID}):\1>", route.path)
        name = f"{route.method} {route.path}".replace(".", "_")
        blueprint.add_url_rule(rule, name, partial(_serve, route, call), methods=[route.method])
    return blueprint


def _serve(route: Route, new_call: Callable[..., Call], **numbers: int) -> flask.Response:
    state: Payload = {}
    access = flask.g.get("access", Access())  # The application's `admit` sets it.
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
    """The work goes on to its end if the client leaves."""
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
            arguments[name] = json_body(kind)
    return arguments


def _query(shape: type[schemas.M], ignore: tuple[str, ...]) -> schemas.M:
    lists = {f.alias or name for name, f in shape.model_fields.items() if get_origin(f.annotation) is list}
    given = flask.request.args.lists()
    return schemas.parse(
        shape, {k: values if k in lists else values[-1] for k, values in given if k not in ignore}
    )


def json_body(shape: type[schemas.M]) -> schemas.M:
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
    flask.request.max_content_length = MAX_UPLOAD_BYTES
    try:
        with (folder / name).open("wb") as file:
            copyfileobj(flask.request.stream, file)
    except OSError as error:
        raise UserError("bad_file", f"{name} could not be received: {error.strerror}.") from error
    return Upload(folder / name)
