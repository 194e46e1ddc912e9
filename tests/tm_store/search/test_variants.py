"""Segments that differ only in tags, access keys, numbers, dates, case or a last sign score 95 to 99."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tm_store.samples import EN_FR, add_units, bold, seeded
from tm_store.memory.editing import delete_unit
from tm_store.memory.store import Store
from tm_store.search import index, pools
from tm_store.search.query import rank
from tm_store.search.scoring import score_units
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.skeleton import skeleton
from tm_store.text.tokens import similarity
from tm_store.text.unit import Entry

BREAK = Code("9", "standalone", "<br/>")
VARIANTS = [
    ("en", bold("", "Cancel"), "Cancel", "tags"),
    ("en", bold("Can", "cel"), "Cancel", "tags"),
    ("en", "<p>We sell pumps.</p>", "We sell pumps.", "tags"),
    ("en", "<p>One</p><p>two</p>", "One two", "tags"),
    ("en", Segment(("One", BREAK, "two")), "One two", "tags"),
    ("en", Segment(("Can", BREAK, "cel")), "Cancel", "tags"),
    ("en", Segment((*[BREAK] * 200, "Stop")), "Stop", "tags"),
    ("en", "Ca&ncel", "Cancel", "access_key"),
    ("en", "Print pre_view", "&Print preview", "access_key"),
    ("en", "Sa~ve & close", "~Save & close", "access_key"),
    ("en", "&Open file_name", "Open file_name", "access_key"),
    ("ja", "開く(&O)...", "開く", "access_key punctuation"),
    ("en", "Loading…", "Loading...", "punctuation"),
    ("en", "Don’t say “stop.”", 'Don\'t say "stop"', "punctuation"),
    ("fr", "Continuer\u00a0?", "Continuer", "punctuation"),
    ("es", "¿Guardar?", "Guardar", "punctuation"),
    ("zh", "保存。", "保存", "punctuation"),
    ("ar", "حفظ؟", "حفظ", "punctuation"),
    ("hi", "खोलें।", "खोलें", "punctuation"),
    ("en", "\u200eCancel", "Cancel", "spacing"),
    ("en", " Cancel ", "Cancel", "spacing"),
    ("tr", "KAPALI", "Kapalı", "case"),
    ("tr", "İptal", "iptal", "case"),
    ("el", "ΑΚΥΡΩΣΗ", "Ακύρωση", "case"),
    ("en", "-1,250.5 mg", "7 mg", "numbers"),
    ("en", "The 2nd floor", "The 11th floor", "numbers"),
    ("en", "4711", "12", "numbers"),
    ("fr", "1 250,5 €", "3 €", "numbers"),
    ("ar", "صفحة ١٢", "صفحة ٣", "numbers"),
    ("zh", "第12页", "第3页", "numbers"),
    ("en", "From 3 March 2025 to 1 April 2025.", "From 12 June 2024 to 30 September 2026.", "dates"),
    ("en", "Due Monday, March 3rd, 2025", "Due 05/11/2026", "dates"),
    ("en", "Open at 9:30 am", "Open at 2 pm", "dates"),
    ("de", "Stand: 3. März 2025", "Stand: 12.10.2024", "dates"),
    ("fr", "Le 1er août 2025", "Le 12 février 2024", "dates"),
    ("es", "El 3 de marzo de 2025", "El 12 de julio de 2024", "dates"),
    ("ru", "До 3 марта 2025 г.", "До 12 июня 2024 г.", "dates"),
    ("ja", "2025年3月3日まで", "12月1日まで", "dates"),
    (
        "en",
        bold("PA&Y ", "5 by 3 May 2025!"),
        "Pay 70 by 1 June 2024",
        "case numbers dates access_key punctuation tags",
    ),
]
OTHERS = [
    ("en", "The therapist", "The the rapist"),
    ("en", "Delete %s", "Delete"),
    ("en", "Chapter 1", "Chapter"),
    ("en", "Take 5 mg", "Take 5 µg"),
    ("en", "Pay €5", "Pay £5"),
    ("en", "Keep < 5", "Keep > 5"),
    ("en", "You may 3 times", "You march 3 times"),
    ("en", "max_line_length", "maxlinelength"),
    ("en", "No, go", "No go"),
    ("en", "?", "."),
    ("tr", "sık", "sik"),
    ("el", "πότε", "ποτέ"),
]


def segment(text):
    return Segment.of(text) if isinstance(text, str) else text


def fill(store, sources, pair=EN_FR, memory="m"):
    with store.writing(memory) as writer:
        add_units(
            writer, [Entry(pair, segment(one), Segment.of(f"{memory}{at}")) for at, one in enumerate(sources)]
        )


@pytest.fixture(scope="module")
def scratch():
    with Store("sqlite://") as store:
        yield store


@pytest.mark.parametrize(("language", "one", "other", "penalties"), VARIANTS)
def test_a_variant_is_found_either_way_round_with_its_penalties(
    scratch, request, language, one, other, penalties
):
    pair = Pair(language, "sv")
    for way, (asked, stored) in enumerate(((one, other), (other, one))):
        memory = f"{request.node.name[-190:]}{way}"
        fill(scratch, [stored], pair, memory)
        (match,) = scratch.lookup(segment(asked), [memory], pair, min_score=95)
        assert (match.exact, set(match.penalties)) == (False, set(penalties.split()))
        assert match.similarity == similarity(segment(asked), segment(stored))


@pytest.mark.parametrize(("language", "asked", "stored"), OTHERS)
def test_other_words_and_signs_make_no_variant(scratch, request, language, asked, stored):
    pair, memory = Pair(language, "sv"), request.node.name
    fill(scratch, [stored], pair, memory)
    assert scratch.lookup(segment(asked), [memory], pair, min_score=95) == []


def test_a_variant_is_found_behind_more_similar_units_and_in_reverse(store):
    fill(
        store,
        [
            "Log in",
            *(f"<b>Log {word}</b>" for word in "abcdefghi"),
            *(f"<b>Login</b>{'!' * n}" for n in range(9)),
        ],
    )
    (best,) = store.lookup(Segment.of("<b>Log in</b>"), ["m"], EN_FR, limit=1)
    assert (best.unit.source.text, best.score) == ("Log in", 98)
    (best,) = store.lookup(Segment.of("<i>M4</i>."), ["m"], EN_FR.opposite, limit=1)
    assert (best.unit.source.text, best.score, best.unit.reversed) == ("m4", 96, True)


def test_a_placeholder_for_a_code_is_nearer_than_no_code(store):
    fill(store, ["Delete %s", "Delete"])
    assert store.lookup(Segment(("Delete ", BREAK)), ["m"], EN_FR)[0].unit.source.text == "Delete %s"


@seeded
@given(st.text("aAéßİıЯ ,.!?-"))
def test_the_short_cut_for_plain_words_changes_no_skeleton(text):
    assert skeleton(Segment.of(text), "en") == skeleton(Segment((text, BREAK)), "en")


@pytest.mark.parametrize("memories", [1, 6], ids=["one memory", "a pool"])
def test_a_look_up_equals_a_full_scan_as_the_memories_change(monkeypatch, memories):
    monkeypatch.setattr(index, "_FIRST_BLOCK", 1)
    monkeypatch.setattr(pools, "_SMALL_UNITS", 100)
    chance, names = random.Random(0), [*"abcdef"][:memories]

    def sentence():
        words = chance.choices(["go", "Go", "&go", "on", "1", "2", "<br>"], k=chance.randint(1, 4))
        return Segment.of(" ".join(words) + chance.choice(["", ".", "!"]))

    def order(match):
        return rank(match.exact, match.variant, match.similarity), match.unit.memory, -match.unit.revision

    with Store("sqlite://") as store:
        for name in names:
            fill(store, [sentence() for _ in range(150 if name == "a" else 20)], memory=name)
        for step in range(24):
            asked = sentence()
            scanned = score_units(asked, [unit for name in names for unit in store.units(name)])
            expected = sorted((m for m in scanned if m.variant or m.similarity >= 0.4), key=order)[:3]
            assert store.nearest(asked, names, EN_FR, 3, 0.4) == expected
            if step % 8 == 3 and expected:
                delete_unit(store, expected[0].unit.id)
                store.confirm(chance.choice(names), EN_FR, sentence(), Segment.of(f"new{step}"))
