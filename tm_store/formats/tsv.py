"""Tables of text: tab-separated, or CSV with commas or semicolons."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse, islice
from pathlib import Path
from typing import BinaryIO

from tm_store.formats.columns import OWN_COLUMN, SAMPLE_ROWS, Table, find_columns, find_header, own_column
from tm_store.formats.delimited import (
    Dialect,
    Row,
    has_spreadsheet_quoting,
    read_rows,
    sample_rows,
    usual_width,
)
from tm_store.formats.reading import ReadOptions, Record, Remark
from tm_store.formats.textfile import TextFile, assume_windows
from tm_store.formats.unit_rows import read_units, unit_header, unit_row
from tm_store.languages import Pair
from tm_store.unit import Unit

__all__ = ["FORMULA", "OWN_COLUMN", "open_table", "read_tsv", "write_table", "write_tsv"]

FORMULA = re.compile(r"'*+(?:\s*+[=+@-]|[\t\r])")


def read_tsv(path: Path, options: ReadOptions) -> Iterator[Record | Remark]:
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
) -> tuple[Table, list[Remark]]:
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
            remarks.append(Remark(1, reason, skipped=False))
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
