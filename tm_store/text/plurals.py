"""Which plural form a segment is, as its key tells."""

import re
from functools import lru_cache

from tm_store.text.cldr import locale_of

_CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# PO's "key[1]"; "key[few]", "key.few" and "key_few"; and Xcode's ".../few:dict/:string" and "...plural.few".
_FORM = re.compile(rf"\[([0-9])\]\Z|[\[._:/#|]({'|'.join(_CATEGORIES)})(?:\]|:dict/:string)?\Z")
_LONGEST = 24


def plural_form(key: str, language: str) -> int | None:
    """The form's number in the target language, as in a PO file.

    A form that no whole number takes, such as Polish "other", has a number after gettext's last.
    """
    found = _FORM.search(key[-_LONGEST:])
    if found is None:
        return None
    return int(found[1]) if found[1] else _categories(language).index(found[2])


@lru_cache(maxsize=64)
def _categories(language: str) -> list[str]:
    whole = set(map(locale_of(language).plural_form, range(200)))
    return sorted(_CATEGORIES, key=lambda category: category not in whole)
