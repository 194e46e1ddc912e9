"""Finds each number with what belongs to it: its signs, its words, its scale, its currency and its unit."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from functools import lru_cache
from os.path import commonprefix
from typing import Literal, NamedTuple

from babel.numbers import get_currency_name

from tm_store.text.cldr import Names, locale_of
from tm_store.text.number_words import Spelt, find_number_words
from tm_store.text.numbers import ORDINAL_ENDING, Figure, find_figures

Form = Literal["symbol", "code", "name", "short name"]

_COMPARISON = re.compile(r"(<=|>=|[<>≤≥≦≧⩽⩾≠≈＜＞])\s?$")
_COMPARISONS = {"<=": "≤", ">=": "≥", "≦": "≤", "≧": "≥", "⩽": "≤", "⩾": "≥", "＜": "<", "＞": ">"}
# A hyphen after a word, a number or a unit joins, and one before a space is a dash.
_SIGN = re.compile(r"(?:(?<![A-Za-zÀ-ɏͰ-ۿ\d%°)\]+−-])[-−–－+＋]|−|(?:(?<=-\d-)|(?<=-\d\d-))-|(?:±|\+/-)\s?)$")
_SIGNS = {"−": "-", "–": "-", "－": "-", "＋": "+", "+/-": "±"}
_CURRENCY_SIGN = r"(?:(?<![A-Za-z])[A-Z]{1,2})?[$£¥€¢₠-₿＄￡￥฿](?:\s?(?:US|CAD?|AU|GB|NZ|HK)\b)?"
_CURRENCY = rf"{_CURRENCY_SIGN}|(?<![A-Za-z])[A-Z]{{3}}(?![A-Za-z])"
_CURRENCY_BEFORE = re.compile(rf"({_CURRENCY})\s?$")
_CURRENCY_AFTER = re.compile(_CURRENCY)
_USUAL_CURRENCIES = {"$": "USD", "＄": "USD", "£": "GBP", "￡": "GBP", "¥": "JPY", "￥": "JPY", "₽": "RUB"}
# Each with another of its name. What the two share is the name that people use: "pounds", "ドル".
_NAMESAKES = {"USD": "CAD", "GBP": "EGP", "CHF": "DJF"}
_ORDINAL = re.compile(ORDINAL_ENDING)
_OF = re.compile(r"\s(?:de\s|d['’]|di\s)")  # as in "3 millions d’euros"
_UNIT_SYMBOL = re.compile(r"[%‰℃℉％]|°\s?[CF]\b|°|(?:[A-Za-zµμΩ]{1,5}|[А-яЁё]{1,4})[²³]?(?![A-Za-zÀ-ɏͰ-ӿ'’])")
# Unicode's data has neither every prefix nor these units.
_SI_SYMBOL = re.compile(
    r"[pnµμmcdkMG]?(?:[glLmsAVWJNΩ]|mol|Pa|Hz|Wh|Ah|Bq|Sv|Gy|Eq|Nm|VA|bar)|[KMGT]i?B|IU|dB"
)
_KINDS_OF_UNIT = re.compile(
    r"(?:area|concentr|digital|duration|electric|energy|frequency|length|mass|power|pressure|temperature|volume)-"
    r"(?!.*(?:person|imperial|metric|jp|solar|earth|scandinavian|troy|generic|food|-it$|-per-))"
    r"(?!item|part|rin|sun|ken|fun|sai|cho|koku|shaku|rod|chain|quarter|night|milliinch|picometer|stone)|graphics-pixel$"
)
_OTHER_SYMBOLS = {
    "mcg": "μg",
    "ug": "μg",
    "l": "L",
    "ml": "mL",
    "cl": "cL",
    "dl": "dL",
    "KB": "kB",
    "h": "hr",
}
_OTHER_SYMBOLS |= {"s": "sec", "℃": "°C", "℉": "°F", "％": "%"}
_ENGLISH_SCALES = {
    "lakh": 10**5,
    "crore": 10**7,
    "mn": 10**6,
    "bn": 10**9,
    "millions": 10**6,
    "billions": 10**9,
}
#: The powers of ten that a letter may stand for, as in "$3m" and "3 G$".
SCALE_LETTERS = {"k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_SCALE_LETTERS = re.compile(r"[kKmMB](?![A-Za-z])")
_SCALE_OF_CURRENCY = re.compile(r"[kKMG](?=\s?[$£€])")


class Mark(NamedTuple):
    """A sign or a word beside a number. Two that mean the same have the same `meaning`, in any language."""

    start: int
    end: int
    text: str
    #: "-", "≤", a power of ten, an ISO currency code, Unicode's name of a unit, or else the unit's symbol.
    meaning: str
    form: Form = "symbol"


class Measure(NamedTuple):
    """A number in figures, in words or, as in "thirty (30)", in both."""

    start: int
    end: int
    figure: Figure | None
    words: Spelt | None
    comparison: Mark | None = None
    sign: Mark | None = None
    ending: Mark | None = None  # of an ordinal
    scale: Mark | None = None
    currency: Mark | None = None
    #: Several for "mg/kg".
    units: tuple[Mark, ...] = ()

    @property
    def value(self) -> Decimal | None:
        """The number alone, without its sign or its scale."""
        return self.figure.value if self.figure else Decimal(self.words.value) if self.words else None

    @property
    def amount(self) -> Decimal | None:
        """The number times its scale."""
        value = self.value
        return value * int(self.scale.meaning) if value is not None and self.scale else value


def find_measures(
    text: str, language: str, expected: Collection[str] = (), words: bool = True
) -> list[Measure]:
    """The numbers of a text, in order. `expected` is as for `find_figures`; `words` finds those in words too.

    Dates and times are not told apart here: look for those first.
    """
    figures = find_figures(text, language, expected)
    numbers = (
        _with_words(text, figures, language) if words else [Measure(f.start, f.end, f, None) for f in figures]
    )
    measures: list[Measure] = []
    for at, number in enumerate(numbers):
        done = measures[-1].end if measures else 0
        if number.start >= done:
            following = next((n.start for n in numbers[at + 1 : at + 3] if n.figure), len(text))
            measures.append(_with_marks(number, text, done, following, language))
    return measures


def find_scales(text: str, language: str) -> list[Mark]:
    """The names of powers of ten, with or without a number before them."""
    marks: list[Mark] = []
    for name in _scales(language).find(text):
        if not (marks and name.start < marks[-1].end) and (mark := _scale_at(text, name.start, language)):
            marks.append(mark)
    return marks


def unit_of(symbol: str, language: str) -> str | None:
    """What a unit's symbol means, as `Mark.meaning` has it. None if it is no unit's."""
    symbol = symbol.replace("µ", "μ").replace(" ", "")
    return _unit_symbols(language).get(symbol) or (symbol if _SI_SYMBOL.fullmatch(symbol) else None)


def unit_names(unit: str, language: str, length: Literal["long", "short"] = "long") -> dict[str, str]:
    """The unit's name or symbol for each plural category. Empty if Unicode has none."""
    patterns = locale_of(language)._data["unit_patterns"].get(unit, {}).get(length, {})  # Babel only formats.
    return {
        category: pattern[3:].strip()
        for category, pattern in patterns.items()
        if category != "per" and pattern.startswith("{0}")
    }


def currency_name(code: str, count: Decimal, language: str, short: bool = False) -> str:
    """The currency's name after this number: "British pounds", or if `short`, "pounds"."""
    locale = locale_of(language)
    name = get_currency_name(code, count, locale)
    if not short:
        return name
    if code not in _NAMESAKES:
        return name.split()[-1] if locale.language == "en" and code in ("JPY", "CNY") else name
    other = get_currency_name(_NAMESAKES[code], count, locale)
    shared = [word for word in re.split("[- ]", name) if word in re.split("[- ]", other) and len(word) > 3]
    ending = commonprefix([name[::-1], other[::-1]])[::-1]  # noqa: RUF071 - these are no paths
    return shared[0] if shared else ending if re.fullmatch("[ァ-ー]{2,}", ending) else name


@lru_cache(maxsize=64)
def scale_names(language: str) -> dict[int, dict[str, str]]:
    """For each power of ten that has a name, such as a million, that name in each plural category."""
    names: dict[int, dict[str, str]] = {}
    for category, patterns in locale_of(language).compact_decimal_formats["long"].items():
        for power, pattern in patterns.items():
            if found := re.fullmatch(r"0\s?([^0\s].*)", pattern.pattern):
                names.setdefault(int(power), {})[category] = found[1].replace("'", "")
    return names


def _with_words(text: str, figures: list[Figure], language: str) -> list[Measure]:
    """Figures and words in order, joined where one repeats the other in brackets."""
    bracketed = [f for f in figures if text[f.start - 1 : f.start] in "(（" or "(" in text[f.end : f.end + 2]]
    spelt = find_number_words(text, language, [int(f.value) for f in bracketed[:20] if f.value])
    numbers = [Measure(f.start, f.end, f, None) for f in figures]
    numbers += [Measure(w.start, w.end, None, w) for w in spelt if not text[w.start - 1 : w.start].isdigit()]
    joined: list[Measure] = []
    for number in sorted(numbers, key=lambda number: number.start):
        last = joined[-1] if joined else None
        if (
            last
            and last.value == number.value
            and not (last.figure and number.figure)
            and not (last.words and number.words)
            and text[last.end : number.start].strip() in ("(", "（")
            and text[number.end : number.end + 1] in (")", "）")
        ):
            joined[-1] = Measure(
                last.start, number.end + 1, last.figure or number.figure, last.words or number.words
            )
        else:
            joined.append(number)
    return joined


def _with_marks(number: Measure, text: str, done: int, following: int, language: str) -> Measure:
    """`done` is where the last measure ends, and `following` where the next figure starts."""
    start, end = number.start, number.end
    sign = currency = comparison = ending = None
    if found := _SIGN.search(text, max(start - 4, done), start):
        sign, start = _mark(found, _SIGNS), found.start()
    found = _CURRENCY_BEFORE.search(text, max(start - 5, done), start)
    if found and (currency := _currency_sign(found[1], found.start(), language)):
        start = currency.start
        if not sign and (found := _SIGN.search(text, max(start - 4, done), start)):
            sign, start = _mark(found, _SIGNS), found.start()
    if found := _COMPARISON.search(text, max(start - 3, done), start):
        comparison, start = _mark(found, _COMPARISONS), found.start()

    if number.figure and (found := _ORDINAL.match(text, end)):
        ending = _mark(found, {})
        return Measure(start, found.end(), number.figure, number.words, comparison, sign, ending)
    at = _after_gap(text, end)
    scale = _scale_at(text, at, language)
    letters = _SCALE_LETTERS.match(text, end) if currency else _SCALE_OF_CURRENCY.match(text, at)
    if letters and not scale:
        scale = Mark(*letters.span(), letters[0], str(SCALE_LETTERS[letters[0].lower()]))
    if scale:
        end = scale.end
        at = found.end() if (found := _OF.match(text, end)) else _after_gap(text, end)
    units: tuple[Mark, ...] = ()
    if not currency and (currency := _currency_after(text, at, following, language)):
        end = currency.end
    elif not currency and (units := tuple(_units(text, at, language))):
        end = units[-1].end
    return Measure(start, end, number.figure, number.words, comparison, sign, None, scale, currency, units)


def _scale_at(text: str, at: int, language: str) -> Mark | None:
    """A scale may have a greater one after it, as in "mil milhões" and "万亿"."""
    if not (name := _scales(language).at(text, at)):
        return None
    power, end = name.meanings[0], name.end
    if (second := _scales(language).at(text, _after_gap(text, end))) and second.meanings[0] > power:
        power, end = power * second.meanings[0], second.end
    return Mark(at, end, text[at:end], str(power), "name")


def _after_gap(text: str, at: int) -> int:
    return at + (text[at : at + 1] in (" ", "\u00a0", "\u202f", "\u2009"))


def _mark(found: re.Match[str], meanings: dict[str, str]) -> Mark:
    written = found[0].rstrip()
    return Mark(found.start(), found.start() + len(written), written, meanings.get(written, written))


def _currency_sign(written: str, start: int, language: str) -> Mark | None:
    end = start + len(written)
    if written.isalpha():
        return Mark(start, end, written, written, "code") if written in locale_of("en").currencies else None
    return Mark(start, end, written, _currency_signs(language).get("".join(written.split()), written))


def _currency_after(text: str, at: int, following: int, language: str) -> Mark | None:
    if found := _CURRENCY_AFTER.match(text, at):
        # In "5 $10", the sign is the next number's.
        if found.end() == following < len(text):
            return None
        if mark := _currency_sign(found[0], at, language):
            return mark
    if name := _currency_names(language).at(text, at):
        return Mark(at, name.end, text[at : name.end], *name.meanings[0])
    return None


def _units(text: str, at: int, language: str) -> Iterator[Mark]:
    while True:
        symbol, name = _UNIT_SYMBOL.match(text, at), _unit_names(language).at(text, at)
        meaning = symbol and unit_of(symbol[0], language)
        if name and not (symbol and meaning and symbol.end() > name.end):
            mark = Mark(at, name.end, text[at : name.end], name.meanings[0], "name")
        elif symbol and meaning:
            mark = Mark(at, symbol.end(), symbol[0], meaning)
        else:
            return
        yield mark
        if text[mark.end : mark.end + 1] != "/":
            return
        at = mark.end + 1


@lru_cache(maxsize=64)
def _scales(language: str) -> Names[int]:
    """With their abbreviations, such as "Mrd", but for single letters, which are as often units."""
    locale = locale_of(language)
    names = [(name, power) for power, names in scale_names(language).items() for name in names.values()]
    for power, pattern in locale.compact_decimal_formats["short"]["other"].items():
        if found := re.fullmatch(r"0\s?([^\W\d]{2,})'?\.?'?", pattern.pattern):
            names.append((found[1], int(power)))
    return Names([*names, *(_ENGLISH_SCALES.items() if locale.language == "en" else ())])


@lru_cache(maxsize=64)
def _currency_signs(language: str) -> dict[str, str]:
    locales = (locale_of("fr"), locale_of("en"), locale_of(language))
    signs = {sign: code for locale in locales for code, sign in locale.currency_symbols.items()}
    return _USUAL_CURRENCIES | {"US$": "USD"} | {"".join(sign.split()): code for sign, code in signs.items()}


@lru_cache(maxsize=64)
def _currency_names(language: str) -> Names[tuple[str, Form]]:
    locale, counts = locale_of(language), [Decimal(count) for count in ("1", "2", "5", "1.5")]
    entries: list[tuple[str, tuple[str, Form]]] = [
        (currency_name(code, count, language, short=True), (code, "short name"))
        for code in (*_NAMESAKES, "EUR", "JPY", "CNY")
        for count in counts
    ]
    for code, name in locale.currencies.items():
        plurals = locale._data["currency_names_plural"].get(code, {}).values()
        entries += ((form, (code, "name")) for form in (name, *plurals) if form != code)
    if locale.language == "ru":
        entries += ((name, ("RUB", "short name")) for name in ("рубль", "рубля", "рублей", "руб"))
    return Names(entries)


def _known_units() -> list[str]:
    return [*filter(_KINDS_OF_UNIT.match, map(str, locale_of("en").unit_display_names))]


@lru_cache(maxsize=64)
def _unit_names(language: str) -> Names[str]:
    varieties = ("en", "en-GB") if locale_of(language).language == "en" else (language,)
    return Names(
        (name, unit)
        for unit in _known_units()
        for variety in varieties
        for name in unit_names(unit, variety).values()
        if len(name) > 2 or not name.isascii()
    )


@lru_cache(maxsize=64)
def _unit_symbols(language: str) -> dict[str, str]:
    """The international symbols and the language's own, but for those that are words: "5 in all"."""
    symbols: dict[str, str] = {}
    for variety in ("en", language):
        for unit in _known_units():
            for symbol in unit_names(unit, variety, "short").values():
                symbols.setdefault(symbol.rstrip("."), unit)
    symbols |= {other: symbols[usual] for other, usual in _OTHER_SYMBOLS.items() if usual in symbols}
    return {
        symbol: unit for symbol, unit in symbols.items() if symbol not in ("in", "au", "a", "c", "o", "an")
    }
