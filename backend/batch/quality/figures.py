"""Whether a target has its source's numbers, however its language spells them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from backend.batch.quality.markup import listed
from backend.batch.quality.number_words import SMALL, has_words, numbers_in_words
from backend.repair.numbers import locale_symbols
from tm_store.languages import Pair

_GROUPING = "., \u00a0\u202f\u2009\u2007'’"
# In threes; or as India groups them, in twos before the last three.
_NUMBER = re.compile(
    rf"(?P<whole>[1-9][0-9]{{0,2}}(?P<group>[{_GROUPING}])(?:[0-9]{{2}},){{0,6}}[0-9]{{3}}"
    r"(?:(?P=group)[0-9]{3}){0,8})(?:(?!(?P=group))[.,](?P<fraction>[0-9]++))?(?![.,]?[0-9])"
    r"|[0-9]++(?:[.,][0-9]++)*+"
)
_OTHER_DIGIT = re.compile(r"[^\D0-9]|[²³¹⁰-₉¼-¾⅐-⅞٫٬]|(?<=\d)[．，](?=\d)")
_VERSION = re.compile(r"\bv(?:ersi[oó]ne?)?\.?\s?$", re.IGNORECASE)
_CLOCK = re.compile(r"\b([0-9]{1,2})(?:[:.][0-9]{2}){0,2}\s?([ap])\.?m\b", re.IGNORECASE)
# The minutes of a full hour, a character reference, and an address, which may lead to a translated page.
_NO_NUMBER = re.compile(r"(?<=[0-9])[:h]00\b|&#x?[0-9A-Fa-f]{1,6};|://[^\s<>]++")
_NEGATIVE = re.compile(r"(?:^|(?<=[^\d\s]\s)|(?<=[(=]))[-−][0-9]++(?:[.,][0-9]++)?(?=\s?[°%]|\s\w|[.,)]?$)")
_MINUS = re.compile(r"[-‐-―−－]|(?i:m[eio]{1,2}n[uo]?s?\b|n[eé]gati)")
# A number that is rewritten with another power of ten: 1.5 million is 150万, and 10k is 10 000.
_SCALED = re.compile(r"[0-9]\s?(?:[万萬億亿千百만억]|[kKM]\b|(?:thousand|[mb]illion|milliard|lakh|crore))")


class Number(NamedTuple):
    text: str
    value: str  # without grouping, and with a point for any decimal sign
    runs: tuple[str, ...]  # of digits, for what is no single quantity: a date, a version, a list


def number_faults(source: str, target: str, pair: Pair) -> Iterator[str]:
    source, target = _plain_digits(source), _plain_digits(target)
    wanted, found = _numbers(source, locale_symbols(pair.source)[0]), _numbers(target, "")
    lacking, added = _unmatched(wanted, found), _unmatched(found, wanted)
    if lacking or added:
        if _SCALED.search(source) or _SCALED.search(target):
            lacking, added = _unscaled(lacking, found), _unscaled(added, wanted)
        hours = {*_hours(source), *_hours(target)}
        lacking, added = ([n for n in side if hours.isdisjoint(n.runs)] for side in (lacking, added))
        added = _unsaid(added, source, pair.source, wanted)
        # An article such as "un" does not excuse a 1 that became a 2.
        if not (added and all(number.value in SMALL for number in (*added, *lacking))):
            lacking = _unsaid(lacking, target, pair.target, found)
        if not (added or has_words(pair.target)):
            lacking = [number for number in lacking if number.value not in SMALL]
        # On its own, a small number is too often a word that no table has: "a week", "noon".
        added = [number for number in added if lacking or number.value not in SMALL]
    old, new = (listed([*dict.fromkeys(number.text for number in side)]) for side in (lacking, added))
    if lacking and added:
        yield f"The source has {old}, but the target has {new}."
    elif lacking or added:
        yield f"The target lacks the source's {old}." if lacking else f"The target adds {new}."
    elif _NEGATIVE.search(source) and not _MINUS.search(target):
        yield "The target lacks the minus sign of a number."


def _unsaid(numbers: list[Number], text: str, language: str, figures: list[Number]) -> list[Number]:
    """Those that the other side does not have in words, wholly or, as in "5 March 2026", in part."""
    words = numbers_in_words(text, language) if numbers else set()
    parts = words.union(*(figure.runs for figure in figures))
    return [
        n for n in numbers if words.isdisjoint(n.runs) or not parts.issuperset(n.runs) if n.value not in words
    ]


def _plain_digits(text: str) -> str:
    def plain(found: re.Match[str]) -> str:
        sign = found[0]
        if sign.isdecimal():
            return str(int(sign))
        return {"٫": ".", "٬": ",", "．": ".", "，": ","}.get(
            sign
        ) or f"^{unicodedata.normalize('NFKC', sign)}"

    return _NO_NUMBER.sub("", text if text.isascii() else _OTHER_DIGIT.sub(plain, text))


def _numbers(text: str, decimal: str) -> list[Number]:
    """With no `decimal` sign, 1,500 is taken for thousands; as a fraction, it is matched by its runs."""
    numbers = []
    for found in _NUMBER.finditer(text):
        runs = re.findall("[0-9]+", found[0])
        if found["whole"] and (found["group"] != decimal or len(runs) > 2):
            whole, fraction = re.sub("[^0-9]", "", found["whole"]), found["fraction"] or ""
        elif len(runs) <= 2:
            whole, fraction = runs[0].lstrip("0") or "0", "".join(runs[1:])
        else:
            whole, fraction = ".".join(runs), ""
        # 2.50 is 2.5, but version 3.10 is not 3.1.
        if not _VERSION.search(text, max(found.start() - 10, 0), found.start()):
            fraction = fraction.rstrip("0")
        value = f"{whole}.{fraction}".rstrip(".")
        numbers.append(Number(found[0], value, tuple(run.lstrip("0") or "0" for run in runs)))
    return numbers


def _unmatched(numbers: list[Number], others: list[Number]) -> list[Number]:
    values, own = {other.value for other in others}, {number.value for number in numbers}
    spellings = set(map(_digits_apart, others))
    # 12/25/2026 may become 25.12.2026, and (1,2) may become (1; 2). But 0.5 may not become 0.05 or 5.0.
    loose = [other for other in others if other.text.isdecimal() or other.value not in own]
    runs = Counter(run for other in loose for run in other.runs)
    dated = Counter(run for other in loose if other.value.count(".") != 1 for run in other.runs)
    return [
        number
        for number in numbers
        if number.value not in values
        and _digits_apart(number) not in spellings
        and any(
            (dated if number.value.count(".") == 1 else runs)[run] < count
            for run, count in Counter(number.runs).items()
        )
    ]


def _digits_apart(number: Number) -> str:
    return re.sub("[^0-9]", " ", number.text)


def _unscaled(numbers: list[Number], others: list[Number]) -> list[Number]:
    significant = {other.value.replace(".", "").strip("0") for other in others}
    return [number for number in numbers if number.value.replace(".", "").strip("0") not in significant]


def _hours(text: str) -> Iterator[str]:
    """Each hour of a twelve-hour clock, and the same on a clock of twenty-four."""
    for hour, half in _CLOCK.findall(text):
        yield str(int(hour))
        yield str(int(hour) % 12 + 12 * (half.lower() == "p"))
