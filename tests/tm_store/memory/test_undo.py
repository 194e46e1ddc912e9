from dataclasses import replace
from itertools import permutations

import pytest

from tests.tm_store.documents.test_store import add
from tests.tm_store.samples import EN_FR
from tm_store.documents.editing import Save
from tm_store.documents.store import Documents
from tm_store.errors import StoreError
from tm_store.memory.editing import delete_unit, edit_unit, restore_unit
from tm_store.memory.import_log import MemoryImports
from tm_store.memory.importing import import_files
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment


@pytest.fixture
def load(store, write):
    def import_letters(letters, pair=EN_FR, memory="m"):
        path = write(f"{letters}.tsv", "".join(f"Valve {letter}\tVanne {letter}\n" for letter in letters))
        return import_files(store, [path], memory, pair).id

    return import_letters


def letters(store):
    return "".join(sorted(unit.source.text[-1] for unit in store.units("m")))


def test_an_undo_removes_only_what_the_import_added(store, load):
    before = store.confirm("m", EN_FR, Segment.of("Valve a"), Segment.of("Vanne a"))
    wrong = load("abc")
    assert len(store.lookup(before.source, ["m"], EN_FR)) == 3
    assert MemoryImports(store).undo(wrong).removed == 2
    assert [match.unit for match in store.lookup(before.source, ["m"], EN_FR)] == [before]
    (listed,) = MemoryImports(store).all("m")
    assert (listed.files, listed.added, listed.duplicates, bool(listed.undone)) == (("abc.tsv",), 2, 1, True)
    with pytest.raises(StoreError, match="already been undone"):
        MemoryImports(store).undo(wrong)


def test_units_that_were_confirmed_or_edited_since_stay(store, load):
    wrong = load("abcd")
    confirmed, edited, deleted, _ = store.units("m")
    store.confirm("m", EN_FR, confirmed.source, confirmed.target)
    edit_unit(store, edited.id, target=Segment.of("Robinet b"))
    delete_unit(store, deleted.id)
    later = load("a")
    undoing = MemoryImports(store).undo(wrong)
    assert (undoing.removed, undoing.touched) == (1, 2)
    assert "Kept 2 that someone has confirmed or edited" in undoing.message
    assert (MemoryImports(store).undo(later).removed, letters(store)) == (0, "ab")


def test_a_unit_stays_while_a_confirmed_row_holds_it(store, load):
    documents, wrong = Documents(store), load("abc", memory="tm")
    job = add(documents, "Valve a", "Valve b")
    for position, target in ((0, "Vanne a"), (1, "Vanne b"), (1, "Robinet b")):
        documents.confirm(job, Save(position, documents.row(job, position).version, Segment.of(target)))
    undoing = MemoryImports(store).undo(wrong)
    assert (undoing.removed, undoing.touched) == (2, 1)
    assert [unit.target.text for unit in store.units("tm")] == ["Vanne a", "Robinet b"]


def test_undoing_in_any_order_leaves_what_the_other_imports_hold(store, load):
    for order in permutations(["abc", "bcd", "ac"]):
        ids = {file: load(file) for file in ["abc", "bcd", "ac"]}
        for file in order:
            before, plan = letters(store), MemoryImports(store).plan_undo(ids[file])
            assert MemoryImports(store).undo(ids.pop(file)) == replace(plan, done=True)
            assert letters(store) == "".join(sorted(set("".join(ids))))
            assert plan.removed == len(before) - len(letters(store))


def test_the_report_names_the_later_import_that_keeps_units(store, load):
    first, second = load("abc"), load("ab", Pair("en-US", "fr-FR"))
    undoing = MemoryImports(store).undo(first)
    assert (undoing.removed, undoing.shared, undoing.shared_with) == (1, 2, (second,))


def test_a_pair_that_the_import_brought_goes_but_one_that_was_asked_for_stays(store, load):
    store.create_memory("m", EN_FR)
    for wrong in load("a"), load("b", Pair("en", "de")):
        MemoryImports(store).undo(wrong)
    assert store.pairs("m") == [EN_FR]


def test_undoing_both_imports_of_one_file_says_so_and_keeps_the_memory_and_its_history(store, load):
    first, second = load("abc"), load("abc")
    deleted = next(iter(store.units("m")))
    delete_unit(store, deleted.id)
    assert MemoryImports(store).plan_undo(first).message == (
        f"This removes 0 units from m. It keeps 2 that a later import holds too (import {second})."
    )
    MemoryImports(store).undo(first)
    assert MemoryImports(store).plan_undo(second).message == "This removes 2 units from m."
    assert MemoryImports(store).undo(second).message == "Removed 2 units from m."
    assert (letters(store), len(MemoryImports(store).all("m"))) == ("", 2)
    assert restore_unit(store, deleted.id).target == deleted.target


def test_an_emptied_pair_goes_as_stated_unless_it_has_a_history(store, load):
    load("a")
    german, spanish = load("b", Pair("en", "de")), load("c", Pair("en", "es"))
    delete_unit(store, [*store.units("m")][-1].id)
    assert "en-de goes too" in MemoryImports(store).plan_undo(german).message
    assert [MemoryImports(store).undo(one).pairs_removed for one in (german, spanish)] == [
        (Pair("en", "de"),),
        (),
    ]
    assert store.pairs("m") == [EN_FR, Pair("en", "es")]


def test_an_undo_that_would_remove_more_than_was_stated_is_refused(store, load):
    first, second = load("abc"), load("abc")
    stated = MemoryImports(store).plan_undo(second).removed
    MemoryImports(store).undo(first)
    with pytest.raises(StoreError, match="would now remove 3 units, not 0"):
        MemoryImports(store).undo(second, stated)
    assert letters(store) == "abc"
