from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tm_store.text.sentences import WINDOW_CHARS, gap_between, sentence_gaps, sentence_spans, split_lines


def sentences(text, language="en"):
    return [text[start:end] for start, end in sentence_spans(text, language)]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Smith came at 5 p.m. on Monday. |They left."),
        ("en-GB", "Tighten to 12.5 Nm.  |See Fig. 3. |Why?"),
        ("en", "It is approx. 5 mm long. |The max. speed is low."),
        ("en", "1. Open the valve. |Visit www.example.com/a.b?x=1 now."),
        ("en", 'He said "Stop." |Then he\nleft.'),
        ("fr", "M. Dupont est là. |Voir p. 3\xa0! |Fin."),
        ("de", "Am 3. Oktober kam z. B. Dr. Meier. |Gut."),
        ("zh", "打开阀门。|压力是1.5巴！|好吗？"),
        ("ja", "「はい。」と言った。|バルブを開く。"),
        ("ka", "გახსენით სარქველი. |დახურეთ იგი."),
        (None, "One 😀 here. |Two there."),
    ],
)
def test_sentences_end_where_a_reader_would_stop(language, marked):
    assert sentences(marked.replace("|", ""), language) == [each.strip() for each in marked.split("|")]


@pytest.mark.parametrize("sentence", ["Dr. Smith opens the valve. ", "打开阀门。"])
def test_a_paragraph_longer_than_the_window_is_cut_in_the_same_places(sentence):
    assert sentences(sentence * 900) == [sentence.strip()] * 900


@pytest.mark.parametrize("word", ["word ", "字"])
def test_text_with_no_full_stop_is_cut_into_segments_that_can_be_stored(word):
    found = sentences(word * 5_000)
    assert max(map(len, found)) <= WINDOW_CHARS
    assert "".join(found).count(word.strip()) == 5_000


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text('aB1. \n\r\t。"(😀İ?…\ufffc\xa0', max_size=40), st.sampled_from(["en", "de", "ja", "xx"]))
def test_no_character_is_lost_or_repeated(text, language):
    assert "".join("".join(sentences(text, language)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Saved.| |Close it?|\n  |yes or no"),
        ("en", "\ufffcSaved.\ufffc| |Close \ufffc.\ufffc now."),
        ("en", "Use java.util.Hashtable or GAMMA.DIST here."),
        ("en", "Pass ``a. B`` to it.| |Then call ``f``."),
        ("en", "1. The Member States agree.| |Next."),
        ("pl", "Zgodnie z art. 6 ust. 2 umowy."),
        ("ja", "「どこにいるの？」||「ここだよ」"),
        ("de", "Karte Nr. \ufffc erkannt.| |X"),
    ],
)
def test_a_segment_is_cut_at_lines_and_at_sure_ends_only(language, marked):
    text = marked.replace("|", "")
    cuts = [0, *(at for gap in sentence_gaps(text, language) for at in gap), len(text)]
    assert [text[start:end] for start, end in pairwise(cuts)] == marked.split("|")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text('aB1. \n\r\t。"(😀?…\ufffc\xa0', max_size=40), st.sampled_from(["en", "de", "ja", "xx"]))
def test_gaps_hold_only_white_space_and_leave_no_sentence_empty_or_in_two_lines(text, language):
    cuts = [0, *(at for gap in sentence_gaps(text, language) for at in gap), len(text)]
    pieces = [text[start:end] for start, end in pairwise(cuts)]
    assert "".join(pieces) == text and not "".join(pieces[1::2]).strip()
    assert not text.strip() or all(piece.strip() and "\n" not in piece.strip() for piece in pieces[::2])


def test_only_in_html_does_a_block_end_a_line():
    assert split_lines("a<br>b <i>c</i>\r\nd", is_html=True) == ["a", "<br>", "b <i>c</i>", "\r\n", "d"]
    assert split_lines("a<br>b\nc", is_html=False) == ["a<br>b", "\n", "c"]


@pytest.mark.parametrize(
    ("before", "gap", "wanted"),
    [("Stop.", "", " "), ("停。", " ", ""), ("“停。”", " ", ""), ("Stop.", "  ", "  "), ("停。", "\t", "\t")],
)
def test_the_space_after_a_sentence_follows_the_script_of_its_translation(before, gap, wanted):
    assert gap_between(before, gap) == wanted


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("You must tell me. I will wait.", ["me."]),
        ("Keep it dry. • Keep it cool.", ["dry."]),
        ("“Stop the pump. Drain the tank.”", ["pump."]),
        ("1. Ask Dr. Roy, e.g. Monday.", []),
    ],
)
def test_a_segment_is_cut_at_plain_ends_that_a_document_keeps_together(text, ends):
    assert [text[:start].split()[-1] for start, _ in sentence_gaps(text, "en")] == ends
