"""Which of a workbook's texts its formulas rely on. Neither a formula nor its result may change."""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from tm_store.formats.omissions import Omissions, has_words
from tm_store.formats.tables.xlsx import MAX_COLUMNS, column_number

_LITERAL = re.compile(r'"((?:[^"]|"")*+)"')
_COLUMN_NAME = re.compile(r"\[@?((?:[^\[\]']|'.)++)\]", re.DOTALL)
_REFERENCE = re.compile(
    r"(?<![\w.$])(?:(?:'(?P<quoted>(?:[^']|''){1,100}+)'|(?P<sheet>[\w.]{1,100}+))!)?"
    r"(?:\$?(?P<first>[A-Z]{1,3})(?:\$?\d++|(?=:))(?::\$?(?P<last>[A-Z]{1,3})(?:\$?\d++)?)?|\$?\d++:\$?\d++)"
    r"(?![\w(])"
)
_NAME = re.compile(r"[\w.\\]++")
_LOOKS_UP = re.compile(
    r"(?:LOOKUP|MATCH|(?:COUNT|SUM|AVERAGE|MAX|MIN)IFS?|SUMPRODUCT|FILTER|\bD(?:SUM|COUNTA?|GET|AVERAGE|MAX|MIN))\("
)
_SEARCHES = re.compile(r"\b(?:SEARCH|FIND|LEFT|RIGHT|MID|SUBSTITUTE|TEXTBEFORE|TEXTAFTER)B?\(")
_WILDCARD = re.compile(r"[*?]")
#: The sheet's name before an exclamation mark, spelt backwards.
_SHEET_BACKWARDS = re.compile(r"'(?:[^']|'')++'|[\w.:]++")
_PIVOT_SOURCE = re.compile(rb'\ssheet="([^"]{1,400}+)"')
_REACH = 400  # bytes that a sheet's name may take
_MAX_SEARCHES = 200  # in one column. With more, all of it counts as searched.


class Columns(NamedTuple):
    """What a range covers. Its rows are left out, as a formula that is filled down shifts them."""

    sheet: str
    first: int
    last: int

    def holds(self, sheet: str, column: int) -> bool:
        return self.first <= column <= self.last and self.sheet == sheet.casefold()


class Formulas:
    """Takes all formulas, and is then asked about cells. Like Excel, it ignores case."""

    def __init__(self, left: Omissions) -> None:
        self._left = left
        self._compared: set[str] = set()
        self._column_names: set[str] = set()
        self._searched: set[tuple[str, Columns]] = set()
        self._looked_up: set[Columns] = set()
        self._names_looked_up: set[str] = set()
        self._names: dict[str, list[Columns]] = {}
        #: Whether a reference is made of text, so that a cell may hold the name of a sheet or a range.
        self.indirect = False
        self.looks_up = cache(self._looks_up)
        self._searches_in = cache(self._searches)

    def take(self, formula: str, sheet: str, area: str = "") -> None:
        """`area` is where it applies, if it is a rule of formatting or of validation."""
        literals = [literal.replace('""', '"') for literal in _LITERAL.findall(formula)]
        bare = _LITERAL.sub('""', formula) if literals else formula
        self.indirect |= "INDIRECT(" in bare
        if "[" in bare:
            self._column_names.update(re.sub("'(.)", r"\1", n).casefold() for n in _COLUMN_NAME.findall(bare))
        if _LOOKS_UP.search(bare):
            self._look_up(bare, sheet)
        for literal in literals:
            self._left.add("text in formulas", literal)
            self.compare(literal)
            self.compare(literal.lstrip("<>="))
            part = max(_WILDCARD.split(literal.lstrip("<>=")), key=len)
            if has_words(part) and (_WILDCARD.search(literal) or _SEARCHES.search(bare)):
                self._searched.update((part.casefold(), each) for each in _ranges(f"{bare} {area}", sheet))

    def take_list(self, formula: str, sheet: str) -> None:
        """The source of a drop-down list."""
        if found := _LITERAL.fullmatch(formula.strip()):
            for item in found[1].replace('""', '"').split(","):
                self._left.add("items of drop-down lists", item)
                self.compare(item)
        else:
            self.take(formula, sheet)
            self._look_up(formula, sheet)

    def define(self, name: str, reference: str, sheet: str = "") -> None:
        """A sheet, a table or a named range."""
        self._names.setdefault(name.casefold(), []).extend(_ranges(reference, sheet))

    def compare(self, text: str) -> None:
        self._compared.add(text.strip().casefold())

    def rely_on(self, text: str, sheet: str, column: int) -> bool:
        """Whether a translation of this cell could change a result."""
        folded = text.strip().casefold()
        if folded in self._compared or (self.indirect and re.sub(r"\s", "_", folded) in self._names):
            return True
        parts = self._searches_in(sheet, column)
        return len(parts) > _MAX_SEARCHES or any(part in folded for part in parts)

    def name_column(self, header: str) -> bool:
        return header.casefold() in self._column_names

    def _look_up(self, formula: str, sheet: str) -> None:
        self._looked_up.update(_ranges(formula, sheet))
        self._names_looked_up.update(_NAME.findall(formula.casefold()))

    def _looks_up(self, sheet: str, column: int) -> bool:
        """Whether its cells are matched with others by their text, or are offered in a list."""
        named = (
            ranges for name, ranges in self._names.items() if self.indirect or name in self._names_looked_up
        )
        return any(each.holds(sheet, column) for ranges in (self._looked_up, *named) for each in ranges)

    def _searches(self, sheet: str, column: int) -> set[str]:
        return {part for part, columns in self._searched if columns.holds(sheet, column)}


def _ranges(formula: str, sheet: str) -> Iterator[Columns]:
    for found in _REFERENCE.finditer(formula):
        name = (found["quoted"] or "").replace("''", "'") or found["sheet"] or sheet
        if first := found["first"]:
            yield Columns(name.casefold(), column_number(first), column_number(found["last"] or first))
        else:
            yield Columns(name.casefold(), 0, MAX_COLUMNS)


def sheets_named(part: bytes) -> set[str]:
    """Those that any part refers to, in a formula, a link, a chart or a control. It errs towards too many."""
    names = {html.unescape(name.decode(errors="ignore")) for name in _PIVOT_SOURCE.findall(part)}
    for mark in re.finditer(b"!", part):
        before = part[max(mark.start() - _REACH, 0) : mark.start()].rpartition(b"<")[2]
        text = html.unescape(before.decode(errors="ignore"))
        for spelling in {text, unquote(text)}:
            if found := _SHEET_BACKWARDS.match(spelling[::-1]):
                name = found[0][::-1].strip("'").replace("''", "'")
                names.update(name.rpartition("]")[2].split(":"))
    return {name.casefold() for name in names}
