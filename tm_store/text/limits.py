"""The limits that a file sets on the size of a translation."""

from typing import Literal, NamedTuple

#: `width` is in the characters of the longest line. An encoding stands for bytes.
Measure = Literal["characters", "width", "lines", "utf-8", "utf-16-le", "utf-32-le"]

_NOUNS = {"characters": "character", "width": "character", "lines": "line"}


class Limit(NamedTuple):
    """A bound on the text of a target. Inline codes take no room."""

    measure: Measure
    most: int | None
    least: int = 0
    #: Rows with the same `scope` share the limit, as the sentences of one string do.
    scope: str = ""
    #: The room that is taken by what stands between those rows.
    taken: int = 0

    def size(self, text: str) -> int:
        if self.measure == "characters":
            return len(text)
        if self.measure == "lines":
            return len(text.splitlines())
        if self.measure == "width":
            return max(map(len, text.splitlines()), default=0)
        return len(text.encode(self.measure, "replace"))

    def amount(self, size: int) -> str:
        """A size with its unit, as in "20 characters"."""
        per_line = " in a line" * (self.measure == "width")
        return f"{size:,} {_NOUNS.get(self.measure, 'byte')}{'s' * (size != 1)}{per_line}"

    def __str__(self) -> str:
        shared = ", with the rest of its string" * bool(self.scope)
        if self.most is None:
            return f"At least {self.amount(self.least)}{shared}"
        return f"{f'{self.least:,} to' if self.least else 'At most'} {self.amount(self.most)}{shared}"


def read_size(text: str) -> int | None:
    """A size as a file states it. Tools write 0, -1 or * for no limit."""
    digits = text.strip()
    return int(digits) or None if digits.isdecimal() and len(digits) < 10 else None


def stated(measure: Measure, most: str, least: str = "", scope: str = "") -> list[Limit]:
    """The limit with these bounds, or none if neither is one."""
    limit = Limit(measure, read_size(most), read_size(least) or 0, scope)
    return [limit] if limit.most or limit.least else []
