"""What a key's CAT tools are served. They cannot name a memory, so the user chooses for them."""

from dataclasses import asdict, dataclass

from sqlalchemy import delete, insert, select

from tm_store.db.database import Database
from tm_store.db.schema import served
from tm_store.db.sections import free_name, lock_clock


@dataclass(frozen=True)
class CatProfile:
    memories: tuple[str, ...] = ()  # by priority
    glossaries: tuple[str, ...] = ()
    write_to: str | None = None  # the memory that takes what the tools send back
    machine: bool = False  # whether a segment with no match is translated afresh


def read_profile(database: Database, key_id: int | None) -> CatProfile:
    """The key's CAT profile. None is the caller on a loopback that has no keys."""
    with database.reading() as connection:
        row = connection.execute(select(served).filter_by(key_id=key_id)).first()
    return (
        CatProfile(tuple(row.memories), tuple(row.glossaries), row.write_to, row.machine)
        if row
        else CatProfile()
    )


def save_profile(database: Database, key_id: int | None, profile: CatProfile) -> None:
    with database.writing() as connection:
        lock_clock(connection)  # SQL would let two rows share a null key.
        if profile.write_to:
            free_name(connection, profile.write_to)
        connection.execute(delete(served).filter_by(key_id=key_id))
        connection.execute(insert(served).values(key_id=key_id, **asdict(profile)))
