"""A job: the rows that are analysed, pre-translated or checked, with their memories and glossaries."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tm_store.db.sections import reversal_notes
from tm_store.documents.document import Document, StoredRow, as_opened
from tm_store.documents.store import Documents
from tm_store.errors import BadSegmentError, UnknownGlossaryError, UnknownMemoryError, UnknownPairError
from tm_store.formats.base import Row
from tm_store.formats.registry import OpenFile
from tm_store.glossary.store import Glossaries
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.plurals import plural_form
from tm_store.text.segment import Segment

#: Is told how many rows are done, and of how many.
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Job:
    """A document's rows, from a file or from the store, and what they are translated with."""

    rows: Sequence[StoredRow]
    format: str
    pair: Pair
    memories: tuple[str, ...] = ()
    glossaries: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()  # the document's memories that are gone, and so not among `memories`
    reversals: tuple[str, ...] = ()  # a note for each memory that answers in reverse
    file_notes: tuple[str, ...] = ()  # such as on text that is in no row
    name: str = ""  # its path within its project
    document: int | None = None  # the id, if it is stored

    @classmethod
    def of(cls, store: Store, document: Document, rows: Sequence[StoredRow]) -> "Job":
        """The job of a stored document. A memory or a glossary that has been deleted since is left out."""
        memories, glossaries = [], []
        # One of another pair has only the name of the one that was deleted.
        for memory in document.memories:
            with suppress(UnknownMemoryError, UnknownPairError):
                store.pairs(memory, document.pair)
                memories.append(memory)
        for glossary in document.glossaries:
            with suppress(UnknownGlossaryError):
                Glossaries(store).pairs([glossary], document.pair)
                glossaries.append(glossary)
        deleted = tuple(memory for memory in document.memories if memory not in memories)
        return cls(
            rows,
            document.format,
            document.pair,
            tuple(memories),
            tuple(glossaries),
            deleted,
            reversals=tuple(reversal_notes(store.sections(memories, document.pair))),
            file_notes=document.notes,
            name=document.path,
            document=document.id,
        )

    @classmethod
    def of_file(
        cls, store: Store, file: OpenFile, memories: Sequence[str], glossaries: Sequence[str], name: str = ""
    ) -> "Job":
        """The job of a file. A misspelt name is refused even if no row would have been looked up in it."""
        for memory in memories:
            store.pairs(memory, file.pair)
        for glossary in glossaries:
            Glossaries(store).pairs([glossary], file.pair)
        return cls(
            as_opened(file.rows),
            file.format.name,
            file.pair,
            tuple(memories),
            tuple(glossaries),
            reversals=tuple(reversal_notes(store.sections(memories, file.pair))),
            file_notes=file.notes,
            name=name,
        )

    @property
    def notes(self) -> list[str]:
        """Says which memories are left out, which answer in reverse, and what of the file is in no row."""
        notes = [f"The memory {memory} has been deleted, and is left out." for memory in self.deleted]
        return [*notes, *self.file_notes, *self.reversals]

    def plural_form(self, row: Row) -> int | None:
        """Which plural form the row is, as its key tells."""
        return plural_form(row.key, self.pair.target)


def project_jobs(store: Store, documents: Sequence[Document]) -> list[Job]:
    return [Job.of(store, document, Documents(store).rows(document.id)) for document in documents]


def searchable(segment: Segment) -> bool:
    """Whether a segment can be looked up. One that is too long must not stop the work on the others."""
    try:
        segment.check()
    except BadSegmentError:
        return False
    return True
