"""Fills the gaps from left to right, and checks each run of kept tokens in one causal pass."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from math import exp
from typing import NamedTuple

from nat_core.decoding import heads
from nat_core.decoding.draft import Cell, Draft
from nat_core.decoding.job import Job, Jobs
from nat_core.decoding.runtime import EncoderOutput, Scores
from nat_core.model.config import Tuning
from nat_core.model.vocabulary import Token

_CANDIDATES = 256
# What follows a rejected token was read for nothing. The more rows share a pass, the less a run may risk.
_LONGEST_RUN, _SHORTEST_RUN, _RUNS_TOGETHER = 16, 3, 48
_DRAFTED_RUN = 48  # the first run of a draft that is a whole repair, as most pass at once
_GUESSED = (0, 2, 5, 8, 16)  # ids that are taken from a match, by how many before them agree
_SURE_AFTER = 2  # ids that agree with the memory's repair, from which its next gets the whole bias
_NEAR = 6  # cells within which a long piece is taken for the same one without waiting


def decode(encoder_output: EncoderOutput, jobs: Jobs, tuning: Tuning, has_heads: bool) -> Iterator[None]:
    """Deletes, opens slots, and writes each draft through. Yields after each pass, when there are steps."""
    if has_heads:
        raw = {row: job for row, job in jobs.items() if not job.is_drafted}
        foreseen = heads.delete(encoder_output, raw, tuning.delete_above)
        yield
        heads.open_slots(encoder_output, raw, foreseen if tuning.shared_pass else None)
    else:
        for job in jobs.values():
            job.draft.delete(job.stale())
    yield
    writers = everyone = {
        row: _Writer(job, tuning.memory_bias, encoder_output.written.get(row, []))
        for row, job in jobs.items()
    }
    cache = encoder_output.new_cache([*writers])
    while writers := {row: w for row, w in writers.items() if not (w.finished or jobs[row].cancelled)}:
        longest = max(_SHORTEST_RUN, min(_LONGEST_RUN, _RUNS_TOGETHER // len(writers)))
        runs = {row: writer.guess(longest) for row, writer in writers.items()}
        histories = {row: writer.history + runs[row] for row, writer in writers.items()}
        offsets = [len(writer.history) - 1 for writer in writers.values()]
        for row, scores in zip(writers, cache.advance(histories, offsets), strict=True):
            writers[row].check(runs[row], Scores(scores))
        yield
    encoder_output.written |= {row: writer.history for row, writer in everyone.items() if writer.finished}


class Choice(NamedTuple):
    token: Token
    p: float
    typed: bool = False
    skips_to: Cell | None = None


class Cursor:
    """Turns a left-to-right choice of tokens into edits. Cells before the cursor are settled.

    A token that equals one further on is held back for one turn: if the next agrees too, the cells in
    between are deleted; if not, it was an insertion that only looked alike, as "de" so often does.
    """

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._at = 0
        self._held: Choice | None = None

    def next_kept(self) -> Cell | None:
        return next(iter(self._ahead()), None)

    def has_slot(self) -> bool:
        return self._at < len(self._draft.cells) and self._draft.cells[self._at].is_slot

    def is_sealed(self) -> bool:
        return not self._held and self._draft.is_sealed(self._at)

    def typed(self) -> list[int]:
        """The ids that the translator has typed, from here on."""
        return [cell.token.id for cell in self._draft.cells[self._at :] if cell.typed]

    def run(self, longest: int) -> list[int]:
        """The ids that are expected next."""
        cells = self._draft.cells
        start = cells.index(self._likenesses(self._held.token)[0]) + 1 if self._held else self._at
        run: list[int] = []
        for cell in cells[start:]:
            if cell.is_slot or (len(run) >= longest and not cell.typed):
                break
            run.append(cell.token.id)
        return run

    def lock_in_the_way(self, token: Token | None) -> Cell | None:
        """The locked cell that the model would leave behind by writing this token, or by ending (None)."""
        ahead = self._ahead()
        lock = next((cell for cell in ahead if cell.locked), None)
        if lock is None or token is None:
            return lock
        beyond = any(cell.token.id == token.id for cell in ahead[ahead.index(lock) + 1 : _NEAR])
        return lock if beyond and not (self.has_slot() or self._likenesses(token)) else None

    def write(self, choice: Choice) -> None:
        self._settle(choice.token)
        kept = self.next_kept()
        later = [] if choice.typed else self._likenesses(choice.token)
        if choice.skips_to and choice.skips_to in self._ahead():
            self._keep(choice.skips_to, choice)
        elif kept and kept.token.id == choice.token.id:
            self._keep(kept, choice)
        elif later and (later[0].locked or self._is_unmistakable(later)):
            self._keep(later[0], choice)
        elif later:
            self._held = choice
        else:
            self._insert(choice)

    def finish(self, p: float) -> None:
        self._settle(None)
        self._draft.delete(dict.fromkeys(self._draft.cells[self._at :], p))

    def _ahead(self) -> list[Cell]:
        return [cell for cell in self._draft.cells[self._at :] if not cell.is_slot]

    def _likenesses(self, token: Token) -> list[Cell]:
        found = []
        for cell in self._ahead():
            if cell.token.id == token.id:
                found.append(cell)
            if cell.locked:
                break
        return found

    def _is_unmistakable(self, later: list[Cell]) -> bool:
        token = later[0].token
        distinct = bool(token.symbol) or len(token.body) >= 4
        return distinct and len(later) == 1 and later[0] in self._ahead()[:_NEAR]

    def _settle(self, following: Token | None) -> None:
        held, self._held = self._held, None
        if held is None:
            return
        ahead = self._ahead()
        for cell in self._likenesses(held.token):
            after = [later.token.id for later in ahead[ahead.index(cell) + 1 :][:1]]
            if after == ([following.id] if following else []):
                self._keep(cell, held)
                return
        self._insert(held)

    def _keep(self, cell: Cell, choice: Choice) -> None:
        cells = self._draft.cells
        self._draft.delete(dict.fromkeys(cells[self._at : cells.index(cell)], choice.p))
        cell.p = choice.p
        self._pass(cell, choice)

    def _insert(self, choice: Choice) -> None:
        slot = self._draft.cells[self._at] if self.has_slot() else self._draft.open({self._at: 1})[0]
        self._draft.fill([(slot, choice.token, choice.p)])
        self._pass(slot, choice)

    def _pass(self, cell: Cell, choice: Choice) -> None:
        if choice.typed:
            cell.locked = cell.sealed = cell.typed = True
        self._at += 1


class _Writer:
    """Chooses one row's tokens. With no bias or lock, they are those of greedy decoding."""

    def __init__(self, job: Job, memory_bias: float, earlier: list[int]) -> None:
        """`earlier` is the history that was last written for the same example."""
        self._job, self._memory_bias, self._earlier = job, memory_bias, earlier
        self._constraints, self._end = job.constraints, job.constraints.end
        self._written: list[Token] = []
        self.cursor = Cursor(job.draft)
        self.history = [job.vocabulary.start]
        self.finished = False
        self._missed = False  # The last guess was wrong at once.
        self._targets = [[token.id for token in target] for target in job.targets]
        self._targets.append([*self.history, *(token.id for token in job.foresee())])  # The last wins a tie.
        # A memory that knows no better keeps stale words too, so those that were deleted lose their bias.
        self._doubts = {job.draft.original[at].id: p for at, p in job.draft.deleted.items()}
        self._places = defaultdict[int, list[tuple[int, int]]](list)
        for rank, ids in enumerate(self._targets):
            for at, token_id in enumerate(ids[:-1], 1):
                self._places[token_id].append((rank, at))

    def guess(self, longest: int) -> list[int]:
        """The ids to check in the next pass: the draft's, or else how a match goes on from the last few.

        A good guess saves passes and a bad one wastes arithmetic, but none changes what is written.
        """
        # A translator who types what was suggested will mostly be suggested the same again.
        if self._earlier and self._earlier[: len(known := self.history + self.cursor.typed())] == known:
            return self._earlier[len(self.history) :]
        run = self.cursor.run(_DRAFTED_RUN if self._job.is_drafted and len(self.history) == 1 else longest)
        if run and not self._missed:
            return run
        places = self._places.get(self.history[-1], ())
        agreed, rank, at = max(((self._agreement(*place), *place) for place in places), default=(0, 0, 0))
        if agreed > 1 or (agreed and not run):
            return self._targets[rank][at : at + min(longest, _GUESSED[agreed])]
        return run[:_SHORTEST_RUN]

    def _agreement(self, rank: int, at: int) -> int:
        """How many of the last ids a match has before this place."""
        pairs = zip(reversed(self._targets[rank][:at]), self.history[: -len(_GUESSED) : -1], strict=False)
        return len([*takewhile(lambda pair: pair[0] == pair[1], pairs)])

    def check(self, run: list[int], scores: Scores) -> None:
        """Writes tokens for as long as they follow `run`, and one more. `scores`: [len(run) + 1, ids]"""
        for at, expected in enumerate([*run, None]):
            choice = self._choose(scores, at)
            if choice.token is self._end:
                self.cursor.finish(choice.p)
                self.finished = True
                return
            self.cursor.write(choice)
            self._written.append(choice.token)
            self.history.append(choice.token.id)
            if choice.token.id != expected:
                self._missed = at == 0 and bool(run)
                return

    def _choose(self, scores: Scores, at: int) -> Choice:
        job, cursor = self._job, self.cursor
        kept = cursor.next_kept()
        if kept and kept.typed:
            return Choice(kept.token, 1.0)
        if self._constraints.unfinished_word:
            return self._finish_word(scores, at)
        if cursor.is_sealed():
            return Choice(kept.token, 1.0) if kept else Choice(self._end, 1.0)
        if kept and kept.token.id == job.vocabulary.unknown and not cursor.has_slot():
            return Choice(kept.token, 1.0)  # The model cannot judge a character that it cannot read.
        token = self._end
        if len(self.history) > job.max_length:
            job.stop = "length"
        else:
            token = self._best(scores, at, kept.token if kept else self._end)
        if lock := cursor.lock_in_the_way(None if token is self._end else token):
            return Choice(lock.token, 1.0, skips_to=lock)
        return Choice(token if token is self._end else self._spaced(token), exp(scores.of(at, token.id)))

    def _best(self, scores: Scores, at: int, kept: Token) -> Token:
        best = next(filter(None, map(self._allowed, scores.ranked(at, _CANDIDATES))), self._end)
        best = self._foreseen(scores, at, best, kept) or best
        vocabulary = self._job.vocabulary
        if kept.id >= vocabulary.first_character and best.id == vocabulary.stand_in(kept.id):
            return self._allowed(kept.id) or best  # It read "œ" as "o", and means to copy it.
        return best

    def _foreseen(self, scores: Scores, at: int, best: Token, kept: Token) -> Token | None:
        """The token with which the memory's own repair goes on, if the model likes it nearly as well."""
        last = len(self._targets) - 1
        places = [place for rank, place in self._places.get(self.history[-1], ()) if rank == last]
        if not places:
            return None
        agreed, place = max((self._agreement(last, place), place) for place in places)
        token_id, bias = self._targets[last][place], self._memory_bias * min(agreed / _SURE_AFTER, 1)
        if token_id != kept.id:
            bias *= 1 - self._doubts.get(token_id, 0.0)
        favoured = token_id != best.id and scores.of(at, token_id) + bias > scores.of(at, best.id)
        return self._allowed(token_id) if favoured else None

    def _allowed(self, token_id: int) -> Token | None:
        return self._constraints.next_token(token_id, self._written)

    def _spaced(self, token: Token) -> Token:
        return self._job.typography.set(self._written[-1] if self._written else None, token)

    def _finish_word(self, scores: Scores, at: int) -> Choice:
        """The next typed piece, or a likelier one that holds all the typed letters and runs on past them."""
        job, pieces = self._job, self._job.vocabulary.pieces
        typed, *later = self._constraints.unfinished_word
        letters = "".join(pieces[piece] for piece in self._constraints.unfinished_word)
        fitting = [typed, *(i for i, piece in pieces.items() if piece.startswith(letters))]
        best = fitting[int(scores.place(at)[fitting].argmax())]
        self._constraints.unfinished_word = later if best == typed else []
        # Many words are cut as a bare space and then their letters, which their first letters alone are not.
        space = job.vocabulary.space
        if (
            letters[0] == " "
            and typed != space
            and space in pieces
            and scores.of(at, space) > scores.of(at, best)
        ):
            glued = [token.id for token in job.vocabulary.encode((letters[1:],))]
            if all(piece in pieces for piece in glued):
                best, self._constraints.unfinished_word = space, glued
        return Choice(self._spaced(Token(best, pieces[best])), exp(scores.of(at, best)), typed=True)
