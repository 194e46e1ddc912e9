"""The sign before the letter that opens a menu item: `_Open` in GTK, `&Open` in Qt, `~Open` in LibreOffice.

A memory often has one label both with a key and without. The sign cuts a word into pieces that the model
reads as another word, so it would translate the label afresh.
"""

import re
from typing import NamedTuple

from nat_core.example import Precedent, Symbol, Text

_SIGN = re.compile(r"[_&~](?=[^\W\d_])")
_APPENDED = re.compile(r"\([_&~]\w\)")  # as in Chinese and Japanese, where the letter is no part of a word
_SYMBOL = "\0"


class _Label(NamedTuple):
    plain: str  # without the sign, and with one character for each symbol
    symbols: list[Symbol]
    sign: str
    at: int  # the place of the key in `plain`

    @property
    def wording(self) -> tuple[str, list[object]]:
        """Menus are often in title case where their tooltips are not."""
        return re.sub(r"(?<=\W)\w", lambda c: c[0].lower(), self.plain), [s.key for s in self.symbols]

    @property
    def text(self) -> Text:
        first, *rest = (self.plain[: self.at] + self.sign + self.plain[self.at :]).split(_SYMBOL)
        parts = [first, *(part for pair in zip(self.symbols, rest, strict=True) for part in pair)]
        return tuple(part for part in parts if part)


def rekeyed(source: Text, match: Precedent) -> Text | None:
    """The match's target with a key as `source` has one; None if the sources differ in more than that."""
    new, old = _label(source), _label(match.source)
    if not (new and old) or (new.sign, new.at) == (old.sign, old.at) or new.wording != old.wording:
        return None
    target = _label(match.target)
    if not target or target.sign not in ("", old.sign):
        return None
    if old.sign:  # The translator has chosen the letter, or to have none.
        return target._replace(sign=target.sign and new.sign).text
    at = _place(new, target.plain)
    return None if at is None else target._replace(sign=new.sign, at=at).text


def _label(text: Text) -> _Label | None:
    """None if it is not plain which sign is the key's."""
    symbols = [part for part in text if isinstance(part, Symbol)]
    spelled = "".join(part if isinstance(part, str) else _SYMBOL for part in text)
    signs = [*_SIGN.finditer(spelled)]
    if len(signs) > 1 or _APPENDED.search(spelled) or spelled.count(_SYMBOL) != len(symbols):
        return None
    sign, at = (signs[0][0], signs[0].start()) if signs else ("", 0)
    return _Label(_SIGN.sub("", spelled), symbols, sign, at)


def _place(source: _Label, target: str) -> int | None:
    """The same word comes first, which is right too if the sign turns out to be part of a name."""
    word = next(word for word in re.finditer(r"\w+", source.plain) if word.end() > source.at)
    if same := re.search(rf"\b{re.escape(word[0])}\b", target, re.IGNORECASE):
        return same.start() + source.at - word.start()
    initial = re.search(rf"\b{source.plain[source.at]}\w\w\w", target, re.IGNORECASE)
    found = initial or re.search("[A-Za-z]", target)  # not every keyboard has a key for an accented letter
    return found.start() if found else None
