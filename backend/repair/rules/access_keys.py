"""The rule for access keys. A memory often has one label both with a key and without."""

import re
from typing import NamedTuple

from tm_store.text.access_keys import find_access_keys
from tm_store.text.language_records import Language


class _Label(NamedTuple):
    plain: str  # without the key
    sign: str
    at: int  # the place of the key in `plain`
    appended: bool = False

    @property
    def wording(self) -> str:
        """The label out of title case, which menus often have where their tooltips do not."""
        return re.sub(r"(?<=\W)\w", lambda letter: letter[0].lower(), self.plain)


def repair_access_key(old: str, target: str, new: str, language: str) -> tuple[str, str]:
    """The match with a key as `new` has one, if the sources differ in no more than that.

    The sign cuts a word into pieces that a model reads as another word, and so translates afresh.
    """
    was, now = _label(old), _label(new)
    if (
        not (was and now)
        or now.appended
        or (now.sign, now.at) == (was.sign, was.at)
        or now.wording != was.wording
    ):
        return old, target
    shown = _label(target)
    if not shown or shown.sign not in ("", was.sign):
        return old, target
    at: int | None = shown.at
    key = (
        now.sign if shown.sign or not was.sign else ""
    )  # The translator has chosen the letter, or to have none.
    if shown.appended or (Language.of(language).east_asian and not was.sign):
        key = key and f"({key}{now.plain[now.at].upper()})"
        at = shown.at if shown.appended else len(shown.plain.rstrip(".:…： "))
    elif not was.sign:
        at = _place(now, shown.plain)
    return (old, target) if at is None else (new, shown.plain[:at] + key + shown.plain[at:])


def _label(text: str) -> _Label | None:
    """The text parted from its access key; None if it is not plain which sign is the key's."""
    keys = find_access_keys(text)
    if len(keys) != 1:
        return None if keys or re.search(r"[_&~]\w", text) else _Label(text, "", 0)
    start, end, sign, _ = keys[0]
    appended = end - start > 1
    before = text[:start].removesuffix(" " * appended)
    return _Label(before + text[end:], sign, len(before), appended)


def _place(source: _Label, target: str) -> int | None:
    """Where the key goes. The same word comes first, which is right too if the sign is part of a name."""
    word = next(word for word in re.finditer(r"\w+", source.plain) if word.end() > source.at)
    if same := re.search(rf"\b{re.escape(word[0])}\b", target, re.IGNORECASE):
        return same.start() + source.at - word.start()
    initial = re.search(rf"\b{source.plain[source.at]}\w\w\w", target, re.IGNORECASE)
    # Not every keyboard has a key for an accented letter.
    found = initial or re.search("[A-Za-zΑ-ωА-я]", target)
    return found.start() if found else None
