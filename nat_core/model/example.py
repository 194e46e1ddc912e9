"""What the model is given: text in which everything that must survive whole is a symbol."""

from dataclasses import dataclass
from typing import Literal

CLOSE_ABOVE = 0.6  # the similarity above which a match is close

SymbolKind = Literal["code", "open", "close", "literal", "number"]

# How many different symbols of each kind one example can hold.
SLOTS: dict[SymbolKind, int] = {"code": 20, "open": 12, "close": 12, "literal": 20, "number": 16}


@dataclass(frozen=True)
class Symbol:
    """A piece of a segment that the model moves as one token and never spells.

    The model sees only the kind and the slot. A `close` has the slot of its `open`.
    """

    kind: SymbolKind
    slot: int
    text: str  # as it is to read in the target
    ordered: bool = False  # a printf argument, which must keep its place among the others
    handle: object = None  # whatever the caller needs to turn the symbol back into a code

    @property
    def key(self) -> tuple[SymbolKind, int]:
        return self.kind, self.slot

    @property
    def is_code(self) -> bool:
        """A target holds exactly the codes of its source; literals and numbers are freer."""
        return self.kind in ("code", "open", "close")


Text = tuple[str | Symbol, ...]


@dataclass(frozen=True)
class Match:
    """An earlier translation, masked with the symbols of the new source."""

    source: Text
    target: Text
    similarity: float


@dataclass(frozen=True)
class Example:
    """A source with its matches. The first match is the one to repair; with none, start from scratch."""

    source: Text
    matches: tuple[Match, ...] = ()
    reference: Text = ()


def symbols(text: Text) -> list[Symbol]:
    return [part for part in text if isinstance(part, Symbol)]


def spell(text: Text) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in text)
