"""Dates as people and spreadsheets write them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Literal, NamedTuple

from babel import Locale, localedata

from tm_store.formats.base import parse_date
from tm_store.text.languages import primary_subtag

Order = Literal["day first", "month first"]

UNREADABLE = "A date was not understood, so it was left out. Write it as 2024-03-25."
AMBIGUOUS = (
    "A date was left out, as nothing in the file shows whether its day or its month comes first. "
    "Write it as 2024-03-25."
)

_MAX_CHARS = 60
_NAMING_LOCALES = ("en", "fr", "de", "es")
_TIME = re.compile(
    r"(?<!\d)t?(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\b\.?)?\s*(?:z\b|utc|gmt)?\s*(?P<zone>[+-]\d\d:?\d\d)?"
)
_THREE_NUMBERS = re.compile(r"(\d{1,4})\s?([-/.年년])\s?(\d\d?)\s?[-/.月월]\s?(\d{1,4})\s?[.日일]?")
_COUNT = re.compile(r"(\d{5}(?:[.,]\d+)?)|(\d{10})(?:\d{3})?")  # Excel's days; Unix's seconds or milliseconds
_EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_EXCEL_DAYS = range(25_569, 73_051)  # 1970 to 2099


class Reading(NamedTuple):
    date: datetime | None = None
    problem: str = ""  # why there is no date, though something was written


def day_order(texts: Iterable[str]) -> Order | None:
    """The order of the first of these dates that is valid in only one, as 25/03/2024 is."""
    valid = (_orders(_without_time(text)) for text in texts)
    return next((order for orders in valid if len(orders) == 1 for order in orders), None)


def needs_order(text: str) -> bool:
    """Whether the date is all numbers, and does not start with its year."""
    return bool(_orders(_without_time(text)))


def read_date(text: str, order: Order | None = None, languages: Sequence[str] = ()) -> Reading:
    """A date in UTC. `order` settles 05/03/2024, and `languages` add to the names of months."""
    text = text.strip()
    if not text.strip("-–—"):
        return Reading()
    if count := _COUNT.fullmatch(text):
        date = _counted(count)
    elif (date := parse_date(text)) is None:
        written = _without_time(text)
        orders = _orders(written)
        days = set(orders.values()) or {_year_first(written) or _with_month_name(written, languages) or ""}
        if len(days) > 1:
            # Wherever dates are written with full stops, the day comes first.
            order = order or ("day first" if "." in written else None)
            if order is None:
                return Reading(problem=AMBIGUOUS)
            days = {orders[order]}
        date = _at_time(day, text) if (day := days.pop()) else None
    return Reading(date) if date else Reading(problem=UNREADABLE)


def _counted(count: re.Match[str]) -> datetime | None:
    if count[2]:
        return datetime.fromtimestamp(int(count[2]), UTC)
    days = float(count[1].replace(",", "."))
    return _EXCEL_EPOCH + timedelta(seconds=round(days * 86_400)) if int(days) in _EXCEL_DAYS else None


def _without_time(text: str) -> str:
    return _TIME.sub(" ", text.casefold(), 1).strip(" ,\xa0") if len(text) <= _MAX_CHARS else ""


def _at_time(day: str, text: str) -> datetime | None:
    if not (time := _TIME.search(text.casefold())):
        return parse_date(day)
    hour = int(time["hour"]) % 12 + 12 * (time["half"] == "p") if time["half"] else int(time["hour"])
    return parse_date(f"{day}T{hour:02}:{time['minute']}:{time['second'] or '00'}{time['zone'] or ''}")


def _orders(written: str) -> dict[Order, str]:
    """The day that three numbers give in each order in which they are valid."""
    numbers = _THREE_NUMBERS.fullmatch(written)
    if not numbers or len(numbers[1]) > 2 or numbers[2].isalpha():
        return {}
    first, _, second, year = numbers.groups()
    days: dict[Order, str | None] = {
        "day first": _day(year, second, first),
        "month first": _day(year, first, second),
    }
    return {order: day for order, day in days.items() if day}


def _year_first(written: str) -> str | None:
    numbers = _THREE_NUMBERS.fullmatch(written)
    return _day(numbers[1], numbers[3], numbers[4]) if numbers and len(numbers[1]) == 4 else None


def _with_month_name(written: str, languages: Sequence[str]) -> str | None:
    numbers = re.findall(r"\d+", written)
    words = re.findall(r"[^\W\d_]+", written)
    names = [_months(locale) for locale in (*map(primary_subtag, languages), *_NAMING_LOCALES)]
    # From the last word, since a weekday comes before the month, and "mar." is Tuesday in French.
    month = next((months[word] for word in reversed(words) for months in names if word in months), None)
    if month is None or len(numbers) != 2:
        return None
    day, year = sorted(numbers, key=lambda number: len(number) > 2)
    return _day(year, str(month), day)


def _day(year: str, month: str, day: str) -> str | None:
    """In ISO 8601, or None if there is no such day."""
    with suppress(ValueError):
        layout = "%y %m %d" if len(year) == 2 else "%Y %m %d"
        return datetime.strptime(f"{year} {month} {day}", layout).date().isoformat()
    return None


@cache
def _months(locale: str) -> dict[str, int]:
    if not localedata.exists(locale):
        return {}
    names = {
        name.casefold().rstrip("."): number
        for widths in Locale(locale).months.values()
        for width in ("abbreviated", "wide")
        for number, name in widths[width].items()
    }
    return names | {"en": {"sept": 9}, "de": {"mrz": 3}}.get(locale, {})  # as Excel abbreviates them
