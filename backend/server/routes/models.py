"""The models that serve each pair, and each client's memories."""

from pydantic import Field

from backend.models import Status
from backend.server import wire
from backend.server.replies import Done, WirePair
from backend.server.routing import Call, Reply, Routes
from backend.server.wording import Reworded
from tm_store import Pair

routes = Routes()


class Served(WirePair):
    model: str | None
    method: str | None
    state: str = Field(description="idle, loading, ready, unavailable, or retired: a memory of its is gone")
    message: Reworded
    own: bool = Field(description="whether it is the user's own, and not shipped")
    memories: list[str] = Field(description="a request must name them all; none if it serves the whole pair")
    learnt_from: list[str] = Field(description="those of its memories that the caller may read")


class UsedPair(WirePair):
    memories: list[str]


class ServedPairs(Reply):
    models: list[Served] = Field(description="one for each whole pair, then those of particular memories")
    used: list[UsedPair] = Field(description="the pairs of the caller's memories, without their regions")


class Removal(wire.Query, wire.PairMessage):
    memory: list[wire.Name] = Field(default=[], description="only the model that learnt from just these")
    untrained: bool = Field(
        default=False, strict=False, description="only the model that learnt from no memory"
    )


class Sharing(wire.PairMessage):
    memories: list[wire.Name] = Field(min_length=1, description="all those that the model learnt from")
    whole_pair: bool


@routes.add("GET", "/models")
def served_pairs(call: Call) -> ServedPairs:
    """List the models that can serve the caller, whether each is loaded, and the pairs of the memories."""
    served = [one for status in call.models.status() if (one := _served(call, status))]
    used: dict[Pair, list[str]] = {}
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


@routes.add("PATCH", "/models", pool="store")
def share_model(call: Call, asked: Sharing) -> Done:
    """Let a trained model serve its whole pair, and so every key; or keep it to its memories again."""
    call.access.require_admin()
    call.models.catalogue.share(asked.pair(), asked.memories, asked.whole_pair)
    return Done()


@routes.add("DELETE", "/models", pool="store")
def reset_model(call: Call, asked: Removal) -> Done:
    """Go back to the shipped model for a pair, or remove one model. The user's own are set aside."""
    call.access.require_admin()
    only = asked.memory if asked.memory or asked.untrained else None
    call.models.catalogue.installed.remove(asked.pair(), only)
    call.models.tidy()
    return Done()


def _served(call: Call, status: Status) -> Served | None:
    """None if the model is another client's."""
    pair, listing, scope = status.pair, status.listing, status.scope
    readable = [name for name in scope.names if call.access.allows("read", name)]
    # The right to a name says nothing of a deleted memory that had it.
    if (readable != scope.names and not scope.whole_pair) or (
        status.state == "retired" and not call.access.admin
    ):
        return None
    return Served(
        source_language=pair.source,
        target_language=pair.target,
        model=listing.name if listing else None,
        method=listing.method if listing else None,
        state=status.state,
        message=status.message,
        own=listing.own if listing else bool(call.models.catalogue.installed.folders(pair)),
        memories=[] if scope.whole_pair else readable,
        learnt_from=readable,
    )
