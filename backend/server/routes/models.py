"""The models that serve each pair."""

from backend.server.replies import WirePair
from backend.server.routing import Call, Reply, Routes

routes = Routes()


class Served(WirePair):
    model: str | None
    method: str | None
    state: str
    message: str


class ServedPairs(Reply):
    models: list[Served]


@routes.add("GET", "/models")
def served_pairs(call: Call) -> ServedPairs:
    """List the pairs that have a model, and whether each is loaded."""
    return ServedPairs(models=[Served.model_validate(status) for status in call.models.status()])
