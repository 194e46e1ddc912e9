"""The paper's decoder: delete, open slots, fill them side by side, and go round again."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import ceil, exp

from nat_core.decoding import heads
from nat_core.decoding.draft import Cell
from nat_core.decoding.job import Job, Jobs
from nat_core.decoding.runtime import EncoderOutput, Scores
from nat_core.decoding.variants import mend_words
from nat_core.model.config import Tuning
from nat_core.model.vocabulary import Token

_CANDIDATES = 8


def decode(encoder_output: EncoderOutput, jobs: Jobs, tuning: Tuning, is_causal: bool) -> Iterator[None]:
    """Refines the drafts, and then a causal model checks their words. Yields after each pass."""
    yield from _refine(encoder_output, jobs, tuning)
    if tuning.whole_words and is_causal:
        yield from mend_words(encoder_output, jobs)


def _refine(encoder_output: EncoderOutput, jobs: Jobs, tuning: Tuning) -> Iterator[None]:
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
    doubled = {a.id for a, b in pairwise(job.draft.original) if a.id == b.id}
    fills: list[tuple[Cell, Token, float]] = []
    unused: dict[Cell, float] = {}
    for slot, at in enumerate(places):
        previous = next(filter(None, reversed(tokens[:at])), None)
        ranked = scores.ranked(slot, _CANDIDATES)
        allowed = (job.constraints.slot_token(i, previous, filter(None, tokens)) for i in ranked)
        token = next(filter(None, allowed), None)
        p = exp(scores.of(slot, token.id)) if token else 1.0
        # Slots that cannot see each other's choice stutter when a gap is too wide.
        neighbours = [neighbour.id for neighbour in (previous, *tokens[at + 1 : at + 2]) if neighbour]
        if token is None or (token.id in neighbours and token.id not in doubled and not token.symbol):
            tokens[at], unused[cells[at]] = None, p
        else:
            tokens[at] = token = job.typography.set(previous, token)
            fills.append((cells[at], token, p))
    job.draft.delete(unused)
    job.draft.fill(fills)
