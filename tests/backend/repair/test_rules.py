import pytest

from backend.repair.rules import propose
from nat_core.model.example import Example, Match, Symbol

FOUR, FIVE, SIX = (Symbol("number", slot, text) for slot, text in enumerate("456"))


def proposed(source, old_source, old_target):
    return propose(Example(source, (Match(old_source, old_target, 0.9),)))


def test_numbers_are_carried_to_wherever_the_target_has_them():
    proposal = proposed((FIVE, " of ", SIX), (FOUR, " of ", FIVE), ("Sur ", FIVE, ", ", FOUR))
    assert proposal == (("Sur ", SIX, ", ", FIVE), "numbers")


def test_an_access_key_is_carried_over():
    assert proposed(("_Open",), ("Open",), ("Ouvrir",)) == (("_Ouvrir",), "access_key")


@pytest.mark.parametrize(
    ("source", "old_source", "old_target"),
    [
        (("Close ", FIVE), ("Open ", FOUR), ("Ouvrez ", FOUR)),
        (("Open ", FIVE), ("Open ", FOUR), ("Ouvrez-en quatre",)),
        ((FIVE, " by ", SIX), (FOUR, " by ", FOUR), (FOUR, " sur ", FOUR)),
    ],
    ids=["a word changed too", "the number is spelt out", "one number became two"],
)
def test_no_rule_guesses(source, old_source, old_target):
    assert proposed(source, old_source, old_target) is None
