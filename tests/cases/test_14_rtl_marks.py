"""A right-to-left mark hides no space from the check."""

from tests.cases.commands import CASES, checked


def test_a_space_beside_a_direction_mark_counts(capsys):
    assert checked(CASES / "he.xlf", capsys) == []
