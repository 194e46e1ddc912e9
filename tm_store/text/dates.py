"""Finds dates, times of day, and the names of months and weekdays."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple, TypeVar

from tm_store.text.cldr import Name, Names, locale_of
from tm_store.text.language_records import Language
from tm_store.text.numbers import ORDINAL_ENDING, ascii_digits

CalendarKind = Literal["month", "weekday"]
_Found = TypeVar("_Found", "Date", "Time")

_MONTH_DAYS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_OPEN, _CLOSE = r"(?<![0-9A-Za-z])(?<![0-9][-.,/:])", r"(?![0-9]|[-.,/][0-9])"
_YEAR = "(?P<year>[12][0-9]{3})"
_IN_FIGURES = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![0-9A-Za-z]){_YEAR}(?P<sign>[-/]|\. ?)(?P<month>[01]?[0-9])(?P=sign)"
        r"(?P<day>[0-3]?[0-9])(?![0-9])",
        # A short year needs its zeros after a dot or a hyphen, or 1.2.10 would be a date.
        r"(?<![0-9A-Za-z])(?<![0-9][.,/:])(?P<day>[0-3]?[0-9])(?P<sign>[-/]|\.\s?)"
        r"(?P<month>[0-3]?[0-9])(?P=sign)"
        r"(?P<year>[12][0-9]{3}|(?:(?<=/)|(?<=[0-9]{2}[-.][0-9]{2}[-.]))[0-9]{2})(?![0-9]|(?P=sign)[0-9])",
        rf"(?<![0-9])(?:{_YEAR} ?[年년] ?)?(?P<month>[01]?[0-9]) ?[月월]"
        r"(?: ?(?P<day>[0-3]?[0-9]) ?[日일号])?",
    )
]
_DAY = rf"(?P<day>[0-3]?[0-9])(?P<ending>{ORDINAL_ENDING}|[°o])?"
_DAY_BEFORE = re.compile(rf"(?<![0-9A-Za-z])(?<![0-9][.,]){_DAY}(?:\.?\s(?:(?:day )?of |de |d['’])?|[-./])?$")
_DAY_AFTER = re.compile(rf"\s(?:the )?{_DAY}{_CLOSE}(?![:%]|[^\W\d])")
_YEAR_AFTER = re.compile(rf"(?:,?\s(?:del? |of |năm )?|[-/]){_YEAR}{_CLOSE}")
_YEAR_BEFORE = re.compile(rf"{_OPEN}{_YEAR}(?:\.|\.? m\.|\. gada)\s$")

_HOUR, _MINUTE = r"(?<![0-9A-Za-z])(?<![0-9][.,:])(?P<hour>[0-2]?[0-9])", "(?P<minute>[0-5][0-9])"
_SECOND = r"(?::(?P<second>[0-5][0-9]))?(?![0-9]|[.,:][0-9])"
_BEFORE_NOON, _AFTER_NOON = "午前|上午|오전", "午後|下午|晚上|오후"
_PERIOD_FIRST = rf"(?:(?P<period>{_BEFORE_NOON}|{_AFTER_NOON}) ?)?"
_CLOCKS = [
    re.compile(pattern)
    for pattern in (
        rf"{_HOUR}(?:[:.]{_MINUTE})?{_SECOND}\s?(?P<period>[apAP](?:\.\s?[mM]\.?|[mM]))(?![^\W\d])",
        rf"{_HOUR}(?:[:.]{_MINUTE})?(?=\s?(?:Uhr|uur|o['’]clock)\b)",
        rf"{_PERIOD_FIRST}{_HOUR}[:：]{_MINUTE}{_SECOND}",
        rf"{_HOUR}\s?h\s?{_MINUTE}(?![0-9]|[.,][0-9]|\s?min)",
        rf"{_PERIOD_FIRST}{_HOUR}[時点시](?![間간])(?: ?(?P<minute>[0-5]?[0-9])[分분])?",
    )
]
_LOOSE_CLOCKS = [re.compile(rf"{_HOUR}(?:\s?h\b|(?=\s?heures?\b)|\.{_MINUTE}(?![0-9]|\.[0-9]))")]


class Field(NamedTuple):
    """A part of a date or a time. A day's includes its ordinal ending."""

    start: int
    end: int
    text: str
    value: int


class Date(NamedTuple):
    """A month with a day, a year or both."""

    start: int
    end: int
    text: str
    year: Field | None
    month: Field
    day: Field | None
    #: Whether it is all figures, with the year last, so that only custom tells the day from the month.
    by_custom: bool = False

    @property
    def value(self) -> tuple[int | None, int, int | None]:
        """The year, the month and the day. A year of two digits is taken to lie between 1950 and 2049."""
        year = self.year and self.year.value
        if year is not None and year < 100:
            year += 2000 if year < 50 else 1900
        return year, self.month.value, self.day.value if self.day else None

    @property
    def month_first(self) -> bool:
        return self.day is not None and self.month.start < self.day.start

    @property
    def readings(self) -> list["Date"]:
        """The date as it was read, and the other way round if that is a date too."""
        turned = [self._replace(month=self.day, day=self.month)] if self.by_custom and self.day else []
        return [date for date in (self, *turned) if _exists(date)]


class Time(NamedTuple):
    """A time of day. `period` is its "pm" or the like, with the hours that this adds: 0 or 12."""

    start: int
    end: int
    text: str
    hour: Field
    minute: Field | None
    second: Field | None
    period: Field | None

    @property
    def value(self) -> tuple[int, int, int]:
        """The hour of twenty-four, the minute and the second."""
        hour = self.hour.value % 12 + self.period.value if self.period else self.hour.value
        return hour, self.minute.value if self.minute else 0, self.second.value if self.second else 0


class CalendarName(NamedTuple):
    """The name of a month (1 to 12) or of a weekday (0 for Monday, to 6)."""

    start: int
    end: int
    text: str
    kind: CalendarKind
    value: int
    #: The keys of `calendar_forms` that spell it so.
    forms: tuple[str, ...]

    @property
    def abbreviated(self) -> bool:
        return all("abbreviated" in form for form in self.forms)


def find_dates(text: str, language: str) -> list[Date]:
    """The dates, in order. Where 03/04/2025 may be either, it is read as the language's locale has it."""
    plain = ascii_digits(text)
    if not re.search("[0-9]", plain):
        return []
    dates = [*_named_dates(text, plain, language)]
    for found in (found for pattern in _IN_FIGURES for found in pattern.finditer(plain)):
        year, month, day = (_field(found, name, text) for name in ("year", "month", "day"))
        if month and (year or day):
            by_custom = year is not None and year.start > month.start
            readings = Date(*found.span(), text[slice(*found.span())], year, month, day, by_custom).readings
            custom = by_custom and "." not in found[0] and puts_month_first(language)
            dates += sorted(readings, key=lambda date: date.month_first != custom)[:1]
    return _apart(dates)


def find_times(text: str, loose: bool = False) -> list[Time]:
    """The times of day. `loose` adds those that may as well be a duration or a decimal: "14 h", "14.30"."""
    plain, times = ascii_digits(text), []
    for pattern in (_CLOCKS + _LOOSE_CLOCKS * loose) if re.search("[0-9]", plain) else ():
        for found in pattern.finditer(plain):
            hour, minute, second = (_field(found, name, text) for name in ("hour", "minute", "second"))
            period = None
            if word := found.groupdict().get("period"):
                period = Field(*found.span("period"), word, 12 * (word[0] in "pP" or word in _AFTER_NOON))
            if hour and hour.value <= (12 if period else 24):
                times.append(Time(*found.span(), text[slice(*found.span())], hour, minute, second, period))
    return _apart(times)


def find_calendar_names(text: str, language: str) -> list[CalendarName]:
    """The names of months and weekdays. Many an abbreviation is an ordinary word too, as "mar" is."""
    return [name for found in _calendar(language).find(text) for name in _calendar_names(found, text)]


@lru_cache(maxsize=64)
def calendar_forms(kind: CalendarKind, language: str) -> dict[str, dict[int, str]]:
    """The names by their form: "format wide" stands beside a day, "stand-alone wide" alone, and so on."""
    locale, record = locale_of(language), Language.of(language)
    table = locale.months if kind == "month" else locale.days
    forms = {
        f"{context} {width}": dict(table[context][width])
        for width in ("wide", "abbreviated")
        for context in ("stand-alone", "format")
    }
    if oblique := (record.oblique_months if kind == "month" else record.oblique_weekdays).split():
        forms["oblique"] = dict(enumerate(oblique, kind == "month"))
    return forms


@lru_cache(maxsize=256)
def puts_month_first(language: str) -> bool:
    pattern = locale_of(language).date_formats["short"].pattern
    return bool(pattern.find("M") < pattern.find("d"))


@lru_cache(maxsize=64)
def _calendar(language: str) -> Names[tuple[CalendarKind, int, str, bool]]:
    kinds: tuple[CalendarKind, ...] = ("month", "weekday")
    entries = [
        (name.rstrip("."), (kind, value, form, name[0].isupper()))
        for kind in kinds
        for form, names in calendar_forms(kind, language).items()
        for value, name in names.items()
    ]
    if locale_of(language).language == "en":
        entries.append(("Sept", ("month", 9, "format abbreviated", True)))
    return Names(entries)


def _calendar_names(found: Name[tuple[CalendarKind, int, str, bool]], text: str) -> Iterator[CalendarName]:
    written = text[found.start : found.end]
    # A name that the language writes with a capital is none without it: "may", "march".
    meanings = [meaning for meaning in found.meanings if not (meaning[3] and written[0].islower())]
    for kind, value in dict.fromkeys(meaning[:2] for meaning in meanings):
        forms = tuple(meaning[2] for meaning in meanings if meaning[:2] == (kind, value))
        name = CalendarName(found.start, found.end, written, kind, value, forms)
        dotted = name.abbreviated and re.match(r"\.(?:,|\s?\d)", text[found.end : found.end + 3])
        yield name._replace(end=name.end + 1, text=written + ".") if dotted else name


def _named_dates(text: str, plain: str, language: str) -> Iterator[Date]:
    for name in find_calendar_names(text, language):
        if name.kind != "month":
            continue
        month, reach = Field(name.start, name.end, name.text, name.value), max(name.start - 16, 0)
        before, after = _DAY_BEFORE.search(plain, reach, name.start), _DAY_AFTER.match(plain, name.end)
        # In "by 5 March 12, 2025" and "5 March 12 people" alike, the year or its absence tells.
        if after and (not before or _YEAR_AFTER.match(plain, after.end())):
            before = None
        else:
            after = None
        day = None
        if beside := before or after:
            day = _field(beside, "day", text)
            if day and beside["ending"]:
                day = day._replace(end=beside.end("ending"), text=text[day.start : beside.end("ending")])
        dated = _YEAR_AFTER.match(plain, after.end() if after else name.end)
        dated = dated or (None if before else _YEAR_BEFORE.search(plain, reach, name.start))
        year = _field(dated, "year", text) if dated else None
        if day or year:
            fields = [field for field in (year, month, day) if field]
            start, end = min(field.start for field in fields), max(field.end for field in fields)
            yield from Date(start, end, text[start:end], year, month, day).readings


def _field(found: re.Match[str], name: str, text: str) -> Field | None:
    if not found.groupdict().get(name):
        return None
    return Field(*found.span(name), text[slice(*found.span(name))], int(found[name]))


def _exists(date: Date) -> bool:
    month, day = date.month.value, date.day.value if date.day else 1
    return 1 <= month <= 12 and 1 <= day <= _MONTH_DAYS[month - 1]


def _apart(found: list[_Found]) -> list[_Found]:
    """In order, and of those that overlap the first and longest."""
    kept: list[_Found] = []
    for item in sorted(found, key=lambda item: (item.start, -item.end)):
        if not kept or kept[-1].end <= item.start:
            kept.append(item)
    return kept
