"""The paper's decoder: delete, open slots, fill them side by side, and go round again."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from math import ceil, exp

from nat_core.decoding import heads
from nat_core.decoding.constraints import Ledger
from nat_core.decoding.draft import Cell, Draft
from nat_core.decoding.heads import Jobs
from nat_core.decoding.job import Job
from nat_core.decoding.runtime import EncoderOutput, Scores
from nat_core.decoding.variants import most_fluent
from nat_core.model.config import Tuning
from nat_core.model.encoding import continues_word, words
from nat_core.model.vocabulary import Token

# The paper's decoder: delete, open slots, fill them side by side, and go round again.


_CANDIDATES = 8


def refine(encoder_output: EncoderOutput, jobs: Jobs, tuning: Tuning) -> Iterator[None]:
    """Yields after each pass, when the drafts have steps to send."""
    # Deleting a word and putting it back can go on for ever, so any draft seen before ends the loop.
    seen = {row: {tuple(job.ids)} for row, job in jobs.items()}
    while jobs:
        heads.delete(encoder_output, jobs, tuning.delete_above)
        yield
        heads.open_slots(encoder_output, jobs)
        yield
        for passes_left in range(tuning.fill_passes, 0, -1):
            wanted = {row: places for row, job in jobs.items() if (places := _next_slots(job, passes_left))}
            if not wanted:
                break
            drafts = {row: jobs[row].ids for row in wanted}
            for row, scores in zip(wanted, encoder_output.score_slots(drafts, wanted), strict=True):
                _fill(jobs[row], wanted[row], Scores(scores))
            yield
        unsettled = {
            row: job for row, job in jobs.items() if not (job.cancelled or tuple(job.ids) in seen[row])
        }
        jobs = {}
        for row, job in unsettled.items():
            if job.draft.round >= tuning.max_rounds:
                job.stop = "max_rounds"
            else:
                seen[row].add(tuple(job.ids))
                job.draft.round += 1
                jobs[row] = job


def _next_slots(job: Job, passes_left: int) -> list[int]:
    """The head of every gap, since a slot is predicted from what stands to its left."""
    cells = [] if job.cancelled else job.draft.cells
    gaps = [[*run] for is_gap, run in groupby(range(len(cells)), lambda at: cells[at].is_slot) if is_gap]
    return [at for gap in gaps for at in gap[: ceil(len(gap) / passes_left)]]


def _fill(job: Job, places: Sequence[int], scores: Scores) -> None:
    cells = job.draft.cells
    tokens: list[Token | None] = [cell.token for cell in cells]
    ledger = Ledger(job.allowance, (cell.token.symbol for cell in cells))
    doubled = {a.id for a, b in pairwise(job.draft.original) if a.id == b.id}
    fills: list[tuple[Cell, Token, float]] = []
    unused: dict[Cell, float] = {}
    for slot, at in enumerate(places):
        previous = next(filter(None, reversed(tokens[:at])), None)
        choices = ((job.token(i, previous), scores.of(slot, i)) for i in scores.ranked(slot, _CANDIDATES))
        allowed = ((t, value) for t, value in choices if t and (not t.symbol or ledger.has_room(t.symbol)))
        token, value = next(allowed, (None, 0.0))
        # Slots that cannot see each other's choice stutter when a gap is too wide.
        neighbours = [neighbour.id for neighbour in (previous, *tokens[at + 1 : at + 2]) if neighbour]
        if token is None or (token.id in neighbours and token.id not in doubled and not token.symbol):
            tokens[at], unused[cells[at]] = None, exp(value)
        else:
            tokens[at] = token
            ledger.write(token.symbol)
            fills.append((cells[at], token, exp(value)))
    job.draft.delete(unused)
    job.draft.fill(fills)


# Slots are filled without knowing each other, so `parallel` leaves words cut short, misjoined or doubled.
# One causal pass finds them. It changes the ends of new words and drops new pieces, but adds no word.


_MOST_PASSES = 12
_MARGIN = 2.0  # in log-probability, by which another piece must beat the one that stands
_LONGEST_SURPLUS = 6  # pieces


def mend_words(encoder_output: EncoderOutput, jobs: Jobs) -> Iterator[None]:
    """Yields after each pass, when the drafts have steps to send."""
    checked = {row: 0 for row, job in jobs.items() if not job.cancelled and _reach(job)}
    # It is dropped last, so that it costs no pass of its own.
    surplus: dict[int, dict[Cell, float]] = {row: {} for row in checked}
    cache = encoder_output.new_cache([*checked]) if checked else None
    for _ in range(_MOST_PASSES):
        if not (cache and checked):
            break
        histories = {
            row: [jobs[row].vocabulary.start, *jobs[row].ids][: _reach(jobs[row])] for row in checked
        }
        passed = zip(checked.items(), cache.advance(histories, [*checked.values()]), strict=True)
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
    if not job.draft.original:
        return set()  # A draft from scratch is so rough that the model would skip words that it needs.
    return {
        at
        for at, cell in enumerate(job.draft.cells)
        if cell.origin is None and not (cell.locked or cell.token.symbol)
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


# Drops a phrase that `parallel` wrote twice running, as in "de fin de fin".
# Some doubles are right ("vous vous", "die die"), so the model reads the sentence both ways.


_LONGEST_PHRASE = 5  # words, of which an apostrophe or a hyphen is one
_MOST_TRIED = 4  # as each costs a pass


def drop_doubles(encoder_output: EncoderOutput, row: int, job: Job) -> None:
    tried: list[list[Cell]] = []
    while len(tried) < _MOST_TRIED and (
        copy := next((c for c in _copies(job.draft) if c not in tried), None)
    ):
        tried.append(copy)
        without = [cell.token.id for cell in job.draft.cells if cell not in copy]
        if most_fluent(encoder_output, row, [job.ids, without]):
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
            old_first, old_second = (all(c.origin is not None for c in half) for half in (first, second))
            # The first half may have the capital letter, or no space before it.
            alike = [cell.token for cell in first] == [cell.token for cell in second]
            copy = first if old_second and alike else second
            if not (old_first and old_second) and not any(cell.locked or cell.token.symbol for cell in copy):
                found.append(copy)
    return found
