"""A memory's lexicon is derived data: it follows every write, and knows only the memories that are named."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import leases
from tests.leases import EN_ES
from tm_store.alignment import builder, layers, section_lexicon
from tm_store.alignment.words import segment_of, words_of
from tm_store.memory.editing import delete_memory, delete_unit, edit_unit
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.tags import TextTag


def translation(store, phrase, memories=("leases",), pair=EN_ES, patient=True):
    words = words_of(Segment.of(f" {phrase}"))
    found = store.lexicon(memories, pair, patient).fragments(words, [(0, len(words))])
    return next(("".join(some[0].words).strip() for some in found.values()), None)


def confirm(store, source, target, memory="leases"):
    return store.confirm(memory, EN_ES, Segment.of(source), Segment.of(target))


@pytest.fixture
def leased(url, tmp_path):
    with Store(url, index_folder=tmp_path / "index") as store:
        leases.import_into(store, tmp_path)
        yield store


def saved(tmp_path):
    return sorted((tmp_path / "index").glob("lexicon-*"))


@pytest.mark.parametrize("phrase", ["the monthly rent", "the water bill", "the insurance policy"])
def test_phrases_are_recalled_in_both_directions(leased, phrase):
    assert translation(leased, phrase) == leases.THINGS[phrase]
    assert translation(leased, leases.THINGS[phrase], pair=Pair("es", "en")) == phrase


def test_a_fragment_takes_the_numbers_of_the_query(leased):
    assert translation(leased, "within 45 days") == "en un plazo de 45 días"


def test_a_confirm_an_edit_and_a_deletion_count_at_once(leased):
    assert translation(leased, "the boiler") is None
    unit = confirm(
        leased, "The tenant shall inspect the boiler.", "El arrendatario inspeccionará la caldera."
    )
    assert translation(leased, "the boiler", patient=False) == "la caldera"
    edit_unit(leased, unit.id, None, Segment.of("El arrendatario inspeccionará la estufa."), None, None)
    assert translation(leased, "the boiler", patient=False) == "la estufa"
    delete_unit(leased, unit.id, None, None)
    assert translation(leased, "the boiler", patient=False) is None


def test_only_the_named_memories_are_read(leased):
    confirm(leased, "the boiler", "la caldera", "other client")
    assert translation(leased, "the boiler", ["leases", "other client"]) == "la caldera"
    assert translation(leased, "the boiler") is None
    assert translation(leased, "the monthly rent", ["other client"]) is None


def test_it_is_saved_and_not_aligned_again(leased, url, tmp_path, monkeypatch):
    translation(leased, "the inventory")
    assert len(saved(tmp_path)) == 1
    monkeypatch.setattr(layers, "_aligned", None)
    with Store(url, index_folder=tmp_path / "index") as again:
        assert translation(again, "the inventory") == "el inventario"


def test_a_damaged_file_is_built_again(leased, url, tmp_path):
    translation(leased, "the inventory")
    (path,) = saved(tmp_path)
    path.write_bytes(path.read_bytes()[:500])
    with Store(url, index_folder=tmp_path / "index") as again:
        assert translation(again, "the inventory") == "el inventario"


def test_a_deleted_memory_leaves_no_words_on_the_disk(leased, tmp_path):
    translation(leased, "the inventory")
    delete_memory(leased, "leases")
    assert saved(tmp_path) == []


def test_a_request_never_waits_for_it(leased, monkeypatch):
    monkeypatch.setattr(section_lexicon.SectionLexicon, "_work", lambda _: None)
    assert translation(leased, "the inventory", patient=False) == "el inventario"


def test_a_large_memory_is_aligned_by_a_process_of_its_own(leased, url, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(section_lexicon, "IN_THREAD", 50)
    monkeypatch.setattr(builder, "start", lambda *asked, real=builder.start: started.append(real(*asked)))
    leased.prepare_lexicons(["leases"], staying=False)
    assert [process.wait() for process in started] == [0]
    monkeypatch.setattr(layers, "_aligned", None)
    assert translation(leased, "the inventory") == "el inventario"


PARTS = st.sampled_from(
    [
        *"a é阀 '1,\n\u00a0",
        "%s",
        "<b>",
        "</b>",
        "l'eau",
        Code("1", "standalone", ""),
        TextTag("#", "standalone", "#"),
    ]
)


@settings(derandomize=True, max_examples=300)
@given(st.lists(PARTS, max_size=8))
def test_words_join_to_their_segment(parts):
    segment = Segment(tuple(parts))
    assert segment_of(words_of(segment)) == segment
