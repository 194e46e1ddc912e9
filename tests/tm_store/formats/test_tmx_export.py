"""Our TMX, judged by a round trip, by the DTD and by OmegaT."""

import csv
import subprocess
import zipfile
from collections import Counter
from dataclasses import replace
from datetime import UTC
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from tests.processes import PATIENCE, program
from tests.tm_store.samples import EN_FR, add_units, seeded, segments, texts, tmx, tu
from tm_store.db.records import digest
from tm_store.errors import StoreError
from tm_store.memory.exporting import export_memory
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Context, Entry, Property

names = st.sampled_from(["note", "tuid", "segtype", "changeid", "creationdate", "prev", "srclang"]) | texts
properties = st.builds(
    Property,
    names,
    texts | st.just("block"),
    st.sampled_from(["prop", "note", "attribute"]),
    st.sampled_from(["unit", "source", "target"]),
    st.sampled_from(["", "", "de"]),
).filter(lambda one: (one.name, one.kind) != ("prev", "prop"))
dates = st.datetimes().map(lambda date: date.replace(microsecond=0, tzinfo=UTC))
sides = segments.filter(lambda segment: not segment.blank)
entries = st.builds(
    Entry,
    st.sampled_from(
        [EN_FR, Pair("en-US", "fr-CA"), Pair("fr", "en"), Pair("en-US", "en-GB"), Pair("de", "zh-Hant")]
    ),
    sides,
    sides,
    st.sampled_from([None, "Zoé <z@example.org>", 'A  "B"']),
    dates,
    dates,
    st.sampled_from([None, "DOMAIN\\ann"]),
    st.lists(properties, max_size=4).map(tuple),
    st.lists(st.builds(Context, st.none() | texts, st.none() | texts, texts), max_size=2, unique=True).map(
        tuple
    ),
)

# The pair; units added, duplicate, skipped and with codes; and how many languages the file has.
SAMPLES = {
    "heartsome__ImportTMXTest": "en-US zh-CN 314 0 0 64 two",
    "heartsome__utf-16be": "en-US zh 2 0 0 1 two",
    "okapi__Paragraph_TM": "en-US de-DE 7 0 0 6 two",
    "okapi__header_with_prop_and_note": "en-US fr 1 0 0 1 two",
    "okapi__lisa_ImportTest2A": "en-US fr-CA 7 0 0 7 two",
    "okapi__omegat_mytm": "en-US fr-FR 25 0 0 11 two",
    "okapi__tmxtest-attributes": "en-US fr-FR 9 0 0 1 two",
    "omegat__lisa_ExportTest1A": "en-US fr-CA 4 0 0 0 two",
    "omegat__lisa_ExportTest2A": "en-US fr-CA 6 0 0 6 two",
    "omegat__lisa_ImportTest1A": "en-US fr-CA 2 0 0 0 two",
    "omegat__lisa_ImportTest1B": "en-US fr-CA 1 0 0 0 two",
    "omegat__lisa_ImportTest1D": "en-US en-GB 3 0 0 0 two",
    "omegat__lisa_ImportTest1E": "en-US en-GB 3 0 0 0 two",
    "omegat__lisa_ImportTest1G": "en-US en-GB 3 0 0 0 two",
    "omegat__lisa_ImportTest1H": "en-US en-GB 3 0 0 0 two",
    "omegat__lisa_ImportTest1J": "en-US en-GB 2 0 0 0 two",
    "omegat__lisa_ImportTest1J_many": "en-US en-GB 2 0 1 0 several",
    "omegat__lisa_ImportTest1L": "en-US fr 1 0 0 0 several",
    "omegat__lisa_ImportTest2A": "en-US fr-CA 7 0 0 7 two",
    "omegat__lisa_ImportTest2C": "en-US fr 1 0 0 1 several",
    "omegat__project_save": "en fr 5 0 0 0 two",
    "omegat__test-match-stat-en-ca": "en ca 209 50 0 0 two",
    "omegat__test-missingSource": "en be 3 0 1 0 several",
    "omegat__test-multiple-tuv": "en-US es 2 0 1 0 several",
    "rws__studio_export": "cy-GB en-GB 118 0 0 14 two",
    "rws__studio_status": "en-US de-DE 14 0 0 7 two",
    "rws__studio_test": "en-US de-DE 31 0 0 13 two",
    "rws__workbench_sample_en-de": "en-US de-DE 6 0 0 0 two",
    "t5__opentm2_resource1": "en de 3 0 0 1 two",
    "tmtown__multiple_language_pairs": "de-DE en-US 4 0 0 0 several",
    "tmtown__out_of_order_segments": "de-DE en-US 4 0 0 0 two",
    "tmtown__single_quotes": "de-DE en-US 4 0 0 0 two",
    "tmtown__test_tm_utf-16LE": "de-DE en-US 4 0 0 0 two",
}

PROJECT = """<omegat><project version="1.0">
<source_dir>__DEFAULT__</source_dir><target_dir>__DEFAULT__</target_dir><tm_dir>__DEFAULT__</tm_dir>
<glossary_dir>__DEFAULT__</glossary_dir><dictionary_dir>__DEFAULT__</dictionary_dir>
<source_lang>en-US</source_lang><target_lang>fr-FR</target_lang><sentence_seg>false</sentence_seg>
</project></omegat>"""
# Without it, OmegaT drops the tags of every memory but its own.
SHOW_TAGS = """<?xml version="1.0" encoding="UTF-8"?>
<omegat>
<preference version="1.0">
<ext_tmx_show_level2>true</ext_tmx_show_level2>
</preference>
</omegat>"""
PAGE = """<html><head><meta charset="utf-8"></head>
<body><p>R&amp;D opens it 😀</p><p>Close the <b>valve</b>.</p></body></html>"""


@pytest.fixture(scope="module")
def scratch():
    with Store("sqlite://") as store:
        yield store


@pytest.fixture(scope="module")
def dtd():
    program("omegat")
    with zipfile.ZipFile("/usr/share/omegat/OmegaT.jar") as jar:
        return etree.DTD(jar.open("schemas/tmx14.dtd"))


def content(store, memory):
    """All that the units say. Codes may be numbered anew, and properties come back by side."""
    return Counter(
        (
            digest(entry),
            tuple(code.type for code in entry.source.codes + entry.target.codes),
            replace(entry, source=None, target=None, properties=frozenset(Counter(entry.properties).items())),
        )
        for entry in (unit.entry for unit in store.units(memory))
    )


def assert_round_trip(store, memory, path, dtd):
    written = export_memory(store, memory, path)
    dtd.assertValid(etree.parse(path))
    again = import_files(store, [path], memory, None)
    assert (again.added, again.duplicates, again.skipped) == (0, written, 0)
    import_files(store, [path], f"copy of {memory}", None)
    assert content(store, f"copy of {memory}") == content(store, memory)


@settings(seeded, max_examples=30)
@given(units=st.lists(entries, min_size=1, max_size=4))
def test_an_export_is_valid_and_loses_nothing(scratch, tmp_path, dtd, units):
    memory = f"m{len(scratch.memories())}"
    with scratch.writing(memory) as writer:
        add_units(writer, units)
    assert_round_trip(scratch, memory, tmp_path / "out.tmx", dtd)


@pytest.mark.parametrize("name", SAMPLES)
def test_other_tools_files_are_read_as_expected_and_given_back(scratch, shared, tmp_path, dtd, name):
    path, (source, target, *counts) = shared / "formats/tmx" / f"{name}.tmx", SAMPLES[name].split()
    pair, several = Pair(source, target), counts.pop() == "several"
    if several:
        with pytest.raises(StoreError, match="several languages"):
            import_files(scratch, [path], name, None)
    report = import_files(scratch, [path], name, pair if several else None)
    units = list(scratch.units(name))
    found = [report.added, report.duplicates, report.skipped, sum(bool(unit.source.codes) for unit in units)]
    assert (report.pairs, found) == ({pair}, list(map(int, counts)))
    # What XPath makes of the file: each segment's text outside its codes.
    outside = ".//text()[not(ancestor::bpt | ancestor::ept | ancestor::it | ancestor::ph | ancestor::ut)]"
    parsed = etree.fromstring(path.read_bytes())
    expected = {"".join(seg.xpath(outside)) for seg in parsed.iter("seg")}
    read = {side.text for unit in units for side in (unit.source, unit.target)}
    assert read <= expected if several else read == expected
    assert_round_trip(scratch, name, tmp_path / "out.tmx", dtd)


def test_the_table_accounts_for_every_unit_in_the_manifest(scratch, shared):
    with (shared / "formats/MANIFEST.tsv").open(encoding="utf-8") as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["file"].startswith("tmx/")]
    for row in rows:
        if row["units"] == "0":
            with pytest.raises(StoreError, match="holds no translation units"):
                import_files(scratch, [shared / "formats" / row["file"]], "empty", None)
        else:
            assert sum(map(int, SAMPLES[Path(row["file"]).stem].split()[2:5])) == int(row["units"])
    assert len(rows) > len(SAMPLES)


def test_omegat_translates_from_our_export(scratch, tmp_path, write, monkeypatch):
    tagged = "{} <bpt i='0' x='0'>&lt;b0&gt;</bpt>{}<ept i='0'>&lt;/b0&gt;</ept>."
    made = tmx(tu(tagged.format("Close the", "valve"), tagged.format("Fermez la", "vanne"), 'tuid="1"'))
    import_files(scratch, [write("a.tmx", made)], "omegat", None)
    sides = Segment.of("R&D opens it 😀"), Segment.of("La R&D l’ouvre\u00a0! 😀")
    scratch.confirm("omegat", EN_FR, *sides, "Zoé", Context("Elsewhere", "", "key"))
    for folder in ("source", "target", "tm/auto", "glossary", "dictionary", "omegat", "config"):
        (tmp_path / folder).mkdir(parents=True)
    export_memory(scratch, "omegat", tmp_path / "tm/auto/ours.tmx")
    write("omegat.project", PROJECT)
    write("source/page.html", PAGE)
    write("config/omegat.prefs", SHOW_TAGS)
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # A quicker start.
    command = [program("omegat"), tmp_path, "--mode=console-translate", f"--config-dir={tmp_path / 'config'}"]
    subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE)
    translated = etree.parse(tmp_path / "target/page.html", etree.HTMLParser(encoding="utf-8"))
    assert [etree.tostring(p, encoding=str) for p in translated.iter("p")] == [
        "<p>La R&amp;D l’ouvre\u00a0! 😀</p>",
        "<p>Fermez la <b>vanne</b>.</p>",
    ]
