"""Named glossaries in the store's database."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, select

from tm_store.errors import ConflictError
from tm_store.glossaries.deleted import find_deleted, set_aside, take_back
from tm_store.glossaries.finding import candidates, find_hits
from tm_store.glossaries.sections import TERMS, all_sections, find_sections, read_terms
from tm_store.glossaries.term import GlossaryTerm, Hit, TermEntry, one_line, unknown_term
from tm_store.glossaries.wording import Wording, fold
from tm_store.glossaries.writer import GlossaryWriter
from tm_store.languages import Pair
from tm_store.rows import MAX_ID
from tm_store.schema.glossaries import imports, sections, terms
from tm_store.segment import Segment
from tm_store.store import Store
from tm_store.writer import lock_clock


@dataclass(frozen=True, slots=True)
class GlossaryInfo:
    name: str
    pairs: tuple[Pair, ...]
    terms: int

    def to_wire(self) -> dict[str, object]:
        pairs = [{"from": pair.source, "to": pair.target} for pair in self.pairs]
        return {"name": self.name, "pairs": pairs, "terms": self.terms}


class Glossaries:
    """Keeps nothing in RAM, so one costs nothing to make, and is safe to share between threads."""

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
        return held[0] if held and all(pair.overlaps(held[0]) for pair in held) else None

    def create(self, glossary: str, pair: Pair) -> None:
        with self.writing(glossary) as writer:
            writer.offer(pair)

    def delete(self, glossary: str) -> None:
        with self.database.erasing() as connection:
            lock_clock(connection)
            held = find_sections(connection, [glossary], None)
            connection.execute(delete(imports).where(imports.c.glossary == glossary))
            connection.execute(delete(sections).where(sections.c.id.in_(held)))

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
        """In the order they were added, past the id `after`. `search` is any part of a source or a target."""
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
        source.check()
        text = Wording(source, pair.source)
        with self.database.reading() as connection:
            found = candidates(connection, find_sections(connection, glossaries, pair), text, sourced=True)
        return find_hits(text, found, glossaries, pair)

    def banned_in(self, target: Wording, glossaries: Sequence[str], pair: Pair) -> list[GlossaryTerm]:
        """The terms in a target that are forbidden whatever the source."""
        with self.database.reading() as connection:
            found = candidates(connection, find_sections(connection, glossaries, pair), target, sourced=False)
        return sorted((term for term in found if any(target.places(term.target))), key=lambda term: term.id)

    def banned(self, glossaries: Sequence[str], pair: Pair, limit: int) -> list[GlossaryTerm]:
        """Some of the terms that are forbidden whatever the source."""
        query = TERMS.where(terms.c.opening < 0).order_by(terms.c.opening).limit(limit)
        with self.database.reading() as connection:
            within = find_sections(connection, glossaries, pair)
            return read_terms(connection, query.where(terms.c.section_id.in_(within)), within)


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
