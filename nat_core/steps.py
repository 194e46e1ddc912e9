"""The three edits. Tokens are named by ids that are never reused within a draft."""

from dataclasses import dataclass

from nat_core.vocabulary import Token


@dataclass(frozen=True)
class Delete:
    round: int
    tokens: tuple[tuple[int, float], ...]  # id, and the probability that it should go


@dataclass(frozen=True)
class Open:
    round: int
    gaps: tuple[tuple[int | None, tuple[int, ...]], ...]  # the id before, None at the front; the new slots


@dataclass(frozen=True)
class Fill:
    round: int
    tokens: tuple[tuple[int, Token, float], ...]  # slot, what goes in it, and its probability


Step = Delete | Open | Fill
