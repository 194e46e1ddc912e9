"""Single units."""

from backend.server import wire
from backend.server.routing import Call, Reply, Routes

routes = Routes()


class Confirmed(Reply):
    id: int
    memory: str


@routes.add("POST", "/units", 201)
def confirm(call: Call, asked: wire.Confirm) -> Confirmed:
    """Confirm a translation into a memory, which is created if need be."""
    call.access.require("write", [asked.memory])
    context = asked.context.to_context() if asked.context else None
    unit = call.store.confirm(asked.memory, asked.pair(), asked.source, asked.target, asked.author, context)
    return Confirmed(id=unit.id, memory=unit.memory)
