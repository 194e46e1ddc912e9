"""The interface of every file format: what it is given, what it reads into, and what it writes from.

A format may serve as a memory, a glossary or a document, or as several. To add one, make a `Format` or a
`DocumentFormat`, list it in `registry.FORMATS`, and give it a contract test with a sample file.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from tm_store.errors import BadFileError
from tm_store.formats.review import UNREVIEWED, Decision, Review, fingerprint, spelled
from tm_store.text.languages import Pair, base_language
from tm_store.text.limits import Limit
from tm_store.text.segment import Segment
from tm_store.text.term import GlossaryTerm, TermEntry
from tm_store.text.unit import Entry, Unit

# Memories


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


def parse_date(text: str | None, layout: str | None = None) -> datetime | None:
    """A date in ISO 8601, or in a `strptime` layout, in UTC. One that names no zone is taken to be in it.

    None if it is malformed, which is no reason to lose a translation.
    """
    if not text:
        return None
    try:
        date = datetime.strptime(text, layout) if layout else datetime.fromisoformat(text.strip())
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def list_languages(tags: Iterable[str]) -> str:
    return ", ".join(sorted(set(tags)))


@dataclass(frozen=True)
class MemoryExport:
    """The units to write, which are all for one of `pairs`. A writer may go through them more than once."""

    units: Callable[[], Iterable[Unit]]
    pairs: Sequence[Pair]
    #: Whether creation dates are worth keeping where they alone would take further columns.
    dated: bool = True


# Glossaries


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


# Documents


MAX_DOCUMENT_BYTES = 200_000_000
MAX_ROWS = 200_000
MAX_KEY_CHARS = 1_000

State = Literal["empty", "draft", "confirmed"]
#: A state with any decision on it: an approved row is confirmed, and a rejected one is a draft.
Stage = State | Decision


class RowWarning(NamedTuple):
    """What may be wrong with a suggestion that stands in a row as a draft."""

    code: str
    message: str


class Provenance(NamedTuple):
    """Where a target came from, if nobody typed it. `score` is that of its match."""

    origin: Literal["memory", "machine", "repetition"]
    score: int | None = None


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
    warnings: tuple[RowWarning, ...] = ()
    #: For a writer, whose format may have a place for it. No reader sets it.
    provenance: Provenance | None = field(default=None, compare=False)
    limits: tuple[Limit, ...] = ()  # on the size of its target
    review: Review = UNREVIEWED

    @property
    def stage(self) -> Stage:
        decision = self.review.decision
        stands = decision and self.state == ("confirmed" if decision == "approved" else "draft")
        if decision and stands and self.review.about == fingerprint(spelled(self.target)):
            return decision
        return self.state

    @property
    def work(self) -> tuple[Segment, State, tuple[RowWarning, ...]]:
        """What a translation changes, and a writer puts into the file."""
        return self.target, self.state, self.warnings


@dataclass(frozen=True)
class Contents:
    """The languages are normalised tags, or None where the file names none."""

    rows: Sequence[Row]
    source_language: str | None = None
    target_language: str | None = None
    #: If it had to be detected. It is stored with the work, as a later detection might differ.
    encoding: str | None = None
    #: What the translator should know of the file, such as text that is in no row.
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class OpenOptions:
    pair: Pair | None = None
    encoding: str | None = None
    #: The user's own, for a reader that cuts sentences. A writer goes by the rows' anchors.
    abbreviations: frozenset[str] = frozenset()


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


#: The rows of one paragraph, in order, each with its place in it.
Sentences = Sequence[tuple[Anchor, Row]]


def by_paragraph(rows: Iterable[Row]) -> dict[int, Sentences]:
    sentences: defaultdict[int, list[tuple[Anchor, Row]]] = defaultdict(list)
    for row in rows:
        anchor = Anchor.parse(row.anchor)
        sentences[anchor.paragraph].append((anchor, row))
    return dict(sentences)


class Passage(NamedTuple):
    """Text whose rows may be cut otherwise than its reader did. Anchors count its characters."""

    text: str
    #: The source that a row between two offsets would have, or None if there can be no such row.
    source: Callable[[int, int], Segment | None]
    is_segment: bool = False  # A row that is all of it has no bounds in its anchor.


def shared_decision(rows: Iterable[Row]) -> Decision | None:
    """That of rows which are one segment in a file."""
    stages = {row.stage for row in rows}
    return "rejected" if "rejected" in stages else "approved" if stages == {"approved"} else None


def is_translated(row: Row) -> bool:
    """Whether the row's target takes the place of its source in a file that has room for only one."""
    return bool(row.target.text.strip()) and row.target != row.source


def check_size(path: Path, limit: int = MAX_DOCUMENT_BYTES) -> None:
    if (size := path.stat().st_size) > limit:
        raise BadFileError(f"{path} has {size:,} bytes; the limit is {limit:,}.")


def read_bytes(path: Path) -> bytes:
    """The whole file, unless it is larger than a document may be."""
    check_size(path)
    return path.read_bytes()


def check_row_count(path: Path, count: int) -> None:
    if count > MAX_ROWS:
        raise BadFileError(f"{path} has more than {MAX_ROWS:,} segments, which is the limit. Split it.")


# The interface


MemoryReader = Callable[[Path, ReadOptions], Iterator[Record | ImportIssue]]
MemoryWriter = Callable[[BinaryIO, MemoryExport], int]
GlossaryReader = Callable[[Path, ReadOptions], Iterator[TermRecord | ImportIssue]]
GlossaryWriter = Callable[[BinaryIO, Sequence[GlossaryTerm], Pair], int]


@dataclass(frozen=True, kw_only=True)
class Format:
    """A kind of file, with a function for each job that it can do. A writer says how many it wrote."""

    name: str
    #: In lower case. An export has the first.
    extensions: tuple[str, ...] = ()
    #: Whether a file that starts with this text is in the format, whatever its extension.
    recognises: Callable[[str], bool] = lambda head: False
    #: Whether one file holds several language pairs, as opposed to the two columns of a table.
    multilingual: bool = False
    read_memory: MemoryReader | None = None
    write_memory: MemoryWriter | None = None
    read_glossary: GlossaryReader | None = None
    write_glossary: GlossaryWriter | None = None


@dataclass(frozen=True)
class TagRules:
    """How a well-formed file restricts inline codes. Its writer closes, moves or drops one out of place."""

    #: Given what `write_document` is, the rows whose codes would be written otherwise than they stand.
    mended_rows: Callable[[Path, Sequence[Row], OpenOptions], Iterable[Row]]
    advice: str  # for the translator
    #: Whether leaving out a single tag, or changing their order, can break the file.
    strict_singles: bool = False


@dataclass(frozen=True, kw_only=True)
class DocumentFormat(Format):
    """A format whose files are translated row by row, and written back. Its `name` is stored with them."""

    read_document: Callable[[Path, OpenOptions], Contents]
    #: Given the original file, all of its rows as they are now, and options with a pair. A row that has not
    #: changed leaves its part of the file as it was.
    write_document: Callable[[Path, Sequence[Row], OpenOptions], bytes]
    #: Whether the file keeps a target beside its source, with a state.
    bilingual: bool = False
    #: None where a code's markup is written as text, wherever it stands.
    tag_rules: TagRules | None = None
    #: The file's passages of the given names, which anchors begin with. None where rows cannot be cut anew.
    passages: Callable[[Path, OpenOptions, Collection[str]], Iterable[tuple[str, Passage]]] | None = None
