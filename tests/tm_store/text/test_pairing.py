import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tm_store.text.pairing import nests, pair_nested, pair_tags
from tm_store.text.segment import Code, Segment
from tm_store.text.tags import split_codes

seeded = settings(derandomize=True, max_examples=200, deadline=None)
# A capital opens, its small letter closes, and a dot stands alone.
spellings = st.text("AaBb.", max_size=10)


def tags(spelling):
    return [
        ("open" if c.isupper() else "close" if c.islower() else "standalone", c.lower()) for c in spelling
    ]


def codes(spelling):
    return tuple(Code(name, kind, "") for kind, name in tags(spelling))


def cancels_out(spelling):
    shorter = re.sub(r"Aa|Bb|\.", "", spelling)
    return not shorter or (shorter != spelling and cancels_out(shorter))


def test_named_pairs_may_cross_and_brackets_may_not():
    assert pair_tags(tags("AB.ab")) == {0: 3, 1: 4}
    assert pair_nested(kind for kind, _ in tags("AB.ab")) == {1: 3, 0: 4}


@seeded
@given(spellings)
def test_a_pair_holds_no_lone_tag_of_its_name_and_no_lone_close_follows_a_lone_open(spelling):
    closes = pair_tags(tags(spelling))
    lone = {at: c for at, c in enumerate(spelling) if at not in {*closes, *closes.values()}}
    assert len(set(closes.values())) == len(closes)
    for start, end in closes.items():
        assert start < end and spelling[start] + spelling[end] in ("Aa", "Bb")
        assert spelling[end] not in [lone.get(at, "").lower() for at in range(start, end)]
    assert not re.search("A.*a|B.*b", "".join(lone.values()))


@pytest.mark.parametrize(
    ("spelling", "wanted"),
    [("A.Bba", True), ("ABa", True), ("bAa", True), ("ABab", False), ("aA", False), ("Aaa", False)],
)
def test_whole_pairs_must_nest_and_half_a_pair_may_stand_anywhere(spelling, wanted):
    assert nests(codes(spelling)) == wanted


@seeded
@given(spellings)
def test_a_segments_tags_are_pairs_only_if_all_of_them_nest(spelling):
    kinds = [atom.kind for atom in split_codes(Segment(codes(spelling)))]
    as_pairs = [kind.replace("standalone", "code") for kind, _ in tags(spelling)]
    assert kinds == (as_pairs if cancels_out(spelling) else ["code"] * len(spelling))
