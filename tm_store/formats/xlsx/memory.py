"""Memories as workbooks."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from tm_store.formats.reading import ReadOptions, Record, Remark
from tm_store.formats.unit_rows import read_units, unit_header, unit_row
from tm_store.formats.xlsx.tables import read_sheets
from tm_store.formats.xlsx.writing import write_workbook
from tm_store.languages import Pair
from tm_store.unit import Unit


def read_xlsx(path: Path, options: ReadOptions) -> Iterator[Record | Remark]:
    return read_sheets(path, options, read_units)


def write_xlsx(file: BinaryIO, units: Callable[[], Iterable[Unit]], pair: Pair) -> int:
    """Write the units, and say how many there were."""
    return write_workbook(file, unit_header(pair), (unit_row(unit, pair) for unit in units()))
