"""Exporting a memory to a file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, func, select

from tm_store.db import schema
from tm_store.db.sections import find_sections
from tm_store.errors import BadFileError
from tm_store.files import replacing
from tm_store.formats.base import MemoryExport
from tm_store.formats.registry import MEMORY_EXPORTS, choose_export
from tm_store.memory.store import Store, read_units
from tm_store.text.languages import Pair


def export_memory(store: Store, memory: str, path: Path, pair: Pair | None = None) -> int:
    """Write the memory, or its units for `pair`, in the format of the extension. Returns how many units."""
    found, write = choose_export(path, MEMORY_EXPORTS)
    with store.database.snapshot() as snapshot, replacing(path) as unfinished, unfinished.open("wb") as file:
        sections = find_sections(snapshot, [memory], pair)
        pairs, units = [section.pair for section in sections], partial(read_units, snapshot, sections)
        if found.multilingual:
            return write(file, MemoryExport(units, pairs))
        dated = _has_imported_dates(snapshot, memory)
        return write(file, MemoryExport(units, [_one_pair(memory, pairs)], dated))


def _has_imported_dates(connection: Connection, memory: str) -> bool:
    """Whether a file gave some unit its creation date. Other units have only the time they were stored."""
    units, imports = schema.units, schema.imports
    span = select(imports.c.date, func.min(units.c.created), func.max(units.c.created))
    span = span.join(imports, imports.c.id == units.c.import_id).group_by(imports.c.id)
    sections = [section.id for section in find_sections(connection, [memory], None)]
    spans = connection.execute(span.where(units.c.section_id.in_(sections))).all()
    return any(len(set(dates)) > 1 for dates in spans)


def _one_pair(memory: str, pairs: Sequence[Pair]) -> Pair:
    if len(pairs) == 1:
        return pairs[0]
    if all(pair.serves(pairs[0].base) for pair in pairs):
        return pairs[0].base
    raise BadFileError(
        f"A table holds one language pair, and {memory} has {', '.join(map(str, pairs))}. "
        "Choose one with --from and --to, or export to TMX."
    )
