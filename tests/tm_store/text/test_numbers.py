from decimal import Decimal

import pytest

from tm_store.text.dates import find_calendar_names, find_dates, find_times
from tm_store.text.measures import find_measures
from tm_store.text.number_words import find_number_words
from tm_store.text.numbers import find_figures


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("1,500 and 2.500 and .5", "en", ["1500", "2.5", "0.5"]),
        ("1,500 et 12 500,25", "fr", ["1.5", "12500.25"]),
        ("1.500 und 1.200,5", "de", ["1500", "1200.5"]),
        ("1'250.50", "de-CH", ["1250.5"]),
        ("12,50,000", "en-IN", ["1250000"]),
        ("١٢٫٥ و ۳۰", "ar", ["12.5", "30"]),
        ("１，５００円", "ja", ["1500"]),
        ("100 200 300 45", "fr", ["100", "200", "300", "45"]),
        ("3.12.1 on 10.0.0.1", "en", [None, None]),
        ("9" * 5000, "en", [None]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_figures_are_read_as_their_language_reads_them(text, language, values):
    assert [f.value for f in find_figures(text, language)] == [value and Decimal(value) for value in values]


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("Forty-five of one hundred and twenty", "en", [45, 120]),
        ("quatre-vingt-dix ou vingt et un", "fr", [90, 21]),
        ("am zweiten von fünfundvierzig Tagen", "de", [2, 45]),
        ("в течение сорока пяти дней", "ru", [45]),
        ("四十五日", "ja", [45]),
        ("often tense", "en", []),
        ("forty", "tlh", [40]),
    ],
)
def test_numbers_in_words_are_found(text, language, values):
    assert [found.value for found in find_number_words(text, language)] == values


@pytest.mark.parametrize(
    ("text", "language", "amount", "meanings"),
    [
        ("at ≥ -25 °C", "en", 25, ["≥", "-", "temperature-celsius"]),
        ("pay US$3 million", "en", 3_000_000, ["USD"]),
        ("3 milliards d’euros", "fr", 3_000_000_000, ["EUR"]),
        ("50万ポンド", "ja", 500_000, ["GBP"]),
        ("500 фунтов", "ru", 500, ["GBP"]),
        ("-€5", "en", 5, ["-", "EUR"]),
        ("12 CHF", "de", 12, ["CHF"]),
        ("5 µg/kg", "en", 5, ["mass-microgram", "mass-kilogram"]),
        ("5 мкг", "ru", 5, ["mass-microgram"]),
        ("5 Mikrogramm", "de", 5, ["mass-microgram"]),
        ("thirty (30) days", "en", 30, ["duration-day"]),
        ("COVID-19 in all", "en", 19, []),
    ],
)
def test_a_number_comes_with_what_belongs_to_it(text, language, amount, meanings):
    (found,) = find_measures(text, language)
    marks = (found.comparison, found.sign, found.currency, *found.units)
    assert (found.amount, [mark.meaning for mark in marks if mark]) == (amount, meanings)


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("03/04/2025", "en", [(2025, 3, 4)]),
        ("03/04/2025", "en-GB", [(2025, 4, 3)]),
        ("25/12/26 or 2026-01-02", "en", [(2026, 12, 25), (2026, 1, 2)]),
        ("Jan. 2nd, 2025 to the 3rd of May", "en", [(2025, 1, 2), (None, 5, 3)]),
        ("du 1er janvier au 31 déc. 2025", "fr", [(None, 1, 1), (2025, 12, 31)]),
        ("15 de marzo de 2026", "es", [(2026, 3, 15)]),
        ("4. 3. 2025, v lednu 2026", "cs", [(2025, 3, 4), (2026, 1, None)]),
        ("2025. január 1.", "hu", [(2025, 1, 1)]),
        ("2025年12月31日", "ja", [(2025, 12, 31)]),
        ("1 may fail in 1.2.10 or on 31/31/2025", "en", []),
    ],
)
def test_dates_are_found(text, language, values):
    assert [date.value for date in find_dates(text, language)] == values


def test_times_are_found():
    times = find_times("2:30 p.m., 12 am, 14 h 05, 9 Uhr, 午後3時15分, 24時間, 1:100")
    assert [time.value[:2] for time in times] == [(14, 30), (0, 0), (14, 5), (9, 0), (15, 15)]


def test_months_and_weekdays_are_found_in_their_cases():
    names = find_calendar_names("в марте, в среду", "ru")
    assert [(name.kind, name.value) for name in names] == [("month", 3), ("weekday", 2)]
