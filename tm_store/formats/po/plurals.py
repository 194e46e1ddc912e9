"""How many plural forms a catalogue has, and which numbers each is for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from gettext import c2py

from babel.messages.plurals import DEFAULT_PLURAL, PLURALS

from tm_store.formats.po.catalogue import Header
from tm_store.formats.po.locales import is_for_another

MAX_FORMS = 20

_FIELD = re.compile(r"nplurals\s*=\s*([0-9]{1,2})\s*;\s*plural\s*=([^;]+)")
_SHOWN = 6
# msgfmt tries the numbers to 1000, and lets a form leave its number out if it serves fewer than five of them.
_TRIED = range(1001)
_FEW = 5


@dataclass(frozen=True)
class PluralRule:
    field: str  # the value of Plural-Forms
    numbers: Sequence[Sequence[int]]  # by form

    @property
    def count(self) -> int:
        return len(self.numbers)

    def is_singular(self, form: int) -> bool:
        return self.count > 1 and 1 in self.numbers[form]

    def serves_many(self, form: int) -> bool:
        return len(self.numbers[form]) >= _FEW

    def describe(self, form: int) -> str:
        numbers = self.numbers[form]
        if self.count == 1:
            return "The only plural form, for every number."
        shown = ", ".join(map(str, numbers[:_SHOWN])) + ("…" if len(numbers) > _SHOWN else ".")
        served = f"n = {shown}" if numbers else "fractions or very large numbers."
        return f"Plural form {form + 1} of {self.count}, for {served}"


@lru_cache(maxsize=64)
def stated_rule(field: str) -> PluralRule | None:
    """None unless the value of Plural-Forms is one that gettext can use."""
    found = _FIELD.search(field)
    if found is None or not 0 < int(found[1]) <= MAX_FORMS:
        return None
    numbers: dict[int, list[int]] = {form: [] for form in range(int(found[1]))}
    try:
        form_of = c2py(found[2].strip())  # It accepts only arithmetic on n, of bounded length and depth.
        for number in _TRIED:
            numbers[form_of(number)].append(number)
    except (ValueError, SyntaxError, ArithmeticError, KeyError):
        return None
    return PluralRule(f"nplurals={int(found[1])}; plural={found[2].strip()};", list(numbers.values()))


def plural_rule(header: Header, language: str | None) -> PluralRule:
    """The header's rule, or else the language's, or else English's."""
    field = "" if language and is_for_another(header, language) else header.get("plural-forms", "")
    return stated_rule(field) or _usual_rule(language or "en")


def _usual_rule(language: str) -> PluralRule:
    usual = PLURALS.get(language.replace("-", "_")) or PLURALS.get(language.partition("-")[0])
    rule = stated_rule("nplurals={}; plural={};".format(*usual or DEFAULT_PLURAL))
    if rule and rule.count == 3 and not rule.numbers[1]:
        # Unicode gives the Romance languages a form for round millions, which gettext's catalogues lack.
        rule = stated_rule(f"nplurals=2; plural=(n {'>' if 0 in rule.numbers[0] else '!='} 1);")
    assert rule is not None, "Babel's rules are valid."
    return rule
