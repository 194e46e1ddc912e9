"""Memories as tables: TSV, CSV and XLSX."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from datetime import UTC, datetime
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, BinaryIO, get_args

from tm_store.errors import StoreError
from tm_store.formats.base import ImportIssue, ReadOptions, Record
from tm_store.formats.tables.columns import (
    OWN_COLUMN,
    SAMPLE_ROWS,
    Table,
    find_columns,
    find_header,
    heading_role,
    own_column,
)
from tm_store.formats.tables.delimited import (
    Dialect,
    Row,
    has_spreadsheet_quoting,
    read_rows,
    sample_rows,
    usual_width,
)
from tm_store.formats.tables.xlsx import read_sheets, write_workbook
from tm_store.formats.textfile import TextFile, assume_windows
from tm_store.text.languages import Pair
from tm_store.text.segment import UNSTORABLE, Segment
from tm_store.text.unit import MAX_NAME_CHARS, Context, Entry, Property, PropertyKind, Side, Unit

# A unit as a row of a table, and back.
# The first columns are for people. The last holds, as JSON, what they cannot: inline codes, regions, the
# creator, properties and contexts.


#: Excel's cells hold 32,767 UTF-16 units, and a character may take two.
MAX_CELL_CHARS = 16_000

_OTHER_SIDE: dict[Side, Side] = {"source": "target", "target": "source", "unit": "unit"}
_NOT_IN_NAMES = re.compile("[\x00-\x1f\x7f\ufffe\uffff]+")
_DAMAGE = (ValueError, TypeError, RecursionError, StoreError)


def unit_header(pair: Pair) -> list[str]:
    return [pair.source, pair.target, "author", "created", "changed", OWN_COLUMN]


def unit_row(unit: Unit, pair: Pair) -> list[str]:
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


def read_units(table: Table) -> Iterator[Record | ImportIssue]:
    columns = table.columns
    headings = columns.header.cells if columns.header else []
    roles = {heading_role(heading): column for column, heading in reversed(list(enumerate(headings)))}
    if not headings and any(row.filled[-1] > columns.target for row in table.sample if table.fits(row)):
        yield ImportIssue(1, "There is no header row, so the first two columns were read.", skipped=False)
    for row in table.body():
        if isinstance(row, ImportIssue):
            yield row
            continue
        author = _NOT_IN_NAMES.sub(" ", row.cell(roles.get("author")))
        author = author.strip() if columns.own is None else author
        entry = Entry(
            columns.pair,
            Segment.of(row.cell(columns.source)),
            Segment.of(row.cell(columns.target)),
            author[:MAX_NAME_CHARS] or None,
            _date(row.cell(roles.get("created"))),
            _date(row.cell(roles.get("changed"))),
        )
        if columns.own is not None and row.cell(columns.own).strip():
            own = row.cell(columns.own) + "".join(cell.lstrip("\r\n") for cell in row.cells[len(headings) :])
            try:
                entry = _with_details(entry, json.loads(own), columns.as_headed)
            except _DAMAGE:
                reason = f"The {OWN_COLUMN} cell is damaged, so the unit has only what the others show."
                yield ImportIssue(row.line, reason, skipped=False)
        yield Record(row.line, entry)


def _shown(segment: Segment) -> str:
    native = segment.native
    return native if len(native) <= MAX_CELL_CHARS else segment.text


def _date(text: str) -> datetime | None:
    """ISO 8601 only: 01/02/2024 could be either of two days."""
    try:
        date = datetime.fromisoformat(text.strip())
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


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


# Tables of text: tab-separated, or CSV with commas or semicolons.


FORMULA = re.compile(r"'*+(?:\s*+[=+@-]|[\t\r])")


def read_tsv(path: Path, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    table, remarks = open_table(path, options)
    yield from remarks
    yield from read_units(table)


def write_tsv(
    file: BinaryIO, units: Callable[[], Iterable[Unit]], pair: Pair, delimiter: str = "\t", dated: bool = True
) -> int:
    """Write the units, and say how many. Unless `dated`, creation dates alone do not earn further columns."""
    plain = not dated and all(_is_plain(unit, pair) for unit in units())
    columns = slice(2 if plain else None)
    return write_table(
        file, unit_header(pair)[columns], (unit_row(unit, pair)[columns] for unit in units()), delimiter
    )


def _is_plain(unit: Unit, pair: Pair) -> bool:
    """Whether its source and target, by themselves, read back as all of it."""
    source, target, author, _, *rest = unit_row(unit, pair)
    if author or any(rest) or (source, target) == (pair.source, pair.target):
        return False
    return not any("\t" in cell or FORMULA.match(cell) for cell in (source, target))


def open_table(
    path: Path, options: ReadOptions, is_comment: Callable[[Row], bool] = lambda row: False
) -> tuple[Table, list[ImportIssue]]:
    """The table, and what was assumed in order to read it."""
    file = TextFile(path, options.encoding)
    is_legacy = file.fall_back_to_windows()
    dialect = _find_dialect(file, options)
    sample = list(islice(filterfalse(is_comment, read_rows(file, dialect)), SAMPLE_ROWS))
    columns = find_columns(path, sample, options)
    remarks = [assume_windows(path, columns.pair.source, columns.pair.target)] if is_legacy else []
    rows = read_rows(file, dialect, options.progress)
    if columns.own is not None:
        rows = map(_unescaped, rows)
    else:
        rows = filterfalse(is_comment, rows)
        if dialect.quoted and dialect.delimiter == "\t" and options.quoting == "auto":
            reason = "Quotes around cells were removed. To keep them, use --quoting none."
            remarks.append(ImportIssue(1, reason, skipped=False))
    width = max(usual_width(sample)[0], len(columns.header.cells) if columns.header else columns.target + 1)
    return Table(columns, sample, rows, width), remarks


def write_table(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[str]], delimiter: str) -> int:
    """Returns how many rows. Import drops the apostrophe before a formula if the header has `OWN_COLUMN`."""
    # Excel opens a .csv on a double click, and takes it for UTF-8 only if it has a byte-order mark.
    text = io.TextIOWrapper(file, encoding="utf-8" if delimiter == "\t" else "utf-8-sig", newline="")

    def write(cells: Sequence[str]) -> None:
        # csv quotes a lone CR only if its line ending has one, so the ending is swapped afterwards.
        row = io.StringIO()
        escaped = ["'" + cell if FORMULA.match(cell) else cell for cell in cells]
        csv.writer(row, delimiter=delimiter, lineterminator="\r\n").writerow(escaped)
        text.write(row.getvalue()[:-2] + "\n")

    write(header)
    count = 0
    for cells in rows:
        write(cells)
        count += 1
    text.detach()
    return count


def _unescaped(row: Row) -> Row:
    return Row(
        row.line, [cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell for cell in row.cells]
    )


def _find_dialect(file: TextFile, options: ReadOptions) -> Dialect:
    lines = list(islice(filter(str.strip, file.lines()), SAMPLE_ROWS))
    is_csv = file.path.suffix.lower() == ".csv"
    samples = {delimiter: sample_rows(lines, delimiter) for delimiter in "\t;,"}
    headers = {d: find_header(rows, options.pair or options.usual_pair) for d, rows in samples.items()}
    # Commas are everywhere in prose, so with no header to go by, only a .csv is split on them.
    likeliest = max(samples, key=lambda d: usual_width(samples[d])[1]) if is_csv else "\t"
    delimiter = next((d for d in (likeliest, *samples) if headers[d] and _fits(samples, d)), likeliest)
    header = headers[delimiter]

    if options.quoting != "auto":
        quoted = options.quoting == "spreadsheet"
    else:
        quoted = delimiter != "\t" or has_spreadsheet_quoting(file, expected=own_column(header) is not None)
    padded = delimiter != "\t" and header is not None and all(c.startswith(" ") for c in header.cells[1:])
    return Dialect(delimiter, quoted, padded)


def _fits(samples: dict[str, list[Row]], delimiter: str) -> bool:
    """Whether the delimiter splits most rows, and not just a translation such as "English, French"."""
    rows = samples[delimiter]
    return 2 * sum(len(row.cells) > 1 for row in rows) >= sum(len(row.cells) > 1 for row in samples["\t"])


# Memories as workbooks.


def read_xlsx(path: Path, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    return read_sheets(path, options, read_units)


def write_xlsx(file: BinaryIO, units: Callable[[], Iterable[Unit]], pair: Pair) -> int:
    """Write the units, and say how many there were."""
    return write_workbook(file, unit_header(pair), (unit_row(unit, pair) for unit in units()))
