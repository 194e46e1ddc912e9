"""What a target must hold, what it may hold, and what the translator asks of it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from nat_core.model.example import Example, Symbol, SymbolKind, Text, symbols

# Which symbols a target must hold, which it may hold, and in what order.


Key = tuple[SymbolKind, int]


class Allowance:
    """Fixed for one example. Codes are exact; numbers must appear; literals only may not be stale."""

    def __init__(self, example: Example) -> None:
        source = symbols(example.source)
        match = example.matches[0] if example.matches else None
        old_source, old_target = (symbols(match.source), symbols(match.target)) if match else ([], [])
        new, old, rendered = (Counter(s.key for s in side) for side in (source, old_source, old_target))
        self.codes = [symbol for symbol in source if symbol.is_code]
        self.order = [symbol.key for symbol in self.codes if symbol.ordered]
        # What the match's translator added may stay. What only the match's source had may not.
        added = [symbol for symbol in old_target if not symbol.is_code and symbol.key not in old]
        self.symbols = {symbol.key: symbol for symbol in reversed([*source, *added])}
        self.limits = Counter(
            {
                key: new[key] + (0 if symbol.is_code else max(0, rendered[key] - old[key]))
                for key, symbol in self.symbols.items()
            }
        )
        # A number that the match's translator spelled out or left out is not forced back in.
        self.numbers = [
            symbol
            for key, symbol in self.symbols.items()
            if symbol.kind == "number" and key in new and (key not in old or key in rendered)
        ]

    def is_stale(self, symbol: Symbol) -> bool:
        return symbol.key not in self.symbols


class Ledger:
    """The symbols written so far, from left to right."""

    def __init__(self, allowance: Allowance, written: Iterable[Symbol | None] = ()) -> None:
        self._allowance = allowance
        self._counts = Counter[Key]()
        self._ordered = 0
        self._unclosed: list[int] = []
        for symbol in written:
            self.write(symbol)

    def has_room(self, symbol: Symbol) -> bool:
        return self._counts[symbol.key] < self._allowance.limits[symbol.key]

    def allows_next(self, symbol: Symbol) -> bool:
        if not self.has_room(symbol):
            return False
        if symbol.kind == "close":
            return self._unclosed[-1:] == [symbol.slot]
        order = self._allowance.order
        return symbol.key not in order or order[self._ordered : self._ordered + 1] == [symbol.key]

    def write(self, symbol: Symbol | None) -> None:
        if symbol is None:
            return
        self._counts[symbol.key] += 1
        self._ordered += symbol.key in self._allowance.order
        if symbol.kind == "open":
            self._unclosed.append(symbol.slot)
        elif symbol.kind == "close" and self._unclosed:
            self._unclosed.pop()


# What the translator asks of a repair, and how terms are recognised in it.


PLURAL = "s|x|es|e|n|en"


@dataclass(frozen=True)
class Term:
    target: str
    forbidden: bool = False
    source: str = ""  # where it is given, the model reads the target term in its place


@dataclass(frozen=True)
class Steering:
    prefix: Text = ()  # typed text, with no white space before it
    pins: tuple[tuple[int, int], ...] = ()  # runs of the match's tokens that stay as they are
    terms: tuple[Term, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.prefix or self.pins or self.terms)


def term_pattern(term: str, exact_case: bool = False, endings: str = "") -> re.Pattern[str]:
    """The term as whole words, with any kind of space or apostrophe, and perhaps one of the `endings`."""
    first, *rest = [
        r"\s+" if part.isspace() else "['’]" if part in "'’" else re.escape(part)
        for part in re.findall(r"\s+|.", term.strip(), re.DOTALL)
    ]
    # Scripts that are written without spaces have no word boundary to look for.
    letter = r"[^\W_\u0e00-\u0eff\u3000-\u9fff]"
    start = rf"(?<!{letter})" if re.match(letter, term.strip()[0]) else ""
    end = rf"(?:{endings})?(?!{letter})" if re.match(letter, term.strip()[-1]) else ""
    return re.compile(rf"{start}(?i:{first}){''.join(rest)}{end}", 0 if exact_case else re.IGNORECASE)


def has_term(text: str, term: Term) -> bool:
    """A required term may be capitalised or take a plural ending. A forbidden one counts in any case."""
    if term.forbidden:
        return bool(term_pattern(term.target).search(text))
    return bool(term_pattern(term.target, exact_case=True, endings=PLURAL).search(text))
