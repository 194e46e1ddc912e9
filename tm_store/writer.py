"""Writing units into one memory, inside one transaction."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, insert, select, update

from tm_store import schema
from tm_store.errors import BadAuthorError, BadMemoryNameError, BadSegmentError
from tm_store.languages import Pair
from tm_store.rows import digest, entry_columns, to_stored_date
from tm_store.sections import all_sections
from tm_store.unit import MAX_NAME_CHARS, Entry

_NOT_IN_NAMES = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def check_entry(entry: Entry) -> None:
    """Raise a `StoreError` unless the entry is worth keeping and can be kept."""
    for side, segment in (("source", entry.source), ("target", entry.target)):
        if segment.blank:
            raise BadSegmentError(f"The {side} is empty.")
        segment.check()
    if entry.author and not _is_name(entry.author):
        raise BadAuthorError(f"An author's name must be one line of at most {MAX_NAME_CHARS} characters.")


def _is_name(name: str) -> bool:
    return len(name) <= MAX_NAME_CHARS and not _NOT_IN_NAMES.search(name)


class MemoryWriter:
    """Creates the memory and its sections as they are needed. Entries must have passed `check_entry`."""

    def __init__(self, connection: Connection, memory: str) -> None:
        if not memory or memory != memory.strip() or not _is_name(memory):
            raise BadMemoryNameError(
                f"A memory's name must be one line of 1 to {MAX_NAME_CHARS} characters, "
                "with no space at either end."
            )
        self._connection = connection
        self._memory = memory
        self._now = datetime.now(UTC).replace(microsecond=0)
        self._revision: int = connection.execute(
            select(schema.clock.c.revision).with_for_update()
        ).scalar_one()
        self._sections = {s.pair: s.id for s in all_sections(connection) if s.memory == memory}

    @property
    def pairs(self) -> list[Pair]:
        return list(self._sections)

    def offer(self, pair: Pair) -> None:
        """Make the memory answer look-ups for `pair`, even while it has no units."""
        if not any(held.overlaps(pair) for held in self._sections):
            self._section(pair)

    def _section(self, pair: Pair) -> int:
        """The id of the section for exactly this pair."""
        if pair not in self._sections:
            new = insert(schema.sections).values(
                memory_id=self._memory_id(),
                source_language=pair.source,
                target_language=pair.target,
                revision=0,
            )
            self._sections[pair] = self._connection.execute(new.returning(schema.sections.c.id)).scalar_one()
        return self._sections[pair]

    def add(self, entries: Sequence[Entry]) -> int:
        """Store the entries that are not duplicates, and say how many those were."""
        by_pair: defaultdict[Pair, dict[bytes, Entry]] = defaultdict(dict)
        for entry in entries:
            by_pair[entry.pair].setdefault(digest(entry), entry)
        return sum(self._add_new(pair, by_digest) for pair, by_digest in by_pair.items())

    def confirm(self, entry: Entry) -> int:
        """Make the entry the newest unit, whether or not it was there already, and return its id."""
        key = digest(entry)
        is_new = self._add_new(entry.pair, {key: entry})
        unit_id, section_id = self._find(entry.pair, [key])[key]
        if not is_new:
            self._revision += 1
            self._connection.execute(
                update(schema.units)
                .where(schema.units.c.id == unit_id)
                .values(revision=self._revision, changed=to_stored_date(self._now))
            )
            self._publish(section_id)
        return unit_id

    def _add_new(self, pair: Pair, entries: dict[bytes, Entry]) -> int:
        stored = self._find(pair, entries)
        rows = []
        for key, entry in entries.items():
            if key not in stored:
                self._revision += 1
                row = entry_columns(entry)
                row.update(section_id=self._section(pair), digest=key, revision=self._revision)
                row["created"] = row["created"] or to_stored_date(self._now)
                rows.append(row)
        if rows:
            self._connection.execute(insert(schema.units), rows)
            self._publish(self._section(pair))
        return len(rows)

    def _find(self, pair: Pair, digests: Collection[bytes]) -> dict[bytes, tuple[int, int]]:
        """The unit and section ids of the digests that the memory already holds for this pair."""
        units = schema.units.c
        sections = [section for other, section in self._sections.items() if other.overlaps(pair)]
        query = select(units.digest, units.id, units.section_id).where(
            units.section_id.in_(sections), units.digest.in_(list(digests))
        )
        return {key: (unit, section) for key, unit, section in self._connection.execute(query)}

    def _publish(self, section_id: int) -> None:
        """Tell every process's index that the section has moved on."""
        self._connection.execute(update(schema.clock).values(revision=self._revision))
        self._connection.execute(
            update(schema.sections).where(schema.sections.c.id == section_id).values(revision=self._revision)
        )

    def _memory_id(self) -> int:
        memories = schema.memories
        found: int | None = self._connection.scalar(
            select(memories.c.id).where(memories.c.name == self._memory)
        )
        if found is None:
            new = insert(memories).values(name=self._memory).returning(memories.c.id)
            found = int(self._connection.execute(new).scalar_one())
        return found
