import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.repair.masking import Masking, unmask
from backend.repair.segmenting import sentences
from nat_core.model.example import spell, symbols
from tests.backend.repair.conftest import EN_FR
from tests.backend.repair.test_guarantees import tagged
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.tags import retag, same_codes


def masking(source, match=None, pair=EN_FR):
    matches = [(*map(Segment.of, match), 0.8)] if match else []
    return Masking(Segment.of(source), matches, pair, lambda character: ord(character) < 0x2100)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(tagged(1), tagged(1) | st.text().map(Segment.of))
def test_a_masked_target_comes_back_whole(source, target):
    assert unmask(Masking(source, [], EN_FR, str.isascii).target(target)) == target


@settings(derandomize=True, max_examples=100, deadline=None)
@given(tagged(1))
def test_sentences_join_to_their_paragraph(paragraph):
    parts = [part for lead, sentence in sentences(paragraph, "en") for part in (lead, *sentence.parts)]
    assert Segment(tuple(parts)).native == paragraph.native


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Hi %1$s, {{user.name}}", [("code", "%1$s"), ("code", "{{user.name}}")]),
        ("<b>Go</b> to <path>", [("open", "<b>"), ("close", "</b>")]),
        ("See https://example.org/a?b=1.", [("literal", "https://example.org/a?b=1")]),
        ("Use ``x < 1`` or :func:`len`", [("literal", "``x < 1``"), ("literal", ":func:`len`")]),
        ("See :ref:`the guide <howto>`", [("literal", "<howto>")]),
        ("--dry-run on the 2nd x86 of 15Nm", [("literal", "--dry-run"), ("number", "15")]),
        ("Sa_ve 阀门", [("literal", "阀门")]),
        ("Ask Muñoz in Łódź or Québec", [("literal", "Muñoz"), ("literal", "Łódź")]),
        ("Dose in µg: 2.5 µg/kg, 5 mg", [("literal", "µg"), ("number", "2,5 µg/kg"), ("number", "5")]),
        (
            "From -25 to 25, UTF-8, 3-4",
            [("number", "-25"), ("number", "25"), ("number", "3"), ("number", "4")],
        ),
        ("Pay £5,000 or €3 million", [("number", "5\u202f000\u00a0£"), ("number", "3")]),
        ("By 05/11/2026 at 2:30 pm", [("number", "11/05/2026"), ("number", "14:30")]),
        ("By 5 March 2026 or May 1st", [("number", "5"), ("number", "2026")]),
        ("In forty-five (45) days", [("number", "quarante-cinq (45)")]),
        ("Sizes 1.5 | 2 | 2.5 | -3 | 4%", [("number", "1,5 | 2 | 2,5 | -3 | 4\u00a0%")]),
        ("Scope ........ 4", [("literal", "........"), ("number", "4")]),
    ],
)
def test_what_becomes_a_symbol(source, expected):
    assert [(symbol.kind, symbol.text) for symbol in symbols(masking(source).example.source)] == expected


@pytest.mark.parametrize(
    ("source", "match", "expected"),
    [
        ("15.5 Nm", ("12.5 Nm", "12,5 Nm"), "15,5 Nm"),
        ("15.5 Nm", ("12.5 Nm", "12.5 Nm"), "15.5 Nm"),
        ("15.5 Nm", ("12 Nm", "12 Nm"), "15,5 Nm"),
        ("125 Nm", ("12.5 Nm", "12,5 Nm"), "125 Nm"),
        ("2,400.75 kg", ("1,200.5 kg", "1\u00a0200,5 kg"), "2\u00a0400,75 kg"),
        ("2,400 kg", ("1,200 kg", "1200 kg"), "2400 kg"),
        ("2,400 kg", None, "2\u202f400 kg"),
        ("Added in 3.13", ("Added in 3.12", "Ajouté dans 3.12"), "Added in 3.13"),
        ("Needs Python 3.13 today", None, "Needs Python 3.13 today"),
        ("See section 4.2 below", None, "See section 4.2 below"),
        ("Host 10.0.0.1 takes 0.5", ("Host takes 1.5", "Il prend 1,5"), "Host 10.0.0.1 takes 0,5"),
    ],
)
def test_numbers_are_spelled_as_the_target_spells_them(source, match, expected):
    assert spell(masking(source, match).example.source) == expected


@pytest.mark.parametrize(
    ("source", "target", "values"),
    [
        ("From -25 to 25", "De 25 à −25", ["25", "−25"]),
        ("Pay €5 or £5", "Payez 5 livres ou 5 €", ["5 livres", "5 €"]),
        ("By 03/04/2025", "Le 4 mars 2025", ["4 mars 2025"]),
        ("By 4 March 2025", "Le 4 mars 2025", ["4", "2025"]),
        ("At 5 pm", "À 17 h", ["17 h"]),
        ("In thirty (30) days", "Sous trente (30) jours", ["trente (30)"]),
        ("In 30 days", "Sous trente (30) jours", ["30"]),
        ("Has 100 µg", "A 100 microgrammes", ["100 microgrammes"]),
        ("Sizes 100 200 300 1.5 2", "Tailles 100 200 300 1,5 2", ["100 200 300 1,5 2"]),
        ("Scope ..... of Muñoz", "Portée ........ de Muñoz", ["........", "Muñoz"]),
    ],
)
def test_a_target_has_the_symbols_of_its_source(source, target, values):
    example = masking(source, (source, target)).example
    shown = symbols(example.matches[0].target)
    assert [symbol.text for symbol in shown] == values
    assert {symbol.key for symbol in shown} == {symbol.key for symbol in symbols(example.source)}
    assert {s.text for s in shown if s.kind == "number"} <= {s.text for s in symbols(example.source)}


def test_more_numbers_than_the_model_has_slots_for_are_still_symbols():
    source = " and ".join(f"{number}.5 kg" for number in range(25))
    assert [symbol.text for symbol in symbols(masking(source).example.source)] == [
        f"{n},5" for n in range(25)
    ]


def test_numbers_follow_the_locales_of_the_pair():
    assert spell(masking("1.200,5 kg", pair=Pair("de", "en")).example.source) == "1,200.5 kg"


def pair(code_id, native, text):
    return Code(code_id, "open", f"<{native}>"), text, Code(code_id, "close", f"</{native}>")


def test_a_match_takes_the_tags_of_this_segment_by_their_markup_even_when_reordered():
    source = Segment((*pair("7", "i", "new"), " and ", *pair("8", "b", "red")))
    old_source = Segment((*pair("1", "b", "red"), " or ", *pair("2", "i", "old")))
    old_target = Segment((*pair("2", "i", "vieux"), " ou ", *pair("1", "b", "rouge")))
    assert retag(source, old_source, old_target)[1] == Segment(
        (*pair("7", "i", "vieux"), " ou ", *pair("8", "b", "rouge"))
    )


@pytest.mark.parametrize(
    ("source", "target", "same"),
    [
        ("%s of %d", "%s sur %d", True),
        ("%1 of %2", "%2 : %1", True),
        ("%s of %d", "%s sur %s", False),
        ("%s of %d", "%d de %s", False),
        ("<b><i>a</i></b>", "<b><i>a</b></i>", False),
    ],
)
def test_the_same_codes_are_nested_and_in_order(source, target, same):
    assert same_codes(Segment.of(source), Segment.of(target)) == same
