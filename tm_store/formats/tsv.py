"""Memories as tables of text: tab-separated, or CSV with commas or semicolons."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from tm_store.errors import BadFileError, BadSegmentError
from tm_store.formats.columns import find_columns, find_header
from tm_store.formats.delimited import (
    Dialect,
    Row,
    has_spreadsheet_quoting,
    read_rows,
    sample_rows,
    usual_width,
)
from tm_store.formats.reading import ReadOptions, Record, Remark
from tm_store.formats.textfile import TextFile
from tm_store.languages import Pair, base_language
from tm_store.segment import Segment
from tm_store.unit import Entry, Unit

# Our exports get this third column when plain cells would lose something. It carries inline codes, and its
# heading says that formulas are escaped: in anyone else's file, '-v' begins with a real apostrophe.
OWN_COLUMN = "retouche"

_SAMPLE_ROWS = 200
_FORMULA = re.compile(r"'*(?:\s*[=+@-]|[\t\r])")
_WINDOWS_1252_LANGUAGES = frozenset(
    ("af", "br", "ca", "da", "de", "en", "es", "et", "eu", "fi", "fo", "fr", "ga", "gd", "gl")
) | frozenset(("id", "is", "it", "lb", "ms", "nb", "nl", "nn", "no", "oc", "pt", "sq", "sv", "sw"))


def read_tsv(path: Path, options: ReadOptions) -> Iterator[Record | Remark]:
    file = TextFile(path, options.encoding)
    assumed_windows = file.fall_back_to_windows()
    dialect = _find_dialect(file, options)
    sample = list(islice(read_rows(file, dialect), _SAMPLE_ROWS))
    columns = find_columns(path, sample, options)
    pair, header = columns.pair, columns.header
    if assumed_windows:
        if not {base_language(pair.source), base_language(pair.target)} <= _WINDOWS_1252_LANGUAGES:
            raise BadFileError(f"{path} is not UTF-8. Save it as that, or name its encoding with --encoding.")
        yield Remark(1, "The file is not UTF-8, so it was read as Windows-1252.", skipped=False)
    width = max(usual_width(sample)[0], len(header.cells) if header else columns.target + 1)
    if header is None and any(row.filled[-1] > columns.target for row in sample if len(row.cells) == width):
        yield Remark(1, "The file has no header row, so its first two columns were read.", skipped=False)
    own = _own_column(header)
    if dialect.quoted and dialect.delimiter == "\t" and options.quoting == "auto" and own is None:
        yield Remark(1, "Quotes around cells were removed. To keep them, use --quoting none.", skipped=False)

    for row in read_rows(file, dialect, options.progress):
        if header and row.line < header.line:
            yield Remark(row.line, "The row is above the header.", skipped=len(row.filled) > 1)
        elif header and row.cells == header.cells and (own is None or row.line == header.line):
            continue  # Files that were joined end to end repeat it.
        elif len(row.cells) > width and row.filled[-1] >= width:
            # A stray delimiter has split a cell, so the target column holds part of something else.
            yield Remark(row.line, f"The row has more than the {width} cells of the others.")
        else:
            cells = [_cell(row, columns.source), _cell(row, columns.target)]
            source, target = map(Segment.of, cells) if own is None else _restore(cells, _cell(row, own))
            yield Record(row.line, Entry(pair, source, target))


def _find_dialect(file: TextFile, options: ReadOptions) -> Dialect:
    lines = list(islice(filter(str.strip, file.lines()), _SAMPLE_ROWS))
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
        quoted = delimiter != "\t" or has_spreadsheet_quoting(file, expected=_own_column(header) is not None)
    padded = delimiter != "\t" and header is not None and all(c.startswith(" ") for c in header.cells[1:])
    return Dialect(delimiter, quoted, padded)


def _fits(samples: dict[str, list[Row]], delimiter: str) -> bool:
    """Whether the delimiter splits most rows, and not just a translation such as "English, French"."""
    rows = samples[delimiter]
    return 2 * sum(len(row.cells) > 1 for row in rows) >= sum(len(row.cells) > 1 for row in samples["\t"])


def _own_column(header: Row | None) -> int | None:
    return header.cells.index(OWN_COLUMN) if header and OWN_COLUMN in header.cells else None


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _restore(cells: list[str], codes: str) -> tuple[Segment, Segment]:
    """Undo what `write_tsv` did to a row."""
    texts = [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells]
    try:
        coded = [Segment.from_wire(side) for side in islice(json.loads(codes or "[]"), 2)]
    except (ValueError, TypeError, RecursionError, BadSegmentError):
        coded = []
    # A cell that was edited since the export no longer agrees with its codes, and the edit is what counts.
    source, target = (
        next((segment for segment in candidates if segment.native == text), Segment.of(text))
        for text, candidates in zip(texts, (coded, coded[::-1]), strict=True)
    )
    return source, target


def write_tsv(file: BinaryIO, units: Callable[[], Iterable[Unit]], pair: Pair, delimiter: str = "\t") -> int:
    """Write the units, which are read twice, and say how many there were."""
    marked = any(_needs_own_column(unit, pair) for unit in units())
    # Excel opens a .csv on a double click, and takes it for UTF-8 only if it has a byte-order mark.
    text = io.TextIOWrapper(file, encoding="utf-8" if delimiter == "\t" else "utf-8-sig", newline="")
    count = 0

    def write(cells: list[str]) -> None:
        # csv quotes a lone CR only if its line ending has one, so the ending is swapped afterwards.
        row = io.StringIO()
        csv.writer(row, delimiter=delimiter, lineterminator="\r\n").writerow(cells)
        text.write(row.getvalue()[:-2] + "\n")

    write([pair.source, pair.target, OWN_COLUMN] if marked else [pair.source, pair.target])
    for unit in units():
        sides = (unit.source, unit.target)
        cells = ["'" + side.native if _FORMULA.match(side.native) else side.native for side in sides]
        if marked:
            coded = unit.source.codes or unit.target.codes
            cells.append(json.dumps([side.to_wire() for side in sides], ensure_ascii=False) if coded else "")
        write(cells)
        count += 1
    text.detach()
    return count


def _needs_own_column(unit: Unit, pair: Pair) -> bool:
    if (unit.source.text, unit.target.text) == (pair.source, pair.target):
        return True  # It would pass for a repeated header.
    return any(
        side.codes or "\t" in side.text or _FORMULA.match(side.text) for side in (unit.source, unit.target)
    )
