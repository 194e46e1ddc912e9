"""Streaming rows of text into a workbook."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import IO, BinaryIO
from xml.sax.saxutils import escape as escape_xml
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl.utils import get_column_letter

from tm_store.formats.xlsx.cells import escape

MAX_SHEET_ROWS = 1_048_576

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'

# Format 49 is Text, so that a cell does not become a formula when it is edited either.
_PLAIN, _HEADING = 1, 2
_STYLES = f"""<styleSheet {_MAIN}>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="3"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""
_SHEET_START = f"""{_DECLARATION}<worksheet {_MAIN}>
<sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
<cols><col min="1" max="2" width="60" customWidth="1" style="{_PLAIN}"/>
<col min="3" max="6" width="22" customWidth="1" style="{_PLAIN}"/></cols><sheetData>"""


def write_workbook(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[str]]) -> int:
    """Rows that one sheet cannot hold go on to the next, under the same header. Returns how many rows."""
    remaining, count, sheets = iter(rows), 0, 0
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        while (first := list(islice(remaining, 1))) or not sheets:
            sheets += 1
            with archive.open(f"xl/worksheets/sheet{sheets}.xml", "w") as part:
                count += _write_sheet(part, header, islice(chain(first, remaining), MAX_SHEET_ROWS - 1))
        for name, content in _package(range(1, sheets + 1)).items():
            archive.writestr(name, _DECLARATION + content)
    return count


def _write_sheet(part: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[str]]) -> int:
    part.write(_SHEET_START.encode() + _row(1, header, _HEADING))
    number = 1
    for number, cells in enumerate(rows, 2):
        part.write(_row(number, cells, _PLAIN))
    part.write(b"</sheetData></worksheet>")
    return number - 1


def _row(number: int, cells: Sequence[str], style: int) -> bytes:
    # An XML parser would turn a bare CR into LF.
    texts = (escape_xml(escape(cell)).replace("\r", "&#13;") for cell in cells)
    filled = [
        f'<c r="{get_column_letter(column)}{number}" s="{style}" t="inlineStr">'
        f'<is><t xml:space="preserve">{text}</t></is></c>'
        for column, text in enumerate(texts, 1)
        if text
    ]
    return f'<row r="{number}">{"".join(filled)}</row>'.encode()


def _package(sheets: range) -> dict[str, str]:
    """The parts that make a workbook of the sheets."""
    parts = [*(("worksheet", f"worksheets/sheet{n}.xml") for n in sheets), ("styles", "styles.xml")]
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_CONTENT}.{kind}+xml"/>'
        for kind, name in (("sheet.main", "workbook.xml"), *parts)
    )
    tabs = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>' for n in sheets)
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _relations([("officeDocument", "xl/workbook.xml")]),
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}">'
        f"<bookViews><workbookView/></bookViews><sheets>{tabs}</sheets></workbook>",
        "xl/styles.xml": _STYLES,
    }


def _relations(parts: Sequence[tuple[str, str]]) -> str:
    relations = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATION}/{kind}" Target="{name}"/>'
        for n, (kind, name) in enumerate(parts, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{relations}</Relationships>'
