"""Drops a phrase that `parallel` wrote twice running, as in "de fin de fin".

Some doubles are right ("vous vous", "die die"), so the model reads the sentence both ways.
"""

from itertools import accumulate

from nat_core.decoding.draft import Cell, Draft
from nat_core.decoding.fluency import most_fluent
from nat_core.decoding.job import Job
from nat_core.decoding.runtime import Reading
from nat_core.encoding import words

_LONGEST_PHRASE = 5  # words, of which an apostrophe or a hyphen is one
_MOST_TRIED = 4  # as each costs a pass


def drop_doubles(reading: Reading, row: int, job: Job) -> None:
    tried: list[list[Cell]] = []
    while len(tried) < _MOST_TRIED and (
        copy := next((c for c in _copies(job.draft) if c not in tried), None)
    ):
        tried.append(copy)
        without = [cell.token.id for cell in job.draft.cells if cell not in copy]
        if most_fluent(reading, row, [job.ids, without]):
            job.draft.delete(dict.fromkeys(copy, 1.0))


def _copies(draft: Draft) -> list[list[Cell]]:
    """Of each double that the match does not have, the half that may go."""
    cut = words(draft.tokens)
    spelt = ["".join(token.body for token in word).casefold() for word in cut]
    starts, found = [0, *accumulate(map(len, cut))], []
    for size in range(_LONGEST_PHRASE, 0, -1):
        for at in range(len(cut) - 2 * size + 1):
            middle, end = at + size, at + 2 * size
            if spelt[at:middle] != spelt[middle:end] or not (spelt[at].isalpha() and cut[middle][0].space):
                continue
            first, second = (draft.cells[starts[a] : starts[b]] for a, b in ((at, middle), (middle, end)))
            old_first, old_second = (
                all(c.id < len(draft.original) for c in half) for half in (first, second)
            )
            # The first half may have the capital letter, or no space before it.
            alike = [cell.token for cell in first] == [cell.token for cell in second]
            copy = first if old_second and alike else second
            if not (old_first and old_second) and not any(cell.locked or cell.token.symbol for cell in copy):
                found.append(copy)
    return found
