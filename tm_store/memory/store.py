"""The store: named translation memories in SQL, with fuzzy look-up."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, func, make_url, or_, select

from tm_store.alignment.lexicon import Lexicon
from tm_store.alignment.renderings import Rendering, with_renderings
from tm_store.alignment.section_lexicon import SectionLexicons
from tm_store.db import schema
from tm_store.db.database import Database
from tm_store.db.records import MAX_ID, unit_from_row
from tm_store.db.sections import (
    Section,
    all_sections,
    choose_sections,
    find_sections,
    lock_clock,
    precedence,
    serving_sections,
)
from tm_store.errors import BadLanguageError, UnknownMatchError
from tm_store.memory.writer import MemoryWriter, check_entry
from tm_store.search.concordance import Occurrence, Phrase, Side, find_occurrences, may_hold
from tm_store.search.lookup import Search
from tm_store.search.pools import Pools
from tm_store.search.scoring import score_units
from tm_store.search.section_index import SectionIndexes
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Context, Entry, Match, Unit

_PAGE_UNITS = 2000


@dataclass(frozen=True, slots=True)
class MemoryInfo:
    name: str
    pairs: tuple[Pair, ...]
    units: int


class Store:
    """The memories in one database, and their indexes.

    Safe to share between threads. Each look-up sees all that any process has committed before it.
    """

    def __init__(
        self, url: str, index_folder: Path | None = None, clear_caches: Callable[[], None] = lambda: None
    ) -> None:
        """Open the database.

        Indexes are saved in `index_folder`, or else beside an SQLite file, or else not at all.

        `clear_caches` removes what the caller keeps of the memories' text, when some of that is erased.
        """
        self._database, self._clear_caches = Database(url), clear_caches
        beside = Path(f"{make_url(url).database}-index").absolute() if self._database.file else None
        self._indexes = SectionIndexes(self._database, index_folder or beside)
        self._pools = Pools(self._indexes)
        self._lexicons = SectionLexicons(self._database, url, index_folder or beside)

    @property
    def database(self) -> Database:
        """The database, which the stores of glossaries, documents and keys share."""
        return self._database

    def close(self) -> None:
        self._lexicons.keep_only([])
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def memories(self) -> list[MemoryInfo]:
        """Every memory, by name."""
        count = select(schema.units.c.section_id, func.count()).group_by(schema.units.c.section_id)
        by_name: defaultdict[str, list[Section]] = defaultdict(list)
        with self._database.reading() as connection:
            for section in all_sections(connection):
                by_name[section.memory].append(section)
            sizes = dict(connection.execute(count).all())
        return [
            MemoryInfo(name, tuple(s.pair for s in sections), sum(sizes.get(s.id, 0) for s in sections))
            for name, sections in sorted(by_name.items())
        ]

    def pairs(self, memory: str, pair: Pair | None = None) -> list[Pair]:
        """The pairs that a memory holds; with `pair`, those that serve it, in the direction that it asks."""
        return [section.pair for section in self.sections([memory], pair)]

    def sections(self, memories: Sequence[str], pair: Pair | None = None) -> list[Section]:
        """The sections that serve `pair`, forward or reversed, the one that wins a tie first."""
        with self._database.reading() as connection:
            sections = serving_sections(connection, memories, pair)
        return sorted(sections, key=lambda section: precedence(section, memories, pair))

    def create_memory(self, name: str, pair: Pair) -> None:
        """Make sure that the memory exists and answers look-ups for `pair`."""
        with self.writing(name) as writer:
            writer.offer(pair)

    @contextmanager
    def writing(self, memory: str) -> Iterator[MemoryWriter]:
        """Write to a memory in one transaction: all of the block's work is kept, or none."""
        with self._database.writing() as connection:
            yield MemoryWriter(connection, memory)

    @contextmanager
    def erasing(self, thorough: bool = False) -> Iterator[Connection]:
        """`Database.erasing` for units, whose words are also in saved indexes and in caches."""
        with self._database.erasing(thorough) as connection:
            lock_clock(connection)
            before = {section.id: section for section in all_sections(connection)}
            yield connection
            changed = [s for s in all_sections(connection) if before.get(s.id, s) != s]
        self._clear_caches()
        self.prepare([])
        self._lexicons.scrub()
        for section in (*changed, *map(Section.turned, changed)):
            self._indexes.of(section).save_again(section)

    def confirm(
        self,
        memory: str,
        pair: Pair,
        source: Segment,
        target: Segment,
        author: str | None = None,
        context: Context | None = None,
    ) -> Unit:
        """Store a translation as the newest of its memory, which is created if need be."""
        entry = Entry(pair, source, target, author or None, contexts=(context,) if context else ())
        check_entry(entry)
        with self._database.writing() as connection:
            return _read_unit(connection, MemoryWriter(connection, memory).confirm(entry))

    def unit(self, id: int) -> Unit:
        with self._database.reading() as connection:
            return _read_unit(connection, id)

    def only_pair(self, memory: str) -> Pair:
        """The memory's pair, if it has just one."""
        pairs = self.pairs(memory)
        if len({pair.base for pair in pairs}) != 1:
            held = ", ".join(map(str, pairs)) or "no units"
            raise BadLanguageError(f"The memory {memory!r} holds {held}. Give --from and --to.")
        return pairs[0] if len(pairs) == 1 else pairs[0].base

    def units(self, memory: str, pair: Pair | None = None) -> Iterator[Unit]:
        """The memory's units for `pair`, or for every pair, in id order, as they are at one moment.

        Those of the opposite pair are among them, reversed.
        """
        self.pairs(memory, pair)  # An unknown memory is refused now, not at the first unit.
        return self._units_in_snapshot(memory, pair)

    def lookup(
        self,
        source: Segment,
        memories: Sequence[str],
        pair: Pair,
        limit: int = 3,
        min_score: int = 40,
        context: Context | None = None,
    ) -> list[Match]:
        """The nearest units that reach `min_score`: by score, then in the order of `nearest`."""
        matches = self.nearest(source, memories, pair, limit, min(min_score / 100, 1), context=context)
        return sorted((match for match in matches if match.score >= min_score), key=lambda m: -m.score)

    def nearest(
        self,
        source: Segment,
        memories: Sequence[str],
        pair: Pair,
        limit: int,
        min_similarity: float,
        exclude: Collection[int] = (),
        context: Context | None = None,
    ) -> list[Match]:
        """The nearest units that are not in `exclude`: variants however unlike, and then the most similar.

        Ties go to a match in context, an exact one, a forward one, the nearest region, the first memory, then
        the newest.
        A translation that is there already in a better place only takes a place that nothing else wants.
        """
        source.check()
        order = partial(precedence, memories=memories, pair=pair)
        with self._database.reading() as connection:
            sections = sorted(choose_sections(self._sections(connection), memories, pair), key=order)
            search = Search(
                connection, self._pools, sections, order, source, min_similarity, exclude, context
            )
            return search.run(limit)

    def concordance(
        self,
        text: str,
        memories: Sequence[str],
        pair: Pair | None = None,
        side: Side = "both",
        limit: int = 20,
    ) -> list[Occurrence]:
        """The units that hold `text`: in the order of their `sections`, and the newest first in each."""
        phrase, sections = Phrase(text), self.sections(memories, pair)
        with self._database.reading() as connection:
            return find_occurrences(connection, sections, phrase, side, limit)

    def renderings(
        self, found: Sequence[Occurrence], memories: Sequence[str], patient: bool = False
    ) -> tuple[list[Occurrence], list[Rendering]]:
        """A concordance of these memories with the phrase's translations marked, and a count of those."""

        @cache
        def lexicon_of(pair: Pair) -> Lexicon:
            units = [one.unit for one in found if one.unit.pair == pair]
            holding = [name for name in memories if any(unit.memory == name for unit in units)]
            return self.lexicon(holding, pair, patient, units)

        return with_renderings(found, lexicon_of)

    def prepare(self, memories: Sequence[str] | None = None) -> None:
        """Build and save the indexes of these memories, or of all, so that no look-up has to.

        A reversed index waits for its first look-up, unless its memory holds both directions.
        The saved indexes of deleted memories are removed, even if `memories` is empty.
        """
        with self._database.reading() as connection:
            sections = self._sections(connection)
        for held in sections if memories is None else choose_sections(sections, memories, None):
            for section in choose_sections(sections, [held.memory], held.pair):
                self._indexes.of(section).prepare(section)

    def lexicon(
        self, memories: Sequence[str], pair: Pair, patient: bool = False, near: Sequence[Unit] = ()
    ) -> Lexicon:
        """What these memories know of words and phrases, as far as they have been aligned.

        The newest units always are. The `patient` wait for the rest, unless the memory is a very large one.
        Until then the units `near` stand in.
        """
        return self._lexicons.lexicon(self.sections(memories, pair), patient, near)

    def prepare_lexicons(self, memories: Sequence[str] | None = None, staying: bool = True) -> None:
        """Has these memories, or all, aligned in the background.

        A process that is not `staying` leaves all but the very large ones to their first repair.
        """
        with self._database.reading() as connection:
            sections = self._sections(connection)
        chosen = sections if memories is None else choose_sections(sections, memories, None)
        (self._lexicons.prepare if staying else self._lexicons.leave_to_processes)(chosen)

    def match(
        self,
        source: Segment,
        unit_id: int,
        memories: Sequence[str],
        pair: Pair,
        context: Context | None = None,
    ) -> Match:
        """Score one unit against `source`. It must be one that a look-up in `memories` could have found."""
        source.check()
        with self._database.reading() as connection:
            unit = _read_unit(connection, unit_id, serving_sections(connection, memories, pair))
        return score_units(source, [unit], context)[0]

    def _sections(self, connection: Connection) -> list[Section]:
        sections = all_sections(connection)
        self._indexes.keep_only(sections)
        self._lexicons.keep_only(sections)
        return sections

    def _units_in_snapshot(self, memory: str, pair: Pair | None) -> Iterator[Unit]:
        with self._database.snapshot() as connection:
            yield from read_units(connection, serving_sections(connection, [memory], pair))


def read_units(snapshot: Connection, sections: Sequence[Section]) -> Iterator[Unit]:
    """The sections' units in id order, a page at a time. Only in a snapshot do the pages add up."""
    by_id, units, last = {section.id: section for section in sections}, schema.units.c, 0
    # "+ 0" keeps the planner on the primary key; by section, it would sort every unit for each page.
    page = select(schema.units).where((units.section_id + 0).in_(by_id)).order_by(units.id)
    while rows := snapshot.execute(page.where(units.id > last).limit(_PAGE_UNITS)).all():
        yield from (unit_from_row(row, by_id[row.section_id]) for row in rows)
        last = rows[-1].id


def _read_unit(connection: Connection, unit_id: int, within: Sequence[Section] | None = None) -> Unit:
    query = select(schema.units).where(schema.units.c.id == unit_id)
    row = connection.execute(query).first() if 0 < unit_id <= MAX_ID else None
    if row is not None:
        for section in all_sections(connection) if within is None else within:
            if section.id == row.section_id:
                return unit_from_row(row, section)
    where = "" if within is None else " in the chosen memories and language pair"
    raise UnknownMatchError(f"There is no unit {unit_id}{where}.")


# Paging through a memory's units, in the order in which they were added.


MAX_PAGE_UNITS = 500

_units = schema.units.c


@dataclass(frozen=True, slots=True)
class Page:
    units: list[Unit]
    next: int | None  # the `after` of the next page, if there is one


def browse(
    store: Store, memory: str, search: str = "", after: int = 0, limit: int = 50, pair: Pair | None = None
) -> Page:
    """The units past the id `after` that hold `search` in either side, as the concordance would find it."""
    phrase = Phrase(search) if search.strip() else None
    with store.database.reading() as connection:
        sections = {section.id: section for section in find_sections(connection, [memory], pair)}
        # "+ 0" keeps the planner on the primary key, which is in order already.
        query = select(schema.units).where((_units.section_id + 0).in_(sections)).order_by(_units.id)
        if phrase:
            query = query.where(
                or_(*(may_hold(connection, side, phrase) for side in (_units.source, _units.target)))
            )
        found: list[Unit] = []
        while len(found) <= limit and (
            rows := connection.execute(query.where(_units.id > after).limit(MAX_PAGE_UNITS + 1)).all()
        ):
            held = (row for row in rows if not phrase or phrase.is_in(row.source) or phrase.is_in(row.target))
            found += (unit_from_row(row, sections[row.section_id]) for row in islice(held, limit + 1))
            after = rows[-1].id
    return Page(found[:limit], found[limit - 1].id if len(found) > limit else None)
