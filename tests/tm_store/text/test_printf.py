import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tm_store.text import printf
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment
from tm_store.text.tags import same_codes

seeded = settings(derandomize=True, max_examples=200, deadline=None)
directives = st.tuples(
    st.just("%"),
    st.sampled_from(["", "-", "+0", "#"]),
    st.sampled_from(["", "12", "*"]),
    st.sampled_from(["", ".3", ".*"]),
    st.sampled_from("sdfxcg"),
).map("".join)


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("%-5ld", [(None, "ld")]),
        ("%2$*1$s", [(1, "d"), (2, "s")]),
        ("%<PRIu64>", [(None, "<PRIu64>")]),
        *((other, []) for other in ("%%", "%(name)s", "%Y", "%_d", "%1", "%PRODUCTNAME", "{0}")),
    ],
)
def test_only_a_placeholder_of_c_takes_arguments_by_position(text, taken):
    assert [placeholder.arguments for placeholder in find_placeholders(text)] == [taken]


@seeded
@given(st.lists(directives, min_size=1, max_size=4))
def test_every_dialect_reads_the_common_directives_alike(spelt):
    text = ", ".join(spelt)
    wanted = [[(None, "d")] * directive.count("*") + [(None, directive[-1])] for directive in spelt]
    assert [placeholder.arguments for placeholder in find_placeholders(text)] == wanted
    for dialect in (printf.C, printf.PYTHON, printf.OTHER):
        assert [printf.arguments(directive) for directive in dialect.finditer(text)] == wanted


@pytest.mark.parametrize(
    ("source", "target", "may_move"),
    [
        ("%s of %d", "%d de %s", False),
        ("%H: %s at %d", "%H : %d à %s", False),
        ("%a %e %d", "%a %d %e", True),
        ("%NAME in %PRODUCTNAME", "%PRODUCTNAME : %NAME", True),
    ],
)
def test_arguments_keep_their_order_but_names_and_the_fields_of_a_date_may_move(source, target, may_move):
    assert same_codes(Segment.of(source), Segment.of(target)) == may_move
