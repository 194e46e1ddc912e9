"""Named glossaries in the store's database."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, select

from tm_store.glossaries.finding import candidates, find_hits
from tm_store.glossaries.sections import TERMS, all_sections, find_sections, read_terms
from tm_store.glossaries.term import GlossaryTerm, Hit, TermEntry, UnknownTermError, one_line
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
        with self.database.writing() as connection:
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

    def edit(self, id: int, entry: TermEntry) -> GlossaryTerm:
        entry = entry.tidied()
        with self.database.writing() as connection:
            old = _read_term(connection, id)
            GlossaryWriter(connection, old.glossary).rewrite(id, old.pair, entry)
            return _read_term(connection, id)

    def remove(self, *ids: int) -> None:
        with self.database.writing() as connection:
            for id in ids:
                connection.execute(delete(terms).where(terms.c.id == _read_term(connection, id).id))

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
        with self.database.reading() as connection:
            within = find_sections(connection, [glossary], pair)
            return read_terms(connection, query.where(terms.c.section_id.in_(within)), within)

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


def _read_term(connection: Connection, id: int) -> GlossaryTerm:
    if 0 < id <= MAX_ID:
        for term in read_terms(connection, TERMS.where(terms.c.id == id), all_sections(connection)):
            return term
    raise UnknownTermError(f"There is no term {id}.")
