"""Rows of cells from delimited text, whichever way it was saved."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tm_store.formats.textfile import TextFile

_TAB_CELL = re.compile(r'(?:"((?:[^"]|"")*+)"|([^"\t]*+))(?:\t|\Z)')
_NUMBER = re.compile(r"[\d\s.,%+-]*")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        """The columns that hold something."""
        return [column for column, cell in enumerate(self.cells) if cell.strip()]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool
    padded: bool = False  # A space follows each delimiter.


def read_rows(
    file: TextFile, dialect: Dialect, progress: Callable[[int], object] | None = None
) -> Iterator[Row]:
    """The rows that are not empty, each with the line where it starts."""
    lines = file.lines(progress)
    if dialect.quoted:
        rows = _quoted_rows(file, lines, dialect)
    else:
        rows = (Row(n, line.rstrip("\r\n").split(dialect.delimiter)) for n, line in enumerate(lines, 1))
    return (row for row in rows if any(map(str.strip, row.cells)))


def _quoted_rows(file: TextFile, lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=dialect.delimiter, strict=True, skipinitialspace=dialect.padded)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        reason = f"A cell is badly quoted or too long ({error}). If quotes are just text, use --quoting none."
        raise file.error(line, reason) from error


def sample_rows(lines: list[str], delimiter: str) -> list[Row]:
    """A forgiving reading of a file's first lines, good enough for comparing delimiters."""
    rows = []
    try:
        for number, cells in enumerate(csv.reader(lines, delimiter=delimiter), 1):
            rows.append(Row(number, cells))
    except csv.Error:
        pass  # What is wrong is reported, with its line, when the file is read in earnest.
    return [row for row in rows if row.filled]


def usual_width(rows: Iterable[Row]) -> tuple[int, int]:
    """The commonest number of cells among rows that have several, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.items(), key=lambda item: (item[1], -item[0]), default=(0, 0))


def has_spreadsheet_quoting(file: TextFile, expected: bool = False) -> bool:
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
