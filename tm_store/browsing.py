"""Paging through a memory's units, in the order in which they were added."""

from dataclasses import dataclass
from itertools import islice

from sqlalchemy import or_, select

from tm_store import schema
from tm_store.concordance import may_hold
from tm_store.languages import Pair
from tm_store.phrase import Phrase
from tm_store.rows import unit_from_row
from tm_store.sections import find_sections
from tm_store.store import Store
from tm_store.unit import Unit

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
