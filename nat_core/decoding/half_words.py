"""Slots are filled without knowing each other, so `parallel` leaves words cut short or wrongly joined.

One causal pass finds them. Only the ends of new words change: which words stand where is not reopened.
"""

from collections.abc import Iterator
from math import exp

from nat_core.decoding.heads import Jobs
from nat_core.decoding.job import Job
from nat_core.decoding.runtime import Reading
from nat_core.decoding.scores import Scores
from nat_core.encoding import continues_word, words

_MOST_PASSES = 12
_MARGIN = 2.0  # in log-probability, by which another piece must beat the one that stands


def mend_words(reading: Reading, jobs: Jobs) -> Iterator[None]:
    """Yields after each pass, when the drafts have steps to send."""
    checked = {row: 0 for row, job in jobs.items() if not job.cancelled and _open_places(job)}
    scan = reading.scan([*checked]) if checked else None
    for _ in range(_MOST_PASSES):
        if not (scan and checked):
            return
        histories = {row: [jobs[row].vocabulary.start, *jobs[row].ids] for row in checked}
        passed = zip(checked.items(), scan.advance(histories, [*checked.values()]), strict=True)
        mended = {row: _mend_first(jobs[row], start, Scores(scores)) for (row, start), scores in passed}
        checked = {row: at for row, at in mended.items() if at is not None and not jobs[row].cancelled}
        yield


def _open_places(job: Job) -> list[int]:
    """After each piece of a word that the match does not have, unless the translator has a say in it."""
    draft, places, start = job.draft, list[int](), 0
    known = {tuple(token.id for token in word) for word in words(draft.original)}
    for word in words(draft.tokens):
        end = start + len(word)
        held = draft.is_sealed(end) or any(cell.locked for cell in draft.cells[start:end])
        if (
            not held
            and word[-1].text[-1:].isalpha()
            and not word[-1].symbol
            and tuple(t.id for t in word) not in known
        ):
            places += range(start + 1, end + 1)
        start = end
    return places


def _mend_first(job: Job, start: int, scores: Scores) -> int | None:
    """`scores` begin at the cell `start`. Returns the cell from which to read again, if a word changed."""
    draft, ids = job.draft, [*job.ids, job.vocabulary.end]
    for at in (at for at in _open_places(job) if at >= start):
        best, previous = scores.best[at - start], draft.cells[at - 1].token
        score = scores.of(at - start, best)
        if best == ids[at] or score - scores.of(at - start, ids[at]) < _MARGIN:
            continue
        end = next(end for end in range(at, len(ids)) if draft.is_word_boundary(end))
        token = job.token(best, previous)
        if token and continues_word(previous, token):
            draft.splice(at, end, [token], exp(score))
            return at
        if end > at and previous.body:
            draft.splice(at, end, [], exp(score))
            return at
    return None
