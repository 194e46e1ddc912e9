"""Cases that are settled by comparing the two sources, with no need of the model."""

import re
from collections import Counter
from typing import NamedTuple

from nat_core.decoding.constraints import Key, Ledger
from nat_core.decoding.job import Job
from nat_core.model.example import Match, Symbol, Text, symbols

# The sign before the letter that opens a menu item: `_Open` in GTK, `&Open` in Qt, `~Open` in LibreOffice.
# A memory often has one label both with a key and without. The sign cuts a word into pieces that the model
# reads as another word, so it would translate the label afresh.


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


def rekeyed(source: Text, match: Match) -> Text | None:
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


# Cases that are settled by comparing the two sources, with no need of the model.


SHORTCUTS = ("numbers", "access_key")  # the stops of a job that took one


def take_shortcut(job: Job) -> bool:
    return carry_numbers(job) or carry_access_key(job)


def carry_access_key(job: Job) -> bool:
    """If the sources differ only in their access key, changes that in the draft, and no word can move."""
    example = job.example
    if job.steering or not example.matches:
        return False
    target = rekeyed(example.source, example.matches[0])
    if target is None or not match_is_harmless(job):
        return False
    job.draft.rewrite(job.led(target))
    job.stop = "access_key"
    return True


def carry_numbers(job: Job) -> bool:
    """If the sources differ only in numbers, changes those in the draft, and nothing else can move."""
    example = job.example
    if job.steering or not example.matches or not _codes_are_right(job):
        return False
    match = example.matches[0]
    if _without_numbers(match.source) != _without_numbers(example.source):
        return False
    old, new, rendered = (_numbers(text) for text in (match.source, example.source, match.target))
    changes: dict[Key, Symbol] = {was.key: now for was, now in zip(old, new, strict=True)}
    consistent = all(changes[was.key].key == now.key for was, now in zip(old, new, strict=True))
    changed = {key for key, now in changes.items() if key != now.key}
    if not (changed and consistent and changed <= {number.key for number in rendered}):
        return False
    tokens = job.draft.tokens
    for at, token in enumerate(tokens):
        if token.symbol and token.symbol.key in changed:
            now = changes[token.symbol.key]
            token_id = job.vocabulary.symbol_ids(now)[job.vocabulary.is_spaced(token.id)]
            tokens[at] = token._replace(id=token_id, text=token.space + now.text, symbol=now)
    job.draft.rewrite(tokens)
    job.stop = "numbers"
    return True


def match_is_harmless(job: Job) -> bool:
    """Whether the raw match has this source's codes and numbers, and nothing that only its own source had."""
    held = [token.symbol for token in job.draft.original if token.symbol]
    keys = {symbol.key for symbol in held}
    return (
        bool(job.draft.original)
        and _codes_are_right(job)
        and not any(map(job.allowance.is_stale, held))
        and all(number.key in keys for number in job.allowance.numbers)
    )


def _codes_are_right(job: Job) -> bool:
    codes = [token.symbol for token in job.draft.original if token.symbol and token.symbol.is_code]
    ledger = Ledger(job.allowance)
    for code in codes:
        if not ledger.allows_next(code):
            return False
        ledger.write(code)
    return Counter(code.key for code in codes) == Counter(code.key for code in job.allowance.codes)


def _numbers(text: Text) -> list[Symbol]:
    return [symbol for symbol in symbols(text) if symbol.kind == "number"]


def _without_numbers(text: Text) -> list[object]:
    return [p if isinstance(p, str) else None if p.kind == "number" else p.key for p in text]
