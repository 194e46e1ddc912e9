"""A memory answers the opposite pair with the same units."""

import shutil

import pytest

from tests.tm_store.samples import EN_FR
from tm_store.errors import UnknownPairError
from tm_store.memory.editing import delete_unit, edit_unit
from tm_store.memory.store import Store
from tm_store.search import section_index
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.unit import Context, original_language

FR_EN = EN_FR.opposite
CLOSE, FERMEZ = "Close the valve.", "Fermez la vanne."


def confirm(store, source, target, pair=EN_FR, memory="m", context=None):
    return store.confirm(memory, pair, Segment.of(source), Segment.of(target), context=context)


def found(store, text=FERMEZ, pair=FR_EN, memories=("m",), **options):
    matches = store.lookup(Segment.of(text), memories, pair, **options)
    return [(match.unit.target.text, match.score, match.unit.reversed) for match in matches]


def test_a_unit_comes_out_with_its_sides_and_their_codes_changed_over(store):
    source, target = (Segment((text, Code("1", "standalone", text))) for text in (CLOSE, FERMEZ))
    stored = store.confirm("m", Pair("en-US", "fr-CA"), source, target)
    (match,) = store.lookup(target, ["m"], FR_EN)
    unit = match.unit
    assert (unit.id, unit.pair, unit.source, unit.target) == (
        stored.id,
        Pair("fr-CA", "en-US"),
        target,
        source,
    )
    assert (match.score, original_language(unit)) == (100, "en-US")
    assert [*store.units("m", FR_EN)] == [store.match(target, unit.id, ["m"], FR_EN).unit] == [unit]
    assert [*store.units("m")] == [store.unit(unit.id)] == [stored]
    with pytest.raises(UnknownPairError):
        store.pairs("m", Pair("de", "en"))


def test_regions_of_one_language_are_reversed_too(store):
    confirm(store, "The color", "The colour", Pair("en-US", "en-GB"))
    assert found(store, "The colour", Pair("en-GB", "en-US")) == [("The color", 100, True)]


def test_a_forward_unit_wins_a_tie_and_hides_its_mirror_image(store):
    confirm(store, FERMEZ, "Shut the valve.", FR_EN, "second")
    confirm(store, CLOSE, FERMEZ)
    confirm(store, "Shut the valve.", FERMEZ)
    both = ("m", "second")
    assert found(store, memories=both) == [("Shut the valve.", 100, False), (CLOSE, 100, True)]
    held = store.concordance("vanne", both, FR_EN, "source")
    assert [(one.unit.target.text, one.unit.reversed) for one in held] == [
        ("Shut the valve.", False),
        (CLOSE, True),
    ]
    assert [run.text for run in held[1].source_runs if run.hit] == ["vanne"]
    assert store.concordance("vanne", both, FR_EN, "target") == []


def test_only_a_key_puts_a_reversed_unit_in_context_however_many_are_newer(store):
    confirm(store, "Open", "Ouvrir", context=Context("", "", "menu"))
    for number in range(5):
        confirm(store, f"Other {number}", "Ouvrir" if number % 2 else "ouvrir", context=Context("", ""))
    assert found(store, "Ouvrir", limit=1, context=Context(key="menu")) == [("Open", 101, True)]
    assert found(store, "Ouvrir", limit=1, context=Context("", "")) == [("Other 3", 100, True)]


def test_the_reversed_index_follows_edits_of_a_target_and_deletions(store):
    unit = confirm(store, CLOSE, FERMEZ)
    assert found(store) == [(CLOSE, 100, True)]
    edit_unit(store, unit.id, target=Segment.of("Coupez le robinet"))
    assert (found(store), found(store, "Coupez le robinet")) == ([], [(CLOSE, 100, True)])
    delete_unit(store, unit.id)
    assert found(store, "Coupez le robinet") == []


def test_the_reversed_index_is_lazy_is_saved_and_is_not_trusted_by_a_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(section_index, "_CHANGES_WORTH_SAVING", 1)
    path, folder = tmp_path / "own.db", tmp_path / "own.db-index"
    Store(f"sqlite:///{path}").close()
    shutil.copy(path, tmp_path / "earlier.db")
    with Store(f"sqlite:///{path}") as store:
        confirm(store, CLOSE, FERMEZ)
        store.prepare()
        assert [file.name for file in folder.iterdir()] == ["section-1.npz"]
        assert found(store)
    with Store(f"sqlite:///{path}") as store, monkeypatch.context() as patched:
        patched.setattr(section_index, "normalised_words", None)
        assert found(store) == [(CLOSE, 100, True)]
    shutil.copy(tmp_path / "earlier.db", path)
    with Store(f"sqlite:///{path}") as store:
        confirm(store, CLOSE, "Coupez le robinet")
        assert found(store, "Coupez le robinet") == [(CLOSE, 100, True)]
