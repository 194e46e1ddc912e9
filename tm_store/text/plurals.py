"""Which plural form a segment is, as its key tells."""

import re
from functools import lru_cache

from tm_store.text.cldr import locale_of
from tm_store.text.icu import PLURAL_CATEGORIES

# PO's "key[1]"; "key[few]", "key.few" and "key_few"; and Xcode's ".../few:dict/:string" and "...plural.few".
_FORM = re.compile(rf"\[([0-9]{{1,2}})\]\Z|[\[._:/#|]({'|'.join(PLURAL_CATEGORIES)})(?:\]|:dict/:string)?\Z")
_LONGEST = 24


def plural_form(key: str, language: str) -> int | None:
    """The form's number in the target language, as in a PO file.

    A form that no whole number takes, such as Polish "other", has a number after gettext's last.
    """
    found = _FORM.search(key[-_LONGEST:])
    if found is None:
        return None
    return int(found[1]) if found[1] else _categories(language).index(found[2])


def other_forms(key: str, other: str, language: str) -> bool:
    """Whether the keys are of two plural forms, whose targets differ although their sources may not."""
    forms = {plural_form(key, language), plural_form(other, language)}
    return len(forms) == 2 and None not in forms


@lru_cache(maxsize=64)
def _categories(language: str) -> list[str]:
    whole = set(map(locale_of(language).plural_form, range(200)))
    return sorted(PLURAL_CATEGORIES, key=lambda category: category not in whole)
