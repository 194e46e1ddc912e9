from hypothesis import example, given, settings
from hypothesis import strategies as st

from nat_core.model.backbone.loading import load_backbone
from nat_core.model.encoding import Formatter, Mark
from nat_core.model.example import Match, Symbol
from nat_core.model.vocabulary import Vocabulary
from tests import tiny

ANY_TEXT = st.text(st.characters() | st.sampled_from(" \n\t\u00a0\u202f▁<`…œÀé'’aet"))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(ANY_TEXT)
@example("  « Déjà\u00a0vu… » ▁ </s> <unk> <extra_id_0>\r\n阀门 👩‍🔧 ﬁ\x00\ud800 ")
def test_any_text_comes_back_whole(vocabulary, text):
    tokens = vocabulary.encode((text,))
    assert "".join(token.text for token in tokens) == text
    assert all(token.id in vocabulary.pieces or token.id == vocabulary.unknown for token in tokens)


def test_marian_is_lossless_on_both_sides():
    vocabulary, text = Vocabulary(load_backbone(str(tiny.marian())).subwords), "Ouvrez\u00a0the  vanne… 阀"
    for side in ("source", "target"):
        assert "".join(token.text for token in vocabulary.encode((text,), side)) == text


def test_a_no_break_space_costs_the_next_word_nothing(vocabulary):
    plain, typeset = (vocabulary.sentence((f"«{space}fichier{space}»",)) for space in " \u00a0")
    assert [token.id for token in typeset] == [token.id for token in plain]
    assert typeset[1].text == "\u00a0fichier"


def test_characters_that_t5_lacks_have_ids_that_spell_them(vocabulary):
    text = " À cœur `{~}` <\\^>… Ça"
    assert "".join(vocabulary.pieces[token.id] for token in vocabulary.encode((text,))) == text


def test_a_symbol_is_one_token_that_carries_its_space(vocabulary):
    code = Symbol("code", 0, "%s")
    glued, spaced = vocabulary.encode((code, " ", code))
    assert (glued.text, spaced.text) == ("%s", " %s")
    assert (glued.id, spaced.id) == vocabulary.symbol_ids(code)


def marked(vocabulary, source_diff):
    match = Match(("Close the valve",), ("Fermez ", Symbol("code", 1, "%d")), 0.7)
    encoding = Formatter(vocabulary, "", source_diff).encoding(("Open the valve",), match)
    return [
        (mark, "".join(vocabulary.pieces.get(i, "·") for i, m in zip(*encoding, strict=True) if m == mark))
        for mark in dict.fromkeys(encoding.marks)
    ]


def test_the_encoder_reads_a_word_diff_and_then_the_match(vocabulary):
    assert marked(vocabulary, source_diff=True) == [
        (Mark.REMOVED, " Close"),
        (Mark.NEW, " Open"),
        (Mark.SAME, " the valve"),
        (Mark.PLAIN, "··"),
        (Mark.TARGET, " Fermez"),
        (Mark.STALE, "·"),
    ]


def test_the_papers_encoder_never_sees_the_source_of_the_match(vocabulary):
    assert marked(vocabulary, source_diff=False)[:2] == [(Mark.NEW, " Open the valve"), (Mark.PLAIN, "··")]
