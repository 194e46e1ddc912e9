"""Finds numbers that are spelt as words, and spells them, by Unicode's rules for some ninety languages."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import RbnfError

from tm_store.text.cldr import Names, fold_name, locale_of

_COMMON = (*range(101), *range(200, 1001, 100))
_LARGEST = 10**15
_JOINT = re.compile(r"[ -]?(?:(?:and|e|et|y|und|og) )?")


class Spelt(NamedTuple):
    """A number in words."""

    start: int
    end: int
    text: str
    value: int
    #: The rule sets that spell it so, which tell its gender and its case, and whether it is an ordinal.
    forms: tuple[str, ...]

    @property
    def ordinal(self) -> bool:
        return all("ordinal" in form for form in self.forms)


def find_number_words(text: str, language: str, expected: Collection[int] = ()) -> list[Spelt]:
    """The numbers up to a hundred, the hundreds, their sums, and any of `expected`.

    An article that is also a number, as "un" is, counts.
    """
    names = [*_common(language).find(text)]
    if large := [value for value in expected if value > 100]:
        names += _names(large, language).find(text)
        names.sort(key=lambda name: (name.start, -name.end))
    found: list[Spelt] = []
    for start, end, meanings in names:
        value = meanings[0][0]
        if found and start < found[-1].end:
            continue
        forms = tuple(form for meant, form in meanings if meant == value)
        if found and value < 100 <= (last := found[-1]).value and last.value % 100 == 0:  # noqa: SIM102
            if _JOINT.fullmatch(text, last.end, start):
                start, value = found.pop().start, last.value + value
        found.append(Spelt(start, end, text[start:end], value, forms))
    return found


def spell_like(value: int, like: Spelt, language: str) -> list[str]:
    """The value in the form and the capitals of `like`. There are several if its form is not plain to see."""
    spelt = spellings(value, language)
    # "numbering" is for counting aloud, so it comes after the forms that stand before a noun.
    forms = sorted(like.forms, key=lambda form: ("numbering" in form, "feminine" in form))
    forms = [form for form in forms if "verbose" not in form] or forms
    words = {fold_name(spelt[form]): spelt[form] for form in forms if form in spelt}
    return [cased_like(word, like.text) for word in words.values()]


def cased_like(word: str, like: str) -> str:
    """The word in capitals, or with a capital, if `like` is."""
    if like.isupper() and len(like) > 1:
        return word.upper()
    return word[:1].upper() + word[1:] if like[:1].isupper() else word


@lru_cache(maxsize=1024)
def spellings(value: int, language: str) -> dict[str, str]:
    """The number in words, by the name of each of the language's rule sets."""
    engine, spelt = _engine(language), {}
    for name, rules in engine.rulesets.items() if 0 <= value < _LARGEST else ():
        if not rules.is_private and name.startswith("spellout") and not re.search("year|days", name):
            with suppress(RbnfError):  # Some rule sets go on in figures.
                words = "".join(engine.iter_format_number(value, name)).replace("\xad", "")
                spelt[name] = " ".join(words.split())
    return spelt


@lru_cache(maxsize=32)
def _common(language: str) -> Names[tuple[int, str]]:
    return _names(_COMMON, language)


def _names(values: Collection[int], language: str) -> Names[tuple[int, str]]:
    return Names(
        (words, (value, form)) for value in values for form, words in spellings(value, language).items()
    )


@lru_cache(maxsize=32)
def _engine(language: str) -> RbnfEngine:
    locale = locale_of(language)
    base = "no" if locale.language == "nb" else locale.language
    supported = RbnfEngine.get_supported_languages()
    for name in (f"{base}_{locale.script}", f"{base}_{locale.territory}", base):
        if name in supported:
            return RbnfEngine.for_language(name)
    return RbnfEngine(language)
