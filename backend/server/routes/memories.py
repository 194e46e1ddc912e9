"""Memories as wholes."""

from backend.server import wire
from backend.server.replies import WirePair
from backend.server.routing import Call, Reply, Routes

routes = Routes()


class Memory(Reply):
    name: str
    pairs: list[WirePair]
    units: int


class Memories(Reply):
    memories: list[Memory]


class Created(WirePair):
    name: str


@routes.add("GET", "/memories")
def memories(call: Call) -> Memories:
    """List the memories that the caller may read."""
    return Memories(
        memories=[
            Memory(
                name=memory.name,
                pairs=[WirePair(source_language=p.source, target_language=p.target) for p in memory.pairs],
                units=memory.units,
            )
            for memory in call.store.memories()
            if call.access.allows("read", memory.name)
        ]
    )


@routes.add("POST", "/memories", 201)
def create_memory(call: Call, asked: wire.NewMemory) -> Created:
    """Create a memory, or add a language pair to one."""
    call.access.require("write", [asked.name])
    pair = asked.pair()
    call.store.create_memory(asked.name, pair)
    return Created(name=asked.name, source_language=pair.source, target_language=pair.target)
