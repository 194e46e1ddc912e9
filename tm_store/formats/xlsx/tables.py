"""Which sheets of a workbook are tables to import."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

from tm_store.errors import NoUnitsError
from tm_store.formats.columns import SAMPLE_ROWS, Table, find_columns, find_header
from tm_store.formats.reading import ReadOptions, Remark
from tm_store.formats.xlsx.workbook import open_workbook

Item = TypeVar("Item")


def read_sheets(
    path: Path, options: ReadOptions, read: Callable[[Table], Iterator[Item | Remark]]
) -> Iterator[Item | Remark]:
    """What `read` makes of each sheet. Beside one that has a header, a sheet with none is taken for notes."""
    with open_workbook(path) as workbook:
        samples = {sheet: list(islice(workbook.rows(sheet), SAMPLE_ROWS)) for sheet in workbook.sheets}
        samples = {sheet: sample for sheet, sample in samples.items() if sample}
        expected = options.pair or options.usual_pair
        headed = {s for s, sample in samples.items() if not s.hidden and find_header(sample, expected)}
        refusals = []
        for sheet, sample in samples.items():
            place = f"Sheet “{sheet.name}”"
            name = f"{path}, sheet “{sheet.name}”" if len(samples) > 1 else str(path)
            try:
                if sheet.hidden:
                    raise NoUnitsError(f"{name} is hidden.")
                if headed and sheet not in headed:
                    raise NoUnitsError(f"{name} has no header row that names its languages.")
                # A row ends at its last filled cell, which would make a missing target look like prose.
                padded = [row._replace(cells=[*row.cells, ""]) for row in sample]
                columns = find_columns(name, padded, options)
            except NoUnitsError as refusal:
                refusals.append(str(refusal))
                yield Remark(
                    1, f"{place} was passed over: it{str(refusal).removeprefix(name)}", skipped=False
                )
                continue
            header = next((row for row in sample if columns.header and row.line == columns.header.line), None)
            table = Table(replace(columns, header=header), sample, workbook.rows(sheet, options.progress))
            for item in read(table):
                if isinstance(item, Remark) and len(samples) > 1:
                    yield Remark(item.line, f"{place}: {item.reason}", item.skipped)
                else:
                    yield item
        if len(refusals) == len(samples):
            raise NoUnitsError(" ".join(refusals[:5]) or f"{path} has no cells with anything in them.")
