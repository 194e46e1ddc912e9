"""The models that serve each pair."""

from pydantic import Field

from backend.server import wire
from backend.server.replies import Done, WirePair
from backend.server.routing import Call, Reply, Routes
from tm_store import Pair

routes = Routes()


class Served(WirePair):
    model: str | None
    method: str | None
    state: str
    message: str
    own: bool = Field(description="whether it is the user's own, and not shipped")


class UsedPair(WirePair):
    memories: list[str]


class ServedPairs(Reply):
    models: list[Served]
    used: list[UsedPair] = Field(description="the pairs of the caller's memories, without their regions")


class PairQuery(wire.Query, wire.PairMessage):
    pass


@routes.add("GET", "/models")
def served_pairs(call: Call) -> ServedPairs:
    """List the pairs that have a model, whether each is loaded, and the pairs that the memories need."""
    served, used = [], dict[Pair, list[str]]()
    for status in call.models.status():
        own = call.models.catalogue.own_folder(Pair(str(status["from"]), str(status["to"]))).is_dir()
        served.append(Served.model_validate({**status, "own": own}))
    for memory in call.store.memories():
        if call.access.allows("read", memory.name):
            for pair in {pair.base for pair in memory.pairs}:
                used.setdefault(pair, []).append(memory.name)
    return ServedPairs(
        models=served,
        used=[
            UsedPair(source_language=pair.source, target_language=pair.target, memories=used[pair])
            for pair in sorted(used)
        ],
    )


@routes.add("DELETE", "/models")
def reset_model(call: Call, asked: PairQuery) -> Done:
    """Go back to the shipped model for a pair. The user's own is set aside, not deleted."""
    call.access.require_admin()
    call.models.catalogue.remove(asked.pair())
    return Done()
