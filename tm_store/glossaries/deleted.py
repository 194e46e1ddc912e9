"""Deleted terms, which are kept with their glossary so that each can be restored in its place."""

import json

from sqlalchemy import Connection, delete, insert, select

from tm_store.glossaries.sections import all_sections, read_terms
from tm_store.glossaries.term import GlossaryTerm
from tm_store.schema.glossaries import deleted_terms, holdings, imports, terms

_FIELDS = "id", "section_id", "source", "target", "forbidden", "note"


def set_aside(connection: Connection, id: int) -> None:
    """Delete a term, and keep what it takes to restore it."""
    fields = connection.execute(select(*terms.c[_FIELDS]).where(terms.c.id == id)).one()._asdict()
    holders = connection.scalars(select(holdings.c.import_id).where(holdings.c.term_id == id)).all()
    connection.execute(insert(deleted_terms).values(**fields, imports=json.dumps([*holders])))
    connection.execute(delete(terms).where(terms.c.id == id))


def find_deleted(connection: Connection, id: int) -> GlossaryTerm | None:
    query = select(*deleted_terms.c[_FIELDS]).where(deleted_terms.c.id == id)
    return next(iter(read_terms(connection, query, all_sections(connection))), None)


def take_back(connection: Connection, id: int) -> list[int]:
    """Forget that a term was deleted. Returns the imports that held it and have not been undone since."""
    forgotten = delete(deleted_terms).where(deleted_terms.c.id == id).returning(deleted_terms.c.imports)
    holders = json.loads(connection.execute(forgotten).scalar_one())
    standing = select(imports.c.id).where(imports.c.id.in_(holders), imports.c.undone.is_(None))
    return [*connection.scalars(standing)]
