"""Workbooks as documents. XlsxWriter makes them, and openpyxl says what was written."""

import io
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter

from tests.tm_store.formats.office.word import members
from tests.tm_store.formats.translating import FRENCH, shouted, translate
from tm_store.errors import BadFileError, BadSegmentError
from tm_store.formats.office import XLSX, texts, xlsx
from tm_store.text.limits import Limit


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.xlsx"


def read(path):
    return XLSX.read_document(path, FRENCH).rows


def written(path, *targets):
    """With no targets, all is put in capitals."""
    rows = read(path)
    targets = targets or [shouted(row.source) for row in rows]
    return io.BytesIO(XLSX.write_document(path, translate(rows, *targets), FRENCH))


def cells(file, **options):
    return [[*sheet.values] for sheet in openpyxl.load_workbook(file, **options)]


def edit(path, part, old, new):
    parts = members(path)
    assert old in parts[part]
    with ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(old, new) if name == part else content)


@pytest.mark.parametrize("inline", [False, True])
def test_each_cell_has_its_own_rows_and_nothing_else_changes(path, inline):
    with xlsxwriter.Workbook(path, {"constant_memory": inline}) as book:
        book.add_worksheet().write_row(0, 0, ["Open", "Open", "Open", 12, "007", "=D1*2", "Stop. Wait.\nGo"])
    assert [(row.source.text, row.note[-2:]) for row in read(path)] == [
        *[("Open", "A1"), ("Open", "B1"), ("Open", "C1"), ("Stop.", "G1"), ("Wait.", "G1"), ("Go", "G1")]
    ]
    result = written(path, "Ouvrir", None, "Ouvert", "=1+1", None, "Va")
    assert cells(result) == [[("Ouvrir", "Open", "Ouvert", 12, "007", "=D1*2", "=1+1 Wait.\nVa")]]
    assert openpyxl.load_workbook(result).active["G1"].data_type == "s"


def test_a_string_that_no_cell_keeps_is_replaced_where_it_stands(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_row(0, 0, ["Open", "Open"])
    before, after = members(path), members(written(path))
    assert [name for name in before if before[name] != after[name]] == ["xl/sharedStrings.xml"]
    assert b"Open" not in after["xl/sharedStrings.xml"]


def test_a_run_that_is_moved_keeps_the_font_of_its_cell(path):
    with xlsxwriter.Workbook(path) as book:
        large, bold = book.add_format({"font_size": 20}), book.add_format({"font_size": 20, "bold": True})
        book.add_worksheet().write_rich_string(0, 0, "Valve ", bold, "red", large)
    (row,) = read(path)
    assert row.source.native == "Valve <b>red</b>"
    opening, closing = row.source.codes
    target = type(row.source)((opening, "Rouge", closing, " vanne"))
    runs = openpyxl.load_workbook(written(path, target), rich_text=True).active["A1"].value
    assert [(run.text, run.font.b, run.font.sz) for run in runs] == [
        ("Rouge", True, 20),
        (" vanne", False, 20),
    ]


def test_hidden_cells_are_left_and_reported(path):
    with xlsxwriter.Workbook(path) as book:
        sheet, secret = book.add_worksheet(), book.add_worksheet("Secret")
        sheet.write_row(0, 0, ["Open", "Open"])
        sheet.write(1, 1, "Row")
        sheet.merge_range("A3:B3", "Merged")
        sheet.set_column(0, 0, None, None, {"hidden": True})
        sheet.set_row(1, None, None, {"hidden": True})
        secret.write(0, 0, "Sheet")
        secret.hide()
    assert cells(written(path)) == [[("Open", "OPEN"), (None, "Row"), ("MERGED", None)], [("Sheet",)]]
    assert XLSX.read_document(path, FRENCH).notes == (
        "Left untranslated: hidden sheets, rows and columns (“Open”, “Row”, “Sheet”).",
    )


@pytest.mark.parametrize(
    ("formula", "locked"),
    [
        ('=IF(A1="late",1,0)', ["Late"]),
        ('=COUNTIF(A:A,"<>Late")', ["Late"]),
        ('=COUNTIF(A1:A9,"*late*")', ["Late", "Very late"]),
        ('=SEARCH("late",B1)', ["Late", "Too late"]),
        ("=INDIRECT(B2)", ["Big pumps"]),
        ("=LEN(A1)", []),
    ],
)
def test_a_cell_whose_text_decides_a_result_is_locked(path, formula, locked):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Late", "Too late", formula])
        sheet.write_row(1, 0, ["Very late", "Big pumps"])
        book.define_name("Big_pumps", "=Sheet1!$F$1")
    assert [row.source.text for row in read(path) if row.locked] == locked
    (first, second), *_ = cells(written(path))
    assert [text for text in (*first[:2], *second[:2]) if not text.isupper()] == locked
    assert first[2] == formula


def test_lists_and_rules_of_formatting_lock_their_values(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Yes", "Overdue bill", "Other"])
        sheet.data_validation("A1", {"validate": "list", "source": ["Yes", "No"]})
        sheet.conditional_format("A2:A3", {"type": "text", "criteria": "containing", "value": "overdue"})
    assert [row.locked for row in read(path)] == [True, True, False]
    assert "items of drop-down lists (“Yes”, “No”)" in " ".join(XLSX.read_document(path, FRENCH).notes)


@pytest.mark.parametrize("use", ["lookup", "name", "list"])
def test_what_is_looked_up_has_one_translation_even_where_it_is_hidden(path, use):
    with xlsxwriter.Workbook(path) as book:
        sheet, lists = book.add_worksheet(), book.add_worksheet("My lists")
        sheet.write(0, 0, "Pump")
        lists.write_row(0, 0, ["Valve", "Key"])
        lists.write(1, 0, "Pump")
        lists.hide()
        book.define_name("Parts", "='My lists'!$A$1:$A$2")
        if use == "list":
            sheet.data_validation("A1", {"validate": "list", "source": "='My lists'!$A$1:$A$2"})
        else:
            sheet.write(0, 2, "=MATCH(A1,Parts,0)" if use == "name" else "=MATCH(A1,'My lists'!A:A,0)")
    assert [row.source.text for row in read(path)] == ["Pump", "Valve"]
    first, second = cells(written(path, "Pompe", "Vanne"))
    assert (first[0][0], second) == ("Pompe", [("Vanne", "Key"), ("Pompe", None)])


def test_a_formula_that_copies_a_cell_shows_its_translation(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Pump")
        sheet.write_formula(0, 1, "=A1", None, "Pump")
    edit(path, "xl/workbook.xml", b' fullCalcOnLoad="1"', b"")
    result = written(path, "Pompe")
    assert (cells(result), cells(result, data_only=True)) == ([[("Pompe", "=A1")]], [[("Pompe", "Pompe")]])
    assert b'fullCalcOnLoad="1"' in members(result)["xl/workbook.xml"]


def test_a_table_agrees_with_its_headers_unless_a_formula_names_them(path):
    columns = [{"header": "Part", "total_string": "Sum"}, {"header": "Piece"}, {"header": "No. [a]"}]
    columns[2]["total_function"] = "sum"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().add_table("A1:C3", {"columns": columns, "total_row": True})
    assert {row.source.text for row in read(path) if not row.locked} == {"Part", "Piece", "Sum"}
    targets = [{"Sum": "Somme"}.get(row.source.text, "Pièce") for row in read(path)]
    sheet = openpyxl.load_workbook(written(path, *targets)).active
    (table,) = sheet.tables.values()
    assert [column.name for column in table.tableColumns] == ["Pièce", "Pièce 2", "No. [a]"]
    assert [cell.value for cell in sheet[1]] == ["Pièce", "Pièce 2", "No. [a]"]
    assert table.tableColumns[0].totalsRowLabel == sheet["A3"].value == "Somme"


def test_a_sheet_is_renamed_only_if_nothing_refers_to_it(path):
    names = ["Read me", "Notes", "R&D's", "Linked", "Printed", "Sheet6"]
    with xlsxwriter.Workbook(path) as book:
        sheets = [book.add_worksheet(name) for name in names]
        sheets[0].write(0, 0, "=1+'R&D''s'!A1")
        sheets[0].write_url(1, 0, "internal:Linked!A1", string="1")
        sheets[4].print_area("A1:B2")
    assert [(row.source.text, row.limits) for row in read(path)] == [
        (name, (Limit("characters", 31),)) for name in names[:2]
    ]
    long = "Oui/non : " + "x" * 30
    renamed = ["Oui-non - " + "x" * 21, "Oui-non - " + "x" * 19 + " 2"]
    assert openpyxl.load_workbook(written(path, long, long)).sheetnames == [*renamed, *names[2:]]


def test_what_stands_beside_the_cells_is_translated(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.data_validation("A1", {"validate": "any", "input_message": "Pick one"})
        sheet.set_header("&L&12Pumps && valves&RPage &P of &N")
        sheet.insert_textbox("C1", "Keep dry")
        chart = book.add_chart({"type": "pie"})
        chart.add_series({"name": "Units", "values": "=Sheet1!A1:A2"})
        sheet.insert_chart("C9", chart)
        sheet.write_comment("A1", "Check it", {"author": "Ann"})
    edit(path, "xl/comments1.xml", b"<text>", b"<text><r><rPr><b/></rPr><t>Ann:</t></r>")
    sources = ["Pick one", "Pumps & valves", "Page <field/> of <field/>", "Keep dry", "Units", "Check it"]
    rows = read(path)
    assert [row.source.native for row in rows] == sources
    sheet = members(written(path, None, "2 & 3"))["xl/worksheets/sheet1.xml"]
    assert b"&amp;L&amp;12 2 &amp;&amp; 3&amp;RPage &amp;P of" in sheet
    with pytest.raises(BadSegmentError, match=r"Sheet1, header.*Excel allows 255"):
        written(path, None, "x" * 255)
    path.write_bytes(written(path).getvalue())
    assert [row.source for row in read(path)] == [shouted(row.source) for row in rows]


def test_readings_and_escapes_are_not_text(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write(0, 0, "Pump")
    edit(path, "xl/sharedStrings.xml", b"Pump</t>", b"One_x000D_\nTwo</t><rPh><t>wan</t></rPh>")
    assert [row.source.native for row in read(path)] == ["One", "Two"]
    assert b">Un_x000D_\nTwo</t></si>" in members(written(path, "Un"))["xl/sharedStrings.xml"]


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (xlsx, "MAX_TEXT_CELLS", "more than 2 cells with text"),
        (xlsx, "MAX_DOCUMENT_BYTES", "bytes of sheets"),
        (texts, "MAX_CHARS", "more than 2 characters"),
    ],
)
def test_a_workbook_past_a_limit_is_refused(path, monkeypatch, module, limit, message):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_row(0, 0, ["Pump"] * 3)
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(BadFileError, match=message):
        read(path)


def test_a_cell_without_its_string_is_damage(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write(0, 0, "Pump")
    edit(path, "xl/worksheets/sheet1.xml", b"<v>0</v>", b"<v>7</v>")
    with pytest.raises(BadFileError, match="refers to text that is not there"):
        read(path)
