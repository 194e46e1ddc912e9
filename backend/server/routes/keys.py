"""The caller's own key, and its CAT profile."""

from backend import schemas
from backend.server.auth import Access
from backend.server.cat.profiles import access_of, choose, resolve
from backend.server.rest import Call, Routes
from tm_store.db.cat_profiles import CatProfile, read_profile

identity_routes = Routes("identity")


@identity_routes.add("GET", "/me", pool="gevent")
def identity(call: Call) -> schemas.Identity:
    """Get the name and the rights of the caller's key. The name is null on a server that has no keys."""
    access = call.access
    grants = [
        schemas.Grant(holding=kind, name=name, right=right) for (kind, name), right in access.grants.items()
    ]
    return schemas.Identity(name=access.name, admin=access.admin, grants=grants)


served_routes = Routes("served")


@served_routes.add("GET", "/served")
def served(call: Call, whose: schemas.KeyQuery) -> schemas.CatProfile:
    """Get what the caller's CAT tools are served. An administrator may name another key."""
    access = _holder(call, whose)
    return schemas.CatProfile.of(
        resolve(call.store, access, read_profile(call.store.database, access.key_id))
    )


@served_routes.add("PUT", "/served")
def choose_served(call: Call, whose: schemas.KeyQuery, asked: schemas.NewCatProfile) -> schemas.CatProfile:
    """Choose what the caller's CAT tools are served. An administrator may name another key.

    `memories` are by priority. `write_to` takes what the tools send back. With `machine`, a segment that has
    no match is translated afresh.
    """
    profile = CatProfile(tuple(asked.memories), tuple(asked.glossaries), asked.write_to, asked.machine)
    choose(call.store, _holder(call, whose), profile)
    return served(call, whose)


def _holder(call: Call, whose: schemas.KeyQuery) -> Access:
    if whose.key_name in (None, call.access.name):
        return call.access
    call.access.require_admin()
    return access_of(call.store, str(whose.key_name))
