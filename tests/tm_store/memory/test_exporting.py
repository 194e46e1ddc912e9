import csv
from datetime import UTC, datetime
from itertools import count

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.tm_store.samples import EN_FR, seeded, segments, texts, tmx, tu
from tm_store.errors import StoreError
from tm_store.formats.registry import MEMORY_EXPORTS
from tm_store.formats.tmx import TMX
from tm_store.memory.exporting import export_memory
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

sides = (segments | texts.map(Segment.of)).filter(lambda segment: not segment.blank)
numbers = count()


@pytest.fixture(scope="module")
def scratch():
    with Store("sqlite://") as store:
        yield store


def plain(*rows):
    return [(Segment.of(source), Segment.of(target)) for source, target in rows]


def content(store, memory):
    return [(side.shape, side.native) for unit in store.units(memory) for side in (unit.source, unit.target)]


@pytest.mark.parametrize("extension", MEMORY_EXPORTS)
@settings(seeded, max_examples=15)
@given(rows=st.lists(st.tuples(sides, sides), min_size=1, max_size=4))
@example(rows=plain(("a\tb\nc", "d")))
@example(rows=plain(("en", "fr"), ("Source", "Target")))
@example(rows=plain(("'-v' is set", "=1"), ('"Open"', "a\rb")))
@example(rows=plain(("&#1; ]]>", "\ufffe\ufffd")))
def test_an_export_loses_nothing_and_importing_it_adds_nothing(scratch, tmp_path, extension, rows):
    memory, path = f"m{next(numbers)}", tmp_path / f"out{extension}"
    for source, target in rows:
        scratch.confirm(memory, EN_FR, source, target)
    written = export_memory(scratch, memory, path)
    report = import_files(scratch, [path], memory, None)
    assert (report.added, report.duplicates, report.skipped) == (0, written, 0)
    import_files(scratch, [path], f"copy of {memory}", None)
    assert content(scratch, f"copy of {memory}") == content(scratch, memory)


def test_tmx_keeps_authors_dates_regions_and_directions(store, write, tmp_path):
    attributes = 'creationid="Zoé" creationdate="20200102T030405Z" changedate="20210102T030405Z"'
    import_files(
        store, [write("a.tmx", tmx(tu("Open", "Ouvrir", attributes, ("en-US", "fr-CA"))))], "m", None
    )
    store.confirm("m", Pair("fr", "en"), Segment.of("Fermer"), Segment.of("Close"))
    export_memory(store, "m", tmp_path / "out.tmx")
    import_files(store, [tmp_path / "out.tmx"], "copy", None)
    first, second = store.units("copy")
    assert (first.pair, first.author, first.changed.year) == (Pair("en-US", "fr-CA"), "Zoé", 2021)
    assert first.created == datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC)
    assert (second.pair, second.source.text) == (Pair("fr", "en"), "Fermer")


def test_an_ordinary_memory_exports_as_two_plain_columns(store, write, tmp_path):
    import_files(store, [write("a.tmx", tmx(tu("Open", "Ouvrir")))], "m", EN_FR)
    store.confirm("m", EN_FR, *plain(("Open, then close", "Ouvrez, puis fermez"))[0])
    export_memory(store, "m", path := tmp_path / "out.tsv")
    assert path.read_bytes() == b"en\tfr\nOpen\tOuvrir\nOpen, then close\tOuvrez, puis fermez\n"
    import_files(
        store, [write("b.tmx", tmx(tu("Stop", "Arrêt", 'creationdate="20200102T030405Z"')))], "m", EN_FR
    )
    export_memory(store, "m", path)
    assert "Stop\tArrêt\t\t2020-01-02T03:04:05Z" in path.read_text("utf-8")


def test_a_second_that_ends_during_an_import_gives_its_units_no_dates(store, write, tmp_path, monkeypatch):
    monkeypatch.setattr("tm_store.memory.writer.now", lambda: datetime(2020, 1, 2, tzinfo=UTC))
    import_files(store, [write("a.tmx", tmx(tu("Open", "Ouvrir")))], "m", EN_FR)
    export_memory(store, "m", path := tmp_path / "out.tsv")
    assert path.read_bytes() == b"en\tfr\nOpen\tOuvrir\n"


def test_no_cell_is_a_formula(store, tmp_path):
    for source, target in plain(("=1+1", "+1"), ("-v", "@A1"), (" =1", "\t=1")):
        store.confirm("m", EN_FR, source, target)
    export_memory(store, "m", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[:2] for row in csv.reader(file)][1:] == [
            ["'=1+1", "'+1"],
            ["'-v", "'@A1"],
            ["' =1", "'\t=1"],
        ]


def test_a_table_takes_one_pair(store, tmp_path):
    for pair in (EN_FR, Pair("en", "de")):
        store.confirm("m", pair, Segment.of("Open"), Segment.of(pair.target))
    with pytest.raises(StoreError, match="en-fr, en-de"):
        export_memory(store, "m", tmp_path / "out.tsv")
    assert export_memory(store, "m", tmp_path / "out.tsv", EN_FR) == 1


def test_a_failed_export_keeps_the_earlier_file(store, tmp_path, monkeypatch):
    def fill_the_disk(file, *_arguments):
        file.write(b"<tmx")
        raise OSError(28, "No space left on device")

    store.create_memory("m", EN_FR)
    monkeypatch.setitem(MEMORY_EXPORTS, ".tmx", (TMX, fill_the_disk))
    path = tmp_path / "backups" / "m.tmx"
    path.parent.mkdir()
    path.write_text("yesterday")
    with pytest.raises(StoreError, match="No space left"):
        export_memory(store, "m", path)
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], "yesterday")
