"""The REST routes under /api/v1."""

import flask
from werkzeug.exceptions import BadRequest

from backend import demo
from backend.errors import UserError
from backend.models import Models
from backend.server import wire
from backend.server.workers import Payload, Workers
from backend.suggester import Suggester
from tm_store import Store


def api(store: Store, models: Models, suggester: Suggester, workers: Workers) -> flask.Blueprint:
    routes = flask.Blueprint("v1", __name__, url_prefix="/api/v1")

    @routes.post("/suggest")
    def suggest() -> Payload:
        # Step by step rather than in one call, so that a batch client takes turns with live editors.
        start, *_, done = workers.steps(suggester.stream(_body(wire.Suggest).to_request()))
        return {**done, "model": start["model"], "match": start["match"]}

    @routes.post("/matches")
    def matches() -> Payload:
        asked = _body(wire.Lookup)
        found = workers.store(
            lambda: store.lookup(asked.source, asked.memories, asked.pair(), asked.limit, asked.min_score)
        )
        return {"matches": [match.to_wire() for match in found]}

    @routes.get("/memories")
    def memories() -> Payload:
        return {
            "memories": [
                {
                    "name": memory.name,
                    "pairs": [{"from": pair.source, "to": pair.target} for pair in memory.pairs],
                    "units": memory.units,
                }
                for memory in workers.store(store.memories)
            ]
        }

    @routes.post("/memories")
    def create_memory() -> tuple[Payload, int]:
        asked = _body(wire.NewMemory)
        pair = asked.pair()
        workers.store(lambda: store.create_memory(asked.name, pair))
        return {"name": asked.name, "from": pair.source, "to": pair.target}, 201

    @routes.post("/units")
    def confirm() -> tuple[Payload, int]:
        asked = _body(wire.Confirm)
        unit = workers.store(
            lambda: store.confirm(asked.memory, asked.pair(), asked.source, asked.target, asked.author)
        )
        return {"id": unit.id, "memory": unit.memory}, 201

    @routes.get("/models")
    def served_pairs() -> Payload:
        return {"models": workers.store(models.status)}

    @routes.get("/demo")
    def demo_document() -> Payload:
        return {
            "memory": demo.MEMORY,
            "from": demo.PAIR.source,
            "to": demo.PAIR.target,
            "segments": [segment.to_wire() for segment in workers.store(demo.document)],
        }

    @routes.post("/demo")
    def load_demo() -> Payload:
        workers.store(lambda: demo.load_memory(store))
        return demo_document()

    return routes


def _body(shape: type[wire.M]) -> wire.M:
    if not flask.request.is_json:
        raise UserError("bad_request", "Send JSON, with the header Content-Type: application/json.")
    try:
        payload = flask.request.get_json()
    except (BadRequest, RecursionError):
        raise UserError("bad_request", "The body is not valid JSON.") from None
    return wire.parse(shape, payload)
