import sqlite3
from contextlib import closing

import pytest

from tests.conftest import ROOT
from tests.tm_store.samples import EN_FR, bold, tmx, tu
from tm_store.errors import StoreError
from tm_store.memory import store as store_module
from tm_store.memory.editing import delete_memory, delete_unit, edit_unit, restore_unit, unit_record
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import MAX_CONTEXTS, Context

OPEN = Segment.of("Open the valve")


def confirm(store, target, author=None, key=None, pair=EN_FR):
    return store.confirm("m", pair, OPEN, Segment.of(target), author, key and Context(key=key))


def found(store, source=OPEN):
    return [match.unit.target.text for match in store.lookup(source, ["m"], EN_FR, min_score=90)]


def test_another_process_sees_each_edit_deletion_and_restoration(store, url):
    unit = confirm(store, "Ouvir", "Ann")
    with Store(url) as other:
        assert found(other) == ["Ouvir"]
        edited = edit_unit(store, unit.id, Segment.of("Shut it"), Segment.of("Fermer"), "Bob", unit.revision)
        assert (found(other), found(other, edited.source)) == ([], ["Fermer"])
        assert (edited.id, edited.author, edited.creator, edited.created) == (
            unit.id,
            "Bob",
            "Ann",
            unit.created,
        )
        delete_unit(store, unit.id, "Cy")
        assert found(other, edited.source) == []
        first = unit_record(store, unit.id).changes[-1]
        assert (first.before, first.after) == (unit.entry, edited.entry)
        assert restore_unit(store, unit.id, first.id, "Di").id == unit.id
        assert found(other) == ["Ouvir"]
    changes = unit_record(store, unit.id).changes
    assert [(c.action, c.author) for c in changes] == [("restore", "Di"), ("delete", "Cy"), ("edit", "Bob")]


def test_an_edit_that_makes_a_duplicate_merges_and_can_be_taken_back(store):
    right, wrong = confirm(store, "Ouvrir", key="menu"), confirm(store, "Ouvir", key="button")
    merged = edit_unit(store, wrong.id, target=right.target)
    assert (merged.id, [c.key for c in merged.contexts], found(store)) == (
        right.id,
        ["menu", "button"],
        ["Ouvrir"],
    )
    with pytest.raises(StoreError, match=f"merged into unit {right.id}"):
        edit_unit(store, wrong.id, target=OPEN)
    assert restore_unit(store, wrong.id).target == wrong.target


def test_a_refused_or_idle_edit_changes_nothing(store):
    stale = confirm(store, "Ouvir")
    unit = edit_unit(store, stale.id, target=Segment.of("Ouvrir"), author="Bob")
    for code, attempt in [
        ("conflict", lambda: edit_unit(store, unit.id, target=OPEN, revision=stale.revision)),
        ("conflict", lambda: delete_unit(store, unit.id, revision=stale.revision)),
        ("conflict", lambda: restore_unit(store, unit.id, revision=stale.revision)),
        ("bad_segment", lambda: edit_unit(store, unit.id, target=Segment.of(""))),
        ("bad_author", lambda: delete_unit(store, unit.id, "two\nlines")),
        ("unknown_change", lambda: restore_unit(store, unit.id, 99)),
        ("unknown_unit", lambda: delete_unit(store, 2**70)),
    ]:
        with pytest.raises(StoreError) as refusal:
            attempt()
        assert refusal.value.code == code
    assert edit_unit(store, unit.id, target=unit.target) == unit
    assert len(unit_record(store, unit.id).changes) == 1


def test_an_edit_keeps_properties_and_the_types_of_codes(store, write):
    import_files(store, [write("a.tmx", tmx(tu("a", 'b<ph x="1" type="lb"/>', 'tuid="7"')))], "m", None)
    (unit,) = store.units("m")
    edited = edit_unit(store, unit.id, target=Segment.from_wire(["c", unit.target.codes[0].to_wire()]))
    assert (edited.properties, edited.target.codes[0].type) == (unit.properties, "lb")


def test_confirming_again_adds_the_context_up_to_a_bound(store):
    for number in [*range(MAX_CONTEXTS + 2), 5]:
        unit = confirm(store, "Ouvrir", f"translator {number}", str(number))
    assert [int(context.key) for context in unit.contexts] == [2, 3, 4, *range(6, MAX_CONTEXTS + 2), 5]
    assert (unit.author, unit.creator) == ("translator 5", "translator 0")


def test_a_confirmed_wording_comes_first_though_another_region_held_it(store):
    regional = confirm(store, "Ouvrir", pair=Pair("en-US", "fr-FR"))
    confirm(store, "Ouvrez")
    assert confirm(store, "Ouvrir").id == regional.id
    assert found(store) == ["Ouvrir", "Ouvrez"]


def test_a_deleted_memory_leaves_nothing_to_one_of_the_same_name(store):
    unit = confirm(store, "Ouvrir")
    edit_unit(store, unit.id, target=Segment.of("Ouvrez"))
    assert (found(store), delete_memory(store, "m"), store.memories()) == (["Ouvrez"], 1, [])
    store.create_memory("m", EN_FR)
    confirm(store, "Ouvre")
    assert found(store) == ["Ouvre"]
    with pytest.raises(StoreError, match="no unit"):
        restore_unit(store, unit.id)


def test_a_search_pages_through_every_hit_once(store, write, monkeypatch):
    monkeypatch.setattr(store_module, "MAX_PAGE_UNITS", 4)
    rows = "".join(f"Valve {number}\t{'Été' if number % 3 else 'Ete'}\n" for number in range(20))
    import_files(store, [write("a.tsv", rows)], "m", EN_FR)
    sources, after = [], 0
    while after is not None:
        page = store_module.browse(store, "m", "éTÉ", after, limit=3)
        sources, after = sources + [unit.source.text for unit in page.units], page.next
    assert sources == [f"Valve {number}" for number in range(20) if number % 3]


def test_units_of_the_first_release_are_still_exact_matches_and_duplicates(tmp_path, write):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript((ROOT / "tests/fixtures/schema-0001.sql").read_text("utf-8"))
    with Store(f"sqlite:///{tmp_path / 'old.db'}") as store:
        plain, tagged = store.units("old")
        assert store.lookup(plain.source, ["old"], EN_FR)[0].score == 100
        again = write("a.tmx", tmx(tu('Open "it" 😀', "Ouvrez « ça »")))
        assert import_files(store, [again], "old", None).duplicates == 1
        assert store.confirm("old", EN_FR, bold("", "Close"), bold("", "Fermer")).id == tagged.id
        assert edit_unit(store, plain.id, target=Segment.of("Ouvrir")).creator == "Zoé"


def test_a_restored_unit_has_the_author_and_dates_that_it_had(store, write):
    signed = 'creationid="Ann" creationdate="20200101T000000Z" changeid="Bob" changedate="20210101T000000Z"'
    import_files(store, [write("a.tmx", tmx(tu("Open", "Ouvrir", signed)))], "m", None)
    (unit,) = store.units("m")
    assert (unit.author, unit.changed.year) == ("Bob", 2021)
    delete_unit(store, unit.id, "Cy")
    assert restore_unit(store, unit.id, author="Di").entry == unit.entry
    edit_unit(store, unit.id, target=OPEN, author="Cy")
    assert restore_unit(store, unit.id, author="Di").entry == unit.entry
    assert unit_record(store, unit.id).changes[0].author == "Di"
