"""What the caller of a route or an event may read and change."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from backend.errors import UserError

Right = Literal["read", "write"]
Holding = Literal["memory", "glossary"]


@dataclass(frozen=True)
class Access:
    """The right to a memory covers its documents. An administrator has every right."""

    name: str | None = None  # of the key; None on a loopback that has no keys
    admin: bool = False
    grants: Mapping[tuple[Holding, str], Right] = field(default_factory=dict)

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
