"""Named glossaries in the store's database."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, exists, func, insert, select, update

from tm_store.db.database import Database
from tm_store.db.records import MAX_ID
from tm_store.db.schema import deleted_terms, glossary_imports, glossary_sections, imported_terms, terms
from tm_store.db.sections import lock_clock
from tm_store.errors import ConflictError, UnknownGlossaryError
from tm_store.memory.store import Store
from tm_store.text.languages import Pair, usual_pair
from tm_store.text.segment import Segment
from tm_store.text.term import (
    MAX_NOTE_CHARS,
    BadGlossaryNameError,
    GlossaryTerm,
    Hit,
    TermEntry,
    one_line,
    unknown_term,
)
from tm_store.text.term_matching import Place, Wording, fold, opening
from tm_store.text.unit import MAX_NAME_CHARS

# Sections, the parts of a glossary that each hold one language pair, and the terms in them.


TERMS = select(
    terms.c.id, terms.c.section_id, terms.c.source, terms.c.target, terms.c.forbidden, terms.c.note
)


@dataclass(frozen=True, slots=True)
class GlossarySection:
    glossary: str
    pair: Pair
    has_bans: bool  # terms that are forbidden whatever the source


Sections = Mapping[int, GlossarySection]

# The statements of a search are built once: that costs more than running one.
_HAS_BANS = exists().where(terms.c.section_id == glossary_sections.c.id, terms.c.opening < 0)
_SECTIONS = select(glossary_sections, _HAS_BANS).order_by(glossary_sections.c.id)
_WITHIN = TERMS.where(terms.c.section_id.in_(bindparam("sections", expanding=True)))
_BY_OPENING = _WITHIN.where(terms.c.opening.in_(bindparam("keys", expanding=True)))
_BANS = _WITHIN.where(terms.c.opening < 0).order_by(terms.c.opening).limit(bindparam("limit"))


def all_sections(connection: Connection) -> Sections:
    return {
        id: GlossarySection(glossary, Pair(source, target), has_bans)
        for id, glossary, source, target, has_bans in connection.execute(_SECTIONS).all()
    }


def find_sections(connection: Connection, glossaries: Sequence[str], pair: Pair | None) -> Sections:
    """The glossaries' sections that serve `pair`, if any do.

    A glossary that lacks the pair just has nothing to say.
    """
    found = all_sections(connection)
    names = {section.glossary for section in found.values()}
    for glossary in glossaries:
        if glossary not in names:
            raise UnknownGlossaryError(f"There is no glossary named {glossary[:200]!r}.")
    return {
        id: section
        for id, section in found.items()
        if section.glossary in glossaries and (pair is None or section.pair.serves(pair))
    }


def read_terms(
    connection: Connection, query: "Select[*tuple[Any, ...]]", within: Sections, **values: object
) -> list[GlossaryTerm]:
    """Run `query`, which is a narrowing of `TERMS`."""
    return [
        GlossaryTerm(id, within[section].glossary, within[section].pair, source, target, forbidden, note)
        for id, section, source, target, forbidden, note in connection.execute(query, values).all()
    ]


# Writing terms into one glossary, inside one transaction.


class GlossaryWriter:
    """Writes terms into one glossary.

    Creates the glossary and its sections as they are needed. Entries must have been `tidied`.
    """

    def __init__(self, connection: Connection, glossary: str) -> None:
        if not 0 < len(glossary) <= MAX_NAME_CHARS or glossary != one_line(glossary):
            raise BadGlossaryNameError(
                f"A glossary's name must be one line of 1 to {MAX_NAME_CHARS} characters, "
                "with single spaces and none at either end."
            )
        self.connection = connection
        self._glossary = glossary
        lock_clock(connection)  # Or two writers could each find that a term is new.
        self._sections = {s.pair: id for id, s in all_sections(connection).items() if s.glossary == glossary}

    def offer(self, pair: Pair) -> None:
        if not any(held.overlaps(pair) for held in self._sections):
            self._section(pair)

    def add(self, pair: Pair, entries: Sequence[TermEntry], import_id: int | None = None) -> int:
        """Store the entries that are new, and say how many those were. A duplicate only adds its note."""
        merged: dict[bytes, TermEntry] = {}
        for entry in entries:
            first = merged.setdefault(key := _digest(entry), entry)
            if entry.note != first.note:
                merged[key] = replace(first, note=_joined(first.note, entry.note))
        known = self._find(pair, merged)
        for key, (term_id, note) in known.items():
            if (joined := _joined(note, merged.pop(key).note)) != note:
                self.connection.execute(update(terms).where(terms.c.id == term_id).values(note=joined))
        if merged:
            section = {"section_id": self._section(pair)}
            self.connection.execute(insert(terms), [_columns(entry) | section for entry in merged.values()])
        known_ids = [term_id for term_id, _ in known.values()]
        if import_id is None:
            self._release(known_ids)
        else:
            self._hold(import_id, known_ids, [term_id for term_id, _ in self._find(pair, merged).values()])
        return len(merged)

    def id_of(self, pair: Pair, entry: TermEntry) -> int | None:
        return next((term_id for term_id, _ in self._find(pair, [_digest(entry)]).values()), None)

    def rewrite(self, term_id: int, pair: Pair, entry: TermEntry) -> None:
        self._refuse_twin(term_id, pair, entry)
        self.connection.execute(update(terms).where(terms.c.id == term_id).values(_columns(entry)))
        self._release([term_id])

    def restore(self, term: GlossaryTerm, import_ids: Sequence[int]) -> None:
        """Store a deleted term under its id, which ranks it among the targets of its source."""
        self._refuse_twin(term.id, term.pair, term.entry)
        place = {"id": term.id, "section_id": self._section(term.pair)}
        self.connection.execute(insert(terms).values(_columns(term.entry) | place))
        for import_id in import_ids:
            self._hold(import_id, [], [term.id])

    def _refuse_twin(self, term_id: int, pair: Pair, entry: TermEntry) -> None:
        if self.id_of(pair, entry) not in (None, term_id):
            raise ConflictError(f"The glossary {self._glossary} has that term already.")

    def _hold(self, import_id: int, known: Sequence[int], new: Sequence[int]) -> None:
        held = self.connection.execute(
            select(imported_terms).where(imported_terms.c.term_id.in_(known))
        ).all()
        others = {row.term_id for row in held} - {row.term_id for row in held if row.import_id == import_id}
        if rows := [{"term_id": term_id, "import_id": import_id} for term_id in (*others, *new)]:
            self.connection.execute(insert(imported_terms), rows)

    def _release(self, term_ids: Sequence[int]) -> None:
        self.connection.execute(delete(imported_terms).where(imported_terms.c.term_id.in_(term_ids)))

    def _find(self, pair: Pair, digests: Collection[bytes]) -> dict[bytes, tuple[int, str]]:
        """The id and the note of each that the glossary holds for this pair."""
        within = [section for other, section in self._sections.items() if other.overlaps(pair)]
        query = select(terms.c.digest, terms.c.id, terms.c.note).where(
            terms.c.section_id.in_(within), terms.c.digest.in_(list(digests))
        )
        return {key: (term_id, note) for key, term_id, note in self.connection.execute(query)}

    def _section(self, pair: Pair) -> int:
        if pair not in self._sections:
            new = insert(glossary_sections).values(
                glossary=self._glossary, source_language=pair.source, target_language=pair.target
            )
            self._sections[pair] = self.connection.execute(new.returning(glossary_sections.c.id)).scalar_one()
        return self._sections[pair]


def _digest(entry: TermEntry) -> bytes:
    return blake2b(f"{entry.source}\n{entry.target}\n{entry.forbidden}".encode(), digest_size=16).digest()


def _joined(note: str, other: str) -> str:
    both = f"{note}\n{other}".strip()
    return note if other in note or len(both) > MAX_NOTE_CHARS else other if note in other else both


def _columns(entry: TermEntry) -> dict[str, object]:
    return {
        "source": entry.source,
        "target": entry.target,
        "forbidden": entry.forbidden,
        "note": entry.note,
        "folded": fold(f"{entry.source}\n{entry.target}"),
        "opening": opening(entry.source) if entry.source else -opening(entry.target),
        "digest": _digest(entry),
    }


# Finding the terms of a text. Each search asks SQL, so it sees all that any process has committed.


_KEYS_PER_QUERY = 800  # Each is a parameter, and old SQLite builds allow 999.


def candidates(connection: Connection, within: Sections, text: Wording, sourced: bool) -> list[GlossaryTerm]:
    """The terms that open as some words of the text do: by their source, or else those that have none."""
    sections = [id for id, section in within.items() if sourced or section.has_bans]
    keys = [key if sourced else -key for key in text.openings()] if sections else []
    found: list[GlossaryTerm] = []
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        some = keys[start : start + _KEYS_PER_QUERY]
        found += read_terms(connection, _BY_OPENING, within, sections=sections, keys=some)
    return found


def find_hits(
    text: Wording, found: Sequence[GlossaryTerm], glossaries: Sequence[str], pair: Pair
) -> list[Hit]:
    """The places of the terms in the text, in reading order.

    Where terms overlap the longer wins, and then the one that is not inflected.
    """
    by_place: defaultdict[Place, list[GlossaryTerm]] = defaultdict(list)
    for term in found:
        for place in text.places(term.source):
            by_place[place].append(term)
    taken: set[int] = set()
    hits = {}
    for place in sorted(by_place, key=lambda p: (p.start - p.end, p.inflected, p.start)):
        if taken.isdisjoint(words := range(place.start, place.end)):
            taken.update(words)
            hits[place] = Hit(
                text.written(place), place.inflected, _settle(by_place[place], glossaries, pair)
            )
    return [hits[place] for place in sorted(hits)]


def _settle(found: list[GlossaryTerm], glossaries: Sequence[str], pair: Pair) -> tuple[GlossaryTerm, ...]:
    """What holds for one source: each target once, and another region's only for want of one's own."""
    regional = {term.glossary for term in found if term.pair.overlaps(pair) and not term.forbidden}
    serving = [term for term in found if term.pair.overlaps(pair) or term.glossary not in regional]

    def rank(term: GlossaryTerm) -> tuple[int, bool, bool]:
        return glossaries.index(term.glossary), term.pair.target != pair.target, not term.pair.overlaps(pair)

    # Where entries contradict each other, the first glossary decides, and within it the later entry.
    rulings: dict[str, GlossaryTerm] = {}
    for term in sorted(serving, key=lambda term: (rank(term), -term.id)):
        rulings.setdefault(fold(term.target), term)
    return tuple(sorted(rulings.values(), key=lambda term: (term.forbidden, rank(term), term.id)))


# Deleted terms, which are kept with their glossary so that each can be restored in its place.


_FIELDS = "id", "section_id", "source", "target", "forbidden", "note"


def set_aside(connection: Connection, id: int) -> None:
    """Delete a term, and keep what it takes to restore it."""
    fields = connection.execute(select(*terms.c[_FIELDS]).where(terms.c.id == id)).one()._asdict()
    holders = connection.scalars(
        select(imported_terms.c.import_id).where(imported_terms.c.term_id == id)
    ).all()
    connection.execute(insert(deleted_terms).values(**fields, imports=json.dumps([*holders])))
    connection.execute(delete(terms).where(terms.c.id == id))


def find_deleted(connection: Connection, id: int) -> GlossaryTerm | None:
    query = select(*deleted_terms.c[_FIELDS]).where(deleted_terms.c.id == id)
    return next(iter(read_terms(connection, query, all_sections(connection))), None)


def take_back(connection: Connection, id: int) -> list[int]:
    """Forget that a term was deleted. Returns the imports that held it and have not been undone since."""
    forgotten = delete(deleted_terms).where(deleted_terms.c.id == id).returning(deleted_terms.c.imports)
    holders = json.loads(connection.execute(forgotten).scalar_one())
    standing = select(glossary_imports.c.id).where(
        glossary_imports.c.id.in_(holders), glossary_imports.c.undone.is_(None)
    )
    return [*connection.scalars(standing)]


# Named glossaries in the store's database.


@dataclass(frozen=True, slots=True)
class GlossaryInfo:
    name: str
    pairs: tuple[Pair, ...]
    terms: int


class Glossaries:
    """The glossaries in one database.

    It keeps nothing in RAM, so one costs nothing to make, and is safe to share between threads.
    """

    def __init__(self, store: Store) -> None:
        self.database = store.database

    def all(self) -> list[GlossaryInfo]:
        """Every glossary, by name."""
        count = select(terms.c.section_id, func.count()).group_by(terms.c.section_id)
        with self.database.reading() as connection:
            found = all_sections(connection)
            sizes = dict(connection.execute(count).all())
        by_name: defaultdict[str, list[int]] = defaultdict(list)
        for id, section in found.items():
            by_name[section.glossary].append(id)
        return [
            GlossaryInfo(name, tuple(found[id].pair for id in ids), sum(sizes.get(id, 0) for id in ids))
            for name, ids in sorted(by_name.items())
        ]

    def pairs(self, glossaries: Sequence[str], pair: Pair | None = None) -> list[Pair]:
        """The pairs that they hold; with `pair`, those that serve it. An unknown name is an error."""
        with self.database.reading() as connection:
            return [section.pair for section in find_sections(connection, glossaries, pair).values()]

    def usual_pair(self, glossary: str) -> Pair | None:
        """Its pair, if it exists and has only one, give or take regions."""
        with self.database.reading() as connection:
            held = [
                section.pair for section in all_sections(connection).values() if section.glossary == glossary
            ]
        return usual_pair(held)

    def create(self, glossary: str, pair: Pair) -> None:
        with self.writing(glossary) as writer:
            writer.offer(pair)

    def delete(self, glossary: str) -> None:
        with self.database.erasing() as connection:
            lock_clock(connection)
            held = find_sections(connection, [glossary], None)
            connection.execute(delete(glossary_imports).where(glossary_imports.c.glossary == glossary))
            connection.execute(delete(glossary_sections).where(glossary_sections.c.id.in_(held)))

    @contextmanager
    def writing(self, glossary: str) -> Iterator[GlossaryWriter]:
        """Write to a glossary in one transaction: all of the block's work is kept, or none."""
        with self.database.writing() as connection:
            yield GlossaryWriter(connection, glossary)

    def add(self, glossary: str, pair: Pair, entry: TermEntry) -> GlossaryTerm:
        """The glossary is created if need be. A term that it has already is not added twice."""
        entry = entry.tidied()
        with self.database.writing() as connection:
            writer = GlossaryWriter(connection, glossary)
            writer.add(pair, [entry])
            return _read_term(connection, writer.id_of(pair, entry) or 0)

    def term(self, id: int) -> GlossaryTerm:
        with self.database.reading() as connection:
            return _read_term(connection, id)

    def glossary_of(self, id: int) -> str:
        """The name of the glossary that has a term, or had it until it was deleted."""
        with self.database.snapshot() as connection:
            return _read_term(connection, id, or_deleted=True).glossary

    def edit(self, id: int, entry: TermEntry, revision: int | None = None) -> GlossaryTerm:
        """Replace a term, unless it has moved on from the `revision` that the caller read."""
        entry = entry.tidied()
        with self.database.writing() as connection:
            lock_clock(connection)
            old = _read_term(connection, id, or_deleted=revision is not None)
            _check_revision(connection, old, revision, entry)
            if entry != old.entry:
                GlossaryWriter(connection, old.glossary).rewrite(id, old.pair, entry)
            return _read_term(connection, id)

    def remove(self, *ids: int, revision: int | None = None) -> None:
        """Delete terms, so that they can be restored. `revision` is as for `edit`."""
        with self.database.writing() as connection:
            lock_clock(connection)
            for id in ids:
                term = _read_term(connection, id, or_deleted=revision is not None)
                _check_revision(connection, term, revision)
                set_aside(connection, id)

    def restore(self, id: int) -> GlossaryTerm:
        """Bring a deleted term back in its place. One that is back already stays as it is."""
        with self.database.writing() as connection:
            lock_clock(connection)
            term = _read_term(connection, id, or_deleted=True)
            if find_deleted(connection, id):
                GlossaryWriter(connection, term.glossary).restore(term, take_back(connection, id))
            return term

    def terms(
        self,
        glossary: str,
        pair: Pair | None = None,
        search: str = "",
        after: int = 0,
        limit: int | None = None,
    ) -> list[GlossaryTerm]:
        """A glossary's terms in the order they were added, past the id `after`.

        `search` is any part of a source or a target.
        """
        query = TERMS.where(terms.c.id > after).order_by(terms.c.id).limit(limit)
        if wanted := fold(one_line(search)):
            query = query.where(terms.c.folded.contains(wanted, autoescape=True))
        with self.database.snapshot() as connection:
            within = find_sections(connection, [glossary], pair)
            return read_terms(connection, query.where(terms.c.section_id.in_(within)), within)

    def contents(self, glossary: str, pair: Pair | None = None) -> tuple[list[Pair], list[GlossaryTerm]]:
        """Its `pairs` and its `terms`, as they are at one moment."""
        with self.database.snapshot() as connection:
            within = find_sections(connection, [glossary], pair)
            query = TERMS.where(terms.c.section_id.in_(within)).order_by(terms.c.id)
            return [section.pair for section in within.values()], read_terms(connection, query, within)

    def find(self, source: Segment, glossaries: Sequence[str], pair: Pair) -> list[Hit]:
        """The terms in a source, in reading order. The glossaries come by priority."""
        return self.consult(glossaries, pair).find(source)

    def consult(self, glossaries: Sequence[str], pair: Pair) -> "Consultation":
        return Consultation(self.database, glossaries, pair)


class Consultation:
    """The searches of one request or one round of checks. It asks only once what their glossaries are."""

    def __init__(self, database: Database, glossaries: Sequence[str], pair: Pair) -> None:
        self._database, self.glossaries, self.pair = database, glossaries, pair
        self._last: tuple[Segment | None, list[Hit]] = None, []

    @cached_property
    def _sections(self) -> Sections:
        with self._database.reading() as connection:
            return find_sections(connection, self.glossaries, self.pair)

    def find(self, source: Segment) -> list[Hit]:
        """The terms in a source, in reading order. A repair asks before it is decoded, and after."""
        if source != self._last[0]:
            source.check()
            text, within = Wording(source, self.pair.source), self._sections
            with self._database.reading() as connection:
                found = candidates(connection, within, text, sourced=True)
            self._last = source, find_hits(text, found, self.glossaries, self.pair)
        return self._last[1]

    def banned_in(self, target: Wording) -> list[GlossaryTerm]:
        """The terms in a target that are forbidden whatever the source."""
        if not self._banning:
            return []
        with self._database.reading() as connection:
            found = candidates(connection, self._sections, target, sourced=False)
        return sorted((term for term in found if any(target.places(term.target))), key=lambda term: term.id)

    def banned(self, limit: int) -> list[GlossaryTerm]:
        """Some of the terms that are forbidden whatever the source."""
        if not self._banning:
            return []
        with self._database.reading() as connection:
            return read_terms(connection, _BANS, self._sections, sections=self._banning, limit=limit)

    @property
    def _banning(self) -> list[int]:
        return [id for id, section in self._sections.items() if section.has_bans]


def _read_term(connection: Connection, id: int, or_deleted: bool = False) -> GlossaryTerm:
    if 0 < id <= MAX_ID:
        for term in read_terms(connection, TERMS.where(terms.c.id == id), all_sections(connection)):
            return term
        if or_deleted and (deleted := find_deleted(connection, id)):
            return deleted
    raise unknown_term(id)


def _check_revision(
    connection: Connection, term: GlossaryTerm, revision: int | None, wanted: TermEntry | None = None
) -> None:
    if revision is not None and find_deleted(connection, term.id):
        raise ConflictError("Someone has deleted this term since you read it.")
    # A stale save of the very text that is there overwrites nothing: it is a retry whose answer was lost.
    if revision not in (None, term.revision) and wanted != term.entry:
        raise ConflictError("Someone has changed this term since you read it.")
