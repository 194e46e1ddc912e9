"""Workbooks and zips for tests, made without Retouche's own writer."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook


def workbook(*sheets, adjust=lambda book: None):
    """Each sheet is a list of rows. They are named S1, S2 and so on."""
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    adjust(book)
    book.save(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def raw_workbook(rows, strings="", before=""):
    """One sheet with exactly this XML in its <sheetData>, and these <si> as shared strings."""
    with ZipFile(io.BytesIO(workbook([]))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["xl/worksheets/sheet1.xml"] = f"<worksheet>{before}<sheetData>{rows}</sheetData></worksheet>"
    members["xl/text.xml"] = f"<sst>{strings}</sst>"
    members["xl/_rels/workbook.xml.rels"] = members["xl/_rels/workbook.xml.rels"].replace(
        b"</Relationships>",
        b'<Relationship Id="s" Type="a/sharedStrings" Target="text.xml"/></Relationships>',
    )
    return zipped(members)
