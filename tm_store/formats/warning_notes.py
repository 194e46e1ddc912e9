"""A draft's warnings as notes in a file: worded for a translator, and known again when the file is read."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tm_store.formats.base import Row, RowWarning

AUTHOR = "Retouche"

_NOTE = re.compile(
    rf"{AUTHOR} warning \((?P<code>[a-z_]{{1,40}})\)"
    r"(?:, (?:segment|form) (?P<place>[0-9]{1,6}))?: (?P<message>.+)",
    re.DOTALL,
)
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]+")


def notes_for(rows: Sequence[Row], noun: str = "segment") -> Iterator[str]:
    """A line for each warning of rows that share their notes. Where there are several, it says which."""
    for place, row in enumerate(rows, 1):
        which = f", {noun} {place}" if len(rows) > 1 else ""
        for code, message in row.warnings:
            yield f"{AUTHOR} warning ({code}){which}: {_UNWRITABLE.sub(' ', message).strip()}"


def is_warning(note: str) -> bool:
    return bool(_NOTE.fullmatch(note.strip()))


def read_warnings(notes: Iterable[str]) -> dict[int, tuple[RowWarning, ...]]:
    """The warnings among these notes, by the place of their row, which counts from 1."""
    warnings: dict[int, dict[RowWarning, None]] = {}
    for note in notes:
        if found := _NOTE.fullmatch(note.strip()):
            warnings.setdefault(int(found["place"] or 1), {})[RowWarning(*found.group("code", "message"))] = (
                None
            )
    return {place: tuple(own) for place, own in warnings.items()}
