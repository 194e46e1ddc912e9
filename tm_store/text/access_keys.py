"""Access keys: the letter that opens a menu item, `_Open` in GTK, `&Open` in Qt, `~Open` in LibreOffice."""

import re
from typing import NamedTuple

# "&amp;" is an entity, "&&" is an ampersand, and "~5" is about five.
_KEY = re.compile(r"\([_&~][^\W_]\)|(?<!_)_(?=[^\W_])|(?<!&)&(?!\w{2,8};)(?=[^\W_])|(?<!~)~(?=[^\W\d_])")


class AccessKey(NamedTuple):
    """From `start` to `end` is its sign, or all of a key that Chinese and Japanese append, such as "(&O)"."""

    start: int
    end: int
    sign: str
    letter: str


def find_access_keys(text: str) -> list[AccessKey]:
    """The keys that a label may have. A sign that comes twice, as in `max_line_length`, marks none."""
    if "_" not in text and "&" not in text and "~" not in text:
        return []
    keys = [
        AccessKey(*key.span(), *text[key.start() : key.start() + 3].lstrip("(")[:2])
        for key in _KEY.finditer(text)
    ]
    signs = [key.sign for key in keys]
    single = {sign for sign in "_&~" if signs.count(sign) == 1}
    return [key for key in keys if key.sign in single]


def without_access_keys(text: str) -> str:
    for key in reversed(find_access_keys(text)):
        text = text[: key.start] + text[key.end :]
    return text
