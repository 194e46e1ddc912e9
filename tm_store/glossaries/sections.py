"""Sections, the parts of a glossary that each hold one language pair, and the terms in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, select

from tm_store.errors import UnknownGlossaryError
from tm_store.glossaries.term import GlossaryTerm
from tm_store.languages import Pair
from tm_store.schema.glossaries import sections, terms

TERMS = select(
    terms.c.id, terms.c.section_id, terms.c.source, terms.c.target, terms.c.forbidden, terms.c.note
)


@dataclass(frozen=True, slots=True)
class GlossarySection:
    glossary: str
    pair: Pair


Sections = Mapping[int, GlossarySection]


def all_sections(connection: Connection) -> Sections:
    rows = connection.execute(select(sections).order_by(sections.c.id))
    return {id: GlossarySection(glossary, Pair(source, target)) for id, glossary, source, target in rows}


def find_sections(connection: Connection, glossaries: Sequence[str], pair: Pair | None) -> Sections:
    """Those that serve `pair`, if any do: a glossary that lacks the pair just has nothing to say."""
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
    connection: Connection, query: "Select[*tuple[Any, ...]]", within: Sections
) -> list[GlossaryTerm]:
    """`query` is a narrowing of `TERMS`."""
    return [
        GlossaryTerm(id, within[section].glossary, within[section].pair, source, target, forbidden, note)
        for id, section, source, target, forbidden, note in connection.execute(query)
    ]
