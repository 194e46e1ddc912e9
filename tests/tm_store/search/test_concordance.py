import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tm_store.samples import EN_FR, add_units, bold, seeded
from tm_store.errors import StoreError
from tm_store.search.concordance import Phrase, Run
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Entry

# What is typed, the text that it finds, and a lookalike that it must not.
SEARCHES = [
    ("100%", "100%", "1000"),
    ("a_b", "A_B", "axb"),
    ("C:\\tmp", "c:\\tmp", "c:tmp"),
    ("[y]*?", "[y]*?", "yyy"),
    ("^(z|$", "^(Z|$", "z"),
    ('"q"; --', '"q"; --', "q; --"),
    ("ÉTÉ", "été", "ete"),
    ("forêt", "FORE\u0302T", "foret"),
    ("cre\u0300me", "Crème", "crême"),
    ("cafe", "Cafe", "cafe\u0301"),
    ("12 Nm", "12\u202fNm", "12Nm"),
    ("fin\xa0:", "fin \n:", "fin x :"),
    ("l'eau", "L’eau", "leau"),
    ("peut-on", "peut\u2011on", "peut,on"),
    ("STRASSE", "Straße", "Strase"),
    ("maß", "MASS", "mas"),
    ("клапан", "КЛАПАН", "клапон"),
    ("οδός", "ΟΔΌΣ", "οδόν"),
    ("izmir", "İzmir", "azmir"),
    ("việt", "Viê\u0323t", "viêt"),
    ("밸브", unicodedata.normalize("NFD", "밸브"), "밸크"),
    ("阀门", "阀门", "阀的门"),
    ("🔧", "🔧", "🔨"),
]


def add(store, memory, *sides, pair=EN_FR):
    with store.writing(memory) as writer:
        add_units(writer, [Entry(pair, Segment.of(source), Segment.of(target)) for source, target in sides])


def test_text_is_literal_and_found_in_any_of_its_spellings(store):
    add(store, "m", *(("source", f"<{text}>") for _, *texts in SEARCHES for text in texts))
    for typed, spelled, _ in SEARCHES:
        found = [occurrence.target_runs for occurrence in store.concordance(typed, ["m"], EN_FR)]
        assert found == [(Run("<", False), Run(spelled, True), Run(">", False))], typed


def test_sides_priorities_and_limits(store):
    add(store, "a", ("The table", "Le tableau"), ("A chart", "Une table"), ("Table, table", "Tables"))
    add(store, "b", ("Table", "Bureau"))
    add(store, "b", ("Table", "Tisch"), pair=Pair("en", "de"))

    def targets(memories, pair=EN_FR, **options):
        return [each.unit.target.text for each in store.concordance("table", memories, pair, **options)]

    assert targets(["b", "a"]) == ["Bureau", "Tables", "Une table", "Le tableau"]
    assert targets(["a", "b"], side="source") == ["Tables", "Le tableau", "Bureau"]
    assert targets(["a", "b"], side="target", limit=2) == ["Tables", "Une table"]
    assert targets(["b"], None) == ["Bureau", "Tisch"]
    (first,) = store.concordance("table", ["a"], side="source", limit=1)
    assert first.source_runs == (Run("Table", True), Run(", ", False), Run("table", True))
    assert [(run.text, run.hit) for run in first.target_runs] == [("Tables", False)]


def test_a_phrase_is_found_across_inline_codes_and_not_in_their_markup(store):
    store.confirm("m", EN_FR, bold("Open the ", "valve", native="strong"), Segment.of("Ouvrez"))
    assert len(store.concordance("the valve", ["m"])) == 1
    assert store.concordance("strong", ["m"]) == []


@pytest.mark.parametrize("text", ["", " \n", "a" * 1001, "a\x00", "\ud800"], ids=lambda text: ascii(text[:3]))
def test_what_cannot_be_searched_for_is_refused(text):
    with pytest.raises(StoreError, match="to search for"):
        Phrase(text)


def test_the_database_sifts_out_no_unit_that_holds_the_phrase(store):
    signs = "sSßiİé\u0301e '’-]^[*?\\%_я"
    texts = [f"{a}{b}{c}." for a in signs for b in signs for c in "s]é"]
    add(store, "m", *((text, "x") for text in texts))

    @seeded
    @given(st.text(signs, min_size=1, max_size=3).filter(str.strip))
    def check(typed):
        found = store.concordance(typed, ["m"], side="source", limit=len(texts))
        assert {each.unit.source.text for each in found} == set(filter(Phrase(typed).is_in, texts))

    check()
