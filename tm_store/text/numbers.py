"""Reads numbers, in figures and in words."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from babel.numbers import get_decimal_symbol, get_group_symbol

from tm_store.text.cldr import locale_of
from tm_store.text.language_records import Language
from tm_store.text.languages import primary_subtag

#: The numbers that a language's `number_words` are for.
WORD_VALUES = (*map(str, range(21)), "30", "40", "50", "60", "70", "80", "90", "100", "1000")

#: A pattern for what makes an ordinal of a figure, but for a full stop.
ORDINAL_ENDING = r"(?:st|nd|rd|th|[èe]re|[èe]me|er|re|ste|de|e|ᵉʳ|ᵉ|\.?[ºª]|:[ae])(?![^\W\d])"

_FIXED_SPACES = r"\u00a0\u202f\u2009"
_PLAIN = r"[0-9]++(?:[.,][0-9]++)*+"


def _grammar(group_signs: str) -> str:
    """A pattern for a number: grouped in threes or as in India, or any digits with . and , between them."""
    return (
        rf"(?P<whole>[1-9][0-9]{{0,2}}(?P<group>[{group_signs}])(?:[0-9]{{2}},){{0,6}}[0-9]{{3}}"
        r"(?:(?P=group)[0-9]{3}){0,8})(?:(?!(?P=group))[.,](?P<fraction>[0-9]++))?(?![.,]?[0-9])"
        rf"|{_PLAIN}"
    )


_NUMBER = re.compile(_grammar(rf"., {_FIXED_SPACES}\u2007'’"))
_FIGURE = re.compile(rf"(?<![^\s(\[=<>≤≥~+−$€£-])\.[0-9]++(?![.,][0-9])|{_NUMBER.pattern}")
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]|(?<=\d)[٫٬．](?=\d)|(?<=[０-９])，(?=[０-９]{3})")
_FOREIGN_SIGNS = {"٫": ".", "٬": ",", "．": ".", "，": ","}
_MAX_DIGITS = 24  # Longer ones are serial numbers, and would be rounded.
_HAN = re.compile("[〇零一二两兩三四五六七八九十百千万萬亿億]{1,20}")
_HAN_PART = re.compile(r"[0-9]+(?:\.[0-9]+)?|[^\s.]")
_HAN_VALUES = {"两": 2, "兩": 2, "백": 100, "천": 1000, "만": 10**4, "억": 10**8, "조": 10**12, "兆": 10**12}


class Figure(NamedTuple):
    """A number in the digits of any script, without its sign."""

    start: int
    end: int
    text: str
    #: None for what is no single quantity: a version, an address, a list.
    value: Decimal | None
    #: Its runs of digits, in ASCII.
    runs: tuple[str, ...]
    #: Its decimal sign and its group separator, in ASCII, where it has them.
    decimal: str = ""
    group: str = ""


def find_figures(text: str, language: str, expected: Collection[str] = ()) -> list[Figure]:
    """Every number in figures, even inside a word. "1,500" is read as the language would read it.

    "100 200" may be one number or two. It is one unless it stands in a row of numbers, or `expected`, which
    holds numbers as their bare digits, has its parts.
    """
    plain, decimal = ascii_digits(text), locale_symbols(language)[0]
    figures, done = [], 0
    while found := _FIGURE.search(plain, done):
        if found["group"] == " " and (end := _end_in_row(found, expected)) < found.end():
            found = _FIGURE.match(plain, found.start(), end) or found
        done = found.end()
        figures.append(_figure(found, text[found.start() : done], decimal))
    return figures


def ascii_digits(text: str) -> str:
    """The text with the digits and decimal signs of every script in ASCII. Offsets do not move."""
    if text.isascii():
        return text
    return _FOREIGN_DIGIT.sub(lambda sign: _FOREIGN_SIGNS.get(sign[0]) or str(int(sign[0])), text)


def _end_in_row(found: re.Match[str], expected: Collection[str]) -> int:
    """Where a number ends whose groups are parted by plain spaces."""
    groups, text = found[0].split(" "), found.string
    for count in range(len(groups), 0, -1):
        if _digits("".join(groups[:count])) in expected:
            return found.start() + len(" ".join(groups[:count]))
    beside = text[max(found.start() - 2, 0) : found.start()], text[found.end() : found.end() + 2]
    in_row = len(groups) > 4 or re.fullmatch("[0-9] ", beside[0]) or re.fullmatch(" [0-9]", beside[1])
    return found.start() + len(groups[0]) if in_row and groups[1][0] != "0" else found.end()


def _figure(found: re.Match[str], text: str, decimal: str) -> Figure:
    runs, group = tuple(re.findall("[0-9]+", found[0])), found["group"] or ""
    signs = re.sub("[0-9]", "", found[0])
    if signs == decimal or (len(signs) == 1 and not group):
        point, group = signs, ""
    else:
        point = signs[-1] if found["fraction"] else ""
    is_quantity = len(signs) <= 1 or (group and (point or not group == decimal == "."))
    if not is_quantity or len(text) > _MAX_DIGITS:
        return Figure(*found.span(), text, None, runs)
    digits = "".join(runs[:-1]) + "." * bool(point) + runs[-1]
    return Figure(*found.span(), text, Decimal(digits), runs, point, group)


def numbers_in_words(text: str, language: str) -> set[str]:
    """The numbers that the text's words may imply, as "twice" and "zweistündig" do."""
    found = {value for value, words in _word_patterns(primary_subtag(language)) if words.search(text)}
    tens, ones = (found.intersection(values) for values in (WORD_VALUES[20:28], WORD_VALUES[1:10]))
    return (
        found
        | {ten[0] + one for ten in tens for one in ones}
        | {f"{han_value(numeral):f}" for numeral in _HAN.findall(text)}
    )


def han_value(numeral: str) -> Decimal:
    """The value of a Chinese, Japanese or Korean numeral, which may have figures in it: 三十五, 1億5000万."""
    total = group = digits = Decimal(0)
    for part in _HAN_PART.findall(numeral.replace(",", "")):
        if part.isascii():
            digits = Decimal(part)
        elif (value := _HAN_VALUES.get(part) or int(unicodedata.numeric(part))) < 10:
            digits = digits * 10 + value
        elif value < 10_000:
            group, digits = group + (digits or 1) * value, Decimal(0)
        else:  # In 3万亿, the second scale multiplies the first.
            total = (
                total * value if total and not (group or digits) else total + (group + digits or 1) * value
            )
            group = digits = Decimal(0)
    return total + group + digits


@lru_cache(maxsize=64)
def _word_patterns(language: str) -> list[tuple[str, re.Pattern[str]]]:
    words = [*zip(WORD_VALUES, Language.of(language).number_words.split(), strict=False)]
    return [(value, re.compile(rf"\b(?:{pattern})", re.IGNORECASE)) for value, pattern in words]


def _digits(number: str) -> str:
    return re.sub(r"[^0-9]", "", number)


@lru_cache(maxsize=256)
def locale_symbols(language: str) -> tuple[str, str]:
    """The decimal sign and the group separator."""
    locale = locale_of(language)
    return get_decimal_symbol(locale), get_group_symbol(locale)
