"""Paging through a memory's units, in the order in which they were added."""

import unicodedata
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import select

from tm_store import schema
from tm_store.languages import Pair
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
    """The units past the id `after` that hold `search` in either side, whatever its case and spacing."""
    wanted = _fold(search)
    with store.database.reading() as connection:
        sections = {section.id: section for section in find_sections(connection, [memory], pair)}
        # "+ 0" keeps the planner on the primary key, which is in order already.
        within = (_units.section_id + 0).in_(sections), _units.id > after
        texts = select(_units.id, _units.source, _units.target).where(*within).order_by(_units.id)
        # SQLite folds the case of ASCII letters only, so the text is compared here.
        with connection.execute(texts.execution_options(yield_per=MAX_PAGE_UNITS)) as rows:
            found = (
                key for key, source, target in rows if wanted in _fold(source) or wanted in _fold(target)
            )
            ids = list(islice(found, limit + 1))
        page = select(schema.units).where(_units.id.in_(ids[:limit])).order_by(_units.id)
        units = [unit_from_row(row, sections[row.section_id]) for row in connection.execute(page)]
    return Page(units, ids[limit - 1] if len(ids) > limit else None)


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("’", "'").split())
