"""A segment's skeleton: its wording, without all that a translator can put right with no new translation.

That is its tags, access keys, numbers, dates, case, final punctuation, style of quotes and spacing.
Segments with one skeleton are variants of each other. Saved indexes hold a hash of each skeleton.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

import regex

from tm_store.text.access_keys import find_access_keys, without_access_keys
from tm_store.text.cldr import fold_name
from tm_store.text.dates import calendar_forms, find_calendar_names, find_dates, find_times
from tm_store.text.numbers import ORDINAL_ENDING
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment
from tm_store.text.tokens import split_words

# No stored text holds a NUL, and these two are not text either.
_PLACEHOLDER, _NUMBER = "\0", "\uffff"
#: What a tag that stands alone, and one of a pair, may be read as: tags may part words, or stand inside one.
_GAPS = ((" ", ""), ("", ""), (" ", " "))

_ONLY_WORDS = re.compile("[A-Za-zÀ-ÖØ-öø-ɏА-я ,.!?-]++")
_DIGIT = re.compile(r"\d")
# A row of numbers counts as one, since "100 200" may be one, and so may 3.1.2 or 5-10.
_FIGURES = re.compile(
    rf"(?:(?<![A-Za-zÀ-ɏͰ-ۿ\d%°)\]])[-−–+±])?(?:(?<![\w.])\.)?[\d{_NUMBER}]++"
    rf"(?:(?:[-–.,:/'٫٬．，]|\s++)[\d{_NUMBER}]++)*+(?:{ORDINAL_ENDING})?"
)
_MAY_BE_TIME = re.compile(r"\d(?:\s?[aApP]\.?\s?[mM]\b|\s?h\s?\d|\s?[月월時点시])|午[前後]|[上下]午|오[전후]")
_BESIDE_DATE = re.compile(r"[.,\s(（]{0,3}(?:(?:the|den|le|el|dnia) )?")

_FINAL = "".join(regex.findall(r"\p{Terminal_Punctuation}", "".join(map(chr, range(0x10000)))))
_FINAL_OR_SPACE = f" {_FINAL}"
_CLOSERS = "\"')]）」』"
_INVISIBLE = "\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_SIGNS = {"…": "...", "¿": "", "¡": ""} | dict.fromkeys("‘’‚ʼ", "'") | dict.fromkeys("“”„«»", '"')
_TYPOGRAPHY = re.compile(f"[{''.join(_SIGNS)}{_INVISIBLE}]")
# In capitals, Greek loses its accents and Turkish its dotless i.
_LOST_IN_CAPITALS = str.maketrans("ıάέήίόύώ", "iαεηιουω", "\u0307")
_MAY_BE_LOST = re.compile("[ıάέήίόύώ\u0307]")


def skeleton(segment: Segment, language: str) -> str:
    """What variants share. It is empty for a segment of nothing but tags and punctuation.

    It has no white space, so "log in" shares it with "login". `variations` tells those apart.
    """
    text = segment.plain
    if text and _ONLY_WORDS.fullmatch(text):  # Most are, and an import reads millions.
        return _fold(text.replace(" ", "").rstrip(_FINAL))
    return _fold("".join(_outline(_untagged(segment, *_GAPS[0]), language).split()))


def variations(one: Segment, other: Segment, language: str) -> set[str] | None:
    """How two variants differ, but for their tags, placeholders and spacing. None if they are no variants."""
    readings = (dict.fromkeys(_untagged(side, *gaps) for gaps in _GAPS) for side in (one, other))
    for texts in product(*readings):
        ours, theirs = (split_words(_outline(text, language)) for text in texts)
        if ours and len(ours) == len(theirs) and all(map(_same_word, ours, theirs)):
            details = (_details(text, language) for text in texts)
            found = {name for (name, a), (_, b) in zip(*details, strict=True) if a != b}
            return found if ours == theirs else found | {"case"}
    return None


def _untagged(segment: Segment, alone: str, paired: str) -> str:
    """The text in NFC, with one of these gaps for each tag, and one character for each placeholder."""
    pieces = []
    for part in segment.parts:
        if not isinstance(part, str):
            pieces.append(alone if part.kind == "standalone" else paired)
            continue
        done = 0
        for found in find_placeholders(part):
            gap = alone if found.kind == "standalone" else paired
            pieces += [part[done : found.start], gap if found.syntax == "html" else _PLACEHOLDER]
            done = found.end
        pieces.append(part[done:])
    return unicodedata.normalize("NFC", "".join(pieces))


def _outline(text: str, language: str) -> str:
    """The text with one character for each number or date, and with no access key or final punctuation."""
    text = _plain(text)
    if _DIGIT.search(text):
        text = _FIGURES.sub(_NUMBER, _without(text, _dates(text, language), _NUMBER))
    text = _without_final(text)
    core = text.rstrip(_CLOSERS)
    return text if core == text else _without_final(core) + text[len(core) :]


def _plain(text: str) -> str:
    if not text.isascii():
        text = _TYPOGRAPHY.sub(lambda sign: _SIGNS.get(sign[0], ""), text)
    return without_access_keys(text)


def _without_final(text: str) -> str:
    return " ".join(text.split()).rstrip(_FINAL_OR_SPACE)


def _details(text: str, language: str) -> Iterator[tuple[str, object]]:
    """Each thing that the outline leaves out, by the name of its penalty."""
    yield (
        "access_key",
        [(key.sign, key.letter.lower(), key.end - key.start) for key in find_access_keys(text)],
    )
    plain = _plain(text)
    dates = _dates(plain, language) if _DIGIT.search(plain) else []
    yield "dates", [plain[start:end].casefold() for start, end in dates]
    rest = _without(plain, dates, " \0 ")
    yield "numbers", _FIGURES.findall(rest)
    typeset = [sign for sign in _TYPOGRAPHY.findall(text) if sign in _SIGNS]
    yield "punctuation", (typeset, [sign for sign in _FIGURES.sub("", rest) if sign in _FINAL])


def _dates(text: str, language: str) -> list[tuple[int, int]]:
    """Where the times and the dates are, each with the weekday beside it."""
    spans = []
    if (timed := _MAY_BE_TIME.search(text)) or _may_be_date(language).search(fold_name(text)):
        spans = [(date.start, date.end) for date in find_dates(text, language)]
    if spans:
        days = [name for name in find_calendar_names(text, language) if name.kind == "weekday"]
        spans = _with_weekdays(text, spans, [(day.start, day.end) for day in days])
    return sorted(spans + [(time.start, time.end) for time in find_times(text)]) if timed else spans


def _with_weekdays(
    text: str, dates: Sequence[tuple[int, int]], days: Sequence[tuple[int, int]]
) -> list[tuple[int, int]]:
    def past_gap(at: int) -> int:
        gap = _BESIDE_DATE.match(text, at)
        return gap.end() if gap else at

    before, after = {past_gap(end): start for start, end in days}, dict(days)
    return [(before.get(start, start), after.get(past_gap(end), end)) for start, end in dates]


@lru_cache(maxsize=64)
def _may_be_date(language: str) -> re.Pattern[str]:
    """Finds every text that has a date, and not many others, in a small part of the time."""
    forms = calendar_forms("month", language).values()
    openings = {fold_name(name).rstrip(".")[:3] for names in forms for name in names.values()}
    return re.compile("|".join([r"\d[-/.]\s?\d\d?[-/.]\s?\d", *map(re.escape, sorted(openings))]))


def _without(text: str, spans: Sequence[tuple[int, int]], stand_in: str) -> str:
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], stand_in]
            done = end
    return "".join([*pieces, text[done:]])


def _fold(text: str) -> str:
    text = text.casefold()
    return text.translate(_LOST_IN_CAPITALS) if not text.isascii() and _MAY_BE_LOST.search(text) else text


def _same_word(one: str, other: str) -> bool:
    if one.casefold() == other.casefold():
        return True
    return (one.islower(), one.isupper()) != (other.islower(), other.isupper()) and _fold(one) == _fold(other)
