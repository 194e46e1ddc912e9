"""The one retrieval path, for translators' look-ups and for training."""

import threading
from collections.abc import Collection, Sequence
from itertools import islice

from sqlalchemy import Connection, bindparam, select

from tm_store import schema
from tm_store.index import FuzzyIndex, Hit
from tm_store.rows import source_hash, unit_from_row, unpack_segment
from tm_store.scoring import score_units
from tm_store.sections import Section
from tm_store.segment import Segment
from tm_store.similarity import normalised_tokens
from tm_store.unit import Match

_IDS_PER_QUERY = 500

# Built once: building a statement costs more than running one of these.
_units = schema.units.c
_IN_SECTION = _units.section_id == bindparam("section")
_BY_ID = select(schema.units).where(_units.id.in_(bindparam("ids", expanding=True)))
_BY_SOURCE = (
    select(_units.id)
    .where(_IN_SECTION, _units.source_hash == bindparam("hash"))
    .order_by(_units.revision.desc())
)
_SINCE = (
    select(_units.id, _units.revision, _units.source, _units.source_codes)
    .where(_IN_SECTION, _units.revision > bindparam("revision"))
    .order_by(_units.revision)
    .execution_options(yield_per=2000)
)


class _SectionIndex:
    """A section's fuzzy index, which catches up with SQL before it answers."""

    def __init__(self) -> None:
        self._index = FuzzyIndex()
        self._revision = 0
        self._lock = threading.Lock()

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
            if self._revision < section.revision:
                with connection.execute(_SINCE, {"section": section.id, "revision": self._revision}) as rows:
                    for unit_id, revision, text, codes in rows:
                        self._index.add(unit_id, normalised_tokens(unpack_segment(text, codes)))
                        self._revision = revision
            return self._index.search(tokens, limit, min_similarity, exclude)


class Retriever:
    """Holds an index for each section that has been searched."""

    def __init__(self) -> None:
        self._indexes: dict[int, _SectionIndex] = {}
        self._lock = threading.Lock()

    def nearest(
        self,
        connection: Connection,
        sections: Sequence[Section],
        source: Segment,
        limit: int,
        min_similarity: float,
        exclude: Collection[int],
    ) -> list[Match]:
        """The best `limit` units: exact matches, then by similarity, then the newest."""
        tokens = normalised_tokens(source)
        ids: set[int] = set()
        for section in sections:
            hits = self._index(section).search(connection, section, tokens, limit, min_similarity, exclude)
            ids.update(hit.key for hit in hits)
            if hits and len(hits) == limit and hits[-1].similarity == 1:
                # Newer units that differ only by case or placeholder may have crowded out the identical one.
                with connection.execute(
                    _BY_SOURCE, {"section": section.id, "hash": source_hash(source)}
                ) as rows:
                    ids.update(islice((row.id for row in rows if row.id not in exclude), limit))

        by_id, ordered = {section.id: section for section in sections}, sorted(ids)
        units = [
            unit_from_row(row, by_id[row.section_id])
            for start in range(0, len(ordered), _IDS_PER_QUERY)
            for row in connection.execute(_BY_ID, {"ids": ordered[start : start + _IDS_PER_QUERY]}).all()
        ]
        matches = score_units(source, units)
        matches.sort(key=lambda match: (match.exact, match.similarity, match.unit.revision), reverse=True)
        return matches[:limit]

    def _index(self, section: Section) -> _SectionIndex:
        with self._lock:
            if section.id not in self._indexes:
                self._indexes[section.id] = _SectionIndex()
            return self._indexes[section.id]
