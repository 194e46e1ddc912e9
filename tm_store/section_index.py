"""Each section's fuzzy index, which catches up with SQL before it answers."""

import threading
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, select

from tm_store import schema
from tm_store.index import FuzzyIndex, Hit
from tm_store.rows import unpack_segment
from tm_store.sections import Section
from tm_store.similarity import normalised_tokens

_units, _removals = schema.units.c, schema.removals.c
_REMOVED = select(_removals.unit_id).where(
    _removals.section_id == bindparam("section"), _removals.revision > bindparam("revision")
)
_WRITTEN = (
    select(_units.id, _units.source, _units.source_codes)
    .where(_units.section_id == bindparam("section"), _units.revision > bindparam("revision"))
    .order_by(_units.revision)
    .execution_options(yield_per=2000)
)


class SectionIndex:
    def __init__(self) -> None:
        self._index = FuzzyIndex()
        self._revision = 0
        self._lock = threading.Lock()

    def prepare(self, connection: Connection, section: Section) -> None:
        with self._lock:
            self._catch_up(connection, section)

    def search(
        self,
        connection: Connection,
        section: Section,
        tokens: Sequence[str],
        limit: int,
        min_similarity: float,
        exclude: Collection[int],
    ) -> list[Hit]:
        with self._lock:
            self._catch_up(connection, section)
            return self._index.search(tokens, limit, min_similarity, exclude)

    def _catch_up(self, connection: Connection, section: Section) -> None:
        if self._revision >= section.revision:
            return
        since = {"section": section.id, "revision": self._revision}
        for unit_id in connection.scalars(_REMOVED, since):
            self._index.remove(unit_id)
        with connection.execute(_WRITTEN, since) as rows:
            for unit_id, text, codes in rows:
                self._index.add(unit_id, normalised_tokens(unpack_segment(text, codes)))
        self._revision = section.revision


class SectionIndexes:
    """Holds an index for each section that has been searched."""

    def __init__(self) -> None:
        self._indexes: dict[int, SectionIndex] = {}
        self._lock = threading.Lock()

    def of(self, section: Section) -> SectionIndex:
        with self._lock:
            if section.id not in self._indexes:
                self._indexes[section.id] = SectionIndex()
            return self._indexes[section.id]

    def keep_only(self, sections: Sequence[Section]) -> None:
        with self._lock:
            for gone in self._indexes.keys() - {section.id for section in sections}:
                del self._indexes[gone]
