import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.conftest import ROOT
from tests.tm_store.samples import EN_FR, bold
from tm_store.errors import StoreError
from tm_store.memory import store as store_module
from tm_store.memory.store import MemoryInfo, Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment


def confirm(store, source, target="cible", memory="m", pair=EN_FR):
    return store.confirm(memory, pair, Segment.of(source), Segment.of(target))


def lookup(store, source, memories=("m",), pair=EN_FR, **options):
    return store.lookup(Segment.of(source), memories, pair, **options)


def targets(matches):
    return [match.unit.target.text for match in matches]


def test_a_confirmed_unit_is_found_by_the_next_lookup_and_after_a_restart(store, url):
    store.create_memory("m", EN_FR)
    assert lookup(store, "Open the valve.") == []
    unit = store.confirm("m", EN_FR, Segment.of("Close the valve."), Segment.of("Fermez la vanne."), "Zoé")
    (match,) = lookup(store, "Open the valve.")
    assert (match.unit, match.similarity, match.score, match.penalties) == (unit, 0.75, 75, ())
    assert (unit.source.text, unit.target.text) == ("Close the valve.", "Fermez la vanne.")
    assert (unit.memory, unit.author, unit.changed) == ("m", "Zoé", None)
    with Store(url) as reopened:
        assert lookup(reopened, "Open the valve.") == [match]


def test_confirming_again_makes_a_unit_the_newest(store):
    first = confirm(store, "Open it", "Ouvrir")
    confirm(store, "Open it", "Ouvert")
    assert targets(lookup(store, "Open it")) == ["Ouvert", "Ouvrir"]
    assert confirm(store, "Open it", "Ouvrir").id == first.id
    assert targets(lookup(store, "Open it")) == ["Ouvrir", "Ouvert"]
    assert targets(lookup(store, "Open that", limit=1)) == ["Ouvrir"]


def test_an_identical_source_beats_any_number_of_newer_near_twins(store):
    confirm(store, "Open %s", "identical")
    for twin in ("open %s", "OPEN %s", "Open %d", "Open {0}", "Open  %s"):
        confirm(store, twin)
    assert [match.score for match in lookup(store, "Open %s")] == [100, 99, 99]
    assert targets(store.nearest(Segment.of("Open %s"), ["m"], EN_FR, 1, 0.4)) == ["identical"]


def test_lookups_go_by_score_and_nearest_by_similarity(store):
    confirm(store, "Open the %s", "case")
    confirm(store, "Open the %d", "case and placeholder")
    assert targets(lookup(store, "open the %s")) == ["case", "case and placeholder"]
    assert targets(lookup(store, "open the %s", min_score=99)) == ["case"]
    nearest = store.nearest(Segment.of("open the %s"), ["m"], EN_FR, 3, 0.4)
    assert targets(nearest) == ["case and placeholder", "case"]


def test_nearest_skips_excluded_units_even_identical_ones(store):
    units = [confirm(store, source, source) for source in ("a b c", "A b c", "a b d", "x y z")]
    source = Segment.of("a b c")
    assert targets(store.nearest(source, ["m"], EN_FR, 1, 0.4, {units[0].id})) == ["A b c"]
    assert targets(store.nearest(source, ["m"], EN_FR, 3, 0.4, {units[0].id, units[1].id})) == ["a b d"]


def test_codes_are_kept_and_match_exactly_under_other_ids(store):
    unit = store.confirm("m", EN_FR, bold("Open ", "it"), bold("Ouvrez-", "le"))
    assert store.unit(unit.id).target == bold("Ouvrez-", "le")
    assert store.lookup(bold("Open ", "it", id="9", native="i"), ["m"], EN_FR)[0].exact
    assert store.confirm("m", EN_FR, bold("Open ", "it", id="9"), bold("Ouvrez-", "le", id="9")).id == unit.id


def test_only_the_named_memories_are_searched(store):
    confirm(store, "Open", "ours")
    theirs = confirm(store, "Open", "theirs", memory="client")
    assert targets(lookup(store, "Open")) == ["ours"]
    assert targets(lookup(store, "Open", ["m", "client", "m"])) == ["ours", "theirs"]
    assert store.match(Segment.of("open"), theirs.id, ["client"], EN_FR).score == 99
    with pytest.raises(StoreError) as refusal:
        store.match(Segment.of("Open"), theirs.id, ["m"], EN_FR)
    assert refusal.value.code == "unknown_match"


def test_regions_fall_back_to_the_language_without_making_duplicates(store):
    regional = Pair.of("en_us", "FR-fr")
    unit = confirm(store, "Open", "Ouvrir", pair=regional)
    confirm(store, "Close", "Fermer")
    assert targets(lookup(store, "Open")) == ["Ouvrir"]
    assert targets(lookup(store, "Close", pair=regional)) == ["Fermer"]
    assert confirm(store, "Open", "Ouvrir").id == unit.id
    assert store.memories() == [MemoryInfo("m", (regional, EN_FR), 2)]


def test_errors_list_what_exists(store):
    confirm(store, "Open", memory="manuals")
    with pytest.raises(StoreError, match=r"'manual'.*manuals") as refusal:
        lookup(store, "Open", ["manual"])
    assert refusal.value.code == "unknown_memory"
    with pytest.raises(StoreError, match=r"en-de.*en-fr") as refusal:
        lookup(store, "Open", ["manuals"], Pair("en", "de"))
    assert refusal.value.code == "unknown_pair"


@pytest.mark.parametrize("unit_id", [0, -1, 99, 2**80])
def test_an_unknown_unit_is_refused(store, unit_id):
    with pytest.raises(StoreError, match="no unit"):
        store.unit(unit_id)


@pytest.mark.parametrize(
    ("memory", "source", "target", "author", "code"),
    [
        ("m", "Open", " ", None, "bad_segment"),
        ("m", "", "Ouvrir", None, "bad_segment"),
        ("m", "Open", "a" * 10_001, None, "segment_too_long"),
        ("m", "Open", "Ouvrir", "two\nlines", "bad_author"),
        ("", "Open", "Ouvrir", None, "bad_memory_name"),
        ("\ud800", "Open", "Ouvrir", None, "bad_memory_name"),
    ],
    ids=["blank target", "empty source", "long target", "author", "no name", "surrogate name"],
)
def test_a_refused_confirmation_leaves_nothing(store, memory, source, target, author, code):
    with pytest.raises(StoreError) as refusal:
        store.confirm(memory, EN_FR, Segment.of(source), Segment.of(target), author)
    assert (refusal.value.code, store.memories()) == (code, [])


def test_creating_a_memory_twice_changes_nothing(store):
    store.create_memory("m", EN_FR)
    store.create_memory("m", EN_FR)
    assert store.memories() == [MemoryInfo("m", (EN_FR,), 0)]


def test_units_come_in_id_order_across_pages(store, monkeypatch):
    monkeypatch.setattr(store_module, "_PAGE_UNITS", 2)
    for source in "abcdea":
        confirm(store, source)
        confirm(store, source, pair=Pair("en", "de"))
    assert [unit.source.text for unit in store.units("m", EN_FR)] == list("abcde")


def test_a_unit_written_by_another_process_is_found_by_the_next_lookup(store, url):
    confirm(store, "Close")
    assert lookup(store, "Open") == []
    script = (
        "import sys; from tm_store.memory.store import Store;"
        "from tm_store.text.languages import Pair; from tm_store.text.segment import Segment;"
        "Store(sys.argv[1]).confirm('m', Pair('en', 'fr'), Segment.of('Open'), Segment.of('Ouvrir'))"
    )
    subprocess.run([sys.executable, "-c", script, url], cwd=ROOT, check=True)
    assert targets(lookup(store, "Open")) == ["Ouvrir"]


@pytest.mark.parametrize("in_memory", [False, True])
def test_each_thread_finds_what_it_has_just_confirmed(url, in_memory):
    with Store("sqlite://" if in_memory else url) as store, ThreadPoolExecutor(6) as pool:

        def confirm_and_find(number):
            unit = confirm(store, f"Open valve {number}")
            return lookup(store, f"Open valve {number}")[0].unit == unit

        assert all(pool.map(confirm_and_find, range(48)))
        assert store.memories()[0].units == 48
