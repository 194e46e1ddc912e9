"""Rules that repair a match by comparing the two sources, with no model and no vocabulary.

Each takes the masked source and match, and gives a whole target or None. A job accepts the proposal only if
it meets the constraints.
"""

import re
from typing import NamedTuple

from nat_core.decoding.job import Proposal
from nat_core.model.example import Example, Match, Symbol, Text, symbols

# The sign before the letter that opens a menu item: `_Open` in GTK, `&Open` in Qt, `~Open` in LibreOffice.
_SIGN = re.compile(r"[_&~](?=[^\W\d_])")
_APPENDED = re.compile(r"\([_&~]\w\)")  # as in Chinese and Japanese, where the letter is no part of a word
_SYMBOL = "\0"


def propose(example: Example) -> Proposal | None:
    """The target of the first rule that accounts for all that has changed in the source."""
    for match in example.matches[:1]:
        for origin, rule in (("numbers", _renumbered), ("access_key", _rekeyed)):
            if target := rule(example.source, match):
                return Proposal(target, origin)
    return None


def _renumbered(source: Text, match: Match) -> Text | None:
    """The match's target with the numbers of `source`; None if the sources differ in more than those."""
    if _without_numbers(match.source) != _without_numbers(source):
        return None
    old, new, rendered = (_numbers(text) for text in (match.source, source, match.target))
    changes = {was.key: now for was, now in zip(old, new, strict=True)}
    consistent = all(changes[was.key].key == now.key for was, now in zip(old, new, strict=True))
    changed = {key: now for key, now in changes.items() if key != now.key}
    if not (changed and consistent and changed.keys() <= {number.key for number in rendered}):
        return None
    return tuple(part if isinstance(part, str) else changed.get(part.key, part) for part in match.target)


def _numbers(text: Text) -> list[Symbol]:
    return [symbol for symbol in symbols(text) if symbol.kind == "number"]


def _without_numbers(text: Text) -> list[object]:
    return [p if isinstance(p, str) else None if p.kind == "number" else p.key for p in text]


class _Label(NamedTuple):
    plain: str  # without the sign, and with one character for each symbol
    symbols: list[Symbol]
    sign: str
    at: int  # the place of the key in `plain`

    @property
    def wording(self) -> tuple[str, list[object]]:
        """The label out of title case, which menus often have where their tooltips do not."""
        return re.sub(r"(?<=\W)\w", lambda c: c[0].lower(), self.plain), [s.key for s in self.symbols]

    @property
    def text(self) -> Text:
        first, *rest = (self.plain[: self.at] + self.sign + self.plain[self.at :]).split(_SYMBOL)
        parts = [first, *(part for pair in zip(self.symbols, rest, strict=True) for part in pair)]
        return tuple(part for part in parts if part)


def _rekeyed(source: Text, match: Match) -> Text | None:
    """The match's target with a key as `source` has one; None if the sources differ in more than that.

    A memory often has one label both with a key and without. The sign cuts a word into pieces that the model
    reads as another word, so it would translate the label afresh.
    """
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
    """The text parted from its access key; None if it is not plain which sign is the key's."""
    symbols = [part for part in text if isinstance(part, Symbol)]
    spelled = "".join(part if isinstance(part, str) else _SYMBOL for part in text)
    signs = [*_SIGN.finditer(spelled)]
    if len(signs) > 1 or _APPENDED.search(spelled) or spelled.count(_SYMBOL) != len(symbols):
        return None
    sign, at = (signs[0][0], signs[0].start()) if signs else ("", 0)
    return _Label(_SIGN.sub("", spelled), symbols, sign, at)


def _place(source: _Label, target: str) -> int | None:
    """Where the key goes. The same word comes first, which is right too if the sign is part of a name."""
    word = next(word for word in re.finditer(r"\w+", source.plain) if word.end() > source.at)
    if same := re.search(rf"\b{re.escape(word[0])}\b", target, re.IGNORECASE):
        return same.start() + source.at - word.start()
    initial = re.search(rf"\b{source.plain[source.at]}\w\w\w", target, re.IGNORECASE)
    found = initial or re.search("[A-Za-z]", target)  # not every keyboard has a key for an accented letter
    return found.start() if found else None
