"""Documents as wholes."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field

from backend.errors import UserError
from backend.server import wire
from backend.server.access import Access, Right
from backend.server.replies import Done, WirePair
from backend.server.routing import Call, Download, Reply, Routes, Upload, safe_file_name
from tm_store import Segment
from tm_store.documents.contents import MAX_ROWS, Row
from tm_store.documents.document import Document
from tm_store.documents.files import export_name, open_file
from tm_store.documents.records import unknown_document
from tm_store.documents.store import Documents

routes = Routes()

Title = Annotated[wire.Name, Field(pattern=r"^[^\x00-\x1f]+$")]
Memories = Annotated[list[wire.Name], Field(min_length=1, max_length=100)]
Glossaries = Annotated[list[wire.Name], Field(max_length=100)]


class Opening(wire.Query):
    source_language: wire.Name | None = Field(default=None, alias="from")
    target_language: wire.Name | None = Field(default=None, alias="to")
    memory: list[wire.Name] = Field(min_length=1, max_length=100)
    glossary: list[wire.Name] = Field(default=[], max_length=100)
    encoding: wire.Name | None = None


class PastedRow(wire.Message):
    source: wire.WireSegment
    target: wire.WireSegment | None = None
    confirmed: bool = False


class Pasted(wire.PairMessage):
    name: Title
    memories: Memories
    glossaries: Glossaries = Field(default=[])
    rows: list[PastedRow] = Field(default=[], max_length=MAX_ROWS)
    text: str = ""


class DocumentChange(wire.Message):
    name: Title | None = None
    memories: Memories | None = None
    glossaries: Glossaries | None = None


class WireCount(Reply):
    segments: int
    words: int


class DocumentProgress(Reply):
    """The four that follow `total` add up to it."""

    total: WireCount
    empty: WireCount
    draft: WireCount
    confirmed: WireCount
    locked: WireCount

    @classmethod
    def of(cls, document: Document) -> Self:
        counts = [("total", document.total), *document.tally.items()]
        return cls.model_validate({status: count._asdict() for status, count in counts})


class WireDocument(WirePair):
    id: int
    name: str
    format: str
    memories: list[str]
    glossaries: list[str]
    writable: bool
    revision: int
    progress: DocumentProgress
    created: datetime
    changed: datetime
    restored: str | None  # new at each restore of a backup

    @classmethod
    def of(cls, document: Document, access: Access) -> Self:
        return cls(
            id=document.id,
            name=document.name,
            format=document.format,
            source_language=document.pair.source,
            target_language=document.pair.target,
            memories=[*document.memories],
            glossaries=[*document.glossaries],
            writable=access.allows("write", document.memories[0]),
            revision=document.revision,
            progress=DocumentProgress.of(document),
            created=document.created,
            changed=document.changed,
            restored=document.restored,
        )


class DocumentList(Reply):
    documents: list[WireDocument]


def may_read(access: Access, document: Document) -> bool:
    """Its rows may have the wording of a memory or a glossary that has been detached, so those count too."""
    return all(access.allows("read", name) for name in document.memories + document.used_memories) and all(
        access.allows("read", name, "glossary") for name in document.glossaries + document.used_glossaries
    )


def permitted(call: Call, document_id: int, right: Right) -> Document:
    """A document that the caller may not see is refused just as one that does not exist."""
    document = Documents(call.store).get(document_id)
    if not may_read(call.access, document):
        raise unknown_document(document_id)
    call.access.require(right, document.memories[:1])
    return document


def _require(access: Access, memories: list[str], glossaries: list[str]) -> None:
    access.require("write", memories[:1])
    access.require("read", memories)
    access.require("read", glossaries, "glossary")


@routes.add("GET", "/documents")
def list_documents(call: Call) -> DocumentList:
    """List the documents that the caller may read, the one that changed last first."""
    readable = (document for document in Documents(call.store).all() if may_read(call.access, document))
    return DocumentList(documents=[WireDocument.of(document, call.access) for document in readable])


@routes.add("POST", "/documents", 201, pool="long")
def upload_document(call: Call, asked: Opening, upload: Upload) -> WireDocument:
    """Open an XLIFF, PO, DOCX or text file as a document.

    Repeat `memory` in order of priority. The first is written to, and is created if need be. `from` and `to`
    are needed only where the file does not name them.
    """
    _require(call.access, asked.memory, asked.glossary)
    file = open_file(upload.path, asked.source_language, asked.target_language, asked.encoding)
    return WireDocument.of(Documents(call.store).add(file, asked.memory, asked.glossary), call.access)


@routes.add("POST", "/documents/pasted", 201)
def paste_document(call: Call, asked: Pasted) -> WireDocument:
    """Make a document of `rows`, or of `text` with a segment on each line. The memory is not written to."""
    _require(call.access, asked.memories, asked.glossaries)
    lines = [line for line in asked.text.splitlines() if line.strip()]
    if len(asked.rows) + len(lines) > MAX_ROWS:
        raise UserError("bad_request", f"A document may have at most {MAX_ROWS:,} segments.")
    given = [*asked.rows, *(PastedRow(source=Segment.from_wire(line)) for line in lines)]
    rows = [
        Row(str(at), row.source, row.target, "confirmed" if row.confirmed else "draft")
        if row.target and not row.target.blank
        else Row(str(at), row.source)
        for at, row in enumerate(given)
    ]
    document = Documents(call.store).add_rows(
        asked.name, rows, asked.pair(), asked.memories, asked.glossaries
    )
    return WireDocument.of(document, call.access)


@routes.add("GET", "/documents/{id}")
def get_document(call: Call, id: int) -> WireDocument:
    """Get a document's settings and progress."""
    return WireDocument.of(permitted(call, id, "read"), call.access)


@routes.add("PATCH", "/documents/{id}")
def change_document(call: Call, id: int, asked: DocumentChange) -> WireDocument:
    """Change a document's name, memories or glossaries.

    Reading it goes on needing the right to read each one that was attached while its rows were worked on.
    """
    _require(call.access, asked.memories or [], asked.glossaries or [])
    permitted(call, id, "write")
    document = Documents(call.store).change(id, asked.name, asked.memories, asked.glossaries)
    return WireDocument.of(document, call.access)


@routes.add("DELETE", "/documents/{id}")
def remove_document(call: Call, id: int) -> Done:
    """Delete a document and its drafts. What was confirmed stays in the memory."""
    permitted(call, id, "write")
    Documents(call.store).remove(id)
    return Done()


@routes.add("GET", "/documents/{id}/export", pool="long")
def export_document(call: Call, id: int) -> Download:
    """Download the original file with the present targets and states."""
    document = permitted(call, id, "read")
    path = call.folder() / safe_file_name(export_name(document))
    path.write_bytes(Documents(call.store).written(document))
    return Download(path)
