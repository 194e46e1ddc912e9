"""Sections, the parts of a memory that each hold one language pair, and which of them a request means."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sqlalchemy import Connection, delete, select

from tm_store.db import schema
from tm_store.errors import UnknownMemoryError, UnknownPairError
from tm_store.text.languages import Pair

#: What data that is derived from a section is kept under: its id, and whether it is read in reverse.
SectionKey = tuple[int, bool]


@dataclass(frozen=True, slots=True)
class Section:
    """The units of one pair in a memory, read as they are stored, or `reversed`: from target to source."""

    id: int
    memory: str
    pair: Pair  # as it is read
    revision: int
    uid: str | None = None  # the memory's, which a later memory of its name does not share
    reversed: bool = False

    @property
    def key(self) -> SectionKey:
        return self.id, self.reversed

    def turned(self) -> "Section":
        """The same units, read in the other direction."""
        return replace(self, pair=self.pair.opposite, reversed=not self.reversed)


_ALL = (
    select(
        schema.sections.c.id,
        schema.memories.c.name,
        schema.sections.c.source_language,
        schema.sections.c.target_language,
        schema.sections.c.revision,
        schema.memories.c.uid,
    )
    .join(schema.memories)
    .order_by(schema.sections.c.id)
)


def all_sections(connection: Connection) -> list[Section]:
    return [_section(*row) for row in connection.execute(_ALL).all()]


@lru_cache(maxsize=1024)  # Each look-up reads them all.
def _section(
    section_id: int, memory: str, source: str, target: str, revision: int, uid: str | None
) -> Section:
    return Section(section_id, memory, Pair(source, target), revision, uid)


def find_sections(connection: Connection, memories: Sequence[str], pair: Pair | None) -> list[Section]:
    """The sections of `memories` that are stored for `pair`, or all of theirs. Errors list what exists."""
    return choose_sections(all_sections(connection), memories, pair, reverse=False)


def serving_sections(connection: Connection, memories: Sequence[str], pair: Pair | None) -> list[Section]:
    """The sections of `memories` that answer for `pair`, in either direction; with none, all as stored."""
    return choose_sections(all_sections(connection), memories, pair)


def choose_sections(
    sections: Sequence[Section], memories: Sequence[str], pair: Pair | None, reverse: bool = True
) -> list[Section]:
    names = {section.memory for section in sections}
    for memory in memories:
        if memory not in names:
            known = f"The memories are: {_listed(names)}." if names else "Import a file to create one."
            raise UnknownMemoryError(f"There is no memory named {memory[:200]!r}.", known)
    wanted = set(memories)
    named = [section for section in sections if section.memory in wanted]
    serving = _serving(named, pair) if pair else named
    if pair and reverse:
        serving += map(Section.turned, _serving(named, pair.opposite))
    if named and not serving:
        held = _listed(str(section.pair) for section in named)
        raise UnknownPairError(f"There is no {pair} in {_listed(memories)}, only {held}.")
    return serving


_distance = lru_cache(maxsize=256)(Pair.distance)


def _serving(sections: Sequence[Section], pair: Pair) -> list[Section]:
    pairs = {held for held in {section.pair for section in sections} if held.serves(pair)}
    return [section for section in sections if section.pair in pairs]


def precedence(section: Section, memories: Sequence[str], pair: Pair | None) -> tuple[int, ...]:
    """A section's rank, where lower wins a tie: forward, the nearest regions, then the memory named first."""
    return section.reversed, *(_distance(section.pair, pair) if pair else ()), memories.index(section.memory)


def reversal_notes(sections: Iterable[Section]) -> list[str]:
    """Tells a user which memories answer in reverse."""
    notes = (
        f"The memory {section.memory} answers with its {section.pair.opposite} units, reversed."
        for section in sections
        if section.reversed and section.revision
    )
    return [*dict.fromkeys(notes)]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(names)))


def deleted_memory(memory: str) -> UnknownMemoryError:
    return UnknownMemoryError(
        f"The memory {memory!r} has been deleted, so nothing was confirmed. "
        "Choose another, or create it again."
    )


def refuse_deleted(connection: Connection, memory: str) -> None:
    """Raise if the memory was deleted, and nobody has asked for a new one of its name."""
    if connection.scalar(select(schema.deleted_memories).filter_by(name=memory)):
        raise deleted_memory(memory)


def free_name(connection: Connection, memory: str) -> None:
    """Let a deleted memory's name be that of a new one."""
    connection.execute(delete(schema.deleted_memories).filter_by(name=memory))


def lock_clock(connection: Connection) -> int:
    """Take the lock on all memories until the transaction ends, and return the last revision."""
    revision: int = connection.execute(select(schema.clock.c.revision).with_for_update()).scalar_one()
    return revision
