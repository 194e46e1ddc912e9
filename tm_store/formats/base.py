"""What every format is given, and what it reads into and writes from."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from tm_store.errors import BadFileError
from tm_store.text.languages import Pair, base_language
from tm_store.text.segment import Segment
from tm_store.text.term import TermEntry
from tm_store.text.unit import Entry

# What every reader is given and what it yields.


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
class ImportIssue:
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


# What every document format is read into, and written back from.


MAX_DOCUMENT_BYTES = 200_000_000
MAX_ROWS = 200_000

State = Literal["empty", "draft", "confirmed"]


@dataclass(frozen=True, slots=True)
class Row:
    """One segment of a document. An inline code has the same id in the source and in the target."""

    #: Where it is in the file, in the format's own terms. It is stored with the work, so that writing back
    #: does not depend on a later version dividing the file in the same way.
    anchor: str
    source: Segment
    target: Segment = Segment(())  # noqa: RUF009  # Frozen.
    state: State = "empty"
    locked: bool = False  # or untranslatable
    key: str = ""  # a name that tells equal sources apart, such as a `msgctxt` or a `resname`
    note: str = ""  # for the translator


@dataclass(frozen=True)
class Contents:
    """The languages are normalised tags, or None where the file names none."""

    rows: Sequence[Row]
    source_language: str | None = None
    target_language: str | None = None


@dataclass(frozen=True)
class OpenOptions:
    pair: Pair | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class DocumentFormat:
    name: str
    read: Callable[[Path, OpenOptions], Contents]
    #: Given the original file, all of its rows as they are now, and options with a pair. A row that has not
    #: changed leaves its part of the file as it was.
    write: Callable[[Path, Sequence[Row], OpenOptions], bytes]


# What the formats without a bilingual structure of their own share: plain text, DOCX and, in part, PO.


class Anchor(NamedTuple):
    """A sentence's place: its paragraph's number, and its bounds in the format's own units."""

    paragraph: int
    start: int
    end: int

    @classmethod
    def parse(cls, anchor: str) -> "Anchor":
        return cls(*map(int, anchor.split(":")))

    def __str__(self) -> str:
        return f"{self.paragraph}:{self.start}:{self.end}"


def is_translated(row: Row) -> bool:
    """Whether the row's target takes the place of its source in a file that has room for only one."""
    return bool(row.target.text.strip()) and row.target != row.source


def read_bytes(path: Path) -> bytes:
    if (size := path.stat().st_size) > MAX_DOCUMENT_BYTES:
        raise BadFileError(f"{path} has {size:,} bytes; the limit is {MAX_DOCUMENT_BYTES:,}.")
    return path.read_bytes()


def check_row_count(path: Path, count: int) -> None:
    if count > MAX_ROWS:
        raise BadFileError(f"{path} has more than {MAX_ROWS:,} segments, which is the limit. Split it.")


# What every reader of glossaries yields, and how files say that a term is not to be used.


_FORBIDDING = re.compile(
    r"(forbidden|deprecated|superseded|prohibited|banned|blacklist(ed)?|rejected|obsolete|avoid"
    r"|not ?(recommended|allowed|approved)|do ?not ?use|don['’]t use|non ?term"
    r"|interdite?|à éviter|déconseillée?|obsolète|verboten|veraltet|abgelehnt|prohibido|obsoleto)"
    r" ?(term)?( admn sts)?"
)
_YES = frozenset(
    ("yes", "y", "true", "1", "x", "✓", "✔", "oui", "vrai", "ja", "wahr", "sí", "si", "verdadero")
)
_NO = frozenset(("no", "n", "false", "0", "-", "–", "—", "n/a", "non", "faux", "nein", "falsch", "falso", ""))
_ALLOWING = re.compile(r"(preferred|admitted|allowed|approved|ok) ?(term)?( admn sts)?")


@dataclass(frozen=True, slots=True)
class TermRecord:
    """An entry, not yet checked, and where it was found."""

    line: int
    pair: Pair
    entry: TermEntry


def forbids(status: str) -> bool:
    """For "deprecatedTerm-admn-sts", "Do not use" and the like."""
    return bool(_FORBIDDING.fullmatch(_plain(status)))


def prefers(status: str) -> bool:
    return _plain(status).startswith("preferred")


def read_flag(text: str) -> bool | None:
    """The answer to "Forbidden?". None if the text is no answer."""
    word = text.strip().casefold()
    if word in _YES or forbids(word):
        return True
    return False if word in _NO or _ALLOWING.fullmatch(_plain(word)) else None


def _plain(status: str) -> str:
    return " ".join(re.sub("[-_]", " ", status[:100]).casefold().split())
