from datetime import datetime

import pytest
from openpyxl import load_workbook

from tests.tm_store.samples import EN_FR
from tests.tm_store.workbooks import raw_workbook, workbook, zipped
from tm_store.errors import StoreError
from tm_store.formats.base import MemoryExport, ReadOptions, Record
from tm_store.formats.tables import xlsx
from tm_store.formats.tables.units import read_xlsx, write_xlsx
from tm_store.text.segment import Segment
from tm_store.text.unit import Unit

SHARED_ROW = '<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>'


@pytest.fixture
def read(write):
    """Each row as its source and target, and each remark as its reason."""

    def read_content(content, pair=EN_FR):
        return [
            (item.entry.source.text, item.entry.target.text) if isinstance(item, Record) else item.reason
            for item in read_xlsx(write("a.xlsx", content), ReadOptions(pair))
        ]

    return read_content


def test_every_sheet_for_the_pair_is_read_and_the_others_are_named(read):
    content = workbook(
        [["Prepared by", "Zoé"], ["Version", 2]],
        [["Valve manual"], [], [None, "French", "English"], [None, "Ouvrir", "Open"]],
        [["en", "de"], ["Open", "Öffnen"]],
        [],
        [["en", "fr"], ["Close", "Fermer"]],
        [["en", "fr"], ["Draft", "Brouillon"]],
        adjust=lambda book: setattr(book["S6"], "sheet_state", "hidden"),
    )
    assert read(content) == [
        "Sheet “S1” was passed over: it has no header row that names its languages.",
        "Sheet “S2”: The row is above the header.",
        ("Open", "Ouvrir"),
        "Sheet “S3” was passed over: it holds no units for en-fr. Its languages are: de, en.",
        ("Close", "Fermer"),
        "Sheet “S6” was passed over: it is hidden.",
    ]


def test_numbers_and_dates_read_as_they_are_shown(read):
    cells = [
        (12, "General", "12"),
        (0.1 + 0.2, "General", "0.3"),
        (0.155, "0.0%", "15.5%"),
        (1234.5, "#,##0.00", "1,234.50"),
        (7, "000", "007"),
        (datetime(2024, 2, 1), "dd/mm/yyyy", "2024-02-01"),
        (datetime(2024, 2, 1, 9, 30), "m/d/yy h:mm", "2024-02-01 09:30:00"),
        (True, "General", "TRUE"),
        ("#N/A", "General", ""),
    ]

    def set_formats(book):
        for row, (_, number_format, _) in enumerate(cells, 2):
            book["S1"].cell(row, 2).number_format = number_format

    content = workbook([["en", "fr"], *(["a", value] for value, _, _ in cells)], adjust=set_formats)
    assert read(content) == [("a", shown) for _, _, shown in cells]


def test_rich_text_escapes_and_formulas_in_a_sheet_that_claims_to_be_huge(read):
    strings = (
        "<si><r><rPr><b/></rPr><t>Op</t></r><r><t>en</t></r><rPh><t>オ</t></rPh></si>"
        "<si><t>a_x000D_\nb _x005F_x000D_ _xD83D__xDE00_</t></si>"
    )
    last = (
        '<row r="999999999"><c t="inlineStr"><is><t>Sum</t></is></c>'
        '<c t="str"><f>A1&amp;"x"</f><v>Somme</v></c><c r="XFD999999999" s="0"/></row>'
    )
    content = raw_workbook(SHARED_ROW + last, strings, '<dimension ref="A1:XFD1048576"/>')
    assert read(content) == [("Open", "a\r\nb _x000D_ 😀"), ("Sum", "Somme")]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"en\tfr\n", "damaged, or is not what its name says"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(100), "password, or is an old .xls"),
        (lambda: zipped({"a.txt": "a"}), "not an Excel workbook"),
        (lambda: workbook([]), "no cells"),
        (lambda: workbook([["en", "de"], ["a", "b"]]), "no units for en-fr. Its languages are: de, en"),
        (lambda: raw_workbook(SHARED_ROW), "text that is not there"),
        (lambda: raw_workbook('<row><c r="ZZZZZZ1"><v>1</v></c></row>'), "outside its sheet"),
        (lambda: raw_workbook("<row><c>"), "malformed"),
        (lambda: raw_workbook(" " * 21_000_000), "over 200 times its size"),
        (lambda: raw_workbook(SHARED_ROW * 99, f"<si><t>{'a' * 999_999}</t></si>" * 2), "over 20 times"),
    ],
)
def test_a_bad_workbook_is_refused_with_the_cause(read, make, cause):
    with pytest.raises(StoreError, match=cause):
        read(make())


def test_an_export_is_all_text_and_goes_on_to_further_sheets(read, tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_SHEET_ROWS", 3)
    rows = [("=1+1", " 007 "), ("'-v", "a\r\nb"), ("\x1b[0m", "_x0041_"), ("#N/A", "TRUE")]
    path = tmp_path / "out.xlsx"
    with path.open("wb") as file:
        units = [Unit(1, "m", EN_FR, *map(Segment.of, row)) for row in rows]
        assert write_xlsx(file, MemoryExport(lambda: units, [EN_FR])) == 4
    sheets = load_workbook(path).worksheets
    assert [sheet.max_row for sheet in sheets] == [3, 3]
    # openpyxl leaves a CR as Excel spells it.
    assert [row[:2] for row in sheets[0].values] == [("en", "fr"), rows[0], ("'-v", "a_x000D_\nb")]
    assert {c.data_type for sheet in sheets for row in sheet for c in row if c.value} == {"s"}
    assert read(path.read_bytes(), None) == rows
