"""Who a caller is, and whether they are within their rate."""

import time
from collections.abc import Callable

from backend.errors import UserError
from backend.server.access import KEYLESS, Access
from backend.server.guard import NOT_LOCAL
from tm_store import Store
from tm_store.keys import Keys

_BURST_SECONDS = 10


class Admission:
    """Asks SQL each time, so that a key revoked through one process stops at once in all."""

    def __init__(self, store: Store, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._keys, self._per_minute, self._clock = Keys(store), per_minute, clock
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
