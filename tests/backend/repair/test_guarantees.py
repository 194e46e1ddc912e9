"""What holds by construction, shown with a model whose every choice is noise."""

import re
from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from backend.repair.parts import starts_with
from backend.schemas import Pin
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Code, Segment
from tm_store.text.term_matching import Term

DECODERS = pytest.mark.parametrize("decoder", ["sequential", "parallel", "memory"])
quick = settings(derandomize=True, max_examples=40, deadline=None)

WORDS = st.sampled_from(["Open", "the", "red", "valve", "la", "vanne", "12.5", "``x``", *",.%s7«»阀"])
PLACEHOLDERS = st.sampled_from(["%s", "%d", "%1", "%2", "{name}", "{{user.name}}", "%(count)d", "<br/>"])
SPACES = st.sampled_from([" ", " ", " ", " ", "", "\u00a0", "\n"])
TREES = st.recursive(
    st.lists(WORDS | WORDS | PLACEHOLDERS | st.just(None), min_size=1, max_size=4),
    lambda trees: st.lists(
        trees | st.tuples(st.sampled_from(["inline", "b", "em"]), trees), min_size=1, max_size=3
    ),
    max_leaves=4,
)


@st.composite
def tagged(draw, first_id):
    parts = []

    def write(node):
        code_id = str(first_id + len(parts))
        if isinstance(node, list):
            for child in node:
                write(child)
                parts.append(draw(SPACES))
        elif isinstance(node, tuple):
            name, child = node
            inline = name == "inline"
            parts.append(Code(code_id, "open", "<g>") if inline else f"<{name}>")
            write(child)
            parts.append(Code(code_id, "close", "</g>") if inline else f"</{name}>")
        else:
            parts.append(node or Code(code_id, "standalone", "<x/>"))

    write(draw(TREES))
    return Segment(tuple(parts))


def codes(segment):
    """Each code as (what it is, its kind, what it shares with its partner)."""
    text = "".join(part if isinstance(part, str) else "\0" for part in segment.parts)
    found = {p.start: (p.text, p.kind, p.name) for p in find_placeholders(text)}
    found |= {
        m.start(): (c, c.kind, c.id) for m, c in zip(re.finditer("\0", text), segment.codes, strict=True)
    }
    return [found[at] for at in sorted(found)]


def assert_same_codes(source, target):
    assert Counter(code for code, _, _ in codes(target)) == Counter(code for code, _, _ in codes(source))
    arguments = [[code for code, _, _ in codes(side) if code in ("%s", "%d")] for side in (source, target)]
    assert arguments[0] == arguments[1]
    unclosed = []
    for _, kind, name in codes(target):
        if kind == "open":
            unclosed.append(name)
        elif kind == "close":
            assert unclosed.pop() == name
    assert not unclosed


@DECODERS
@settings(quick, max_examples=120)
@given(tagged(1), st.none() | st.tuples(tagged(100), tagged(100)))
def test_the_target_has_exactly_the_codes_of_the_source_well_nested(erratic, decoder, source, match):
    assume(match[0].shape != source.shape if match else decoder != "memory")
    done = erratic(source, match, decoder=decoder)
    assert_same_codes(source, Segment.from_wire(done["target"]))
    assert "codes" not in done["cautions"]


@pytest.mark.parametrize("decoder", ["sequential", "parallel"])
def test_more_codes_than_the_model_has_symbols(erratic, decoder):
    pairs = [
        (Code(str(i), "open", "<g>"), f"valve {{v{i}}}", Code(str(i), "close", "</g>"), " ")
        for i in range(40)
    ]
    source = Segment(tuple(part for pair in pairs for part in pair))
    done = erratic(source, ("Open the valve. Now.", "Ouvrez la vanne"), decoder=decoder)
    assert_same_codes(source, Segment.from_wire(done["target"]))
    assert (done["kind"], done["cautions"][0]) == ("repaired", "too_long")


MATCH = ("Close the red valve now.", "Fermez la vanne rouge maintenant.")
TYPED = st.text(
    st.sampled_from([*"OuvrezFmla", " ", " ", ". ", "’", "\u00a0", "\n", "é", "阀", "5"]).map(lambda s: s[0]),
    min_size=1,
    max_size=20,
)


@pytest.mark.parametrize("decoder", ["sequential", "parallel", "memory", "copy"])
@quick
@given(
    TYPED,
    st.sampled_from([None, MATCH]),
    st.sampled_from(["Open the valve %s.", "<b>Open it.</b>", "A. Open.\nClose it. Go"]),
)
def test_typed_text_is_never_changed(erratic, decoder, typed, match, source):
    done = erratic(source, match, prefix=typed, decoder=decoder)
    assert done["target"].startswith(typed)
    assert "".join(span["text"] for span in done["spans"] if span["origin"] == "typed") == typed


@DECODERS
@quick
@given(tagged(1), st.data())
def test_a_typed_opening_with_codes_is_completed_with_the_rest_of_them(erratic, decoder, source, data):
    items = [
        item
        for part in source.parts
        for item in ([part] if isinstance(part, Code) else re.findall(r"\S+|\s", part))
    ]
    prefix = Segment(tuple(items[: data.draw(st.integers(1, len(items)))]))
    assume("\n" not in source.text)
    target = Segment.from_wire(erratic(source, MATCH, prefix=prefix, decoder=decoder)["target"])
    assert starts_with(target, prefix)
    assert_same_codes(source, target)


@DECODERS
@quick
@given(st.data())
def test_a_rejected_edit_leaves_the_match_as_it_was_there(erratic, decoder, data):
    source = data.draw(
        st.sampled_from(["Open the red valve now.", "Check the pump.", "Clean the left door often"])
    )
    erratic(source, MATCH, decoder=decoder)
    tokens = [token["text"] for token in erratic.events[0]["tokens"]]
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(tokens))] * 2)))
    again = erratic(source, MATCH, decoder=decoder, pinned=(Pin(start=start, end=end, rejected="pompe"),))
    assert "".join(tokens[max(0, start - 1) : end + 1]).strip() in again["target"]
    assert not re.search(r"\bpompe\b", again["target"])


@DECODERS
@settings(quick, max_examples=20)
@given(
    st.lists(st.sampled_from(["robinet", "clapet anti-retour", "Øl 阀", "l’axe"]), max_size=2, unique=True),
    st.lists(st.sampled_from(["vanne", "la", "rouge maintenant", "e"]), max_size=2),
    st.sampled_from([None, MATCH]),
)
def test_required_terms_are_in_and_forbidden_ones_out(erratic, decoder, required, forbidden, match):
    assume(match or decoder != "memory")
    terms = (*map(Term, required), *(Term(text, forbidden=True) for text in forbidden))
    done = erratic("Open the red valve %s now.", match, decoder=decoder, terms=terms)
    target = done["target"].casefold().replace("'", "’")
    assert all(term.casefold() in target for term in required)
    assert not any(re.search(rf"(?<![%\w]){term}\b", target) for term in forbidden)
    assert "term" not in done["cautions"]


@DECODERS
def test_a_changed_number_is_written_and_the_old_one_goes(erratic, decoder):
    match = ("Tighten the bolt to 12.5 Nm.", "Serrez le boulon à 12,5\u00a0Nm.")
    target = erratic("Tighten the nut to 15.5 Nm.", match, decoder=decoder)["target"]
    assert "15,5" in target
    assert "12,5" not in target


def test_a_paragraph_with_200_tags_is_left_to_the_memory_or_refused(suggest):
    old, target = (" ".join(f"<b>{word} {n}</b>" for n in range(100)) for word in ("valve", "vanne"))
    source = old.replace("valve 7<", "valve 777<") + " <i>now</i>"
    done = suggest(source, (old, target))
    assert (done["target"][:14], "too_long" in done["cautions"]) == ("<b>vanne 0</b>", True)
    assert [done["target"].count(tag) for tag in ("<b>", "<i>", "777")] == [100, 1, 1]
    assert (suggest(source)["kind"], suggest.events[-1]["warnings"][0]["code"]) == ("none", "too_long")
