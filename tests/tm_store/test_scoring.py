import pytest
from hypothesis import given

from tests.tm_store.samples import EN_FR, bold, seeded, segments
from tm_store import Code, Segment, Unit
from tm_store.scoring import score_units
from tm_store.similarity import similarity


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
