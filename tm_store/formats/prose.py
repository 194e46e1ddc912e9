"""What the formats without a bilingual structure of their own share: plain text, DOCX and, in part, PO."""

from pathlib import Path
from typing import NamedTuple

from tm_store.documents.contents import MAX_DOCUMENT_BYTES, MAX_ROWS, Row
from tm_store.errors import BadFileError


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
