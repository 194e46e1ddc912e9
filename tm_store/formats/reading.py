"""What every reader is given and what it yields."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from tm_store.languages import Pair, base_language
from tm_store.unit import Entry

Quoting = Literal["auto", "none", "spreadsheet"]

ASK_FOR_PAIR = "Give the languages with --from and --to."


@dataclass(frozen=True)
class ReadOptions:
    pair: Pair | None = None
    #: The pair of the memory being filled, for files that do not say which way they go.
    usual_pair: Pair | None = None
    encoding: str | None = None
    quoting: Quoting = "auto"
    #: Called with the number of bytes read since its last call.
    progress: Callable[[int], object] | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """An entry, not yet checked, and where it was found."""

    line: int
    entry: Entry


@dataclass(frozen=True, slots=True)
class Remark:
    """Something the user should know about a line: why its unit was skipped, or what was assumed."""

    line: int
    reason: str
    skipped: bool = True


def closest_languages(tags: Collection[str], wanted: str, other_side: str) -> list[str]:
    """The tags that stand for `wanted`: itself if it is there, or else other varieties of its language."""
    if wanted in tags:
        return [wanted]
    base = base_language(wanted)
    if base == base_language(other_side) and base != wanted:
        return []  # Between en-US and en-GB, a third English belongs to neither side.
    return [tag for tag in tags if tag != other_side and base_language(tag) == base]


def list_languages(tags: Iterable[str]) -> str:
    return ", ".join(sorted(set(tags)))
