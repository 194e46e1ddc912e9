"""Rules for numbers, with their words, signs, currencies and units, and for rows that grow or shrink."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from babel.numbers import get_currency_symbol

from backend.repair.rules.conventions import Rendering
from backend.repair.rules.pieces import Edit, Piece
from backend.repair.rules.revision import Hunk, Revision
from tm_store.text.cldr import locale_of
from tm_store.text.language_records import Language
from tm_store.text.measures import Mark, Measure, currency_name, scale_names, unit_names
from tm_store.text.number_words import Spelt, cased_like, spell_like
from tm_store.text.numbers import Figure, numbers_in_words

AGREEMENT = "Check that the words around “{}” agree with it."
_MOST_IN_WORDS = 10  # A translator who spells a source's figure does so only for small ones.
_IN_ROWS = ("number", "date", "time")


class _Part(NamedTuple):
    """The change of one part of an amount. `target` is None if no rule can make it there."""

    source: Edit | None
    target: Sequence[Edit] | None
    doubt: str = ""
    #: Whether the translator must be told if it is not made. A word's change is flagged like any other.
    vital: bool = True


def repair_amounts(revision: Revision) -> None:
    for at, old, new in revision.changes("number", "ordinal"):
        assert isinstance(old.value, Measure) and isinstance(new.value, Measure)
        in_words = not any(each.figure or each.scale or each.units for each in (old.value, new.value))
        if in_words and _meaning(old.value) == _meaning(new.value):
            continue  # "un" for "une" is grammar.
        places = revision.places(at)
        changes = [
            _Amount(revision, old.value, new.value, place.value)
            for place in places.pieces
            if isinstance(place.value, Measure)
        ]
        if not changes:
            if _meaning(old.value) != _meaning(new.value):
                revision.flag(old.text, new.text)
            continue
        parts = [part for change in changes for part in change.parts()]
        made = [part for part in parts if part.target is not None and revision.accepts(part.doubt)]
        source = [*{part.source for part in made if part.source}]
        if len(made) == len(parts):
            source = [Edit(old.start, old.end, new.text)]
        edits = [edit for part in made for edit in part.target or ()]
        doubt = next(filter(None, (places.doubt, *(part.doubt for part in made))), "")
        done = revision.settle(source, edits, doubt)
        if any(part.vital and part.target is None for part in parts) or (
            not done and revision.accepts(doubt)
        ):
            revision.flag(old.text, new.text)
        elif done and changes[0].changes_plural():
            revision.doubts.append(AGREEMENT.format(new.text))


def flag_counting_words(revision: Revision) -> None:
    """Flags "once" that became "twice", and "one" that became "half a", which no rule can spell."""
    for hunk in revision.hunks:
        if 0 < len(hunk.old) <= 2 and 0 < len(hunk.new) <= 2:
            olds, news = (
                revision.olds[hunk.old.start : hunk.old.stop],
                revision.news[hunk.new.start : hunk.new.stop],
            )
            old, new = revision.old[olds[0].start : olds[-1].end], revision.new[news[0].start : news[-1].end]
            said = [numbers_in_words(text, revision.pair.source) for text in (old, new)]
            if all(said) and said[0] != said[1] and not revision.is_settled(olds[0].start, olds[-1].end):
                revision.flag(old, new)


def _meaning(measure: Measure) -> tuple[object, ...]:
    marks = (measure.comparison, measure.sign, measure.currency, *measure.units)
    number = measure.figure.runs if measure.figure and measure.amount is None else measure.amount
    return number, *(mark.meaning for mark in marks if mark)


def _replace(span: Mark | Figure | Spelt, text: str) -> Edit:
    return Edit(span.start, span.end, text)


class _Amount:
    """The change from the amount `old` to `new`, to be made in the target's `shown`."""

    def __init__(self, revision: Revision, old: Measure, new: Measure, shown: Measure) -> None:
        self._revision, self._conventions, self._language = (
            revision,
            revision.conventions,
            revision.pair.target,
        )
        self._old, self._new, self._shown = old, new, shown
        self._own = Rendering(old.figure, shown.figure) if old.figure and shown.figure else None
        self._east_asian = Language.of(self._language).east_asian

    def parts(self) -> Iterator[_Part]:
        old, new, shown = self._old, self._new, self._shown
        if (bool(old.currency), len(old.units)) != (bool(new.currency), len(new.units)):
            marks = [mark for each in (old, new, shown) for mark in (each.currency, *each.units) if mark]
            in_signs = all("name" not in mark.form for mark in marks) and not (new.words or shown.words)
            if in_signs and _meaning(old)[1:] == _meaning(shown)[1:]:
                yield _Part(
                    None, [Edit(shown.start, shown.end, self._conventions.measure(new, self._revision.new))]
                )
                return
            yield _Part(None, None, vital=bool(new.currency or new.units) and bool(old.currency or old.units))
        yield from self._signs()
        yield from self._number()
        if old.currency and new.currency:
            yield self._currency(old.currency, new.currency)
        for at, (was, now) in enumerate(zip(old.units, new.units, strict=False)):
            yield self._unit(was, now, shown.units[at] if at < len(shown.units) else None, at == 0)

    def changes_plural(self) -> bool:
        """Whether a noun that stays the same in the source needs another ending in the target."""
        old, new, shown, revision = self._old, self._new, self._shown, self._revision
        if (
            shown.units
            or shown.currency
            or shown.scale
            or shown.ending
            or max(old.value or 0, new.value or 0) >= 10**6
        ):
            return False
        words = [
            re.match(r"\s[^\W\d_]{4,}", text[end:])
            for text, end in ((revision.old, old.end), (revision.new, new.end))
        ]
        counts = old.units or (words[0] and words[1] and words[0][0] == words[1][0] and words[0][0].islower())
        is_label = re.search(
            r"[A-Z]\w+\s$", revision.old[max(old.start - 20, 0) : old.start]
        ) and not re.search(r"s\b", revision.old[old.end : old.end + 16])
        return bool(counts) and not is_label and self._plural_changes

    @property
    def _plural_changes(self) -> bool:
        return self._conventions.plural(self._old.amount) != self._conventions.plural(self._new.amount)

    def _signs(self) -> Iterator[_Part]:
        """A comparison and a plus or minus: changed, dropped or added."""
        old, new, shown = self._old, self._new, self._shown
        for was, now, there in (
            (old.comparison, new.comparison, shown.comparison),
            (old.sign, new.sign, shown.sign),
        ):
            if (was and was.meaning) == (now and now.meaning):
                continue
            is_sign = (was or now) in (old.sign, new.sign)
            written = self._revision.new[now.start : _after(new, now)] if now else ""
            if (was and was.meaning) != (there and there.meaning):
                yield _Part(None, None)
            elif was and there and now:
                yield _Part(_replace(was, now.text), [_replace(there, now.text)])
            elif was and there:
                yield _Part(
                    Edit(was.start, _after(old, was), ""), [Edit(there.start, _after(shown, there), "")]
                )
            elif shown.figure:
                starts = [
                    _after(m, m.comparison) if is_sign and m.comparison else m.start for m in (old, shown)
                ]
                yield _Part(Edit(starts[0], starts[0], written), [Edit(starts[1], starts[1], written)])
            else:
                yield _Part(None, None)

    def _number(self) -> Iterator[_Part]:
        old, new, shown = self._old, self._new, self._shown
        same_scale = (old.scale and old.scale.meaning) == (new.scale and new.scale.meaning)
        texts = [(each.figure and each.figure.text, each.words and each.words.value) for each in (old, new)]
        if same_scale and texts[0] == texts[1]:
            return
        if (
            not same_scale
            or (shown.scale and shown.value != old.value)
            or (old.scale and shown.value != old.value)
        ):
            yield self._rescaled()
            return
        if shown.figure:
            source = _replace(old.figure, new.figure.text) if old.figure and new.figure else None
            if old.words and new.words and not (old.figure or new.figure):
                source = _replace(old.words, new.words.text)
            yield self._in_figures(source, shown.figure)
        in_brackets = shown.figure and re.search(
            r"\w\s?\($", self._revision.target[: shown.figure.start][-3:]
        )
        source = _replace(old.words, new.words.text) if old.words and new.words else None
        if shown.words:
            if not shown.figure and old.figure and new.figure and not source:
                source = _replace(old.figure, new.figure.text)
            yield self._in_words(source, shown.words)
        elif old.words and old.figure and in_brackets:
            yield _Part(source, None)  # The word before the brackets is a form that Unicode's rules lack.
        if shown.scale and self._conventions.plural(old.value) != self._conventions.plural(new.value):
            names = scale_names(self._language).get(int(shown.scale.meaning), {})
            if shown.scale.form == "name" and (name := names.get(self._conventions.plural(new.value))):
                yield _Part(None, [_replace(shown.scale, name)])

    def _written(self) -> str:
        new = self._new
        if new.figure:
            return self._conventions.figure(new.figure, self._revision.new, self._own)
        return self._conventions.number(new.value or Decimal(0), self._own)

    def _in_figures(self, source: Edit | None, figure: Figure) -> _Part:
        old, new, shown = self._old, self._new, self._shown
        edits, doubt = [_replace(figure, self._written())], ""
        if shown.ending and Language.of(self._language).ordinal_endings and new.value is not None:
            was, now = (self._conventions.ordinal_ending(int(each.value or 0)) for each in (old, new))
            if not (old.ending or old.words or Language.of(self._revision.pair.source).capitalises_nouns):
                edits.append(_replace(shown.ending, ""))  # "Article 1er", but "Article 2"
            elif was != now:
                edits.append(_replace(shown.ending, now))
                doubt = AGREEMENT.format(edits[0].text + now) if now == "er" else ""
        return _Part(source, edits, doubt)

    def _in_words(self, source: Edit | None, words: Spelt) -> _Part:
        old, new, shown = self._old, self._new, self._shown
        value = new.value
        spelt = spell_like(int(value), words, self._language) if value is not None and value % 1 == 0 else []
        if not shown.figure and (not new.words or not spelt):
            is_small = not old.words and value is not None and value <= _MOST_IN_WORDS and len(spelt) == 1
            if not is_small or self._east_asian or words.ordinal != bool(old.ending):
                spelt = [self._written()] if not (words.ordinal and new.ending) else spelt
        if not spelt:
            return _Part(source, None)
        # "un" and "一" are often no number at all.
        is_article = words.value == 1 and not (shown.figure or shown.units or old.words or words.ordinal)
        doubt = AGREEMENT.format(spelt[0]) if len(spelt) > 1 or is_article else ""
        if shown.figure and doubt:
            self._revision.doubts.append(doubt)
        return _Part(source, [_replace(words, spelt[0])], "" if shown.figure else doubt)

    def _rescaled(self) -> _Part:
        """An amount whose word of scale changes, or is not the source's: "1.5 million" is "150万"."""
        old, new, shown = self._old, self._new, self._shown
        if not shown.figure or shown.words or new.amount is None or shown.amount != old.amount:
            return _Part(None, None)
        if shown.scale and shown.scale.form == "symbol" and new.scale and new.figure:
            text = self._written() + self._revision.new[new.figure.end : new.scale.end]
        elif (shown.scale and (new.scale or self._east_asian)) or (new.scale and not old.scale):
            text = self._conventions.scaled(new.amount)
        else:
            text = self._conventions.number(new.amount)
        # "3 millions d’euros", but "500 euros".
        needs_of = (
            bool(old.scale) != bool(new.scale) and not self._east_asian and not shown.end <= shown.figure.end
        )
        edit = Edit(shown.figure.start, (shown.scale or shown.figure).end, text)
        return _Part(None, [edit], AGREEMENT.format(text) if needs_of else "")

    def _currency(self, was: Mark, now: Mark) -> _Part:
        there, amount, source = self._shown.currency, self._new.amount, _replace(was, now.text)
        is_named = there and "name" in there.form and now.meaning.isalpha() and amount is not None
        if was.meaning == now.meaning and not (is_named and self._plural_changes):
            return _Part(source, [])
        if not there:
            return _Part(source, None)
        if is_named and amount is not None:
            short = (
                there.form == "short name"
                if was.meaning == now.meaning
                else now.form in ("symbol", "short name")
            )
            return _Part(source, [_replace(there, currency_name(now.meaning, amount, self._language, short))])
        text = now.text
        if now.meaning.isalpha() and (there.form != was.form or "name" in now.form):
            text = (
                now.meaning
                if there.form == "code"
                else get_currency_symbol(now.meaning, locale_of(self._language))
            )
        end = _after(self._shown, there)
        if (
            self._shown.figure
            and there.end <= self._shown.figure.start
            and text.isalpha() != there.text.isalpha()
        ):
            return _Part(source, [Edit(there.start, end, text + " " * text.isalpha())])  # "€5", but "CHF 5"
        return _Part(source, [_replace(there, text)])

    def _unit(self, was: Mark, now: Mark, there: Mark | None, is_counted: bool) -> _Part:
        source, is_time = _replace(was, now.text), now.meaning.startswith("duration")
        count = self._new.amount if is_counted else Decimal(1)
        if not there or there.meaning != was.meaning:
            same = was.meaning == now.meaning and (was.text == now.text or self._east_asian)
            return _Part(source, [] if same else None, vital=was.meaning != now.meaning)
        is_inflected = there.form == "name" and is_counted and self._plural_changes
        if (was.meaning, was.form) == (now.meaning, now.form) and not is_inflected:
            return _Part(source, [])
        if there.text == was.text and now.form == was.form == "symbol":
            text: str | None = now.text
        else:
            as_name = there.form == "name" if was.form == now.form else now.form == "name"
            text = self._conventions.unit(now, count, as_name) or self._conventions.unit(now, count, False)
        if not text:
            return _Part(source, None)
        if there.form == "name" and there.text not in unit_names(was.meaning, self._language).values():
            text = cased_like(text, there.text)
        # A noun of time has a gender and a case, which "mg" has not.
        is_plain = (
            self._east_asian
            or locale_of(self._language).language == "en"
            or not is_time
            or there.form != "name"
        )
        same_noun = was.meaning == now.meaning and not Language.of(self._language).capitalises_nouns
        return _Part(source, [_replace(there, text)], "" if is_plain or same_noun else AGREEMENT.format(text))


def _after(measure: Measure, mark: Mark) -> int:
    """Where the next part of the amount starts."""
    parts = (measure.sign, measure.currency, measure.figure, measure.words)
    return min((part.start for part in parts if part and part.start >= mark.end), default=mark.end)


# Rows of numbers.


def repair_rows(revision: Revision) -> None:
    """Rewrites a list, a range or a row whole, where it has gained or lost values."""
    for hunk in revision.hunks:
        changed = [
            *revision.olds[hunk.old.start : hunk.old.stop],
            *revision.news[hunk.new.start : hunk.new.stop],
        ]
        if all(_is_cell(p) or p.kind == "sign" for p in changed) and any(map(_is_cell, changed)):
            _repair_row(revision, hunk)


def _repair_row(revision: Revision, hunk: Hunk) -> None:
    near = revision.olds[max(hunk.old.start - 1, 0) : hunk.old.stop + 1]
    if any(revision.is_settled(piece.start, piece.end) for piece in near):
        return
    olds, news = _row(revision.olds, hunk.old), _row(revision.news, hunk.new)
    if not (olds and news):
        return
    wanted = [*map(_cell, olds)]
    rows = [row for row in _rows(revision.targets) if [*map(_cell, row)] == wanted]
    if len(rows) != 1 or sum([*map(_cell, row)] == wanted for row in _rows(revision.olds)) != 1:
        return
    shown = rows[0]
    if _unclosed(_gaps(revision.old, olds)) != _unclosed(_gaps(revision.new, news)):
        return
    gaps = dict(zip(_gaps(revision.old, olds), _gaps(revision.target, shown), strict=True))
    ends = [row[-1].end for row in (olds, news, shown)]
    cells = [revision.conventions.localise_piece(piece, revision.new) for piece in news]
    lasts = [last for row in (olds, news, shown) if isinstance(last := row[-1].value, Measure)]
    if (
        len(lasts) == 3
        and lasts[0].units
        and _meaning(lasts[0])[1:] == _meaning(lasts[1])[1:]
        and not lasts[1].sign
    ):
        # The unit stays as the translator wrote it: "5 Tagen" becomes "5-10 Tagen".
        figures = [last.figure for last in lasts if last.figure]
        ends, cells[-1] = (
            [figure.end for figure in figures],
            revision.conventions.figure(figures[1], revision.new),
        )
    elif any(
        _meaning(o.value)[1:] != _meaning(s.value)[1:]
        for o, s in zip(olds, shown, strict=True)
        if isinstance(o.value, Measure) and isinstance(s.value, Measure)
    ):
        return
    text = cells[0] + "".join(
        gaps.get(gap, gap) + cell for gap, cell in zip(_gaps(revision.new, news), cells[1:], strict=True)
    )
    source = Edit(olds[0].start, ends[0], revision.new[news[0].start : ends[1]])
    revision.settle([source], [Edit(shown[0].start, ends[2], text)])


def _unclosed(gaps: Sequence[str]) -> int:
    """How many brackets a row opens and does not close. Their partners lie outside it."""
    return sum((sign in "([") - (sign in ")]") for gap in gaps for sign in gap)


def _is_cell(piece: Piece) -> bool:
    return piece.kind in _IN_ROWS and not (isinstance(piece.value, Measure) and piece.value.words)


def _cell(piece: Piece) -> object:
    value = piece.value
    return (
        "".join(value.figure.runs) if isinstance(value, Measure) and value.figure else value and value.value
    )


def _rows(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """The values that only signs divide."""
    row: list[Piece] = []
    for piece in pieces:
        if _is_cell(piece):
            row.append(piece)
        elif piece.kind != "sign" and row:
            yield row
            row = []
    yield row


def _row(pieces: Sequence[Piece], around: range) -> list[Piece]:
    start, end = around.start, around.stop
    while start > 0 and (_is_cell(pieces[start - 1]) or pieces[start - 1].kind == "sign"):
        start -= 1
    return next(_rows(pieces[start:])) if any(map(_is_cell, pieces[start : end + 2])) else []


def _gaps(text: str, row: Sequence[Piece]) -> list[str]:
    return [text[one.end : other.start] for one, other in pairwise(row)]
