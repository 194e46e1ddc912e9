"""Whether a target has its source's numbers, however its language spells them."""

import re
from collections import Counter
from collections.abc import Iterator

from backend.qa.markup import listed
from tm_store.text.languages import Language, Pair
from tm_store.text.numbers import (
    WORD_VALUES,
    Number,
    locale_symbols,
    numbers_in_words,
    plain_digits,
    read_numbers,
)

_SMALL = frozenset(WORD_VALUES[:13])
_FIGURE = re.compile(r"[\d²³¹⁰-₉¼-¾⅐-⅞]")
_CLOCK = re.compile(r"\b([0-9]{1,2})(?:[:.][0-9]{2}){0,2}\s?([ap])\.?m\b", re.IGNORECASE)
# The minutes of a full hour, a character reference, and an address, which may lead to a translated page.
_NO_NUMBER = re.compile(r"(?<=[0-9])[:h]00\b|&#x?[0-9A-Fa-f]{1,6};|://[^\s<>]++")
_NEGATIVE = re.compile(r"(?:^|(?<=[^\d\s]\s)|(?<=[(=]))[-−][0-9]++(?:[.,][0-9]++)?(?=\s?[°%]|\s\w|[.,)]?$)")
_MINUS = re.compile(r"[-‐-―−－]|(?i:m[eio]{1,2}n[uo]?s?\b|n[eé]gati)")
# A number that is rewritten with another power of ten: 1.5 million is 150万, and 10k is 10 000.
_SCALED = re.compile(r"[0-9]\s?(?:[万萬億亿千百만억]|[kKM]\b|(?:thousand|[mb]illion|milliard|lakh|crore))")


def number_faults(source: str, target: str, pair: Pair) -> Iterator[str]:
    """Says which numbers are lost, added or changed. A small one may be a word, and a date in any order."""
    if not (_FIGURE.search(source) or _FIGURE.search(target)):
        return
    source, target = (_NO_NUMBER.sub("", plain_digits(text)) for text in (source, target))
    wanted, found = read_numbers(source, locale_symbols(pair.source)[0]), read_numbers(target)
    lacking, added = _unmatched(wanted, found), _unmatched(found, wanted)
    if lacking or added:
        if _SCALED.search(source) or _SCALED.search(target):
            lacking, added = _unscaled(lacking, found), _unscaled(added, wanted)
        hours = {*_hours(source), *_hours(target)}
        lacking, added = ([n for n in side if hours.isdisjoint(n.runs)] for side in (lacking, added))
        added = _unsaid(added, source, pair.source, wanted)
        # An article such as "un" does not excuse a 1 that became a 2.
        if not (added and all(number.value in _SMALL for number in (*added, *lacking))):
            lacking = _unsaid(lacking, target, pair.target, found)
        if not (added or Language.of(pair.target).number_words):
            lacking = [number for number in lacking if number.value not in _SMALL]
        # On its own, a small number is too often a word that no table has: "a week", "noon".
        added = [number for number in added if lacking or number.value not in _SMALL]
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


def _unmatched(numbers: list[Number], others: list[Number]) -> list[Number]:
    """Those that `others` have neither by value nor by their runs of digits."""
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
