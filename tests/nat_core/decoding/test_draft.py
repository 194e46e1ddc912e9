from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from nat_core.decoding.draft import Delete, Draft, Open
from nat_core.decoding.sequential import Choice, Cursor
from nat_core.model.oracle import alignment, gap_sizes
from nat_core.model.vocabulary import Token

IDS = st.lists(st.integers(3, 8), max_size=12)
quick = settings(derandomize=True, max_examples=200, deadline=None)


def tokens(ids):
    return [Token(i, f" {'w' * (i - 2)}") for i in ids]


def replayed(cells, draft):
    """The tokens that the draft's steps make of the cells that it began with."""
    held, used = [*zip(cells, draft.original, strict=True)], {*cells}
    for step in draft.take_steps():
        if isinstance(step, Delete):
            held = [(cell, token) for cell, token in held if cell not in dict(step.tokens)]
        elif isinstance(step, Open):
            for after, slots in step.gaps:
                assert used.isdisjoint(slots)
                used |= {*slots}
                at = 0 if after is None else [cell for cell, _ in held].index(after) + 1
                held[at:at] = [(slot, None) for slot in slots]
        else:
            filled = {cell: token for cell, token, _ in step.tokens}
            held = [(cell, filled.get(cell, token)) for cell, token in held]
    return [token for _, token in held]


@quick
@given(IDS, IDS)
def test_the_oracle_keeps_a_longest_common_subsequence_and_its_gaps_rebuild_the_reference(draft, reference):
    @cache
    def longest(i, j):
        if i == len(draft) or j == len(reference):
            return 0
        return (
            1 + longest(i + 1, j + 1)
            if draft[i] == reference[j]
            else max(longest(i + 1, j), longest(i, j + 1))
        )

    places = alignment(draft, reference)
    kept = [place for place in places if place is not None]
    survivors = [token for token, place in zip(draft, places, strict=True) if place is not None]
    assert len(kept) == longest(0, 0)
    rebuilt = []
    for size, token in zip(gap_sizes(kept, len(reference)), [*survivors, None], strict=True):
        rebuilt += [*reference[len(rebuilt) : len(rebuilt) + size], token]
    assert rebuilt[:-1] == reference


@quick
@given(IDS, IDS, IDS)
def test_replaying_a_drafts_steps_gives_the_draft(match, first, second):
    draft = Draft(tokens(match))
    cells = [*draft.cells]
    draft.rewrite(tokens(first))
    draft.rewrite(tokens(second))
    assert replayed(cells, draft) == draft.tokens == tokens(second)


@quick
@given(IDS, IDS, st.dictionaries(st.integers(0, 12), st.integers(0, 3)))
def test_the_cursor_writes_what_was_chosen_whatever_slots_were_open(match, chosen, sizes):
    draft = Draft(tokens(match))
    cells = [*draft.cells]
    draft.open({at: size for at, size in sizes.items() if at <= len(match)})
    cursor = Cursor(draft)
    for token in tokens(chosen):
        cursor.write(Choice(token, 1.0))
    cursor.finish(1.0)
    assert replayed(cells, draft) == draft.tokens == tokens(chosen)


def test_the_cursor_keeps_the_tokens_after_a_rejected_one():
    draft = Draft(tokens([3, 4, 5, 3]))
    cursor = Cursor(draft)
    for token in tokens([8, 4, 5, 3]):
        cursor.write(Choice(token, 1.0))
    cursor.finish(1.0)
    assert [cell.origin for cell in draft.cells] == [None, 1, 2, 3]
