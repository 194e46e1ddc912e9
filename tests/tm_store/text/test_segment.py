import json

import pytest
from hypothesis import given

from tests.tm_store.samples import bold, seeded, segments
from tm_store.db.records import pack_codes, unpack_segment
from tm_store.errors import StoreError
from tm_store.text.segment import MAX_MARKUP_CHARS, MAX_SEGMENT_CHARS, Code, Segment


def test_runs_are_merged_and_empty_ones_dropped():
    code = Code("1", "standalone", "<br/>")
    assert Segment(("", "a", "b", code, "", code)).parts == ("ab", code, code)
    assert Segment.of("").parts == ()


def test_text_leaves_codes_out_and_native_puts_them_in():
    segment = bold("Open ", "%s", ".")
    assert (segment.text, segment.native) == ("Open %s.", "Open <b>%s</b>.")
    assert [code.kind for code in segment.codes] == ["open", "close"]


def test_the_wire_form_is_a_string_unless_there_are_codes():
    assert Segment.of("Open").to_wire() == "Open"
    assert bold("", "Open").to_wire() == [
        {"code": "1", "kind": "open", "native": "<b>"},
        "Open",
        {"code": "1", "kind": "close", "native": "</b>"},
    ]


@seeded
@given(segments)
def test_segments_survive_the_wire_and_the_table(segment):
    assert Segment.from_wire(json.loads(json.dumps(segment.to_wire()))) == segment
    assert unpack_segment(segment.text, pack_codes(segment)) == segment


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "must be a string"),
        ([3], "Each part"),
        ([{"kind": "open"}], "'code'"),
        ([{"code": "1", "kind": ["open"]}], "'kind'"),
        ([{"code": "1", "kind": "open", "native": 1}], "'native'"),
        ("a\x00b", "NUL"),
        ("a\ud83db", "surrogate"),
        ([{"code": "1", "kind": "open", "native": "\ud83d"}], "surrogate"),
    ],
)
def test_malformed_segments_are_refused_with_the_cause(value, cause):
    with pytest.raises(StoreError, match=cause) as refusal:
        Segment.from_wire(value)
    assert refusal.value.code == "bad_segment"


@pytest.mark.parametrize(
    "value",
    [
        "a" * (MAX_SEGMENT_CHARS + 1),
        [""] * (MAX_SEGMENT_CHARS + 1),
        [{"code": "1", "kind": "open", "native": "a" * MAX_MARKUP_CHARS}],
    ],
    ids=["text", "parts", "markup"],
)
def test_long_segments_are_refused(value):
    with pytest.raises(StoreError, match="limit") as refusal:
        Segment.from_wire(value)
    assert refusal.value.code == "segment_too_long"


def test_a_segment_at_the_limit_is_accepted():
    assert len(Segment.from_wire("a" * MAX_SEGMENT_CHARS).text) == MAX_SEGMENT_CHARS
