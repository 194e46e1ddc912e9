"""Editing a unit's text in a plain box without harm to its codes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tm_store.text.segment import Code, Segment
from ui.markers import MarkerError, Markers

OPEN, CLOSE = Code(id="b7", kind="open", native="<b>"), Code(id="b7", kind="close", native="</b>")
SOURCE, TARGET = Segment(("Press ", OPEN, "Start", CLOSE)), Segment(("Appuyez sur ", OPEN, "Marche", CLOSE))

codes = st.builds(
    Code,
    id=st.sampled_from("ab"),
    kind=st.sampled_from(["open", "close", "standalone"]),
    native=st.sampled_from("xy"),
)
texts = st.lists(st.sampled_from(["⟦", "⟧", "#", "/", "1", "⟦1⟧", "⟦#1/⟧", "a\n"]), min_size=1).map("".join)
segments = st.lists(st.tuples(texts, codes), min_size=1, max_size=4).map(
    lambda pairs: Segment(sum(pairs, ()))
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(segments, segments)
def test_what_is_written_is_read_back_whatever_the_text_holds(source, target):
    markers = Markers(source, target)
    assert markers.read(markers.write(target), target, source) == [*target.parts]


def test_codes_can_be_moved_and_a_bare_target_can_take_the_sources():
    assert Markers(SOURCE, TARGET).read("⟦1⟧Marche⟦/1⟧ !", TARGET, SOURCE) == [OPEN, "Marche", CLOSE, " !"]
    bare = Segment.of("Marche")
    assert Markers(SOURCE, bare).read("⟦1⟧Marche⟦/1⟧", bare, SOURCE) == [OPEN, "Marche", CLOSE]


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ("⟦1⟧Marche", "Put back the tag ⟦/1⟧"),
        ("⟦1⟧Marche⟦/1", "Put back the tag ⟦/1⟧"),
        ("⟦1⟧Marche⟦/1⟧⟦2/⟧", "extra tag ⟦2/⟧"),
        ("⟦1⟧Marche⟦/1⟧⟦2", "broken tag"),
    ],
)
def test_a_lost_extra_or_broken_code_is_refused(typed, fault):
    with pytest.raises(MarkerError, match=fault):
        Markers(SOURCE, TARGET).read(typed, TARGET, SOURCE)
