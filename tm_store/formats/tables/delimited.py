"""Tables of text: tab-separated, or CSV with commas or semicolons, whichever way they were saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice
from pathlib import Path
from typing import BinaryIO

from tm_store.formats.base import ImportIssue, ReadOptions
from tm_store.formats.tables.columns import (
    SAMPLE_ROWS,
    Row,
    Table,
    find_columns,
    find_header,
    header_languages,
    own_column,
)
from tm_store.formats.textfile import TextFile, legacy_encodings
from tm_store.text.languages import Pair

#: What a spreadsheet would take for a formula, with any apostrophes that already escape it.
FORMULA = re.compile(r"'*+(?:\s*+[=+@-]|[\t\r])")

_DELIMITERS = "\t;,"
_TAB_CELL = re.compile(r'(?:"((?:[^"]|"")*+)"|([^"\t]*+))(?:\t|\Z)')
_NUMBER = re.compile(r"[\d\s.,%+-]*")


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quoted: bool
    padded: bool = False  # A space follows each delimiter.


def open_table(
    path: Path, options: ReadOptions, is_comment: Callable[[Row], bool] = lambda row: False
) -> tuple[Table, list[ImportIssue]]:
    """The table, and what was assumed in order to read it."""
    file = TextFile(path, options.encoding, legacy_encodings(*_languages(path, options)))
    dialect = _find_dialect(file, options)
    sample = list(islice(filterfalse(is_comment, _read_rows(file, dialect)), SAMPLE_ROWS))
    columns = find_columns(path, sample, options)
    issues = list(file.issues())
    rows = _read_rows(file, dialect, options.progress)
    if columns.own is not None:
        rows = map(_unescaped, rows)
    else:
        rows = filterfalse(is_comment, rows)
        if dialect.quoted and dialect.delimiter == "\t" and options.quoting == "auto":
            reason = "Quotes around cells were removed. To keep them, use --quoting none."
            issues.append(ImportIssue(1, reason, skipped=False))
    width = max(
        _usual_width(sample)[0], len(columns.header.cells) if columns.header else max(columns.used) + 1
    )
    return Table(columns, sample, rows, width), issues


def write_table(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[str]], delimiter: str) -> int:
    """Write the table, and say how many rows it has.

    A formula is escaped with an apostrophe, which an import drops if the header has `OWN_COLUMN`.
    """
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


def is_table(head: str, expected: Pair | None) -> bool:
    """Whether the text has columns, as opposed to one segment on each line."""
    lines = _first_lines(head)
    if 2 * sum("\t" in line.strip() for line in lines) >= len(lines):
        return True
    return any(find_header(_sample_rows(lines[:10], delimiter), expected) for delimiter in _DELIMITERS)


def _first_lines(head: str) -> list[str]:
    return list(islice(filter(str.strip, io.StringIO(head)), SAMPLE_ROWS))


def _languages(path: Path, options: ReadOptions) -> list[str]:
    """The pair's, or else the header's, which can be read before the encoding is known."""
    pair = options.pair or options.usual_pair
    if options.pair is None:
        _, header = _find_delimiter(path, _first_lines(TextFile(path, options.encoding).head()), pair)
        if header and len(named := header_languages(header, pair)) > 1:
            return named
    return [pair.source, pair.target] if pair else []


def _find_delimiter(path: Path, lines: list[str], expected: Pair | None) -> tuple[str, Row | None]:
    """The delimiter, and the header that it gives.

    `csv.Sniffer` knows no headers, and finds none or the wrong one in some tables of prose.
    """
    samples = {delimiter: _sample_rows(lines, delimiter) for delimiter in _DELIMITERS}
    headers = {delimiter: find_header(rows, expected) for delimiter, rows in samples.items()}
    # Commas are everywhere in prose, so with no header to go by, only a .csv is split on them.
    is_csv = path.suffix.lower() == ".csv"
    likeliest = max(samples, key=lambda d: _usual_width(samples[d])[1]) if is_csv else "\t"
    delimiter = next((d for d in (likeliest, *samples) if headers[d] and _fits(samples, d)), likeliest)
    return delimiter, headers[delimiter]


def _find_dialect(file: TextFile, options: ReadOptions) -> _Dialect:
    lines = list(islice(filter(str.strip, file.lines()), SAMPLE_ROWS))
    delimiter, header = _find_delimiter(file.path, lines, options.pair or options.usual_pair)
    if options.quoting != "auto":
        quoted = options.quoting == "spreadsheet"
    else:
        quoted = delimiter != "\t" or _has_spreadsheet_quoting(file, expected=own_column(header) is not None)
    padded = delimiter != "\t" and header is not None and all(c.startswith(" ") for c in header.cells[1:])
    return _Dialect(delimiter, quoted, padded)


def _fits(samples: dict[str, list[Row]], delimiter: str) -> bool:
    """Whether the delimiter splits most rows, and not just a translation such as "English, French"."""
    rows = samples[delimiter]
    return 2 * sum(len(row.cells) > 1 for row in rows) >= sum(len(row.cells) > 1 for row in samples["\t"])


def _read_rows(
    file: TextFile, dialect: _Dialect, progress: Callable[[int], object] | None = None
) -> Iterator[Row]:
    """The rows that are not empty, each with the line where it starts."""
    lines = file.lines(progress)
    if dialect.quoted:
        rows = _quoted_rows(file, lines, dialect)
    else:
        rows = (Row(n, line.rstrip("\r\n").split(dialect.delimiter)) for n, line in enumerate(lines, 1))
    return (row for row in rows if any(map(str.strip, row.cells)))


def _quoted_rows(file: TextFile, lines: Iterable[str], dialect: _Dialect) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=dialect.delimiter, strict=True, skipinitialspace=dialect.padded)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        reason = f"A cell is badly quoted or too long ({error}). If quotes are just text, use --quoting none."
        raise file.error(line, reason) from error


def _sample_rows(lines: list[str], delimiter: str) -> list[Row]:
    """A forgiving reading of a file's first lines, good enough for comparing delimiters."""
    rows = []
    try:
        for number, cells in enumerate(csv.reader(lines, delimiter=delimiter), 1):
            rows.append(Row(number, cells))
    except csv.Error:
        pass  # What is wrong is reported, with its line, when the file is read in earnest.
    return [row for row in rows if row.filled]


def _usual_width(rows: Iterable[Row]) -> tuple[int, int]:
    """The commonest number of cells among rows that have several, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.items(), key=lambda item: (item[1], -item[0]), default=(0, 0))


def _has_spreadsheet_quoting(file: TextFile, expected: bool = False) -> bool:
    """Whether the quotes in a tab-separated file wrap its cells, or are part of their text.

    Both kinds of file are common. Quotes wrap cells only if every one of them obeys the spreadsheets' rules,
    and unless that is `expected`, only if there is also a reason for them to be there.
    """
    quoted: Counter[str] = Counter()
    bare_text = False
    record = ""
    for line in file.lines():
        record += line
        if record.count('"') % 2:
            if len(record) > csv.field_size_limit():
                return expected
            continue
        record, position = record.rstrip("\r\n"), 0
        while position < len(record) and ('"' in record or not bare_text):
            cell = _TAB_CELL.match(record, position)
            if cell is None or "\n" in (cell[2] or ""):
                return False
            if cell[1] is not None:
                quoted[_reason_to_quote(cell[1])] += 1
            elif not _NUMBER.fullmatch(cell[2]):
                bare_text = True
            position = cell.end()
        record = ""
    if record or not quoted:
        return False
    return expected or not bare_text or "necessary" in quoted or set(quoted) == {"customary"}


def _reason_to_quote(cell: str) -> str:
    # A tab with a line break is also what two rows look like when one opens a quotation and one ends it.
    if '"' in cell or ("\t" in cell) != ("\n" in cell or "\r" in cell):
        return "necessary"
    return "customary" if "," in cell and "\t" not in cell else "none"  # Excel quotes commas even among tabs.
