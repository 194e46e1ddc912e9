"""What every document format is read into, and written back from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tm_store.languages import Pair
from tm_store.segment import Segment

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
