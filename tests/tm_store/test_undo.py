from itertools import permutations

import pytest

from tests.tm_store.samples import EN_FR
from tm_store import Pair, Segment, StoreError
from tm_store.editing import delete_unit, edit_unit
from tm_store.import_log import list_imports, undo_import
from tm_store.importing import import_files


@pytest.fixture
def load(store, write):
    def import_letters(letters, pair=EN_FR, memory="m"):
        path = write(f"{letters}.tsv", "".join(f"Valve {letter}\tVanne {letter}\n" for letter in letters))
        return import_files(store, [path], memory, pair).id

    return import_letters


def letters(store):
    return "".join(sorted(unit.source.text[-1] for unit in store.units("m"))) if store.memories() else None


def test_an_undo_removes_only_what_the_import_added(store, load):
    before = store.confirm("m", EN_FR, Segment.of("Valve a"), Segment.of("Vanne a"))
    wrong = load("abc")
    assert len(store.lookup(before.source, ["m"], EN_FR)) == 3
    assert undo_import(store, wrong).removed == 2
    assert [match.unit for match in store.lookup(before.source, ["m"], EN_FR)] == [before]
    (listed,) = list_imports(store, "m")
    assert (listed.files, listed.added, listed.duplicates, bool(listed.undone)) == (("abc.tsv",), 2, 1, True)
    with pytest.raises(StoreError, match="already been undone"):
        undo_import(store, wrong)


def test_units_that_were_confirmed_or_edited_since_stay(store, load):
    wrong = load("abcd")
    confirmed, edited, deleted, _ = store.units("m")
    store.confirm("m", EN_FR, confirmed.source, confirmed.target)
    edit_unit(store, edited.id, target=Segment.of("Robinet b"))
    delete_unit(store, deleted.id)
    later = load("a")
    undoing = undo_import(store, wrong)
    assert (undoing.removed, undoing.touched, undoing.memory_deleted) == (1, 2, False)
    assert "Kept 2 that someone has confirmed or edited" in undoing.message
    assert (undo_import(store, later).removed, letters(store)) == (0, "ab")


def test_undoing_in_any_order_leaves_what_the_other_imports_hold(store, load):
    for order in permutations(["abc", "bcd", "ac"]):
        ids = {file: load(file) for file in ["abc", "bcd", "ac"]}
        for file in order:
            undo_import(store, ids.pop(file))
            assert letters(store) == ("".join(sorted(set("".join(ids)))) or None)


def test_the_report_names_the_later_import_that_keeps_units(store, load):
    first, second = load("abc"), load("ab", Pair("en-US", "fr-FR"))
    undoing = undo_import(store, first)
    assert (undoing.removed, undoing.shared, undoing.shared_with) == (1, 2, (second,))


def test_a_pair_that_the_import_brought_goes_but_one_that_was_asked_for_stays(store, load):
    store.create_memory("m", EN_FR)
    for wrong in load("a"), load("b", Pair("en", "de")):
        undo_import(store, wrong)
    assert store.pairs("m") == [EN_FR]
