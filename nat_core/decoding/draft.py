"""The translation under repair. It changes only by the three edits, and records each one."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from nat_core.model.encoding import continues_word, words
from nat_core.model.vocabulary import Token

SLOT = Token(-1, "")


@dataclass(eq=False)
class Cell:
    """A place in a draft. Steps name it by identity: numbering is for whoever sends them."""

    token: Token
    origin: int | None = None  # its place in the match, if it comes from there
    p: float = 1.0  # how sure the model is that the token belongs
    locked: bool = False  # the decoder may not delete it
    sealed: bool = False  # nor insert anything before it
    typed: bool = False  # and nothing at all may change it

    @property
    def is_slot(self) -> bool:
        return self.token is SLOT


@dataclass(frozen=True)
class Delete:
    round: int
    tokens: tuple[tuple[Cell, float], ...]  # each with the probability that it should go


@dataclass(frozen=True)
class Open:
    round: int
    gaps: tuple[tuple[Cell | None, tuple[Cell, ...]], ...]  # the cell before (None at the front), new slots


@dataclass(frozen=True)
class Fill:
    round: int
    tokens: tuple[tuple[Cell, Token, float], ...]  # slot, what goes in it, and its probability


Step = Delete | Open | Fill


class Draft:
    """A target that begins as the match's tokens. It keeps each step until `take_steps` is called."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.original = tuple(tokens)
        self.cells = [Cell(token, origin=at) for at, token in enumerate(tokens)]
        self.end_sealed = False
        self.round = 1
        self.deleted: dict[int, float] = {}  # tokens of the match that went, with their probabilities
        self._steps: list[Step] = []

    @property
    def tokens(self) -> list[Token]:
        return [cell.token for cell in self.cells]

    def is_sealed(self, index: int) -> bool:
        return self.cells[index].sealed if index < len(self.cells) else self.end_sealed

    def is_word_boundary(self, index: int) -> bool:
        if not 0 < index < len(self.cells):
            return True
        return not continues_word(self.cells[index - 1].token, self.cells[index].token)

    def restart(self) -> None:
        """Takes the tokens as they now stand for the match's. The steps so far are kept."""
        self.original, self.deleted = tuple(self.tokens), {}
        for at, cell in enumerate(self.cells):
            cell.origin = at

    def take_steps(self) -> list[Step]:
        steps, self._steps = self._steps, []
        return steps

    def delete(self, doomed: Mapping[Cell, float]) -> None:
        if doomed:
            self.cells = [cell for cell in self.cells if cell not in doomed]
            self.deleted |= {cell.origin: p for cell, p in doomed.items() if cell.origin is not None}
            self._steps.append(Delete(self.round, tuple(doomed.items())))

    def open(self, sizes: Mapping[int, int]) -> list[Cell]:
        """`sizes` says how many slots go before the cell at each index. Returns the slots."""
        gaps = {at: [Cell(SLOT) for _ in range(n)] for at, n in sorted(sizes.items()) if n}
        if gaps:
            named = ((self.cells[at - 1] if at else None, tuple(gaps[at])) for at in gaps)
            self._steps.append(Open(self.round, tuple(named)))
        for at in reversed(gaps):
            self.cells[at:at] = gaps[at]
        return [slot for slots in gaps.values() for slot in slots]

    def fill(self, fills: Iterable[tuple[Cell, Token, float]]) -> None:
        named = []
        for cell, token, p in fills:
            cell.token, cell.p = token, p
            named.append((cell, token, p))
        if named:
            self._steps.append(Fill(self.round, tuple(named)))

    def splice(self, start: int, end: int, tokens: Sequence[Token], p: float = 1.0) -> list[Cell]:
        """Replaces a run of cells, and returns the new ones."""
        self.delete(dict.fromkeys(self.cells[start:end], p))
        slots = self.open({start: len(tokens)})
        self.fill((slot, token, p) for slot, token in zip(slots, tokens, strict=True))
        return slots

    def respell(self, index: int, text: str) -> None:
        """A token's text never changes in the stream, so it is replaced by its like."""
        old = self.cells[index]
        if old.token.text != text:
            (new,) = self.splice(index, index + 1, [old.token._replace(text=text)], old.p)
            new.locked, new.sealed, new.typed = old.locked, old.sealed, old.typed

    def rewrite(self, tokens: Sequence[Token], end: int | None = None) -> None:
        """Turns the cells before `end` into `tokens`, in one step of each kind."""
        cells = self.cells[:end]
        blocks = Indel.opcodes([cell.token for cell in cells], tokens).as_matching_blocks()
        kept = {block.a + i: block.b + i for block in blocks for i in range(block.size)}
        self.delete({cell: 1.0 for at, cell in enumerate(cells) if at not in kept})
        places = [-1, *kept.values(), len(tokens)]
        slots = self.open({at: places[at + 1] - places[at] - 1 for at in range(len(places) - 1)})
        fresh = (token for at, token in enumerate(tokens) if at not in places)
        self.fill((slot, token, 1.0) for slot, token in zip(slots, fresh, strict=True))

    def type(self, tokens: Sequence[Token]) -> None:
        """Puts the translator's opening in the place of the opening that is most like it."""
        typed, held = ([token.body.casefold() for token in side] for side in (tokens, self.tokens))
        ends = [at for at in range(min(len(held), 2 * len(typed)) + 1) if self.is_word_boundary(at)]
        self.rewrite(tokens, min(ends, key=lambda at: Levenshtein.distance(typed, held[:at])))
        for cell in self.cells[: len(tokens)]:
            cell.locked = cell.sealed = cell.typed = True


class Span(NamedTuple):
    """Tokens `start:end` of the match, and tokens `at:to` of the repair."""

    start: int
    end: int
    at: int
    to: int


class Comparison(NamedTuple):
    kept: list[Span]  # one for each word
    edits: list[Span]


def compare(match: Sequence[Token], repair: Sequence[Token]) -> Comparison:
    """The runs of whole words in which a repair differs from the match, as the translator reads it.

    A word that was deleted and put back counts as kept, as does one with another kind of space.
    """
    old, new = words(match), words(repair)
    old_at, new_at = ([0, *accumulate(map(len, side))] for side in (old, new))
    keys = [[_key(word, not index) for index, word in enumerate(side)] for side in (old, new)]
    kept, edits = [], []
    a = b = 0
    for block in Indel.opcodes(keys[0], keys[1]).as_matching_blocks():
        if (a, b) != (block.a, block.b):
            edits.append(Span(old_at[a], old_at[block.a], new_at[b], new_at[block.b]))
        a, b = block.a + block.size, block.b + block.size
        for i, j in zip(range(block.a, a), range(block.b, b), strict=True):
            kept.append(Span(old_at[i], old_at[i + 1], new_at[j], new_at[j + 1]))
    return Comparison(kept, edits)


def _key(word: Sequence[Token], first: bool) -> Hashable:
    symbol = word[0].symbol
    body = "".join(token.body for token in word).replace("’", "'")
    return first or bool(word[0].space), body, symbol.key if symbol else None
