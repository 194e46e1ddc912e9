"""Unicode's locale data: the locale of a language tag, and a table that finds its names in a text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

import regex
from babel import Locale, UnknownLocaleError

from tm_store.text.languages import primary_subtag

Meaning = TypeVar("Meaning")

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
# Hangul is left out, since a Korean particle joins the word before it.
_SPACED = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}\p{{Hangul}}]]"
_INSIDE_WORD = regex.compile(rf"(?<={_SPACED}){_SPACED}|(?<=\p{{Katakana}})\p{{Katakana}}", regex.VERSION1)
#: A run of letters, or one character of a script that has no spaces.
WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]++", regex.VERSION1)
_VARIANT = re.compile("[-\u00a0\u202f\u2009\u2010\u2011’İµșț]")
_USUAL = {"’": "'", "İ": "i", "µ": "μ", "ș": "ş", "ț": "ţ"}


@lru_cache(maxsize=256)
def locale_of(language: str) -> Locale:
    """The language's locale, or English for one that Unicode has no data on."""
    for tag in (language, primary_subtag(language)):
        try:
            return Locale.parse(tag, sep="-")
        except (ValueError, UnknownLocaleError):
            continue
    return Locale("en")


@lru_cache(maxsize=64)
def fold_name(text: str) -> str:
    """The text in lower case, with a plain space for each hyphen and fixed space. Offsets do not move."""
    return _VARIANT.sub(lambda sign: _USUAL.get(sign[0], " "), text).lower()


def inside_word(text: str, at: int) -> bool:
    """Whether a cut at this offset would part two letters of one word."""
    return bool(_INSIDE_WORD.match(text, at))


@lru_cache(maxsize=16)
def _word_starts(text: str) -> list[int]:
    return [word.start() for word in WORD.finditer(text)]


class Name(NamedTuple, Generic[Meaning]):
    """A name in a text, with all that it may mean."""

    start: int
    end: int
    meanings: list[Meaning]


class Names(Generic[Meaning]):
    """Names, such as those of the months, that are found as whole words and in any case."""

    def __init__(self, entries: Iterable[tuple[str, Meaning]]) -> None:
        self._meanings: defaultdict[str, list[Meaning]] = defaultdict(list)
        for name, meaning in entries:
            self._meanings[fold_name(name)].append(meaning)
        lengths = defaultdict(set)
        for name in filter(None, self._meanings):
            lengths[name[:2]].add(len(name))
        self._lengths = {opening: sorted(found, reverse=True) for opening, found in lengths.items()}

    def get(self, name: str) -> list[Meaning]:
        return self._meanings.get(fold_name(name), [])

    def at(self, text: str, start: int) -> Name[Meaning] | None:
        """The longest name that starts here."""
        folded = fold_name(text)
        for length in (*self._lengths.get(folded[start : start + 2], ()), 1):
            end = start + length
            meanings = self._meanings.get(folded[start:end])
            if meanings and end <= len(text) and not inside_word(text, end):
                return Name(start, end, meanings)
        return None

    def find(self, text: str) -> Iterator[Name[Meaning]]:
        folded, done = fold_name(text), 0
        for start in _word_starts(text):
            may_open = folded[start : start + 2] in self._lengths or folded[start] in self._lengths
            if may_open and start >= done and (name := self.at(text, start)):
                done = name.end
                yield name
