"""Memories as tables: TSV, CSV and XLSX.

The first columns of a row are for people. The last holds, as JSON, what they cannot: inline codes, regions,
the creator, properties and contexts.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from itertools import islice, tee
from pathlib import Path
from typing import Any, BinaryIO, get_args

from tm_store.errors import StoreError
from tm_store.formats.base import ImportIssue, MemoryExport, ReadOptions, Record
from tm_store.formats.copies import COPY, is_stub, is_untranslated, may_be_alike
from tm_store.formats.dates import Order, day_order, needs_order, read_date
from tm_store.formats.tables.columns import (
    OWN_COLUMN,
    Row,
    Table,
    heading_role,
)
from tm_store.formats.tables.delimited import FORMULA, open_table, write_table
from tm_store.formats.tables.xlsx import read_sheets, write_workbook
from tm_store.text.languages import Pair
from tm_store.text.segment import UNSTORABLE, Segment
from tm_store.text.unit import MAX_NAME_CHARS, Context, Entry, Property, PropertyKind, Side, Unit

#: Excel's cells hold 32,767 UTF-16 units, and a character may take two.
MAX_CELL_CHARS = 16_000

# So many rows may be held while a date is awaited that shows whether the day or the month comes first.
_ROWS_AHEAD = 100_000
_OTHER_SIDE: dict[Side, Side] = {"source": "target", "target": "source", "unit": "unit"}
_NOT_IN_NAMES = re.compile("[\x00-\x1f\x7f\ufffe\uffff]+")
_DAMAGE = (ValueError, TypeError, RecursionError, StoreError)


def read_tsv(path: Path, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    table, issues = open_table(path, options)
    yield from issues
    yield from _read_units(table)


def write_tsv(file: BinaryIO, export: MemoryExport, delimiter: str = "\t") -> int:
    """Write the units, and say how many. If a source and a target are all that each has, in two columns."""
    units, (pair,) = export.units, export.pairs
    plain = not export.dated and all(_is_plain(unit, pair) for unit in units())
    columns = slice(2 if plain else None)
    return write_table(
        file, _unit_header(pair)[columns], (_unit_row(unit, pair)[columns] for unit in units()), delimiter
    )


def _is_plain(unit: Unit, pair: Pair) -> bool:
    """Whether its source and target, by themselves, read back as all of it."""
    source, target, author, _, *rest = _unit_row(unit, pair)
    if author or any(rest) or (source, target) == (pair.source, pair.target):
        return False
    return not any("\t" in cell or FORMULA.match(cell) for cell in (source, target))


def read_xlsx(path: Path, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    return read_sheets(path, options, _read_units)


def write_xlsx(file: BinaryIO, export: MemoryExport) -> int:
    """Write the units, and say how many there were."""
    (pair,) = export.pairs
    return write_workbook(file, _unit_header(pair), (_unit_row(unit, pair) for unit in export.units()))


def _unit_header(pair: Pair) -> list[str]:
    return [pair.source, pair.target, "author", "created", "changed", OWN_COLUMN]


def _unit_row(unit: Unit, pair: Pair) -> list[str]:
    details: dict[str, object] = {
        "codes": [unit.source.to_wire(), unit.target.to_wire()]
        if unit.source.codes or unit.target.codes
        else [],
        "creator": unit.creator,
        "properties": [astuple(one) for one in unit.properties],
        "contexts": [astuple(one) for one in unit.contexts],
    }
    details = {name: value for name, value in details.items() if value}
    if unit.pair != pair or unit.properties or unit.contexts:
        details["pair"] = astuple(unit.pair)
    own = json.dumps(details, ensure_ascii=False) if details else ""
    # The rest goes on in the cells to the right, each on a new line so that no line of a CSV is too long.
    pieces = [
        "\n" * bool(at) + own[at : at + MAX_CELL_CHARS] for at in range(0, len(own) or 1, MAX_CELL_CHARS)
    ]
    dates = (date.isoformat().replace("+00:00", "Z") if date else "" for date in (unit.created, unit.changed))
    return [_shown(unit.source), _shown(unit.target), unit.author or "", *dates, *pieces]


def _read_units(table: Table) -> Iterator[Record | ImportIssue]:
    columns = table.columns
    headings = columns.header.cells if columns.header else []
    roles = {heading_role(heading): column for column, heading in reversed(list(enumerate(headings)))}
    if not headings and any(row.filled[-1] > max(columns.used) for row in table.sample if table.fits(row)):
        yield ImportIssue(1, "There is no header row, so the first two columns were read.", skipped=False)
    dated = [roles.get("created"), roles.get("changed")]
    order, body = _with_day_order(table, dated)
    untranslated = _is_untranslated(table)
    for row in body:
        if isinstance(row, ImportIssue):
            yield row
            continue
        pair, (source, target) = columns.pair_of(row), _sides(table, row)
        if columns.own is None and (is_stub(source, target) or (untranslated and source == target)):
            yield ImportIssue(row.line, COPY)
            continue
        created, changed = (read_date(row.cell(at), order, (pair.source, pair.target)) for at in dated)
        if problem := created.problem or changed.problem:
            yield ImportIssue(row.line, problem, skipped=False)
        author = _NOT_IN_NAMES.sub(" ", row.cell(roles.get("author")))
        author = author.strip() if columns.own is None else author
        entry = Entry(pair, source, target, author[:MAX_NAME_CHARS] or None, created.date, changed.date)
        if columns.own is not None and row.cell(columns.own).strip():
            own = row.cell(columns.own) + "".join(cell.lstrip("\r\n") for cell in row.cells[len(headings) :])
            try:
                entry = _with_details(entry, json.loads(own), columns.as_headed)
            except _DAMAGE:
                reason = f"The {OWN_COLUMN} cell is damaged, so the unit has only what the others show."
                yield ImportIssue(row.line, reason, skipped=False)
        yield Record(row.line, entry)


def _sides(table: Table, row: Row) -> tuple[Segment, Segment]:
    return Segment.of(row.cell(table.columns.source)), Segment.of(row.cell(table.columns.target))


def _is_untranslated(table: Table) -> bool:
    header, pair = table.columns.header, table.columns.pair
    rows = (row for row in table.sample if not header or row.line > header.line)
    return not may_be_alike(pair.source, pair.target) and is_untranslated(_sides(table, row) for row in rows)


def _with_day_order(
    table: Table, dated: Sequence[int | None]
) -> tuple[Order | None, Iterator[Row | ImportIssue]]:
    """Whether the table's dates have the day or the month first, and its body."""
    if not any(needs_order(row.cell(column)) for row in table.sample for column in dated):
        return None, table.body()
    body, ahead = tee(table.body())
    rows = (row for row in islice(ahead, _ROWS_AHEAD) if isinstance(row, Row))
    return day_order(row.cell(column) for row in rows for column in dated), body


def _shown(segment: Segment) -> str:
    native = segment.native
    return native if len(native) <= MAX_CELL_CHARS else segment.text


def _with_details(entry: Entry, own: Any, keep_regions: bool) -> Entry:
    details = {"codes": own} if isinstance(own, list) else dict(own)  # Older exports have only the codes.
    coded = [Segment.from_wire(side) for side in details.get("codes", [])[:2]]
    # A cell that was edited since the export no longer agrees with its codes, and the edit is what counts.
    source, target = (
        next((segment for segment in candidates if plain.text in (segment.native, _shown(segment))), plain)
        for plain, candidates in ((entry.source, coded), (entry.target, coded[::-1]))
    )
    pair = Pair.of(*map(_text, details["pair"])) if "pair" in details else entry.pair
    properties = [_property(*one) for one in details.get("properties", [])]
    contexts = [_context(*one) for one in details.get("contexts", [])]
    if Pair(pair.target, pair.source).serves(entry.pair):
        pair, contexts = Pair(pair.target, pair.source), []  # They are text of what is now the target.
        properties = [replace(one, side=_OTHER_SIDE[one.side]) for one in properties]
    return replace(
        entry,
        pair=pair if keep_regions and pair.serves(entry.pair) else entry.pair,
        source=source,
        target=target,
        creator=_text(details.get("creator", "")) or None,
        properties=tuple(properties),
        contexts=tuple(contexts),
    )


def _property(name: object, value: object, kind: Any, side: Any, language: object) -> Property:
    if kind not in get_args(PropertyKind) or side not in get_args(Side):
        raise ValueError(kind, side)
    return Property(_text(name), _text(value), kind, side, _text(language))


def _context(before: object, after: object, key: object) -> Context:
    neighbours = [None if text is None else _text(text) for text in (before, after)]
    return Context(neighbours[0], neighbours[1], _text(key))


def _text(value: object) -> str:
    if not isinstance(value, str) or UNSTORABLE.search(value.replace("\x00", "")):
        raise ValueError(value)
    return value
