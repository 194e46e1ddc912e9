"""Numbers in a source, the same numbers in a translation, and how a new one is spelled in the target."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol

from tm_store.text.languages import Pair

_START = r"(?<![A-Za-zÀ-ÿ0-9_])(?<![0-9][.,])"
_PLAIN = r"[0-9]++(?:[.,][0-9]++)*+"
_GROUPED = r"[0-9]{1,3}(?:[\u00a0\u202f\u2009{spaces}][0-9]{3}(?![0-9]))++(?:[.,][0-9]++)?"
# A unit may follow with no space ("15Nm"). Ordinals and identifiers ("2nd", "0x1F") are words.
_END = r"(?=[^A-Za-z0-9_]|$|(?!(?:st|nd|rd|th)\b)[A-Za-z]{1,3}\b)"
_IN_SOURCE = re.compile(rf"{_START}(?:{_GROUPED.replace('{spaces}', '')}|{_PLAIN}){_END}")
_IN_TARGET = re.compile(rf"{_START}{_PLAIN}")
_GROUPED_IN_TARGET = re.compile(_GROUPED.replace("{spaces}", " '’"))
_LABEL = re.compile(r"(?:\b(?i:versions?|release|section|chapter|figure|table|step|v)\.?|\S [A-Z]\w*) ?$")
_UNIT = re.compile(r"\s?(?:[%°€$£]|(?!(?:and|or|to|the|is|was|in|of|for|on|with|but|as)\b)[^\W\d_])")


def source_numbers(text: str) -> Iterator[re.Match[str]]:
    return _IN_SOURCE.finditer(text)


def target_numbers(text: str, originals: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """Start, end and source spelling of each number of the translation that renders one of `originals`."""
    by_digits = {digits(number): number for number in originals}
    done = 0
    for plain in _IN_TARGET.finditer(text):
        for found in (_GROUPED_IN_TARGET.match(text, plain.start()), plain):
            if found and found.start() >= done and digits(found[0]) in by_digits:
                done = found.end()
                yield found.start(), done, found[0] if found[0] in originals else by_digits[digits(found[0])]


def digits(number: str) -> str:
    return re.sub(r"[^0-9]", "", number)


def respell(number: str, before: str, after: str, precedents: Sequence[tuple[str, str]], pair: Pair) -> str:
    """`precedents` are the match's numbers in its source and its target, those that were replaced first.

    They outrank the locale: "3.12" that stayed "3.12" was a version, so "3.13" is one too.
    """
    for original, rendering in precedents:
        if original == number:
            return rendering
    separators = _separators(number)
    if not separators:
        return number
    decimal, group = locale_symbols(pair.source)
    quantity = re.fullmatch(
        rf"(?:[0-9]+|[0-9]{{1,3}}(?:[{re.escape(group)}\u00a0\u202f][0-9]{{3}})+)(?:{re.escape(decimal)}[0-9]+)?",
        number,
    )
    if not quantity:
        return number
    learnt: dict[str, str] = {}
    for original, rendering in reversed(precedents):
        old, new = _separators(original), _separators(rendering)
        if old.count(decimal) <= 1 and (len(old) == len(new) or not new):
            learnt |= zip(old, new or [""] * len(old), strict=True)
    measured = not _LABEL.search(before[-40:]) and (_UNIT.match(after) or number.startswith("0"))
    if learnt.get(decimal) == "" or (set(separators) == {decimal} and decimal not in learnt and not measured):
        return number
    new_decimal, new_group = locale_symbols(pair.target)
    new_decimal = learnt.get(decimal, new_decimal)
    if new_group == new_decimal:  # The memory keeps the source's decimal sign, so it keeps its grouping.
        new_group = group
    return re.sub(
        r"[^0-9]", lambda s: learnt.get(s[0], new_decimal if s[0] == decimal else new_group), number
    )


def _separators(number: str) -> list[str]:
    return re.findall(r"[^0-9]", number)


@lru_cache(maxsize=256)
def locale_symbols(language: str) -> tuple[str, str]:
    """The decimal sign and the group separator."""
    for tag in (language, language.split("-")[0]):
        try:
            locale = Locale.parse(tag, sep="-")
        except (ValueError, UnknownLocaleError):
            continue
        return get_decimal_symbol(locale), get_group_symbol(locale)
    return ".", ","
