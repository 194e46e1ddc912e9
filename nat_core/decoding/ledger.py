"""Which symbols a target must hold, which it may hold, and in what order."""

from collections import Counter
from collections.abc import Iterable

from nat_core.example import Example, Symbol, SymbolKind, symbols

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
