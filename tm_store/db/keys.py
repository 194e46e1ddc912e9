"""API keys. Only a hash of each is stored, so a copy of the database lets nobody in."""

import secrets
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Result, bindparam, delete, insert, select, true, update

from tm_store.db.database import Database
from tm_store.db.records import now, to_stored_date
from tm_store.db.schema import grants, keys
from tm_store.db.sections import lock_clock
from tm_store.errors import StoreError
from tm_store.text.unit import MAX_NAME_CHARS

Right = Literal["read", "write"]
ResourceKind = Literal["memory", "glossary"]
Grants = Mapping[tuple[ResourceKind, str], Right]

_PREFIX = "rt_"


class BadKeyError(StoreError):
    code = "bad_key"


# Built once: every request runs one of these, and building it costs more than running it.
_WITH_GRANTS = (
    select(keys, grants.c.holding, grants.c.name.label("held"), grants.c.writes)
    .outerjoin(grants)
    .order_by(keys.c.id, grants.c.name)
)
_BY_DIGEST = _WITH_GRANTS.where(keys.c.digest == bindparam("digest"), keys.c.revoked.is_(None))
_ANY = select(keys.c.id).limit(1)


@dataclass(frozen=True)
class Key:
    id: int
    name: str
    admin: bool
    grants: Grants
    created: datetime
    revoked: datetime | None


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, rights: Grants, admin: bool = False) -> str:
        """Make a key and return its secret, which cannot be had again. It is safe in a URL as it is."""
        _check_name(name, "A key")
        secret = _PREFIX + secrets.token_hex(24)
        with self._database.writing() as connection:
            lock_clock(connection)  # Or two of one name could pass.
            if _read(connection, _live(name)):
                raise BadKeyError(
                    f"There is a key named {name!r} already. Revoke it, or choose another name."
                )
            new = insert(keys).values(
                name=name, digest=_digest(secret), admin=admin, created=to_stored_date(now())
            )
            _set_rights(connection, connection.execute(new.returning(keys.c.id)).scalar_one(), rights)
        return secret

    def grant(self, name: str, rights: Mapping[tuple[ResourceKind, str], Right | None]) -> None:
        """Change a key's rights. None takes a right away. Rights that are not named stay."""
        with self._database.writing() as connection:
            _set_rights(connection, _named(connection, name).id, rights)

    def revoke(self, name: str) -> None:
        with self._database.writing() as connection:
            key = _named(connection, name)
            connection.execute(update(keys).where(keys.c.id == key.id).values(revoked=to_stored_date(now())))

    def clear(self) -> None:
        """Forget every key, which opens loopback to all programs again."""
        with self._database.writing() as connection:
            connection.execute(delete(keys))

    def all(self) -> list[Key]:
        with self._database.reading() as connection:
            return _read(connection, true())

    def named(self, name: str) -> Key:
        with self._database.reading() as connection:
            return _named(connection, name)

    def find(self, secret: str) -> Key | None:
        """The key with this secret, unless it is revoked."""
        with self._database.reading() as connection:
            found = _keys_in(connection.execute(_BY_DIGEST, {"digest": _digest(secret)}))
        return found[0] if found else None

    def in_force(self) -> bool:
        with self._database.reading() as connection:
            return connection.execute(_ANY).first() is not None


def _digest(secret: str) -> bytes:
    # A secret is 192 random bits, so a slow hash would add nothing but its time.
    return sha256(secret.encode(errors="replace")).digest()


def _live(name: str) -> ColumnElement[bool]:
    return (keys.c.name == name) & keys.c.revoked.is_(None)


def _check_name(name: str, what: str) -> None:
    if not (
        0 < len(name) <= MAX_NAME_CHARS and name == name.strip() and " ".join(name.split()).isprintable()
    ):
        raise BadKeyError(f"{what}'s name must be one line of 1 to {MAX_NAME_CHARS} characters.")


def _named(connection: Connection, name: str) -> Key:
    _check_name(name, "A key")
    found = _read(connection, _live(name))
    if not found:
        raise BadKeyError(f"There is no key named {name!r}. `retouche key list` shows them.")
    return found[0]


def _read(connection: Connection, where: ColumnElement[bool]) -> list[Key]:
    return _keys_in(connection.execute(_WITH_GRANTS.where(where)))


def _keys_in(rows: Result[Any]) -> list[Key]:
    found: dict[int, Key] = {}
    rights: defaultdict[int, dict[tuple[ResourceKind, str], Right]] = defaultdict(dict)
    for row in rows:
        revoked = row.revoked and row.revoked.replace(tzinfo=UTC)
        found[row.id] = Key(
            row.id, row.name, row.admin, rights[row.id], row.created.replace(tzinfo=UTC), revoked
        )
        if row.holding:
            rights[row.id][row.holding, row.held] = "write" if row.writes else "read"
    return [*found.values()]


def _set_rights(
    connection: Connection, key_id: int, rights: Mapping[tuple[ResourceKind, str], Right | None]
) -> None:
    for (kind, name), right in rights.items():
        _check_name(name, f"A {kind}")
        row = {"key_id": key_id, "holding": kind, "name": name}
        connection.execute(delete(grants).filter_by(**row))
        if right:
            connection.execute(insert(grants).values(**row, writes=right == "write"))
