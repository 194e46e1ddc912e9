"""Who a caller is, what they may read and change, and whether they are within their rate."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import flask
from werkzeug.exceptions import BadRequest

from backend.errors import UserError
from backend.server.guard import KEY_IN_PATH, NOT_LOCAL
from tm_store.db.keys import Grants, Keys, ResourceKind, Right
from tm_store.memory.store import Store


@dataclass(frozen=True)
class Access:
    """What a caller may read and change. The right to a memory covers its documents."""

    name: str | None = None  # of the key; None on a loopback that has no keys
    admin: bool = False  # has every right
    grants: Grants = field(default_factory=dict)
    key_id: int | None = None

    def allows(self, right: Right, name: str, kind: ResourceKind = "memory") -> bool:
        return self.admin or self.grants.get((kind, name)) in (right, "write")

    def require(self, right: Right, names: Iterable[str], kind: ResourceKind = "memory") -> None:
        """Refuse unless the key has the right. Call it first: a refusal must not tell what exists."""
        for name in names:
            if not self.allows(right, name, kind):
                raise UserError("forbidden", f"This key may not {right} the {kind} {name!r}.")

    def require_admin(self) -> None:
        if not self.admin:
            raise UserError("forbidden", "Only an administrator's key may do this.")


KEYLESS = Access(admin=True)


_BURST_SECONDS = 10


class Auth:
    """Identifies callers and limits their rate. It asks SQL each time, so a revoked key stops at once."""

    def __init__(self, store: Store, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._keys, self._per_minute, self._clock = Keys(store.database), per_minute, clock
        # By key: the time until which its allowance is spent.
        self._spent: dict[int, float] = {}

    def identify(self, secret: str | None, local: bool) -> Access:
        """The rights of the key `secret`, or of a `local` caller while there are no keys. It blocks."""
        if secret and (key := self._keys.find(secret)):
            return Access(key.name, key.admin, key.grants, key.id)
        if self._keys.in_force():
            cause = "This key is unknown or has been revoked." if secret else "This server needs a key."
            raise UserError("unauthorised", f"{cause} `retouche key create` makes one.")
        if not local:
            raise UserError("forbidden", NOT_LOCAL)
        return KEYLESS  # Whatever was sent: some CAT tools will not leave their key field empty.

    def charge(self, access: Access) -> None:
        """Count a request against the key's rate, and refuse one too many. Call it from one thread."""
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
    """A key in the query or the body, for CAT tools. In Retouche's own routes, `key` means other things."""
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
