"""Whether a target's numbers keep their currencies, their units and their signs of comparison."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal

from backend.qa.figures import Figures, Number
from tm_store.text.cldr import locale_of
from tm_store.text.measures import Mark, currency_name

_COMPARISON = re.compile(
    r"(?<![-=<>])(?:[<>] ?=|[≤≥≦≧⩽⩾≠＜＞]|(?<![^\s\d(\ufffc])[<>](?=[\s\d\ufffc]))(?![-=<>])"
)
_SAME_COMPARISON = {"<=": "≤", ">=": "≥", "≦": "≤", "≧": "≥", "⩽": "≤", "⩾": "≥", "＜": "<", "＞": ">"}
_CURRENCY_SIGN = re.compile("[$£¥€¢₠-₿฿]")
_ANY_CURRENCY = re.compile("[$£¥€¢₠-₿฿＄￡￥元円]|(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])")
# By the last word of their English names, the currencies that share a sign or a short name.
_NAMESAKES = {"USD": "Dollar Peso Real", "GBP": "Pound", "CHF": "Franc", "JPY": "Yen Yuan"}
_NOTHING_AFTER = re.compile(r"\s?(?:[.;!?。]\s*)?$|\. ")


def unit_faults(source: Figures, target: Figures) -> Iterator[str]:
    """Says which number has another mark. A mark may be put in words, but a unit is not converted."""
    faults = [
        *dict.fromkeys(fault for number in source.numbers for fault in _mark_faults(number, source, target))
    ]
    yield from faults[:3]
    if not faults:  # These may stand beside a placeholder or a word.
        for signs in (_comparisons, _CURRENCY_SIGN.findall):
            wanted, found = (Counter(signs(side.text)) for side in (source, target))
            if (lost := wanted - found) and (gained := found - wanted):
                yield f"The source has “{next(iter(lost))}”, but the target has “{next(iter(gained))}”."


def _mark_faults(number: Number, source: Figures, target: Figures) -> Iterator[str]:
    own = number.measure
    if not (own.comparison or own.currency or own.units) or not (twins := target.like(number)):
        return
    agreements: list[Callable[[Number], bool]] = [
        lambda twin: _agree(own.comparison, twin.measure.comparison),
        lambda twin: _same_currency(own.currency, twin.measure.currency),
        lambda twin: all(map(_same_unit, own.units, twin.measure.units)),
    ]
    old, new = _written(number, source), _written(twins[0], target)
    if not all(any(map(agrees, twins)) for agrees in agreements):
        yield f"The source has {old}, but the target has {new}."
    elif own.currency and own.currency.form in ("symbol", "code") and not _has_currency(own.currency, target):
        yield f"The target lacks the currency of {old}."
    elif own.units and own.units[0].form == "symbol" and own.units[0].text not in target.text:
        bare = all(_NOTHING_AFTER.match(target.after(twin)) for twin in twins)
        if bare and not any(each.measure.units for each in target.numbers):
            yield f"The target lacks the unit of {old}."


def _written(number: Number, side: Figures) -> str:
    return side.text[number.measure.start : number.measure.end][:60]


def _agree(one: Mark | None, other: Mark | None) -> bool:
    return not (one and other) or one.meaning == other.meaning


def _same_unit(one: Mark, other: Mark) -> bool:
    return _agree(one, other) or "°" in (one.text, other.text)


def _same_currency(one: Mark | None, other: Mark | None) -> bool:
    return not (one and other) or _agree(one, other) or _may_mean(one, other) or _may_mean(other, one)


def _may_mean(mark: Mark, other: Mark) -> bool:
    """Whether a mark that several currencies share, as "$" and "dollars" are, may be the other's."""
    name = locale_of("en").currencies.get(other.meaning, "")
    is_shared = len(mark.text) == 1 or mark.form == "short name"
    return is_shared and name.rpartition(" ")[2] in _NAMESAKES.get(mark.meaning, "").split()


def _has_currency(mark: Mark, side: Figures) -> bool:
    """Whether there is any currency, or the start of this one's name in whatever inflection."""
    if _ANY_CURRENCY.search(side.text) or any(number.measure.currency for number in side.numbers):
        return True
    name = currency_name(mark.meaning, Decimal(2), side.language, short=True).casefold()
    return any(
        word[:3] in side.text.casefold() for word in name.split() if len(word) > 2 or not word.isascii()
    )


def _comparisons(text: str) -> list[str]:
    signs = (sign.replace(" ", "") for sign in _COMPARISON.findall(text))
    return [_SAME_COMPARISON.get(sign, sign) for sign in signs]
