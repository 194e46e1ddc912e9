from itertools import count

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.tm_store.samples import EN_FR, seeded, texts
from tests.tm_store.workbooks import workbook
from tm_store.errors import StoreError
from tm_store.formats.base import ReadOptions
from tm_store.formats.registry import GLOSSARY_EXPORTS
from tm_store.glossary.exporting import export_glossary
from tm_store.glossary.importing import import_glossary
from tm_store.glossary.store import Glossaries
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.term import TermEntry, one_line

numbers = count()


@pytest.fixture(scope="module")
def glossaries():
    with Store("sqlite://") as store:
        yield Glossaries(store)


@pytest.fixture
def load(glossaries):
    def load_file(path, pair=EN_FR):
        name = f"g{next(numbers)}"
        report = import_glossary(glossaries, [path], name, ReadOptions(pair))
        return report, glossaries.terms(name)

    return load_file


TERMS = [TermEntry("valve", "vanne", note="Réseau"), TermEntry("valve", "soupape", True)]
TABLE = "en\tfr\tnote\tforbidden\nvalve\tvanne\tRéseau\tno\nvalve\tsoupape\t\tYES\n"
TBX_2008 = """<martif xml:lang="en"><text><body><termEntry>
<langSet xml:lang="FR"><ntig><termGrp><term>vanne</term></termGrp><note>Réseau</note></ntig>
<tig><term>soupape</term><termNote type="normativeAuthorization">supersededTerm</termNote></tig></langSet>
<langSet xml:lang="en"><tig><term>
  <hi>val</hi>ve</term></tig></langSet></termEntry></body></text></martif>"""
TBX_3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:m="urn:m"><text><body><conceptEntry>
<langSec xml:lang="en-GB"><termSec><term>valve</term></termSec></langSec><langSec xml:lang="fr">
<termSec><term>soupape</term>{}</termSec><termSec><term>vanne</term><note>Réseau</note>
<termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></termSec>
</langSec></conceptEntry></body></text></tbx>"""
MULTITERM = """<mtf><conceptGrp><languageGrp><language type="English"/><termGrp><term>valve</term></termGrp>
</languageGrp><languageGrp><language lang="FR-FR" type="French"/><termGrp><term>vanne</term>
<descripGrp><descrip type="Note">Réseau</descrip></descripGrp></termGrp><termGrp><term>soupape</term>
<descripGrp><descrip type="Status">Do not use</descrip></descripGrp></termGrp>
</languageGrp></conceptGrp></mtf>"""
SAVED = {
    "plain.tsv": TABLE,
    "windows.csv": ("Client terms;;;\r\n" + TABLE.replace("\t", ";")).encode("cp1252"),
    "status.csv": "Status,Term,Translation,Comments\nPreferred,valve,vanne,Réseau\n"
    "Deprecated,valve,soupape,\n",
    "two-statuses.csv": "English,Status,French,Status,Note\nvalve,deprecated,vanne,,Réseau\n"
    "valve,,soupape,forbidden,\n",
    "words.csv": "Source term,Target term,Do not use,Definition\nvalve,vanne,soupape,Réseau\n",
    "no-header.csv": "valve,vanne,Réseau\nvalve,soupape,,forbidden\n",
    "omegat.txt": "# Glossary\n# a\tb\n#\n#\n\nvalve\tvanne\tRéseau\nvalve\tsoupape\tforbidden".encode(
        "utf-16"
    ),
    "sheet.xlsx": workbook(
        [
            ["French", "English", "Notes", "Forbidden?"],
            ["vanne", "valve", "Réseau"],
            ["soupape", "valve", "", True],
        ]
    ),
    "2008.tbx": TBX_2008,
    "latin.xml": f'<?xml version="1.0" encoding="ISO-8859-1"?>{TBX_2008}'.encode("latin-1"),
    "renamed.txt": TBX_2008.encode("utf-16"),
    "dca.tbx": TBX_3.format('<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>'),
    "dct.tbx": TBX_3.format("<m:administrativeStatus>deprecatedTerm-admn-sts</m:administrativeStatus>"),
    "flag.tbx": TBX_3.format('<termNote type="forbidden">true</termNote>'),
    "multiterm.xml": MULTITERM,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_glossary_reads_the_same_however_it_was_saved(load, write, name):
    report, terms = load(write(name, SAVED[name]))
    assert ([term.entry for term in terms], report.skipped) == (TERMS, 0)


def test_synonyms_bans_and_bad_rows_of_a_table(load, write):
    content = (
        "en\tfr\tfr\tforbidden\nvalve\tvanne; robinet\tclapet\n# of; x\ta; b\n\tdigital\t\tx\nnut\n\técrou\n"
    )
    report, terms = load(write("a.tsv", content))
    assert [term.target for term in terms] == ["vanne", "robinet", "clapet", "a; b", "digital"]
    assert terms[-1].entry == TermEntry("", "digital", True)
    assert [(issue.line, issue.reason[:22]) for _, issue in report.issues] == [
        (5, "The term has no target"),
        (6, "The term has no source"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tbx", TBX_2008[:-30], "cut short"),
        ("a.tbx", TBX_2008.replace('"FR"', '"de"'), "no terms for en-fr. Its languages are: de, en"),
        ("a.tbx", "<martif/>", "holds no terms"),
        ("a.xml", "<tmx></tmx>", "root element is <tmx>"),
        ("a.csv", "en,de\nnut,Mutter\n", "no terms for en-fr. Its languages are: de, en"),
        ("a.csv", "en,fr\nnut,\n", "1 skipped: The term has no target"),
        ("a.pdf", "text", r"\.tbx"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_changes_nothing(glossaries, write, name, content, cause):
    with pytest.raises(StoreError, match=cause):
        import_glossary(
            glossaries, [write("good.tsv", TABLE), write(name, content)], "new", ReadOptions(EN_FR)
        )
    assert glossaries.usual_pair("new") is None


def test_no_external_entity_is_read(load, write):
    secret = write("secret.txt", "secret")
    doctype = f'<!DOCTYPE martif [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(StoreError, match="malformed"):
        load(write("a.tbx", doctype + TBX_2008.replace("vanne", "&e;")))


sides = texts.filter(one_line)
entries = st.builds(TermEntry, sides, sides, st.booleans(), texts) | st.builds(
    TermEntry, st.just(""), sides, st.just(True)
)
regions = st.sampled_from([Pair("en", "fr-FR"), Pair("en", "fr-CA")])


@pytest.mark.parametrize("extension", GLOSSARY_EXPORTS)
@settings(seeded, max_examples=15)
@given(rows=st.lists(st.tuples(regions, entries), min_size=1, max_size=4))
@example(rows=[(EN_FR, TermEntry("# a", "b; c", note="=1\n  2")), (EN_FR, TermEntry("en", "fr"))])
@example(rows=[(EN_FR, TermEntry("", "-v", True))])
def test_an_export_loses_nothing_and_importing_it_adds_nothing(glossaries, load, tmp_path, extension, rows):
    name, path = f"g{next(numbers)}", tmp_path / f"out{extension}"
    for pair, entry in rows:
        glossaries.add(name, pair, entry)
    written = export_glossary(glossaries, name, path)
    report = import_glossary(glossaries, [path], name, ReadOptions())
    assert (report.added, report.duplicates, report.skipped) == (0, written, 0)
    assert {(t.pair, t.entry) for t in load(path, None)[1]} == {
        (t.pair, t.entry) for t in glossaries.terms(name)
    }


# The file and the pair; the terms added, duplicate, skipped and forbidden; the last source and target.
REAL_FILES = [
    ("tbx/okapi__maryland.tbx", "en it", (8, 0, 0, 0), ("copyist", "trascrittore")),
    ("tbx/okapi__medtronic_TBX.tbx", "en fr", (9, 0, 0, 0), ("wireless alert", "alerte silencieuse")),
    ("tbx/okapi__test02_win1254.tbx", "", (1, 0, 0, 0), ("term with: éá and İı", "tr term with: éá and İı")),
    ("tbx/omegat__sampleTBXfile.tbx", "", (1, 0, 0, 0), ("alpha smoothing factor", "hu translation")),
    ("tbx/ltac__Example_Astronomy_DCT_VALID.tbx", "es en", (92, 0, 6, 5), ("enana negra", "black dwarf")),
    ("tbx/tmtowntbx__sample_1_utf-16.tbx", "en pl", (10, 0, 0, 0), ("[Polish] OJ", "Dz.U.")),
    ("tbx/rws__Glossary1.tbx", "en fr", (4, 3, 2, 0), ("English", "French")),
    ("other/okapi__glossary_test01.csv", "en fr", (3, 1, 0, 0), ("source 3", "target 3")),
    ("other/okapi__glossary_test02_utf16be.tsv", "en fr", (2, 0, 0, 0), ("source 2", "éßÑ￦ target 2")),
    ("other/omegat__glossary_test.csv", "en fr", (7, 0, 0, 0), ('zz"zz', "zz")),
    ("other/omegat__glossary_testUTF16LE.txt", "en fr", (2, 0, 0, 0), ("LE", "Little Endian")),
]


@pytest.mark.parametrize(("name", "pair", "counts", "last"), REAL_FILES, ids=[row[0] for row in REAL_FILES])
def test_other_tools_glossaries(load, shared, name, pair, counts, last):
    report, terms = load(shared / "formats" / name, Pair(*pair.split()) if pair else None)
    assert (report.added, report.duplicates, report.skipped, sum(term.forbidden for term in terms)) == counts
    assert (terms[-1].source, terms[-1].target) == last


def test_every_shared_glossary_is_in_the_table(shared):
    files = [*(shared / "formats").glob("tbx/*"), *(shared / "formats").glob("other/*glossary*")]
    assert {file.name for file in files} == {row[0].partition("/")[2] for row in REAL_FILES}
