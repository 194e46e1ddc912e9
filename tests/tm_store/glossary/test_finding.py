from tests.tm_store.samples import EN_FR
from tm_store.formats.base import ReadOptions
from tm_store.glossary.importing import GlossaryImports, import_glossary
from tm_store.glossary.store import Glossaries
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term import TermEntry


def found(glossaries, text, names=("g",), pair=EN_FR):
    hits = glossaries.find(Segment.of(text), names, pair)
    return [(hit.words, [term.target for term in hit.allowed]) for hit in hits]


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
    GlossaryImports(glossaries.database).undo(report.id)
    assert found(glossaries, "nuts") == []
    glossaries.delete("g")
    assert glossaries.all() == []


def test_a_duplicate_adds_only_its_note(store):
    glossaries = Glossaries(store)
    for pair, note in ((EN_FR, "plumbing"), (Pair("en", "fr-CA"), "engines"), (EN_FR, "plumbing")):
        glossaries.add("g", pair, TermEntry("valve", "vanne", note=note))
    assert [term.note for term in glossaries.terms("g")] == ["plumbing\nengines"]
