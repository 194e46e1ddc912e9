"""Writes a source's numbers, amounts and dates as the matches' targets would, or else as the locale does."""

import re
from collections.abc import Iterator, Sequence
from datetime import date as Day
from decimal import Decimal
from functools import cached_property
from itertools import product
from typing import NamedTuple

from babel.dates import format_skeleton

from backend.repair.rules.pieces import Edit, Piece, cut, edited
from tm_store.text.cldr import locale_of
from tm_store.text.dates import (
    CalendarName,
    Date,
    Field,
    Time,
    calendar_forms,
    find_calendar_names,
    find_dates,
    find_times,
    puts_month_first,
)
from tm_store.text.language_records import Language
from tm_store.text.languages import Pair
from tm_store.text.measures import Mark, Measure, currency_name, find_measures, scale_names, unit_names
from tm_store.text.number_words import cased_like, spellings
from tm_store.text.numbers import Figure, ascii_digits, find_figures, locale_symbols
from tm_store.text.segment import Segment

_LABEL = re.compile(
    r"(?:\b(?i:versions?|releases?|(?:sub)?sections?|clauses?|articles?|paragraphs?|chapters?|figures?|tables?"
    r"|steps?|points?|items?|rules?|annex|v)\.?|[§第]|\S [A-Z]\w*) ?$"
)
_QUANTITY_BEFORE = re.compile(r"(?:[-+−±<>≤≥=:$€£¥|\t]|\d|\b(?:[A-Z]{3}|is|are|was|at|by|about))\s?$")
_QUANTITY_AFTER = re.compile(
    r"(?:\s?(?:[-–]|to|and|or)\s?[\d.,]++)?"
    r"\s?(?:[%°€$£|]|\d|(?!(?:and|or|to|the|is|was|in|of|for|on|with|but|as)\b)[^\W\d_])"
)
_OTHER_HALF = dict(zip(["午前", "上午", "오전", "a", "A"], ["午後", "下午", "오후", "p", "P"], strict=True))
_OTHER_HALF |= {after: before for before, after in _OTHER_HALF.items()} | {"晚上": "上午"}


class Rendering(NamedTuple):
    """A figure of a match's source, and the same in its target."""

    source: Figure
    target: Figure
    quantity: bool = True

    @property
    def signs(self) -> tuple[str | None, str | None]:
        """What became of the decimal sign and of the group separator. None where it does not show."""
        source, target = self.source, self.target
        decimal, group = target.decimal, target.group
        if source.runs == target.runs and len(source.runs) > 1:  # "1,500" may have been left as it was.
            signs = re.sub("[0-9]", "", ascii_digits(target.text))
            decimal, group = signs[-1] * bool(source.decimal), signs[0] * bool(source.group)
        return (decimal or None) if source.decimal else None, group or ("" if source.group else None)


def localise(text: str, matches: Sequence[tuple[Segment, Segment]], pair: Pair) -> str:
    """Words of a source, with their figures, amounts, dates and times as the target would write them."""
    return Conventions([(source.text, target.text) for source, target in matches], pair).localise(text)


def is_quantity(figure: Figure, text: str) -> bool:
    """Whether a figure such as 3.12 is a decimal, rather than the number of a version or a section."""
    before = text[max(figure.start - 40, 0) : figure.start]
    if figure.group or not figure.decimal or figure.text[0] in "0.":
        return not (figure.text[0] == "0" and _LABEL.search(before))
    if _LABEL.search(before) and not re.search(r"\b[A-Z]{3} ?$", before):
        return False
    return bool(
        figure.text == text or _QUANTITY_AFTER.match(text, figure.end) or _QUANTITY_BEFORE.search(before)
    )


class Conventions:
    """How a pair's targets write values. Each match is a source and a target, and the first counts most."""

    def __init__(self, matches: Sequence[tuple[str, str]], pair: Pair) -> None:
        self.matches, self.pair = matches, pair
        self._language = Language.of(pair.target)

    def localise(self, text: str) -> str:
        pieces = cut(text, self.pair.source, {})
        dates = [piece.value for piece in pieces if isinstance(piece.value, Date)]
        edits = [Edit(date.start, date.end, self.date(date)) for date in self.read_new_dates(dates)]
        edits += (Edit(p.start, p.end, self.localise_piece(p, text)) for p in pieces if p.kind != "date")
        return edited(text, edits)

    def localise_piece(self, piece: Piece, text: str) -> str:
        value = piece.value
        if isinstance(value, Measure) and value.figure:
            return self.measure(value, text)
        if isinstance(value, Date):
            return self.date(value)
        return self.time(value) if isinstance(value, Time) else piece.text

    # Figures.

    def figure(self, figure: Figure, text: str, own: Rendering | None = None) -> str:
        """A figure of the source `text`. `own` is that of the figure which it replaces.

        That outranks all else: "3.12" that stayed "3.12" was a version, so "3.13" is one too.
        """
        shown = own.target if own else next((each.target for each in self._renderings), None)
        plain = ascii_digits(figure.text)
        if figure.value is None or figure.decimal not in ("", locale_symbols(self.pair.source)[0]):
            return _in_digits_of(plain, shown)
        whole, fraction = figure.runs, ""
        if figure.decimal:
            whole, fraction = figure.runs[:-1], figure.runs[-1]
        digits = "".join(whole) or "0"
        grouped = figure.group or (own and own.target.group and len(digits) > 4 - (not own.source.group))
        if not (fraction or grouped):
            return _in_digits_of(plain, shown)
        if not (own and own.signs[0]) and not is_quantity(figure, text):
            return _in_digits_of(plain, shown)
        decimal, group = self._signs(own)
        if grouped and group:
            in_twos = any(len(run) == 2 for run in shown.runs[1:-1]) if shown else False
            digits = re.sub(rf"(?<=[0-9])(?=(?:[0-9]{{{3 - in_twos}}})*[0-9]{{3}}$)", group, digits)
        return _in_digits_of(digits + decimal * bool(fraction) + fraction, shown)

    def number(self, value: Decimal, own: Rendering | None = None) -> str:
        """A value that the source has in no such figure: in words, or with another scale."""
        decimal, group = locale_symbols(self.pair.source)
        grouping = "," * (value >= 10_000)
        text = f"{value.normalize():{grouping}f}".translate({ord(","): group, ord("."): decimal})
        return self.figure(find_figures(text, self.pair.source)[0], text, own)

    def _signs(self, own: Rendering | None) -> tuple[str, str]:
        """The decimal sign and the group separator."""
        decimal, group = own.signs if own else (None, None)
        if decimal is None or group is None:
            shown = [rendering.signs for rendering in self._renderings if rendering.quantity]
            decimal = decimal or next((sign for sign, _ in shown if sign and sign != group), None)
            if group is None:
                group = next((sign for _, sign in shown if sign is not None and sign != decimal), None)
        usual_decimal, usual_group = locale_symbols(self.pair.target)
        other = {".": ",", ",": "."}
        decimal = decimal or other.get(group or "", usual_decimal)
        return decimal, (
            other[decimal] if usual_group == decimal else usual_group
        ) if group is None else group

    @cached_property
    def _renderings(self) -> list[Rendering]:
        renderings = []
        for source, target in self.matches:
            figures = {"".join(figure.runs): figure for figure in find_figures(source, self.pair.source)}
            for figure in find_figures(target, self.pair.target, figures) if figures else ():
                if (original := figures.get("".join(figure.runs))) and original.value is not None:
                    quantity = original.text != figure.text or is_quantity(original, source)
                    renderings.append(Rendering(original, figure, quantity))
        return renderings

    # Amounts.

    def measure(self, measure: Measure, text: str) -> str:
        """An amount in figures, with its signs, its currency and its unit."""
        assert measure.figure
        figure, amount = measure.figure, measure.amount
        number, end = self.figure(figure, text), figure.end
        start = figure.start
        if (words := measure.words) and amount is not None:
            start, end = min(start, words.start), max(end, words.end) + 1
            if spelt := spellings(int(amount), self.pair.target).get("spellout-numbering"):
                spelt = cased_like(spelt, words.text)
                number = f"{spelt} ({number})" if words.start < figure.start else f"{number} ({spelt})"
        elif measure.scale and amount is not None:
            number, end = self.scaled(amount), measure.scale.end
        elif measure.ending and self._language.ordinal_endings:
            number, end = number + self.ordinal_ending(int(figure.runs[-1][-3:])), measure.end
        if measure.currency:
            opening = f"{measure.comparison.text} " if measure.comparison else ""
            sign = measure.sign.text if measure.sign else ""
            return opening + sign + self._with_currency(number, measure.currency, amount)
        edits = [Edit(start, end, number)]
        edits += (Edit(unit.start, unit.end, self.unit(unit, amount) or unit.text) for unit in measure.units)
        if measure.units and measure.units[0].text == "%":
            edits.append(Edit(end, measure.units[0].start, self._percent_gap))
        return edited(text[measure.start : measure.end], edits, measure.start)

    def scaled(self, amount: Decimal, own: Rendering | None = None) -> str:
        """The amount with the largest word of scale that leaves few decimals: "1,5 million", "150万"."""
        for power, names in sorted(scale_names(self.pair.target).items(), reverse=True):
            count = amount / power
            if count >= 1 and count * (10 if power < 10**6 else 1000) % 1 == 0 and power > 1000:
                name = names.get(self.plural(count), names["other"])
                return self.number(count, own) + " " * (not self._language.east_asian) + name
        return self.number(amount, own)

    def unit(self, unit: Mark, count: Decimal | None, as_name: bool | None = None) -> str | None:
        """The unit's name or its symbol, by default whichever the source has. None if Unicode lacks it."""
        as_name = unit.form == "name" if as_name is None else as_name
        names = unit_names(unit.meaning, self.pair.target, "long" if as_name else "short")
        name = names.get(self.plural(count), names.get("other"))
        if not as_name and unit.form == "symbol":
            # "µg" and "ml" stay as they are spelt, unless the target has a symbol of its own: "мкг", "Mo".
            sides = (self.pair.source, self.pair.target)
            usual = {unit_names(unit.meaning, side, "short").get("other", "").casefold() for side in sides}
            if len(usual) == 1 or not name or (self._language.east_asian and unit.text.isascii()):
                return unit.text
        return name

    def plural(self, count: Decimal | None) -> str:
        """The target's plural category for a noun after this number."""
        return "other" if count is None else str(locale_of(self.pair.target).plural_form(count))

    def ordinal_ending(self, value: int) -> str:
        endings = self._language.ordinal_endings
        return endings.get(locale_of(self.pair.target).ordinal_form(value), endings.get("other", ""))

    def _with_currency(self, number: str, currency: Mark, amount: Decimal | None) -> str:
        if "name" in currency.form and amount is not None:
            name = currency_name(currency.meaning, amount, self.pair.target, currency.form == "short name")
            return number + " " * (not self._language.east_asian) + name
        pattern = locale_of(self.pair.target).currency_formats["standard"].pattern
        leads, gap = pattern.find("¤") < pattern.find("#"), "\u00a0" * ("\u00a0" in pattern)
        for text, shown in self._shown_measures():
            if shown.figure and shown.currency and "name" not in shown.currency.form and not shown.scale:
                leads = shown.currency.start < shown.figure.start
                first, second = sorted((shown.currency[:2], shown.figure[:2]))
                gap = text[first[1] : second[0]].strip("-+−")
                break
        gap = gap or "\u00a0" * (currency.form == "code")
        return currency.text + gap + number if leads else number + gap + currency.text

    @cached_property
    def _percent_gap(self) -> str:
        for text, shown in self._shown_measures():
            if shown.figure and shown.units and shown.units[0].text == "%":
                return text[shown.figure.end : shown.units[0].start]
        return "".join(filter(str.isspace, locale_of(self.pair.target).percent_formats[None].pattern))

    def _shown_measures(self) -> Iterator[tuple[str, Measure]]:
        for _, target in self.matches:
            yield from ((target, shown) for shown in find_measures(target, self.pair.target, words=False))

    # Dates and times.

    def read_date(self, date: Date, in_target: bool = False) -> Date:
        """A match's date with its day and month in the order that its side has them."""
        return _in_order(date, self._month_first[in_target]) if len(date.readings) > 1 else date

    def read_new_dates(self, dates: Sequence[Date]) -> list[Date]:
        """A source's dates. One that can be read in only one way shows how to read the others."""
        plain = next((date for date in dates if date.by_custom and len(date.readings) == 1), None)
        return [_in_order(date, plain.month_first) if plain else self.read_date(date) for date in dates]

    def date(self, date: Date) -> str:
        """A source's date, in the form that the matches give to one like it."""
        for original, shown in self._shown_dates:
            if _form(original) == _form(date) and _form(shown)[:2] == _form(date)[:2]:
                return self.date_like(date, shown)
        if date.year and date.year.start < date.month.start and "-" in date.text:
            return date.text  # ISO 8601 is the same everywhere.
        in_figures = date.month.text.isdecimal() and not re.search("[月월]", date.text)
        skeleton = "y" * bool(date.year) + ("M" if in_figures else "MMMM") + "d" * bool(date.day)
        sample = format_skeleton(skeleton, Day(2024, 11, 28), locale=locale_of(self.pair.target))
        shown_dates = find_dates(sample, self.pair.target)
        if not shown_dates:
            return date.text
        shown = shown_dates[0]
        if shown.by_custom and shown.day and shown.month_first != self._month_first[True]:
            shown = shown._replace(month=shown.day, day=shown.month)
        return sample[: shown.start] + self.date_like(date, shown) + sample[shown.end :]

    def date_like(self, date: Date, like: Date, before: str = "") -> str:
        """The target's date `like`, with the values of `date`. `before` is the text that precedes it."""
        year, month, day = date.value
        in_figures = like.month.text.isdecimal()
        small = [
            field for field in (like.day, like.month) if field and field.text.isdecimal() and field.value < 10
        ]
        padded = in_figures and not re.search("[月월]", like.text)
        if small:
            padded = any(len(field.text) == 2 for field in small)
        elif padded and like.by_custom:
            padded = not any(field and len(field.text) == 1 for field in (date.day, date.month))
        edits = []
        if like.year and year:
            edits.append(
                _field_edit(like.year, f"{year % 100:02}" if len(like.year.text) == 2 else str(year))
            )
        if in_figures:
            edits.append(_field_edit(like.month, str(month).zfill(1 + padded)))
        elif month != like.month.value:
            shown = find_calendar_names(like.month.text.rstrip("."), self.pair.target)
            name = next(name for name in shown if name.kind == "month")._replace(text=like.month.text)
            short = any(each.abbreviated for each in find_calendar_names(date.month.text, self.pair.source))
            written = self.calendar_name(month, name, None if like.day else before, short)
            edits.append(Edit(like.month.start, like.month.end, written))
        if like.day and day and day != like.day.value:
            ending = "" if in_figures else self._day_ending(day, like.day)
            edits.append(_field_edit(like.day, str(day).zfill(1 + (padded and not ending)) + ending))
        return edited(like.text, edits, like.start)

    def calendar_name(self, value: int, like: CalendarName, before: str | None, short: bool) -> str:
        """A month or a weekday in the form of `like`. `before` precedes it, or is None beside a day."""
        # Where the old name is the same in several cases, a preposition tells which it is in.
        after_preposition = before and re.search(r"(?<!\w)\w{1,2}\s$", before)
        context = "format" if before is None else "oblique" if after_preposition else "stand-alone"
        form = min(like.forms, key=lambda form: (("abbreviated" in form) != short, context not in form))
        forms = calendar_forms(like.kind, self.pair.target)
        name = forms[form][value]
        if "abbreviated" in form:
            is_whole = name in (forms["format wide"][value], forms["stand-alone wide"][value])
            dotted = like.text.endswith(".") or (name.endswith(".") and not like.abbreviated)
            name = name.rstrip(".") + "." * (dotted and not is_whole)
        return cased_like(name, like.text)

    def time(self, time: Time) -> str:
        """A source's time of day, like one that a match has, or else on the target's clock."""
        for _, target in self.matches:
            for shown in find_times(target):
                return self.time_like(time, shown)
        has_twelve = "h" in locale_of(self.pair.target).time_formats["short"].pattern
        if time.period and has_twelve and time.period.text.isascii():
            return time.text
        return self.time_like(time, find_times("10:00")[0])

    def time_like(self, time: Time, like: Time) -> str:
        """The target's time `like`, with the values of `time`."""
        hour, minute, second = time.value
        edits = []
        if like.period:
            if (hour % 24 >= 12) != bool(like.period.value):
                word = like.period.text
                other = _OTHER_HALF.get(word) or _OTHER_HALF[word[0]] + word[1:]
                edits.append(Edit(like.period.start, like.period.end, other))
            hour = hour % 12 or 12
        padded = len(like.hour.text) == 2 and (like.hour.value < 10 or time.hour.text[0] == "0")
        hours, after = str(hour).zfill(1 + padded), like.text[like.hour.end - like.start :]
        minutes = f"{minute:02}" + f":{second:02}" * bool(time.second)
        if like.minute:
            edits.append(_field_edit(like.minute._replace(end=(like.second or like.minute).end), minutes))
        elif minute and after[:1] in ("時", "点", "시"):
            edits.append(Edit(like.end, like.end, f" {minute}분" if after == "시" else f"{minute}分"))
        elif minute and after.strip() == "h":
            edits.append(Edit(like.end, like.end, after[:-1] + minutes))
        elif minute:
            hours += f":{minutes}"
        return edited(like.text, [*edits, _field_edit(like.hour, hours)], like.start)

    def _day_ending(self, day: int, like: Field) -> str:
        endings, has_ending = self._language.ordinal_endings, not like.text.isdecimal()
        if "day" in endings:
            return endings["day"] * (day == 1)
        return self.ordinal_ending(day) * has_ending

    @cached_property
    def _dates(self) -> list[tuple[list[Date], list[Date]]]:
        return [(find_dates(s, self.pair.source), find_dates(t, self.pair.target)) for s, t in self.matches]

    @cached_property
    def _shown_dates(self) -> list[tuple[Date, Date]]:
        shown = []
        for sources, targets in self._dates:
            by_value = {date.value: date for date in (self.read_date(date, True) for date in targets)}
            shown += [(d, by_value[d.value]) for d in map(self.read_date, sources) if d.value in by_value]
        return shown

    @cached_property
    def _month_first(self) -> tuple[bool, bool]:
        """Whether the sources, and the targets, put the month before the day."""

        def values(dates: list[Date], month_first: bool) -> set[object]:
            return {
                r.value for d in dates for r in d.readings if not r.by_custom or r.month_first == month_first
            }

        def support(orders: tuple[bool, bool]) -> tuple[int, int, int]:
            agreed = [len(values(s, orders[0]) & values(t, orders[1])) for s, t in self._dates]
            # English with no region may be anybody's, so the other language's custom counts for more.
            sides = zip((self.pair.source, self.pair.target), orders, strict=True)
            custom = sum((1 + (tag != "en")) * (puts_month_first(tag) == order) for tag, order in sides)
            return sum(agreed[:1]), sum(agreed[1:]), custom

        return max(((source, target) for source, target in product((False, True), repeat=2)), key=support)


def _in_order(date: Date, month_first: bool) -> Date:
    return min(
        date.readings, key=lambda reading: reading.month_first != (month_first and "." not in date.text)
    )


def _form(date: Date) -> tuple[bool, bool, bool, bool]:
    return date.year is None, date.day is None, date.month.text.isdecimal(), date.by_custom


def _field_edit(field: Field, text: str) -> Edit:
    return Edit(field.start, field.end, _in_digits_of(text, field))


def _in_digits_of(text: str, like: Figure | Field | None) -> str:
    """A number in ASCII, in the script of `like`."""
    digit = next(filter(str.isdecimal, like.text), "0") if like else "0"
    if digit.isascii():
        return text
    zero = ord(digit) - int(digit)
    table = {ord("0") + value: zero + value for value in range(10)}
    if chr(zero) in "٠۰" and like and not re.search("[.,]", like.text):
        table |= {ord("."): ord("٫"), ord(","): ord("٬")}
    return text.translate(table)
