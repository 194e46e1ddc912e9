"""Each section's fuzzy index, which catches up with SQL before it answers."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import babel
from sqlalchemy import Connection, bindparam, func, null, select

from tm_store.db import schema
from tm_store.db.database import Database
from tm_store.db.records import unpack_segment
from tm_store.db.sections import Section, SectionKey
from tm_store.files import make_private, sweep
from tm_store.search import index, query
from tm_store.search.contexts import ContextIndex
from tm_store.search.index import FuzzyIndex
from tm_store.search.query import label_of
from tm_store.search.saved_arrays import code_version, files_named, read_arrays, remove_files, write_arrays
from tm_store.text import access_keys, cldr, dates, numbers, pairing, placeholders, printf, skeleton, tokens
from tm_store.text.tokens import normalised_tokens, normalised_words

# Saved indexes, one file for each section and direction.


_PREFIX = "section-"


class IndexFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        make_private(folder, *self._files())

    def load(self, key: SectionKey, newer_than: int) -> tuple[FuzzyIndex, int] | None:
        """The index and the revision that it had reached. The caller must check it against the database."""

        def newer(arrays: Mapping[str, Any]) -> tuple[FuzzyIndex, int] | None:
            revision = int(arrays["revision"])
            return (FuzzyIndex.from_arrays(arrays), revision) if revision > newer_than else None

        return read_arrays(self._path(key), _version(), newer)

    def save(self, key: SectionKey, index: FuzzyIndex, revision: int) -> None:
        write_arrays(self._path(key), _version(), index.to_arrays() | {"revision": revision})

    def has(self, key: SectionKey) -> bool:
        return self._path(key) in self._files()

    def remove(self, key: SectionKey) -> None:
        remove_files(self._path(key))

    def keep_only(self, section_ids: Collection[int]) -> None:
        """Delete the files of other sections, which hold their words, and what a killed process left."""
        sweep(self._folder)
        remove_files(*self._files() - set(map(self._path, product(section_ids, (False, True)))))

    def _files(self) -> set[Path]:
        return files_named(self._folder, f"{_PREFIX}*")

    def _path(self, key: SectionKey) -> Path:
        section_id, reverse = key
        return self._folder / f"{_PREFIX}{section_id}{'-reversed' * reverse}.npz"


@cache
def _version() -> str:
    text = access_keys, cldr, dates, numbers, pairing, placeholders, printf, skeleton, tokens
    return code_version(*text, index, query, data=babel.__version__)


# Each section's fuzzy index, which catches up with SQL before it answers.


T = TypeVar("T")

# Fewer changes than this are tokenised again sooner than a file is written.
_CHANGES_WORTH_SAVING = 1000
# Python lets other threads run at each fetch, so small ones keep other memories answering during a build.
_ROWS_AT_ONCE = 20

_units, _removals = schema.units.c, schema.removals.c
_PRIME = 2**30 - 35
# Sums up a unit's id, age and source. Revisions alone cannot tell a database from a copy that has since
# gone its own way.
_MARK = _units.source_hash.bitwise_and(2**30 - 1) * ((_units.revision * 8191 + _units.id) % _PRIME) % _PRIME
_IN_SECTION = _units.section_id == bindparam("section")
_CHECKSUM = select(func.coalesce(func.sum(_MARK), 0)).where(_IN_SECTION)
# A reversed index holds targets, which only the digest sums up. SQL cannot make a number of that.
_DIGESTS = select(_units.digest).where(_IN_SECTION)
_REVISION = select(schema.sections.c.revision).where(schema.sections.c.id == bindparam("section"))
_REMOVED = select(_removals.unit_id).where(
    _removals.section_id == bindparam("section"), _removals.revision > bindparam("revision")
)
_WRITTEN = (
    select(_units.id, _MARK)
    .where(_IN_SECTION, _units.revision > bindparam("revision"))
    .order_by(_units.revision)
)
_SOURCES = _WRITTEN.add_columns(_units.source, _units.source_codes, null())
_TARGETS = _WRITTEN.add_columns(_units.target, _units.target_codes, _units.digest)


def _digest_mark(digest: bytes) -> int:
    return int.from_bytes(digest[:3])


class SectionIndex:
    """The index of a section's sources, or of its targets if it is read in reverse."""

    def __init__(self, section: Section, database: Database, files: IndexFiles | None) -> None:
        self._key, self._database, self._files = section.key, database, files
        self._reversed, self._in_section = section.reversed, {"section": section.id}
        self._language = section.pair.source
        self._lock = threading.Lock()
        self.contexts = ContextIndex()
        self._start_from(FuzzyIndex(), 0)

    def prepare(self, section: Section) -> None:
        with self._lock:
            self._update(section)

    def save_again(self, section: Section) -> None:
        """Replace the saved index, if there is one, as it holds the words of units that have been erased."""
        with self._lock:
            if self._files and self._files.has(self._key):
                self._update(section)
                self._files.remove(self._key)  # The new one may not fit on the disk.
                self._save(self._files)

    def read(self, section: Section, reader: Callable[[FuzzyIndex], T]) -> T:
        """What `reader` finds in the index, once that has caught up."""
        with self._lock:
            self._update(section)
            return reader(self._index)

    def _start_from(self, index: FuzzyIndex, revision: int) -> None:
        self._index, self._revision, self._unsaved = index, revision, 0

    def _update(self, section: Section) -> None:
        if self._revision >= section.revision:
            return
        with self._database.snapshot() as connection:
            # After a large import, the process that made it has probably saved the index.
            if not self._revision or section.revision - self._revision >= _CHANGES_WORTH_SAVING:
                self._load(connection)
            self._catch_up(connection)
        if self._files and self._unsaved >= _CHANGES_WORTH_SAVING:
            self._save(self._files)

    def _save(self, files: IndexFiles) -> None:
        files.save(self._key, self._index, self._revision)
        self._unsaved = 0
        with self._database.reading() as connection:
            if connection.scalar(_REVISION, self._in_section) is None:
                files.remove(self._key)  # Its memory was deleted while the index was being built.

    def _load(self, connection: Connection) -> None:
        """Take the saved index if it is further on and, once caught up, holds what the section does."""
        saved = self._files and self._files.load(self._key, newer_than=self._revision)
        if not saved:
            return
        self._start_from(*saved)
        sound = False
        try:
            self._catch_up(connection)
            sound = self._index.checksum() == self._checksum(connection)
        finally:
            if not sound:
                self._start_from(FuzzyIndex(), 0)

    def _checksum(self, connection: Connection) -> int:
        digests = connection.scalars(_DIGESTS, self._in_section) if self._reversed else ()
        of_targets = sum(map(_digest_mark, digests))
        return int(connection.execute(_CHECKSUM, self._in_section).scalar_one()) + of_targets

    def _catch_up(self, connection: Connection) -> None:
        revision = connection.scalar(_REVISION, self._in_section) or 0
        since = self._in_section | {"revision": self._revision}
        if revision > self._revision:
            for unit_id in connection.scalars(_REMOVED, since):
                self._index.remove(unit_id)
                self._unsaved += 1
            # Each fetch from PostgreSQL is a round trip.
            size = _ROWS_AT_ONCE if connection.dialect.name == "sqlite" else 25 * _ROWS_AT_ONCE
            written = _TARGETS if self._reversed else _SOURCES
            with connection.execute(written.execution_options(yield_per=size), since) as rows:
                for unit_id, mark, text, codes, digest in rows:
                    segment = unpack_segment(text, codes)
                    tokens = normalised_tokens(segment) if codes else normalised_words(text)
                    mark += _digest_mark(digest) if digest else 0
                    self._index.add(unit_id, tokens, mark, label_of(segment, self._language))
                    self._unsaved += 1
        self._revision = revision


class SectionIndexes:
    """Holds an index for each section, in each direction that it has been searched in."""

    def __init__(self, database: Database, folder: Path | None) -> None:
        self._database, self._files = database, IndexFiles(folder) if folder else None
        self._indexes: dict[SectionKey, SectionIndex] = {}
        self._known: set[int] | None = None
        self._lock = threading.Lock()

    def of(self, section: Section) -> SectionIndex:
        with self._lock:
            if section.key not in self._indexes:
                self._indexes[section.key] = SectionIndex(section, self._database, self._files)
            return self._indexes[section.key]

    def keep_only(self, sections: Sequence[Section]) -> None:
        ids = {section.id for section in sections}
        with self._lock:
            if ids != self._known:
                self._known = ids
                self._indexes = {key: index for key, index in self._indexes.items() if key[0] in ids}
                if self._files:
                    self._files.keep_only(ids)
