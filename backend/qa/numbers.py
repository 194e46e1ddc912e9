"""Whether a target has its source's numbers, however its language spells them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal

from backend.qa.figures import Figures, Number
from backend.qa.markup import listed
from tm_store.text.dates import Date
from tm_store.text.language_records import Language
from tm_store.text.number_words import find_number_words

_LARGEST_SMALL = 12
_MILLION = 10**6
# What may stand for a minus sign before a number, and after it.
_MINUS_BEFORE = re.compile(
    r"(?:[-‐-―−－▲△]|(?<!au )\bm[eioíï]{1,2}n[uo]?s?|\bn[eé]gati\w+"
    r"|минус|мінус|マイナス|零下|氷点下|[负負]|영하)\W{0,3}$",
    re.IGNORECASE,
)
_MINUS_AFTER = re.compile(r"-(?!\w)|.{0,16}(?:z[eé]ro|cero|\bnull?\b|нуля|n[eé]gati|minus)", re.IGNORECASE)
_RANGE = re.compile(r"(?<![-−–])(?<![-−–]\d)(?<![-−–]\d\d)\b\d+(?:\s?[^\W\d]{1,2}|\s?%)?\s[-–]$")


def number_faults(source: Figures, target: Figures) -> Iterator[str]:
    """Says which numbers are lost, added or changed. A small one may be a word, and a date in any order."""
    lacking, added = _unmatched(source, target), _unmatched(target, source)
    added = _unsaid(added, source)
    # An article such as "un" does not excuse a 1 that became a 2.
    if not (added and all(map(_is_small, (*added, *lacking)))):
        lacking = _unsaid(lacking, target)
    # On its own, a small number is too often a word that no table has: "a week", "noon".
    added = [number for number in added if lacking or not _is_small(number)]
    old, new = (_named(number.text for number in side) for side in (lacking, added))
    if not (old or new):
        old, new = next(_changes_in_words(source, target), ("", ""))
    if old and old == new:
        yield f"The target copies {old}, which is another number in its language."
    elif old and new:
        yield f"The source has {old}, but the target has {new}."
    elif old or new:
        yield f"The target lacks the source's {old}." if old else f"The target adds {new}."
    if lost := _named(_lone_signs(source, target)):
        yield f"The target lacks the {'minus ' * ('±' not in lost)}sign of {lost}."
    elif gained := _named(_lone_signs(target, source)):
        yield f"The target has {gained}, where the source has no such sign."


def stale_number_faults(
    source: Figures, target: Figures, old_source: Figures, old_target: Figures
) -> Iterator[str]:
    """Says which of a match's numbers are still in the target, although the source no longer has them."""
    new, old, kept, held = (
        [_identity(n) for n in side.numbers] for side in (source, old_source, target, old_target)
    )
    gone = Counter(old) - Counter(new)
    stale = {number for number in gone if kept.count(number) >= max(held.count(number), 1)}
    stale = {number for number in stale if number in new or number not in source.spelt}
    if kept == held and Counter(old) == Counter(new):  # Numbers have changed places in the source alone.
        stale = {before for before, now in zip(old, new, strict=True) if before != now}
    if named := _named(number.text for number in target.numbers if _identity(number) in stale):
        yield f"The target still has the match's {named}."


def _identity(number: Number) -> Decimal | tuple[str, ...]:
    return number.runs if number.amount is None else number.amount


def _named(texts: Iterable[str]) -> str:
    return listed([*dict.fromkeys(text[:40] for text in texts)])


def _is_small(number: Number) -> bool:
    return number.figure.text.isdecimal() and number.amount is not None and number.amount <= _LARGEST_SMALL


def _unmatched(side: Figures, other: Figures) -> list[Number]:
    """The numbers that the other side has neither by value nor by their runs of digits."""
    numbers = [number for number in side.numbers if not other.like(number)]
    if not numbers:
        return []
    # 12/25/2026 may become 25.12.2026, and (1,2) may become (1; 2). But 0.5 may not become 0.05 or 5.0.
    loose = [n for n in other.numbers if n.figure.text.isdecimal() or not side.like(n)]
    runs = Counter(run for n in loose if not n.measure.scale for run in n.runs)
    parts = Counter(run for n in loose if n.amount is None or len(n.runs) == 1 for run in n.runs)
    labels = {n.figure.runs for n in other.numbers if n.amount is None}
    spellings = {n.figure.runs for n in other.numbers}
    values = {n.figure.value: n for n in other.numbers}

    def is_there(number: Number) -> bool:
        figure, twin = number.figure, values.get(number.figure.value)
        if number.measure.scale or (twin and twin.measure.scale and number.amount is not None):
            return twin is not None and _shares_scale(number, side, twin, other)
        if figure.runs in (spellings if number.amount is None else labels):
            return True
        if figure.text.startswith(".") or (len(figure.runs) == 1 and _is_bare_fraction(figure.runs, other)):
            return False
        held = parts if figure.decimal or figure.group else runs
        return not Counter(number.runs) - held

    return [number for number in numbers if not is_there(number)]


def _is_bare_fraction(runs: tuple[str, ...], other: Figures) -> bool:
    return any(number.figure.runs == runs and number.figure.decimal for number in other.numbers)


def _shares_scale(number: Number, side: Figures, twin: Number, other: Figures) -> bool:
    """Whether the side that has no scale beside the figure names it elsewhere, or in another inflection."""
    own, its = number.measure.scale, twin.measure.scale
    if own and not its:
        return other.names_scale(int(own.meaning))
    return its is not None and not own and side.names_scale(int(its.meaning))


def _unsaid(numbers: list[Number], other: Figures) -> list[Number]:
    """Those that the other side does not have in words, wholly or, as in "5 March 2026", in part."""
    if not numbers:
        return []
    large = [int(n.amount) for n in numbers[:20] if n.amount and n.amount > 100]
    spelt = other.spelt | {
        Decimal(word.value) for word in find_number_words(other.text, other.language, large)
    }
    words = set(map(str, spelt))
    parts = words.union(*(number.runs for number in other.numbers))
    return [
        number
        for number in numbers
        if spelt.isdisjoint(number.values)
        and (number.measure.scale or words.isdisjoint(number.runs) or not parts.issuperset(number.runs))
    ]


def _changes_in_words(source: Figures, target: Figures) -> Iterator[tuple[str, str]]:
    """Months, Roman numerals and scales, where each side has one that the other lacks."""
    if source.numbers and target.numbers:
        for old in _other_months(source.dates, target.dates):
            yield from ((old.text, new.text) for new in _other_months(target.dates, source.dates))
    lost, gained = (
        [*one.romans.keys() - other.romans.keys()] for one, other in ((source, target), (target, source))
    )
    # A letter alone is as often a word.
    if lost and gained and len(source.romans[lost[0]] + target.romans[gained[0]]) > 2:
        yield source.romans[lost[0]], target.romans[gained[0]]
    if not (
        source.numbers or target.numbers or any(Language.of(s.language).east_asian for s in (source, target))
    ):
        for power, name in source.scales.items():
            if power >= _MILLION and power not in target.scales:
                others = (
                    new for at, new in target.scales.items() if at >= _MILLION and at not in source.scales
                )
                yield from ((name, new) for new in others)


def _other_months(dates: list[Date], others: list[Date]) -> list[Date]:
    months = {reading.month.value for date in others for reading in date.readings}
    return [date for date in dates if months.isdisjoint(reading.month.value for reading in date.readings)]


def _lone_signs(side: Figures, other: Figures) -> Iterator[str]:
    """The numbers with a minus or a plus-minus sign that the other side has without it."""
    for number in side.numbers:
        sign = number.measure.sign
        if not sign or sign.meaning == "+" or not (twins := other.like(number)):
            continue
        if sign.meaning == "±":
            kept = bool(re.search(r"±|\+\s?/?\s?[-−–]|plus|más|più|mais|плюс", other.text))
        else:
            kept = bool(_RANGE.search(side.before(number))) or any(_may_be_negative(n, other) for n in twins)
        if not kept:
            yield sign.text + number.text


def _may_be_negative(number: Number, side: Figures) -> bool:
    before, after = side.before(number), side.after(number)
    if number.measure.sign:
        return number.measure.sign.meaning == "-"
    # The dash of "-20–10" joins the range, and accounts put a loss in brackets.
    joins = re.search(r"[-−–][\d.,]+\s?\S{0,2}\s?[-–]\s?$", before) and not re.search(
        r"[-–]\s?[-−–]$", before
    )
    bracketed = before.rstrip("$€£").endswith("(") and after.startswith(")")
    return bool(bracketed or (_MINUS_BEFORE.search(before) and not joins) or _MINUS_AFTER.match(after))
