"""Turns a left-to-right choice of tokens into edits: a token is kept, filled in, or passed over."""

from typing import NamedTuple

from nat_core.decoding.draft import Cell, Draft
from nat_core.vocabulary import Token

_NEAR = 6  # cells within which a long piece is taken for the same one without waiting


class Choice(NamedTuple):
    token: Token
    p: float
    typed: bool = False
    skips_to: Cell | None = None


class Cursor:
    """Cells before the cursor are settled.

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
