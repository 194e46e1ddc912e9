"""The numbers of one side of a translation, each with every value that the other side may give it."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from babel import localedata

from tm_store.text.dates import Date, find_calendar_names, find_dates, find_times
from tm_store.text.languages import primary_subtag
from tm_store.text.measures import SCALE_LETTERS, Measure, find_measures, find_scales, scale_names
from tm_store.text.numbers import Figure, ascii_digits, han_value, locale_symbols, numbers_in_words

_DIGIT = re.compile(r"[\d²³¹⁰-₉¼-¾⅐-⅞]")
# The minutes of a full hour, a character reference, and an address, which has a check of its own.
_NO_NUMBER = re.compile(
    r"(?<=[0-9])[:h]00\b|&#x?[0-9A-Fa-f]{1,6};|://[!-;=?-~]++|(?<![\w.+-])[\w.+-]{1,64}+@[\w.-]++", re.ASCII
)
_ESCAPED_SIGN = re.compile("&(?:[lg][te]|nbsp|minus|euro|pound|micro);")
_SMALL_DIGITS = re.compile("(?<!m)[²³¹⁰⁴-⁹]+|[₀-₉¼-¾⅐-⅞]")
_FLAT_POWER = re.compile(r"(?:(?<=[\d\s/]m)|(?<=[\d\s/][kcdm]m))([23])\b")
_RESPELT = {"2": "²", "3": "³"}
_DEGREE = re.compile(r"(?<=\d)\s?[º˚]\s?(?=[CF]\b)")
# Several of these signs make one number, as in 1億5000万. Before a unit, 千 is "kilo".
_HAN_SUM = re.compile(
    r"(?<![0-9.,])(?:[0-9][0-9,.]{0,8}+(?:[百千백천](?![克米卡瓦帕焦分])[万萬億亿兆만억조]?"
    r"|[万萬億亿兆만억조]) ?+)++(?:[0-9]{1,4}(?![0-9.,年月]))?"
)
_VERSION = re.compile(r"\bv(?:ersi[oó]ne?)?\.?\s?$", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:\b(?i:versions?|release|section|chapter|figure|table|article|v)\.?|§|\S [A-Z]\w*) ?$"
)
_SCALE_LETTER = re.compile(r"\s?([kKmMB])(?![a-zA-Z])")
_DECADE = re.compile(r"(?:1[0-9]|20)[0-9]0(?=['’]?s\b|er|年代|-?[еех]\b)")
_YEAR_BEFORE = re.compile(r"\b((?:19|20))[0-9]{2} ?[-–/] ?$")
_ROMAN = re.compile(
    r"(?<![A-Za-zÀ-ÿ])(?=[IVXL])(XL|L?X{0,3})(IX|IV|V?I{0,3})(?<=[IVXL])(?:e|er|ère|ème)?(?![A-Za-zÀ-ÿ'’])"
)
_ROMAN_TENS = ("", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX")
_ROMAN_ONES = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


class Number(NamedTuple):
    """A number in figures."""

    text: str  # with its scale
    figure: Figure
    measure: Measure
    #: With its scale. None for what is no single quantity: a version, a list, a date.
    amount: Decimal | None
    #: Its amount, and what else it may rightly become: 3 pm may be 15, and the 1990s the 90s.
    values: frozenset[Decimal]

    @property
    def runs(self) -> tuple[str, ...]:
        return tuple(run.lstrip("0") or "0" for run in self.figure.runs)


def has_figures(text: str) -> bool:
    return bool(_DIGIT.search(text))


class Figures:
    """A source or a target, read once for the checks of numbers and of units."""

    def __init__(self, text: str, language: str, other: "Figures | None" = None) -> None:
        """The numbers of the `other` side tell whether "100 200" is one number or two."""
        self.text, self.language = _plain(text, language), language
        expected = {"".join(number.figure.runs) for number in other.numbers} if other else ()
        self._measures = (
            find_measures(self.text, language, expected, words=False) if has_figures(text) else []
        )
        self.numbers: list[Number] = [
            self._number(measure, measure.figure) for measure in self._measures if measure.figure
        ]
        self._by_value: defaultdict[Decimal, list[Number]] = defaultdict(list)
        for number in self.numbers:
            for value in number.values:
                self._by_value[value].append(number)

    def like(self, number: Number) -> list[Number]:
        """This side's numbers that may be the same as one of the other side's."""
        return [own for value in number.values for own in self._by_value.get(value, ())]

    def before(self, number: Number) -> str:
        return self.text[max(number.figure.start - 24, 0) : number.figure.start]

    def after(self, number: Number) -> str:
        return self.text[number.measure.end : number.measure.end + 24]

    @cached_property
    def dates(self) -> list[Date]:
        return find_dates(self.text, self.language)

    @cached_property
    def romans(self) -> dict[int, str]:
        found = _ROMAN.finditer(self.text)
        return {
            10 * _ROMAN_TENS.index(each[1]) + _ROMAN_ONES.index(each[2]): each[1] + each[2] for each in found
        }

    @cached_property
    def scales(self) -> dict[int, str]:
        """The powers of ten that it names, with or without a number."""
        return {int(mark.meaning): mark.text for mark in find_scales(self.text, self.language)}

    @cached_property
    def spelt(self) -> set[Decimal]:
        """The numbers that it may be saying without figures. A month's name says its number."""
        text, language = self.text, self.language
        values = {*map(int, numbers_in_words(text, language)), *self.romans, *self.scales}
        values |= {name.value for name in find_calendar_names(text, language) if name.kind == "month"}
        words = [measure for measure in find_measures(text, language) if measure.words]
        return {
            *map(Decimal, values),
            *(value for m in words for value in (m.value, m.amount) if value is not None),
        }

    def names_scale(self, power: int) -> bool:
        """Whether it has the word for a power of ten, in any inflection."""
        names = scale_names(self.language).get(power, {}).values()
        return power in self.scales or any(name.casefold() in self.text.casefold() for name in names)

    def _number(self, measure: Measure, figure: Figure) -> Number:
        before = self.text[max(figure.start - 24, 0) : figure.start]
        # 2.50 is 2.5, but version 3.10 is not 3.1.
        amount = None if figure.decimal and _VERSION.search(before) else measure.amount
        text = self.text[figure.start : (measure.scale or figure).end]
        if amount is None:
            return Number(text, figure, measure, None, frozenset())
        others = () if measure.scale else self._other_values(measure, figure, amount, before)
        return Number(text, figure, measure, amount, frozenset((amount, *others)))

    def _other_values(
        self, measure: Measure, figure: Figure, value: Decimal, before: str
    ) -> Iterator[Decimal]:
        yield from (value * power for power in self._shared_scales.get(figure.start, ()))
        yield from map(Decimal, self._calendar_values.get(figure.start, ()))
        if letter := _SCALE_LETTER.match(self.text, figure.end):
            yield value * SCALE_LETTERS[letter[1].lower()]
        if _DECADE.match(self.text, figure.start):
            yield from (value % 100, value // 100 + 1)  # Chinese names the century too.
        if len(figure.text) == 2 and (year := _YEAR_BEFORE.search(before)):
            yield int(year[1]) * 100 + value
        if len(figure.runs) == 2 and len(figure.runs[1]) == 3 and self._is_ambiguous(measure, figure, before):
            yield from (Decimal(".".join(figure.runs)), Decimal("".join(figure.runs)))

    def _is_ambiguous(self, measure: Measure, figure: Figure, before: str) -> bool:
        """Whether the sign in "1.500" or "1,500" may be either a decimal sign or a group's."""
        sign = figure.decimal or figure.group
        if sign not in ".,":
            return False
        if sign not in locale_symbols(self.language):
            return True
        if measure.currency:  # Latin America has the signs the other way round from Spain.
            return self.language == primary_subtag(self.language) and localedata.exists(
                f"{self.language}_419"
            )
        return sign == "." and not measure.units and bool(_LABEL.search(before))

    @cached_property
    def _shared_scales(self) -> dict[int, tuple[int]]:
        """By a figure's start, the scale that it may share with the next, as in "3 to 5 million"."""
        pairs = zip(self._measures, self._measures[1:], strict=False)
        return {
            first.figure.start: (int(second.scale.meaning),)
            for first, second in pairs
            if first.figure and second.scale and second.start - first.end <= 8
        }

    @cached_property
    def _calendar_values(self) -> dict[int, tuple[int, ...]]:
        """By a figure's start, the hour on the other clock, or the year with or without its century."""
        hours = {time.hour.start: (time.value[0],) for time in find_times(self.text) if time.period}
        years = {date.year.start: (date.value[0] or 0,) for date in self.dates if date.year}
        return {**hours, **years}


def _plain(text: str, language: str) -> str:
    """The text with its numbers in one spelling, and without the digits that are no numbers."""
    text = _ESCAPED_SIGN.sub(lambda sign: html.unescape(sign[0]), text)
    if not has_figures(text):
        return text
    text = _NO_NUMBER.sub("", ascii_digits(text))
    text = _SMALL_DIGITS.sub(lambda digits: f"^{unicodedata.normalize('NFKC', digits[0])}", text)
    text = _FLAT_POWER.sub(lambda power: _RESPELT[power[1]], _DEGREE.sub(" °", text))
    return _HAN_SUM.sub(lambda found: _summed(found[0], language), text)


def _summed(numeral: str, language: str) -> str:
    """A figure with one of the language's own scales is left as it is, to be named so in a message."""
    simple = re.fullmatch(r"[0-9,.]+([^百千백천]) ?", numeral)
    return numeral if simple and find_scales(simple[1], language) else f"{han_value(numeral):f} "
