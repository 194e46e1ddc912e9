"""Targets that only copy their source, as many exporters write them where there is no translation yet."""

import re
from collections.abc import Iterable
from itertools import islice

import regex

from tm_store.text.languages import base_language, likely_subtags
from tm_store.text.segment import Segment

COPY = "The target is only a copy of the source."
#: How many of a file's targets are looked at to judge it.
SAMPLE_TARGETS = 200

_STUB_PREFIX = "__"  # Symfony's
_UNTRANSLATED_SHARE = 0.9
_FEWEST_COPIES = 3
_MOST_WORDS_IN_A_NAME = 4
_WORD = re.compile(r"(?<!\S)([^\W\d_]{2,})[.,;:!?…]*(?!\S)")
_MARKUP = re.compile(r"<[^<>]*>")
_NOT_LATIN = regex.compile(r"(?:(?!\p{Latin})\p{L}){2}")


def is_stub(source: Segment, target: Segment) -> bool:
    """Whether the target is the source behind a mark that says "to be translated"."""
    return target.native == _STUB_PREFIX + source.native


def may_be_alike(source: str | None, target: str | None) -> bool:
    """Whether the languages are varieties of one, between which most text rightly stays as it is."""
    return bool(source and target and base_language(source) == base_language(target))


def needs_translating(text: Segment, source: str | None = None, target: str | None = None) -> bool:
    """Whether the text cannot be its own translation, as "OK", "PDF" and "Microsoft Word" can."""
    plain = _MARKUP.sub(" ", text.text)
    words = _WORD.findall(plain)
    if len(words) > _MOST_WORDS_IN_A_NAME or any(map(str.islower, words[1:])):
        return True
    scripts = {likely_subtags(tag)[1] for tag in (source, target) if tag}
    return len(scripts) > 1 and bool(_NOT_LATIN.search(plain))


def is_untranslated(units: Iterable[tuple[Segment, Segment]]) -> bool:
    """Whether nearly all of a file's first targets are copies, so that none of its copies was meant."""
    worded = [unit for unit in islice(units, SAMPLE_TARGETS) if any(map(str.isalpha, unit[1].text))]
    copies = [source for source, target in worded if source == target or is_stub(source, target)]
    telling = len(copies) >= _FEWEST_COPIES or any(map(needs_translating, copies))
    return telling and len(copies) >= _UNTRANSLATED_SHARE * len(worded)
