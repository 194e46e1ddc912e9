import pytest

from backend.qa.suggestions import check_target
from backend.qa.terms import term_faults
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term_matching import Term

EN_FR = Pair("en", "fr")


@pytest.mark.parametrize(
    ("source", "target", "match", "codes"),
    [
        ('<a href="b">Go</a>', '<a href="a">Va</a>', ('<a href="a">Go</a>', '<a href="a">Va</a>'), ["codes"]),
        ('<a href="a">Go</a>', '<a href="fr">Va</a>', ('<a href="a">Do</a>', '<a href="fr">Fais</a>'), []),
        ("%H:%M", "%H h %S", ("%H:%S", "%H h %S"), ["codes"]),
        ("%s in %s!", "%s dans %s !", ("%s in %s", "%2$s a %1$s"), ["placeholder_order"]),
        ("Use --dry-run", "Utilisez --essai", None, ["literal"]),
    ],
)
def test_what_a_match_leaves_behind_is_flagged(source, target, match, codes):
    sides = match and tuple(map(Segment.of, match))
    warnings = check_target(Segment.of(source), Segment.of(target), EN_FR, sides, edited=True)
    assert [warning.code for warning in warnings] == codes


@pytest.mark.parametrize(
    ("terms", "target", "faults"),
    [
        ([Term("clapet de fond")], "Les clapets de fond", []),
        ([Term("iPhone")], "Un iphone", ["The target lacks the term “iPhone”."]),
        ([Term("pompe", source="pump")], "Les vannes", []),
        ([Term("vanne", True)], "Les Vannes", ["The target has the forbidden term “vanne”."]),
        ([Term("clapet", True, "valve"), Term("clapet de fond")], "Le clapet de fond", []),
    ],
)
def test_a_requests_own_terms_are_checked_in_any_form(terms, target, faults):
    found = term_faults(terms, Segment.of("The valves"), Segment.of(target), EN_FR)
    assert [fault.message for fault in found] == faults
