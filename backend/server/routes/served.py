"""What CAT tools are served."""

from dataclasses import asdict

from pydantic import Field

from backend.compat.choosing import access_of, choose, resolve
from backend.server import wire
from backend.server.access import Access
from backend.server.routing import Call, Reply, Routes
from tm_store.served import Choice, read_choice

routes = Routes()


class Whose(wire.Query):
    key_name: wire.Name | None = None


class NewChoice(wire.Message):
    memories: list[wire.Name] = Field(max_length=100)
    glossaries: list[wire.Name] = Field(default=[], max_length=100)
    write_to: wire.Name | None = None
    machine: bool = False


class WireChoice(Reply):
    memories: list[str]
    glossaries: list[str]
    write_to: str | None
    machine: bool


@routes.add("GET", "/served")
def served(call: Call, whose: Whose) -> WireChoice:
    """Get what the caller's CAT tools are served. An administrator may name another key."""
    access = _holder(call, whose)
    return WireChoice(**asdict(resolve(call.store, access, read_choice(call.store, access.key_id)).choice))


@routes.add("PUT", "/served")
def choose_served(call: Call, whose: Whose, asked: NewChoice) -> WireChoice:
    """Choose what the caller's CAT tools are served. An administrator may name another key.

    `memories` are by priority. `write_to` takes what the tools send back. With `machine`, a segment that has
    no match is translated afresh.
    """
    choice = Choice(tuple(asked.memories), tuple(asked.glossaries), asked.write_to, asked.machine)
    choose(call.store, _holder(call, whose), choice)
    return served(call, whose)


def _holder(call: Call, whose: Whose) -> Access:
    if whose.key_name in (None, call.access.name):
        return call.access
    call.access.require_admin()
    return access_of(call.store, str(whose.key_name))
