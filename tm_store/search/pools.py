"""Searches many small sections as one, since a search costs much the same however few units it has."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cachetools import TTLCache

from tm_store.db.sections import Section, SectionKey
from tm_store.search.index import EVERY_LABEL, FuzzyIndex
from tm_store.search.query import Candidate, Query
from tm_store.search.section_index import SectionIndexes

_FEWEST_SECTIONS = 4
_SMALL_UNITS = 5000  # of a section
_POOLED_UNITS = 1_000_000  # in all the pools together
_POOL_SECONDS = 600  # after which the sections that have left it are taken in again


class _Pool:
    """A copy of some sections' indexes, as one. A section that changes leaves it, and is searched alone."""

    def __init__(self, copies: Mapping[Section, FuzzyIndex]) -> None:
        self._ids = {
            section.key: (section.revision, copy.newest(EVERY_LABEL)) for section, copy in copies.items()
        }
        # The last is the newest, and so wins a tie.
        self._index = FuzzyIndex.joined([*reversed([*copies.values()])])
        self._lock = threading.Lock()
        self.size = max(len(self._index), 1)

    def nearest(self, sections: Sequence[Section], query: Query) -> tuple[list[Section], list[Candidate]]:
        """Those of its sections that it still holds, and their nearest units."""
        with self._lock:
            for section in sections:
                if section.key in self._ids and self._ids[section.key][0] != section.revision:
                    for unit_id in self._ids.pop(section.key)[1]:
                        self._index.remove(unit_id)
            return [section for section in sections if section.key in self._ids], query.nearest(self._index)


class Pools:
    """Searches sections' indexes, through a pool for each long list of sections that is asked for."""

    def __init__(self, indexes: SectionIndexes) -> None:
        self.indexes = indexes
        self._pools: TTLCache[tuple[SectionKey, ...], _Pool] = TTLCache(
            _POOLED_UNITS, _POOL_SECONDS, getsizeof=lambda pool: pool.size
        )
        self._lock = threading.Lock()

    def nearest(
        self, sections: Sequence[Section], queries: Mapping[str, Query]
    ) -> Iterator[tuple[Sequence[Section], list[Candidate]]]:
        """Some of the sections at a time, with their nearest units. Of equals, the first section's win.

        `queries` has one for each source language.
        """
        by_language: defaultdict[str, list[Section]] = defaultdict(list)
        for section in sections:
            by_language[section.pair.source].append(section)
        for language, group in by_language.items():
            query, pooled = queries[language], set()
            if len(group) >= _FEWEST_SECTIONS and (pool := self._pool(group)):
                held, found = pool.nearest(group, query)
                pooled = {section.id for section in held}
                yield held, found
            for section in group:
                if section.id not in pooled:
                    yield [section], self.indexes.of(section).read(section, query.nearest)

    def _pool(self, sections: Sequence[Section]) -> _Pool | None:
        """None if there is no room for it: to put out another would have each look-up build one."""
        key = tuple(section.key for section in sections)
        with self._lock:
            if pool := self._pools.get(key):
                return pool
        sizes = {section: self.indexes.of(section).read(section, len) for section in sections}
        small = [section for section, size in sizes.items() if 0 < size <= _SMALL_UNITS]
        with self._lock:
            room = self._pools.maxsize - self._pools.currsize
        if len(small) < _FEWEST_SECTIONS or sum(sizes[section] for section in small) > room:
            return None
        pool = _Pool({section: self.indexes.of(section).read(section, FuzzyIndex.copy) for section in small})
        with self._lock:
            self._pools[key] = pool
        return pool
