"""Who a caller is, what they may read and change, and whether they are within their rate."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import flask
from werkzeug.exceptions import BadRequest

from backend.errors import UserError
from backend.server.guard import KEY_IN_PATH, NOT_LOCAL
from tm_store.db.keys import Grants, Holding, Keys, Right
from tm_store.memory.store import Store

# What the caller of a route or an event may read and change.


@dataclass(frozen=True)
class Access:
    """The right to a memory covers its documents. An administrator has every right."""

    name: str | None = None  # of the key; None on a loopback that has no keys
    admin: bool = False
    grants: Grants = field(default_factory=dict)
    key_id: int | None = None

    def allows(self, right: Right, name: str, holding: Holding = "memory") -> bool:
        return self.admin or self.grants.get((holding, name)) in (right, "write")

    def require(self, right: Right, names: Iterable[str], holding: Holding = "memory") -> None:
        """Call it before anything is looked up: the refusal must not tell whether the name exists."""
        for name in names:
            if not self.allows(right, name, holding):
                raise UserError("forbidden", f"This key may not {right} the {holding} {name!r}.")

    def require_admin(self) -> None:
        if not self.admin:
            raise UserError("forbidden", "Only an administrator's key may do this.")


KEYLESS = Access(admin=True)


# Who a caller is, and whether they are within their rate.


_BURST_SECONDS = 10


class Auth:
    """Asks SQL each time, so that a key revoked through one process stops at once in all."""

    def __init__(self, store: Store, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._keys, self._per_minute, self._clock = Keys(store.database), per_minute, clock
        # By key: the time until which its allowance is spent.
        self._spent: dict[int, float] = {}

    def identify(self, secret: str | None, local: bool) -> Access:
        """It blocks. `local` is a caller on this machine that named this machine, with no proxy between."""
        if secret and (key := self._keys.find(secret)):
            return Access(key.name, key.admin, key.grants, key.id)
        if self._keys.in_force():
            cause = "This key is unknown or has been revoked." if secret else "This server needs a key."
            raise UserError("unauthorised", f"{cause} `retouche key create` makes one.")
        if not local:
            raise UserError("forbidden", NOT_LOCAL)
        return KEYLESS  # Whatever was sent: some CAT tools will not leave their key field empty.

    def charge(self, access: Access) -> None:
        """Call it from one thread."""
        if access.key_id is None or not self._per_minute:
            return
        now, cost = self._clock(), 60 / self._per_minute
        spent = max(now, self._spent.get(access.key_id, now))
        if spent - now >= _BURST_SECONDS:
            raise UserError(
                "too_many_requests",
                f"This key may make {self._per_minute:,} requests a minute. Wait a moment.",
            )
        self._spent[access.key_id] = spent + cost


# Where in a request its key is. Some CAT tools can set only a URL, or only a field of their own.


_FIELDS = ("key", "api_key", "tokenCode")


def header_secret() -> str | None:
    request = flask.request
    if given := request.authorization:
        return given.token or given.password or given.username
    secret: str | None = request.environ.get(KEY_IN_PATH)
    return secret


def field_secret() -> str | None:
    """For the CAT tools' routes alone: in Retouche's own, `key` means other things."""
    request = flask.request
    body = None
    # A PUT may be a whole file. Any other body is kept, since JSON is not always labelled as JSON.
    if request.method != "PUT" and request.get_data():
        with suppress(BadRequest, RecursionError):
            body = request.get_json() if request.is_json else request.form
    places = [request.args, body] if isinstance(body, dict) else [request.args]
    found = (place.get(name) for place in places for name in _FIELDS)
    # OPUS-CAT's plugins always send a `tokenCode` of 0.
    return next((secret for secret in found if isinstance(secret, str) and secret not in ("", "0")), None)
