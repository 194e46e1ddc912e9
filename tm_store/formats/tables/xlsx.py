"""Excel workbooks, read and written as rows of text.

XlsxWriter writes them. They are read by hand, because python-calamine gives no number formats, so that "12%"
and "007" would be imported as 0.12 and 7, and because it holds a whole sheet in memory.
openpyxl, which knows Excel's dates and formats, is imported only when one is read: that is slow.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypeVar
from zipfile import ZipFile

from lxml import etree
from xlsxwriter import Workbook as WorkbookWriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format as CellFormat
from xlsxwriter.worksheet import Worksheet

from tm_store.errors import BadFileError, NoUnitsError
from tm_store.files import scratch_folder
from tm_store.formats.archives import open_archive
from tm_store.formats.base import ImportIssue, ReadOptions
from tm_store.formats.tables.columns import SAMPLE_ROWS, Row, Table, find_columns, find_header
from tm_store.formats.textfile import TextFile
from tm_store.formats.xmlstream import local_name, stream_elements

# The text of a cell


_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_PLAIN_FORMAT = re.compile(
    r"(?P<thousands>#,##)?(?P<digits>0{1,20})(?:\.(?P<decimals>0{1,20}))?(?P<percent> ?%)?"
)


def unescape(text: str) -> str:
    def characters(run: re.Match[str]) -> str:
        return bytes.fromhex(re.sub("[_x]", "", run[0])).decode("utf-16-be", "replace")

    return _ESCAPES.sub(characters, text) if "_x" in text else text


def _show_number(value: str, number_format: str, from_1904: bool) -> str:
    """The number as a person sees it. A date is in ISO 8601, as what Excel shows depends on the locale."""
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    try:
        number = float(value)
        if is_date_format(number_format):
            moment = from_excel(number, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
            is_day = isinstance(moment, datetime) and moment.time() == time()
            return str(moment.date() if is_day else moment)
    except (ValueError, OverflowError):
        return value
    plain = _PLAIN_FORMAT.fullmatch(number_format)
    if plain is None:
        return f"{number:.15g}"  # Excel keeps 15 digits, so 0.1 + 0.2 is 0.3.
    decimals, percent = len(plain["decimals"] or ""), plain["percent"] or ""
    width = len(plain["digits"]) + decimals + bool(decimals)
    return f"{number * (100 if percent else 1):0{width}{',' * bool(plain['thousands'])}.{decimals}f}{percent}"


# Streaming the rows of a workbook's sheets.


MAX_UNPACKED_BYTES = 4_000_000_000
MAX_SHARED_STRING_BYTES = 1_000_000_000  # They are held in RAM.
MAX_SHEETS = 1_000
MAX_COLUMNS = 16_384
#: A cell can stand for a long shared string, or for thousands of empty cells before it.
MAX_GROWTH = 20
_SMALL_CHARS = 50_000_000

_OLE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    name: str
    hidden: bool
    part: str


@contextmanager
def _open_workbook(path: Path) -> Iterator["Workbook"]:
    with path.open("rb") as file:
        if file.read(len(_OLE)) == _OLE:
            raise BadFileError(f"{path} has a password, or is an old .xls. Save it as .xlsx without one.")
    with open_archive(path, MAX_UNPACKED_BYTES) as archive:
        yield Workbook(path, archive)


class Workbook:
    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.path, self._archive = path, archive
        self._members = {member.filename.lower(): member for member in archive.infolist()}
        self._unpacked = sum(member.file_size for member in self._members.values())
        self._allowance = max(_SMALL_CHARS, MAX_GROWTH * self._unpacked)
        self._from_1904 = False
        main = next((part for kind, part in self._relations("").values() if kind == "officeDocument"), "")
        if not main.endswith(".xml") or "workbook" not in main.lower():
            raise BadFileError(f"{path} is not an Excel workbook. Save it as .xlsx.")
        relations = self._relations(main)
        self.sheets = list(self._read_sheets(main, relations))
        if len(self.sheets) > MAX_SHEETS:
            raise BadFileError(f"{path} has {len(self.sheets):,} sheets; the limit is {MAX_SHEETS:,}.")
        parts = dict(relations.values())
        self._strings = self._read_strings(parts.get("sharedStrings", ""))
        self._formats = self._read_formats(parts.get("styles", ""))

    def rows(self, sheet: Sheet, progress: Callable[[int], object] | None = None) -> Iterator[Row]:
        """The rows that are not empty. `progress` is given packed bytes."""
        line, share = 0, self.path.stat().st_size / max(self._unpacked, 1)
        report = (lambda size: progress(int(size * share))) if progress else None
        for row in self._elements(sheet.part, "worksheet", ["hyperlink", "mergeCell", "row"], report):
            if local_name(row) == "row":
                line = _index(row.get("r")) or line + 1
                cells = self._cells(row)
                self._allowance -= len(cells) + sum(map(len, cells))
                if self._allowance < 0:
                    reason = (
                        f"Its cells come to over {MAX_GROWTH} times its unpacked size, which is the limit."
                    )
                    raise BadFileError(f"{self.path}: {reason}")
                if any(map(str.strip, filter(None, cells))):
                    yield Row(line, cells)

    def _cells(self, row: etree._Element) -> list[str]:
        cells: list[str] = []
        column = -1
        for cell in row.iterchildren("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_number(letters[:4]) if letters else column + 1
            if not 0 <= column < MAX_COLUMNS:
                raise BadFileError(f"{self.path} is damaged: a cell lies outside its sheet.")
            if len(cell) and (text := self._text(cell)):
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        return cells

    def _text(self, cell: etree._Element) -> str:
        """A formula gives the value that was saved with it, and an error such as #N/A gives nothing."""
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_rich_text, cell.iterchildren("{*}is")))
        value = "".join([element.text or "" for element in cell.iterchildren("{*}v")])
        if not value or kind == "e":
            return ""
        if kind == "s":
            if (index := _index(value)) is None or index >= len(self._strings):
                raise BadFileError(f"{self.path} is damaged: a cell refers to text that is not there.")
            return self._strings[index]
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        if kind == "n":
            return _show_number(value, self._formats.get(_index(cell.get("s")) or 0, ""), self._from_1904)
        return unescape(value)

    def _relations(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the part that each id stands for."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing.lower() not in self._members:
            return {}
        return {
            relation.get("Id", ""): (
                posixpath.basename(relation.get("Type", "")),
                posixpath.normpath(posixpath.join("/", folder, relation.get("Target", ""))).lstrip("/"),
            )
            for relation in self._elements(listing, "Relationships", ["Relationship"])
        }

    def _read_sheets(self, main: str, relations: dict[str, tuple[str, str]]) -> Iterator[Sheet]:
        seen: set[str] = set()
        for element in self._elements(main, "workbook", ["workbookPr", "definedName", "sheet"]):
            if element.get("date1904") in ("1", "true"):
                self._from_1904 = True
            relation = next((value for name, value in element.items() if name.endswith("}id")), "")
            kind, part = relations.get(relation, ("", ""))
            if kind == "worksheet" and part.lower() not in seen:
                seen.add(part.lower())
                yield Sheet(element.get("name", "")[:100], element.get("state", "visible") != "visible", part)

    def _read_strings(self, part: str) -> list[str]:
        member = self._members.get(part.lower())
        if member and member.file_size > MAX_SHARED_STRING_BYTES:
            raise BadFileError(f"{self.path} has over {MAX_SHARED_STRING_BYTES:,} bytes of text. Split it.")
        return [_rich_text(string) for string in self._elements(part, "sst", ["si"])] if member else []

    def _read_formats(self, part: str) -> dict[int, str]:
        """The number format of each style."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        if part.lower() not in self._members:
            return {}
        codes: dict[int | None, str] = dict(BUILTIN_FORMATS)
        styles = []
        for element in self._elements(part, "styleSheet", ["numFmt", "cellStyle", "dxf", "xf"]):
            within, number = local_name(element.getparent()), _index(element.get("numFmtId"))
            if within == "numFmts":
                codes[number] = element.get("formatCode", "")[:255]
            elif within == "cellXfs":
                styles.append(number)
        return {style: codes.get(number, "") for style, number in enumerate(styles)}

    def _elements(
        self, part: str, root: str, names: list[str], progress: Callable[[int], object] | None = None
    ) -> Iterator[etree._Element]:
        member = self._members.get(part.lower())
        if member is None:
            raise BadFileError(f"{self.path} is damaged: its part {part[:100]} is missing.")
        file = TextFile(self.path / part, opener=partial(self._archive.open, member))
        for item in stream_elements(file, root, names, progress):
            if not isinstance(item, ImportIssue) and item.getparent() is not None:
                yield item


def _rich_text(string: etree._Element) -> str:
    """Without its formatting, and without the readings that Japanese Excel adds in <rPh>."""
    runs = [run for run in string.iter("{*}t") if not run.getparent().tag.endswith("rPh")]
    return "".join([unescape(run.text or "") for run in runs])


def _index(digits: str | None) -> int | None:
    return int(digits) if digits and len(digits) < 12 and digits.strip().isdecimal() else None


@lru_cache(maxsize=MAX_COLUMNS)
def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


# Which sheets of a workbook are tables to import.


Item = TypeVar("Item")


def read_sheets(
    path: Path, options: ReadOptions, read: Callable[[Table], Iterator[Item | ImportIssue]]
) -> Iterator[Item | ImportIssue]:
    """What `read` makes of each sheet. Beside one that has a header, a sheet with none is taken for notes."""
    with _open_workbook(path) as workbook:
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
                yield ImportIssue(
                    1, f"{place} was passed over: it{str(refusal).removeprefix(name)}", skipped=False
                )
                continue
            header = next((row for row in sample if columns.header and row.line == columns.header.line), None)
            table = Table(replace(columns, header=header), sample, workbook.rows(sheet, options.progress))
            for item in read(table):
                if isinstance(item, ImportIssue) and len(samples) > 1:
                    yield ImportIssue(item.line, f"{place}: {item.reason}", item.skipped)
                else:
                    yield item
        if len(refusals) == len(samples):
            raise NoUnitsError(" ".join(refusals[:5]) or f"{path} has no cells with anything in them.")


# Writing


MAX_SHEET_ROWS = 1_048_576

_OVERLAPPING_ESCAPES = re.compile(r"_(?:x[0-9A-Fa-f]{4}_){2}")
_WITHIN_ESCAPE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4})")


def write_workbook(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[str]]) -> int:
    """Write the rows, and say how many. What one sheet cannot hold goes on in the next, under the header."""
    remaining, count = iter(rows), 0
    with scratch_folder() as scratch:
        options = {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True}
        try:
            with WorkbookWriter(file, options) as book:
                # "@" is Text, so that a cell does not become a formula when it is edited either.
                plain, bold = (book.add_format({"num_format": "@", "bold": bold}) for bold in (False, True))
                while (first := list(islice(remaining, 1))) or not book.worksheets():
                    sheet = book.add_worksheet()
                    sheet.freeze_panes(1, 0)
                    sheet.set_column("A:B", 60, plain)
                    sheet.set_column("C:F", 22, plain)
                    for line, cells in enumerate(islice(chain([header], first, remaining), MAX_SHEET_ROWS)):
                        for column, text in enumerate(cells):
                            _write_cell(sheet, line, column, text, plain if line else bold)
                    count += line
        except FileCreateError as error:
            raise error.args[0] from error  # The OSError, such as a full disk, that callers explain.
    return count


def _write_cell(sheet: Worksheet, line: int, column: int, text: str, style: CellFormat) -> None:
    if _OVERLAPPING_ESCAPES.search(text):  # XlsxWriter protects only the first. Runs keep them apart.
        sheet.write_rich_string(line, column, style, *_WITHIN_ESCAPE.split(text), style)
    elif text:
        sheet.write_string(line, column, text, style)
