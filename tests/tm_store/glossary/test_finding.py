import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tm_store.samples import EN_FR, bold, seeded
from tm_store.formats.base import ReadOptions
from tm_store.glossary.importing import import_glossary, undo_import
from tm_store.glossary.store import Glossaries
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.term import TermEntry
from tm_store.text.term_matching import Wording, opening


def found(glossaries, text, names=("g",), pair=EN_FR):
    hits = glossaries.find(Segment.of(text), names, pair)
    return [(hit.words, [term.target for term in hit.allowed]) for hit in hits]


@pytest.mark.parametrize(
    ("language", "term", "text", "words"),
    [
        ("en", "car", "Cars, a CAR's door", ["Cars", "CAR"]),
        ("en", "car", "carry scar card cares cared caring car_id", []),
        ("en", "battery pack", "Batteries  packs; battery, pack", ["Batteries  packs"]),
        ("en", "stop", "stopped stopping stopper", ["stopped", "stopping"]),
        ("en", "close", "closed closing closet closer", ["closed", "closing"]),
        ("en", "fee", "feed fees", ["fees"]),
        ("en", "IT", "it is IT", ["IT"]),
        ("en", "CPU", "two CPUs", ["CPUs"]),
        ("en", "VALVE", "a valve", ["valve"]),
        ("en", "e-mail", "e mail, E‑mails, e - mail", ["e mail", "E‑mails"]),
        ("en", "C++", "C, C++", ["C++"]),
        ("en", "name", "{name} %(name)s https://a.example/name &Name", ["Name"]),
        ("fr", "clé d'accès", "les cle\u0301s d’accès", ["cle\u0301s d’accès"]),
        ("fr", "vanne", "vannerie", []),
        ("fr", "signal actif", "signaux actifs", ["signaux actifs"]),
        ("de", "Straße", "STRASSEN", ["STRASSEN"]),
        ("ru", "красный клапан", "красного клапана", ["красного клапана"]),
        ("fi", "venttiili", "venttiilin", ["venttiilin"]),
        ("hi", "कम", "कमी कम", ["कम"]),
        ("zh", "阀门", "关闭阀门。USB阀门", ["阀门", "阀门"]),
        ("ja", "USBポート", "このUSBポートに", ["USBポート"]),
        ("th", "วาล์ว", "ปิดวาล์วนี้", ["วาล์ว"]),
        ("ko", "밸브", "밸브를 닫으십시오", ["밸브"]),
    ],
)
def test_a_term_is_found_in_its_forms_and_nowhere_else(language, term, text, words):
    wording = Wording(Segment.of(text), language)
    assert [wording.written(place) for place in wording.places(term)] == words
    assert not words or opening(term) in wording.openings()


def test_formatting_does_not_part_words_but_a_lone_code_does():
    assert Wording(bold("safety ", "V", "alve"), "en").has("safety valve")
    assert Wording(Segment(("one", Code("1", "standalone", "<br/>"), "valve")), "en").has("valve")


phrases = st.lists(
    st.sampled_from(["fly", "flies", "use", "using", "a", "A1", "阀", "%s", "-", "."]), min_size=1
)


@seeded
@given(words=phrases, cuts=st.tuples(st.integers(0, 5), st.integers(1, 6)), base=st.booleans())
def test_the_index_misses_no_term_that_a_scan_finds(words, cuts, base):
    text = Wording(Segment.of(" ".join(words)), "en")
    term = " ".join(words[cuts[0] % len(words) :][: cuts[1]])
    term = term.replace("flies", "fly").replace("using", "use") if base else term
    assert any(text.places(term))
    assert opening(term) in text.openings()


def test_the_longest_term_wins_and_another_process_finds_it_at_once(store, url):
    glossaries = Glossaries(store)
    for source, target in (
        ("valve", "vanne"),
        ("valve", "robinet"),
        ("set", "régler"),
        ("setting", "réglage"),
    ):
        glossaries.add("g", EN_FR, TermEntry(source, target))
    with Store(url) as other:
        text, valve = "Valve setting of safety valves", ["vanne", "robinet"]
        assert found(Glossaries(other), text) == [
            ("Valve", valve),
            ("setting", ["réglage"]),
            ("valves", valve),
        ]
        glossaries.add("g", EN_FR, TermEntry("safety valve", "soupape"))
        assert found(Glossaries(other), text)[2:] == [("safety valves", ["soupape"])]


def test_regions_stand_in_for_each_other_and_scripts_do_not(store):
    glossaries = Glossaries(store)
    for language, target in (("fr-FR", "e-mail"), ("fr-CA", "courriel"), ("zh-TW", "電郵")):
        glossaries.add("g", Pair("en-US", language), TermEntry("email", target))
    for language, targets in (("fr-CA", ["courriel"]), ("fr", ["e-mail", "courriel"]), ("zh-Hant", ["電郵"])):
        assert found(glossaries, "email", pair=Pair("en", language)) == [("email", targets)]
    assert found(glossaries, "email", pair=Pair("en", "zh-CN")) == []


def test_the_first_glossary_and_then_the_later_entry_settles_a_contradiction(store):
    glossaries = Glossaries(store)
    for name, forbidden in (("g", False), ("g", True), ("h", False)):
        glossaries.add(name, EN_FR, TermEntry("valve", "vanne", forbidden))
    assert found(glossaries, "valve", ["g", "h"]) == [("valve", [])]
    assert found(glossaries, "valve", ["h", "g"]) == [("valve", ["vanne"])]


def test_an_import_is_undone_and_a_glossary_deleted(store, write):
    glossaries = Glossaries(store)
    report = import_glossary(glossaries, [write("a.csv", "nut,écrou")] * 2, "g", ReadOptions(EN_FR))
    assert found(glossaries, "nuts") == [("nuts", ["écrou"])]
    undo_import(glossaries, report.id)
    assert found(glossaries, "nuts") == []
    glossaries.delete("g")
    assert glossaries.all() == []


def test_a_duplicate_adds_only_its_note(store):
    glossaries = Glossaries(store)
    for pair, note in ((EN_FR, "plumbing"), (Pair("en", "fr-CA"), "engines"), (EN_FR, "plumbing")):
        glossaries.add("g", pair, TermEntry("valve", "vanne", note=note))
    assert [term.note for term in glossaries.terms("g")] == ["plumbing\nengines"]
