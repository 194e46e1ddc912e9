"""What every piece of batch work is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tm_store.documents.contents import Row
from tm_store.documents.document import Document, StoredRow
from tm_store.languages import Pair

#: Is told how many rows are done, and of how many.
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Job:
    """A document's rows, from a file or from the store, and what they are translated with."""

    rows: Sequence[Row]
    format: str
    pair: Pair
    memories: tuple[str, ...] = ()
    glossaries: tuple[str, ...] = ()

    @classmethod
    def of(cls, document: Document, rows: Sequence[StoredRow]) -> "Job":
        plain = [stored.row for stored in rows]
        return cls(plain, document.format, document.pair, document.memories, document.glossaries)
