"""Tables in which each row names its languages, as DeepL's glossaries do."""

import pytest

from tm_store.formats.base import ImportIssue, ReadOptions
from tm_store.formats.tables.terms import read_tsv_terms, read_xlsx_terms
from tm_store.formats.tables.units import read_tsv
from tm_store.formats.tables.xlsx import write_workbook
from tm_store.text.languages import Pair

EN_DE = Pair("en", "de")
DEEPL = (
    '"pump","Pumpe","EN","DE"\n"lid","Deckel","EN","DE"\n"Ventil","valve","DE","EN"\n"pump","pompe","EN","FR"'
)
BOTH = [("en-de", "pump", "Pumpe"), ("en-de", "lid", "Deckel")]


@pytest.fixture(params=[read_tsv, read_tsv_terms])
def read(request, tmp_path):
    def text(side):
        return side if isinstance(side, str) else side.text

    def read(table, pair=EN_DE):
        (path := tmp_path / "a.csv").write_text(table, encoding="utf-8")
        items = [*request.param(path, ReadOptions(pair))]
        records = [item for item in items if not isinstance(item, ImportIssue)]
        rows = [
            (
                str(getattr(one, "pair", None) or one.entry.pair),
                text(one.entry.source),
                text(one.entry.target),
            )
            for one in records
        ]
        return rows, [item.reason for item in items if isinstance(item, ImportIssue) and item.skipped]

    return read


def test_rows_of_other_pairs_are_skipped_by_name(read):
    assert read(DEEPL) == (BOTH, ["The row is de-en.", "The row is en-fr."])


def test_with_no_pair_given_each_row_has_its_own(read):
    assert read(DEEPL, None) == ([*BOTH, ("de-en", "Ventil", "valve"), ("en-fr", "pump", "pompe")], [])


@pytest.mark.parametrize("pair", [EN_DE, None])
@pytest.mark.parametrize(
    "table",
    [
        "pump,Pumpe,en,de\nlid,Deckel,en,de",
        "pump;Pumpe;EN;DE\nlid;Deckel;EN;DE",
        "pump,Pumpe,EN,DE\nlid,Deckel",
        "pump, Pumpe, EN, DE\nlid, Deckel, EN, DE",
        "EN,DE,pump,Pumpe\nEN,DE,lid,Deckel",
        "eng,pump,deu,Pumpe\neng,lid,ger,Deckel",
        "1,English,German,pump,Pumpe\n2,English,German,lid,Deckel",
        "Source language,Target language,Source text,Target text\nen,de,pump,Pumpe\nen,de,lid,Deckel",
        "Target language,Source language,Target,Source\nde,en,Pumpe,pump\nde,en,Deckel,lid",
        "id,source,target,source_lang,target_lang\n1,pump,Pumpe,en,de\n2,lid,Deckel,en,de",
        "sl,tl,source,target\nen,de,pump,Pumpe\nen,de,lid,Deckel",
        "Terms\nBrontaal,Doeltaal,Brontekst,Doeltekst\nen,de,pump,Pumpe\nen,de,lid,Deckel",
    ],
)
def test_the_codes_may_stand_anywhere_and_be_written_anyhow(read, table, pair):
    assert read(table, pair) == (BOTH, [])


def test_one_row_is_a_term_and_not_a_header(read):
    assert read("pump,Pumpe,EN,DE") == (BOTH[:1], [])


def test_the_region_that_is_asked_for_is_chosen_and_another_stands_in(read):
    table = "bus,ônibus,EN-US,pt_br\nbus,autocarro,EN-US,PT-PT"
    assert read(table, Pair("en", "pt-BR")) == (
        [("en to pt-BR", "bus", "ônibus")],
        ["The row is en-US to pt-PT."],
    )
    assert len(read(table, Pair("en", "pt"))[0]) == 2


def test_a_file_that_goes_only_the_other_way_is_turned_round(read):
    assert read("Pumpe,pump,DE,EN\nDeckel,lid,DE,EN") == (BOTH, [])


def test_a_column_of_target_languages_alone_is_obeyed(read):
    table = "Source,Target,Language\npump,Pumpe,de\npump,pompe,fr"
    assert read(table) == (BOTH[:1], ["The row is en-fr."])


@pytest.mark.parametrize(
    ("table", "sides"),
    [
        ("key,note,en,de\nk1,,pump,Pumpe\nk2,,it,es", [("pump", "Pumpe"), ("it", "es")]),
        ("Source language,Target language\npump,Pumpe", [("pump", "Pumpe")]),
        ("en,de,x,y\nSpanish,Spanisch,c,d", [("Spanish", "Spanisch")]),
        (
            "Source,Target,Number,Locked\npump,Pumpe,sg,no\nlids,Deckel,pl,no",
            [("pump", "Pumpe"), ("lids", "Deckel")],
        ),
    ],
)
def test_words_that_look_like_codes_stay_words(read, table, sides):
    assert [row[1:] for row in read(table)[0]] == sides


def test_a_workbook_is_read_likewise_and_the_codes_are_no_note(tmp_path):
    with (path := tmp_path / "a.xlsx").open("wb") as file:
        write_workbook(file, ["pump", "Pumpe", "EN", "DE"], [["lid", "Deckel", "EN", "DE", "of a jar"]])
    entries = [record.entry for record in read_xlsx_terms(path, ReadOptions(EN_DE))]
    assert [(one.source, one.target, one.note) for one in entries] == [
        ("pump", "Pumpe", ""),
        ("lid", "Deckel", "of a jar"),
    ]
