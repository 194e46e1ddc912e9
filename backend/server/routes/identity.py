"""The caller's own key."""

from backend.server.routing import Call, Reply, Routes
from tm_store.keys import Holding, Right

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
