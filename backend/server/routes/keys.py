"""The caller's own key, and its CAT profile."""

from dataclasses import asdict

from pydantic import Field

from backend import schemas
from backend.schemas import Reply
from backend.server.auth import Access
from backend.server.cat.profiles import access_of, choose, resolve
from backend.server.routing import Call, Routes
from tm_store.db.cat_profiles import CatProfile, read_profile
from tm_store.db.keys import Holding, Right

# The caller's own key.


routes = Routes()


class Grant(Reply):
    holding: Holding
    name: str
    right: Right


class Identity(Reply):
    name: str | None
    admin: bool
    grants: list[Grant]


@routes.add("GET", "/me", pool="gevent")
def identity(call: Call) -> Identity:
    """Get the name and the rights of the caller's key. The name is null on a server that has no keys."""
    access = call.access
    grants = [
        Grant(holding=holding, name=name, right=right) for (holding, name), right in access.grants.items()
    ]
    return Identity(name=access.name, admin=access.admin, grants=grants)


# What CAT tools are served.


class Whose(schemas.Query):
    key_name: schemas.Name | None = None


class NewChoice(schemas.Message):
    memories: list[schemas.Name] = Field(max_length=100)
    glossaries: list[schemas.Name] = Field(default=[], max_length=100)
    write_to: schemas.Name | None = None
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
    return WireChoice(
        **asdict(resolve(call.store, access, read_profile(call.store.database, access.key_id)).choice)
    )


@routes.add("PUT", "/served")
def choose_served(call: Call, whose: Whose, asked: NewChoice) -> WireChoice:
    """Choose what the caller's CAT tools are served. An administrator may name another key.

    `memories` are by priority. `write_to` takes what the tools send back. With `machine`, a segment that has
    no match is translated afresh.
    """
    choice = CatProfile(tuple(asked.memories), tuple(asked.glossaries), asked.write_to, asked.machine)
    choose(call.store, _holder(call, whose), choice)
    return served(call, whose)


def _holder(call: Call, whose: Whose) -> Access:
    if whose.key_name in (None, call.access.name):
        return call.access
    call.access.require_admin()
    return access_of(call.store, str(whose.key_name))
