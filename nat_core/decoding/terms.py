"""Keeps forbidden terms out of a draft, and required ones in."""

from itertools import accumulate

from nat_core.decoding.draft import Cell
from nat_core.decoding.job import Job
from nat_core.decoding.placing import Placer
from nat_core.decoding.steering import PLURAL, has_term, term_pattern
from nat_core.encoding import words


def strike_forbidden(job: Job) -> bool:
    """Deletes forbidden terms, and bans the step that began each. Returns whether there was one."""
    job.typography.mend(job.draft, job.typed_spaces)
    cells = job.draft.cells
    doomed: dict[Cell, float] = {}
    for term in job.steering.terms:
        for found in term_pattern(term.target).finditer(job.text) if term.forbidden else ():
            hit = [at for at in _cells_within(job, *found.span()) if not cells[at].token.symbol]
            if not hit or any(cells[at].locked for at in hit):
                continue
            longest = max(
                words([cells[at].token for at in hit]), key=lambda word: len("".join(t.body for t in word))
            )
            first = next((token for token in longest if token.body), longest[0])
            at = next(at for at in hit if cells[at].token is first)
            job.banned_pairs.add((cells[at - 1].token.id if at else job.vocabulary.start, first.id))
            doomed |= {cells[at]: 1.0 for at in hit}
    job.draft.delete(doomed)
    return bool(doomed)


def enforce_terms(job: Job, placer: Placer) -> None:
    while strike_forbidden(job):
        pass
    required = [term for term in job.steering.terms if not term.forbidden]
    for term in required:
        _lock(job, term.target)
    for term in required:
        job.typography.mend(job.draft, job.typed_spaces)
        if not has_term(job.text, term):
            placer.place_term(term.target.strip())


def _lock(job: Job, term: str) -> None:
    """So that nothing is placed over a required term that is there already, or inside it."""
    if found := term_pattern(term, exact_case=True, endings=PLURAL).search(job.text):
        for count, at in enumerate(_cells_within(job, *found.span())):
            job.draft.cells[at].locked = True
            job.draft.cells[at].sealed |= count > 0


def _cells_within(job: Job, start: int, end: int) -> list[int]:
    tokens = job.draft.tokens
    ends = accumulate(len(token.text) for token in tokens)
    return [
        at
        for at, stop in enumerate(ends)
        if stop >= start + bool(tokens[at].body) and stop - len(tokens[at].body) < end
    ]
