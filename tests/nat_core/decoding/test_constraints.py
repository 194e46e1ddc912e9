import re

import pytest

from nat_core.decoding.constraints import Constraints, TermConstraint
from nat_core.decoding.draft import Draft
from nat_core.decoding.job import Job
from nat_core.model.example import Example, Match, Symbol

OPEN, CLOSE = Symbol("open", 0, "<b>"), Symbol("close", 0, "</b>")
NAME, COUNT = Symbol("code", 0, "%s", ordered=True), Symbol("code", 1, "%d", ordered=True)
FOUR, FIVE = Symbol("number", 1, "4"), Symbol("number", 0, "5")
CODED = Example((OPEN, NAME, CLOSE, " has ", COUNT, " of ", FIVE))
NUMBERED = Example(("Open ", FIVE), (Match(("Open ", FOUR), ("Ouvrez ", FOUR), 0.9),))


def finder(words):
    return lambda text: [found.span() for found in re.finditer(words, text)]


@pytest.mark.parametrize(
    ("written", "allowed"),
    [
        ((), [OPEN, NAME]),
        ((OPEN,), [CLOSE, NAME]),
        ((OPEN, NAME, CLOSE), [COUNT]),
        ((OPEN, NAME, CLOSE, COUNT), []),
    ],
)
def test_codes_come_once_nested_and_in_order(vocabulary, written, allowed):
    constraints, tokens = Constraints(CODED, vocabulary), vocabulary.sentence(written)
    codes = (OPEN, CLOSE, NAME, COUNT)
    assert [c for c in codes if constraints.next_token(vocabulary.symbol_ids(c)[0], tokens)] == allowed


def test_what_a_draft_still_owes(vocabulary):
    constraints, draft = Constraints(CODED, vocabulary), Draft(vocabulary.sentence((OPEN, "a ", COUNT)))
    tokens = draft.tokens
    assert constraints.missing_codes(tokens) == [NAME]
    assert constraints.code_places(NAME, tokens) == [*range(len(tokens))]
    assert constraints.missing_closes(draft.cells) == [(draft.cells[0], CLOSE)]
    assert constraints.missing_numbers(tokens) == [FIVE]
    assert not constraints.is_met_by(tokens)
    assert constraints.is_met_by(vocabulary.sentence(CODED.source))


def test_a_forbidden_term_may_not_begin_again_where_it_was_struck(vocabulary):
    constraints, draft = (
        Constraints(Example(("the door",)), vocabulary),
        Draft(vocabulary.sentence(("la porte",))),
    )
    constraints.terms = [TermConstraint("porte", True, finder("porte"), finder("door"))]
    article, noun = draft.tokens
    assert constraints.next_token(noun.id, [article])
    assert constraints.ban_forbidden(draft.cells) == draft.cells[1:]
    assert constraints.next_token(noun.id, [article]) is None


@pytest.mark.parametrize(
    ("target", "taken"),
    [(("Ouvrez ", FIVE), True), (("Ouvrez ", FOUR), False), (("Ouvrez",), False)],
    ids=["right", "stale", "lacks a number"],
)
def test_a_correction_is_accepted_only_if_it_meets_the_constraints(vocabulary, target, taken):
    job = Job(NUMBERED, vocabulary)
    assert job.accepts(job.tokens_of(target)) == taken
