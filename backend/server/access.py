"""What the caller of a route or an event may read and change."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from backend.errors import UserError
from tm_store.keys import Grants, Holding, Right

__all__ = ["KEYLESS", "Access", "Holding", "Right"]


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
