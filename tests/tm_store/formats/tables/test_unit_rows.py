import csv
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.tm_store.samples import EN_FR, bold, seeded, segments, texts
from tm_store.formats.base import MemoryExport, ReadOptions, Record
from tm_store.formats.tables.units import read_tsv, read_xlsx, write_tsv, write_xlsx
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.unit import Context, Property, Unit

FORMATS = {
    ".tsv": (write_tsv, read_tsv),
    ".csv": (partial(write_tsv, delimiter=","), read_tsv),
    ".xlsx": (write_xlsx, read_xlsx),
}
OPEN = Unit(1, "m", EN_FR, Segment.of("Open, now"), Segment.of("Ouvrez"))
HUGE = replace(
    OPEN,
    source=Segment(("😀\x01" * 4_000, Code("1", "standalone", '"=' * 45_000))),
    properties=(Property("x", '"-' * 300_000),),
)

sides = (segments | texts.map(Segment.of)).filter(lambda segment: not segment.blank)
dates = st.none() | st.datetimes(timezones=st.just(UTC))
kinds = st.sampled_from(["prop", "note", "attribute"]), st.sampled_from(["unit", "source", "target"])
units = st.builds(
    partial(Unit, 1, "m"),
    st.sampled_from([EN_FR, Pair("en-US", "fr-FR"), Pair("en", "fr-CA")]),
    sides,
    sides,
    author=st.sampled_from([None, "Zoé", " =A1", "'-", "Jean\xa0Roy"]),
    created=dates,
    changed=dates,
    creator=st.sampled_from([None, "@Léa"]),
    properties=st.lists(
        st.builds(Property, texts, texts, *kinds, st.sampled_from(["", "fr"])), max_size=2
    ).map(tuple),
    contexts=st.lists(st.builds(Context, st.none() | texts, st.none() | texts, texts), max_size=2).map(tuple),
)


def export(path, units, pair=EN_FR):
    with path.open("wb") as file:
        FORMATS[path.suffix][0](file, MemoryExport(lambda: units, [pair]))
    return path


def read(path, pair=None):
    items = FORMATS[path.suffix][1](path, ReadOptions(pair))
    return [item.entry if isinstance(item, Record) else item.reason for item in items]


@pytest.mark.parametrize("extension", FORMATS)
@settings(seeded, max_examples=30)
@given(units=st.lists(units, min_size=1, max_size=3))
@example(units=[HUGE, OPEN])
def test_a_table_loses_nothing_of_a_unit(tmp_path, extension, units):
    assert read(export(tmp_path / f"out{extension}", units)) == [unit.entry for unit in units]


def test_no_cell_is_a_formula_or_too_long_for_excel(tmp_path):
    path = export(tmp_path / "out.csv", [HUGE, replace(OPEN, author="=A1")])
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert max(len(cell.encode("utf-16-le")) // 2 for cell in cells) <= 32_767
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_a_table_is_for_people_to_read(tmp_path):
    unit = replace(OPEN, author="Zoé", created=datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC))
    assert export(tmp_path / "out.tsv", [unit]).read_text("utf-8").splitlines() == [
        "en\tfr\tauthor\tcreated\tchanged\tretouche",
        "Open, now\tOuvrez\tZoé\t2020-01-02T03:04:05Z\t\t",
    ]


@pytest.mark.parametrize("pair", [Pair("id", "no"), Pair("fil", "yue-Hant-x-old")], ids=str)
def test_an_export_in_rare_languages_names_them(tmp_path, pair):
    assert read(export(tmp_path / "out.csv", [replace(OPEN, pair=pair)], pair))[0].pair == pair


def test_an_edited_cell_outranks_the_last_column(tmp_path):
    unit = replace(OPEN, source=bold("", "Open"), target=bold("", "Ouvir"), creator="Léa")
    path = export(tmp_path / "out.tsv", [unit])
    path.write_text(path.read_text("utf-8").replace("<b>Ouvir</b>", "Ouvrir"), "utf-8")
    assert read(path) == [replace(unit, target=Segment.of("Ouvrir")).entry]


def test_an_export_can_be_read_the_other_way_round(tmp_path):
    note = Property("", "a", "note", "source")
    unit = replace(OPEN, pair=Pair("en", "fr-CA"), properties=(note,), contexts=(Context("Before"),))
    (entry,) = read(export(tmp_path / "out.tsv", [unit]), Pair("fr", "en"))
    assert (entry.pair, entry.source, entry.contexts) == (Pair("fr-CA", "en"), unit.target, ())
    assert entry.properties == (replace(note, side="target"),)


@pytest.mark.parametrize(
    "own", ["{", "7", '{"codes": {}}', '{"contexts": [[1, 2, 3]]}', '{"creator": "\\ud800"}']
)
def test_a_damaged_last_column_costs_only_its_details(write, own):
    remark, entry = read(write("a.tsv", f"en\tfr\tretouche\nOpen, now\tOuvrez\t{own}\n"))
    assert ("damaged" in remark, entry) == (True, OPEN.entry)


def test_an_export_of_the_first_release_is_read(write):
    codes = '[[""a"", {""code"": ""1"", ""kind"": ""standalone"", ""native"": ""<br/>""}], ""b""]'
    first, second = read(write("a.tsv", f"en\tfr\tretouche\na<br/>\tb\t\"{codes}\"\n'-v\t''=1\t\n"))
    assert first.source == Segment(("a", Code("1", "standalone", "<br/>")))
    assert (second.source.text, second.target.text) == ("-v", "'=1")
