import pytest
from hypothesis import given

from tests.tm_store.samples import EN_FR, bold, seeded, segments, texts
from tm_store.search.scoring import score_units
from tm_store.text.segment import Code, Segment
from tm_store.text.tokens import normalised_tokens, normalised_words, similarity, spaced_words, split_words
from tm_store.text.unit import Context, Unit


def match(source, stored):
    source, stored = (Segment.of(side) if isinstance(side, str) else side for side in (source, stored))
    return score_units(source, [Unit(1, "m", EN_FR, stored, Segment.of("cible"))])[0]


@pytest.mark.parametrize(
    ("source", "stored", "similar", "score", "penalties"),
    [
        ("Open the valve.", "Open the valve.", 1, 100, ()),
        (bold("Open ", "it"), bold("Open ", "it", id="7", native="i"), 1, 100, ()),
        ("Open the valve.", "Close the valve.", 0.75, 75, ()),
        ("a b c", "a b d", 2 / 3, 66, ()),
        ("Open the valve.", "OPEN THE valve.", 1, 99, ("case",)),
        ("Open the valve.", "Close the Valve.", 0.75, 74, ("case",)),
        ("Open %s", "Open %d", 1, 99, ("placeholders",)),
        ("Open %s", "open {name}", 1, 98, ("case", "placeholders")),
        ("<b>Open</b>", "<i>Open</i>", 1, 99, ("tags",)),
        (bold("", "Open"), "<b>Open</b>", 1, 99, ("tags",)),
        (Segment((Code("1", "open", ""), "a")), Segment((Code("1", "close", ""), "a")), 1, 99, ("tags",)),
        (bold("Open", " it"), bold("Open ", "it"), 1, 99, ("spacing",)),
        ("Open it", "Open\xa0it ", 1, 99, ("spacing",)),
        ("café", "cafe\u0301", 1, 99, ("unicode",)),
        ("a " * 300, "a " * 299, 299 / 300, 99, ()),
        ("one", "two", 0, 0, ()),
        ("Set it to 12", "Set it to 15", 0.75, 98, ("numbers",)),
        ("Use an M8 bolt", "Use an M10 bolt", 0.75, 98, ("numbers",)),
        ("Add 1.5", "Add 1,5", 0.75, 98, ("numbers",)),
        ("Open valve 2.", "Close valve 2.", 0.75, 75, ()),
        ("Open the valve.", "Open the valve!", 0.75, 98, ("punctuation",)),
        ("Open the valve.", "Open the valve", 0.75, 98, ("punctuation",)),
        ("No, go on", "No go, on", 0.5, 50, ("punctuation",)),
        (bold("Open ", "it"), "Open it", 0.5, 98, ("tags",)),
        (bold("Shut ", "it"), "Open it", 0.25, 24, ("tags",)),
        ("Shut it at 12", "Open it at 15", 0.5, 50, ("numbers",)),
        ("请打开阀门。", "请关闭阀门。", 4 / 6, 66, ()),
        ("वाल्व को अभी खोलें", "वाल्व को अभी खोलो", 0.75, 75, ()),
    ],
)
def test_known_scores(source, stored, similar, score, penalties):
    found = match(source, stored)
    assert (found.similarity, found.score, found.penalties) == (similar, score, penalties)
    assert found.exact == (score == 100)


@seeded
@given(segments, segments)
def test_only_an_identical_source_is_exact(source, stored):
    assert match(source, source).exact
    assert match(source, stored).exact == (source.shape == stored.shape)
    if not source.blank:
        assert match(source, stored).similarity == similarity(source, stored)


@pytest.mark.parametrize(
    ("asked", "stored", "score"),
    [
        (Context("a", "b", "k"), Context("x", "y", "k"), 101),
        (Context("a", "b", "k"), Context("a", "b", "other"), 100),
        (Context("a", "b", "k"), Context("a", "b"), 101),
        (Context("a", "b"), Context("a", None), 101),
        (Context("a", "b"), Context("a", ""), 100),
        (Context("a", None), Context(None, "b"), 100),
        (Context(), Context(), 100),
        (None, Context("a", "b", "k"), 100),
    ],
)
def test_only_identical_text_in_an_agreeing_context_scores_101(asked, stored, score):
    unit = Unit(1, "m", EN_FR, Segment.of("Open"), Segment.of("cible"), contexts=(Context("q"), stored))
    scores = [score_units(Segment.of(text), [unit], asked)[0].score for text in ("Open", "open")]
    assert scores == [score, 99]


@pytest.mark.parametrize(
    "words",
    [
        "USB|を|3|回|バ|ル|ブ|・|。",
        "เปิ|ด|วา|ล์|ว|น้ำ|๑๒",
        "បើ|ក|ស|ន្ទះ",
        "ဖွ|င့်|ပါ",
        "اِفْتَحْ|،|می\u200cروم",
        "שָׁלוֹם|!",
        "snake_case|'|밸브를|❤|\ufe0f",
    ],
)
def test_where_words_divide(words):
    assert split_words(words.replace("|", "")) == words.split("|")


def test_a_zero_width_space_is_a_space_in_scripts_that_have_no_other():
    assert match("បើក\u200bសន្ទះ", "បើកសន្ទះ").penalties == ("spacing",)


@seeded
@given(texts)
def test_the_other_ways_of_splitting_lose_nothing(text):
    assert normalised_words(text) == normalised_tokens(Segment.of(text))
    assert "".join(spaced_words(text)) == text
