"""Slots are filled without knowing each other, so `parallel` leaves words cut short, misjoined or doubled.

One causal pass finds them. It changes the ends of new words and drops new pieces, but adds no word.
"""

from collections.abc import Iterator
from math import exp

from nat_core.decoding.draft import Cell
from nat_core.decoding.heads import Jobs
from nat_core.decoding.job import Job
from nat_core.decoding.runtime import Reading
from nat_core.decoding.scores import Scores
from nat_core.encoding import continues_word, words

_MOST_PASSES = 12
_MARGIN = 2.0  # in log-probability, by which another piece must beat the one that stands
_LONGEST_SURPLUS = 6  # pieces


def mend_words(reading: Reading, jobs: Jobs) -> Iterator[None]:
    """Yields after each pass, when the drafts have steps to send."""
    checked = {row: 0 for row, job in jobs.items() if not job.cancelled and _reach(job)}
    # It is dropped last, so that it costs no pass of its own.
    surplus: dict[int, dict[Cell, float]] = {row: {} for row in checked}
    scan = reading.scan([*checked]) if checked else None
    for _ in range(_MOST_PASSES):
        if not (scan and checked):
            break
        histories = {
            row: [jobs[row].vocabulary.start, *jobs[row].ids][: _reach(jobs[row])] for row in checked
        }
        passed = zip(checked.items(), scan.advance(histories, [*checked.values()]), strict=True)
        mended = {
            row: _mend_first(jobs[row], start, Scores(scores), surplus[row])
            for (row, start), scores in passed
        }
        checked = {
            row: at
            for row, at in mended.items()
            if at is not None and not jobs[row].cancelled and at < _reach(jobs[row])
        }
        yield
    for row, doomed in surplus.items():
        if not jobs[row].cancelled and len(doomed) < len(jobs[row].draft.cells):
            jobs[row].draft.delete(doomed)


def _reach(job: Job) -> int:
    """The place from which on nothing may change, and nothing need be read."""
    return 1 + max({*_open_places(job), *_spare(job)}, default=-1)


def _spare(job: Job) -> set[int]:
    """The places of the pieces that the model put in, and that no guarantee needs."""
    if not (first_new := len(job.draft.original)):
        return set()  # A draft from scratch is so rough that the model would skip words that it needs.
    return {
        at
        for at, cell in enumerate(job.draft.cells)
        if cell.id >= first_new and not (cell.locked or cell.token.symbol)
    }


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


def _mend_first(job: Job, start: int, scores: Scores, surplus: dict[Cell, float]) -> int | None:
    """`scores` begin at the cell `start`. Returns the cell from which to read again, if a word changed.

    Spare pieces that the model would go straight past are added to `surplus`.
    """
    draft, ids = job.draft, [*job.ids, job.vocabulary.end]
    places, spare, settled = {*_open_places(job)}, _spare(job), -1
    for at, best in enumerate(scores.best, start):
        if best == ids[at] or at <= settled:
            continue
        score, ahead = scores.of(at - start, best), ids[at : at + _LONGEST_SURPLUS + 1]
        if best in ahead and spare.issuperset(range(at, end := at + ahead.index(best))):
            surplus |= dict.fromkeys(draft.cells[at:end], exp(score))
            settled = end
            continue
        if at not in places or score - scores.of(at - start, ids[at]) < _MARGIN:
            continue
        previous = draft.cells[at - 1].token
        end = next(end for end in range(at, len(ids)) if draft.is_word_boundary(end))
        token = job.token(best, previous)
        if token and continues_word(previous, token):
            draft.splice(at, end, [token], exp(score))
            return at
        if end > at and previous.body:
            draft.splice(at, end, [], exp(score))
            return at
    return None
