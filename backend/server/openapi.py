"""The OpenAPI document, made from the routes' own annotations and docstrings."""

import inspect
import re
from functools import cache
from typing import Any, get_type_hints

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from backend import __version__
from backend.schemas import MAX_ID, Query, Refusal
from backend.server.rest import NDJSON, PREFIX, Download, Route, Upload, inputs
from backend.server.routes import all_routes

Json = dict[str, Any]

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_REFUSALS = {
    400: "The request, or a file or a segment in it, is malformed.",
    401: "The key is missing, unknown or revoked.",
    403: "The key lacks the right, or the request comes from another web page.",
    404: "Something that the request names does not exist.",
    409: "It was changed by someone else meanwhile.",
    413: "The body is too large.",
    429: "The key has made too many requests.",
    503: "The server or its database is busy, full or stopping. Nothing was changed.",
}
_PROGRESS = (
    f"With `Accept: {NDJSON}` the answer is 200 and a JSON object on each line: "
    "`{progress: {done, total}}` while it works, then one `{result}` or one `{error}`."
)


@cache
def document() -> Json:
    routes = all_routes()
    shapes: set[tuple[type[BaseModel], JsonSchemaMode]] = {(Refusal, "serialization")}
    for route in routes:
        shapes.update((kind, "validation") for kind in inputs(route).values() if _is_body(kind))
        if (reply := _reply(route)) is not Download:
            shapes.add((reply, "serialization"))
    ordered = sorted(shapes, key=lambda shape: (shape[0].__module__, shape[0].__name__))
    references, definitions = models_json_schema(ordered, ref_template="#/components/schemas/{model}")
    schemas: dict[type, Json] = {shape: reference for (shape, _), reference in references.items()}
    paths: dict[str, Json] = {}
    for route in routes:
        paths.setdefault(PREFIX + route.path, {})[route.method.lower()] = _operation(route, schemas)
    refusals = {
        str(status): {"description": cause, "content": _json(schemas[Refusal])}
        for status, cause in _REFUSALS.items()
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Retouche", "version": __version__},
        "paths": dict(sorted(paths.items())),
        "security": [{"key": []}, {}],
        "components": {
            "schemas": definitions["$defs"],
            "responses": refusals,
            "securitySchemes": {
                "key": {
                    "type": "http",
                    "scheme": "bearer",
                    "description": "Needed once the server has any key.",
                }
            },
        },
    }


def _operation(route: Route, schemas: dict[type, Json]) -> Json:
    summary, _, description = (inspect.getdoc(route.handler) or "").partition("\n\n")
    reply = _reply(route)
    if route.pool == "long" and reply is not Download:
        description = f"{description}\n\n{_PROGRESS}".strip()
    success = {"description": "Done.", "content": _BYTES if reply is Download else _json(schemas[reply])}
    number = {"type": "integer", "minimum": 0, "maximum": MAX_ID}
    operation: Json = {
        "operationId": f"{route.tag}_{route.handler.__name__}",
        "tags": [route.tag],
        "summary": summary,
        "description": description,
        "parameters": [
            _parameter(name, "path", number, True) for name in re.findall(r"\{(\w+)\}", route.path)
        ],
        "responses": {str(route.status): success}
        | {str(status): {"$ref": f"#/components/responses/{status}"} for status in _REFUSALS},
    }
    for kind in inputs(route).values():
        if kind is Upload:
            operation["parameters"].append(
                _parameter("filename", "query", {"type": "string", "minLength": 1}, True)
            )
            operation["requestBody"] = {"required": True, "content": _BYTES}
        elif _is_body(kind):
            operation["requestBody"] = {"required": True, "content": _json(schemas[kind])}
        else:
            query = kind.model_json_schema()
            operation["parameters"] += (
                _parameter(name, "query", _never_null(field), name in query.get("required", ()))
                for name, field in query["properties"].items()
            )
    return operation


def _reply(route: Route) -> Any:
    return get_type_hints(route.handler)["return"]


def _is_body(kind: type) -> bool:
    return kind is not Upload and not issubclass(kind, Query)


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _parameter(name: str, place: str, schema: Json, required: bool) -> Json:
    return {"name": name, "in": place, "required": required, "schema": schema}


def _never_null(field: Json) -> Json:
    """The field without its null, which a query string cannot say: it leaves the field out instead."""
    choices: list[Json] = [choice for choice in field.get("anyOf", ()) if choice.get("type") != "null"]
    return choices[0] if len(choices) == 1 else field
