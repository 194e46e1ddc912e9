"""Documents and their rows."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Self

from pydantic import Field

from backend import demo, schemas
from backend.errors import UserError
from backend.projects.job import Job
from backend.qa.checks import Check, Checker, Finding
from backend.schemas import Done, LanguagePair, Reply
from backend.server.auth import Access
from backend.server.routing import Call, Download, Routes, Upload, safe_file_name
from tm_store.db.keys import Right
from tm_store.documents.document import Document, Offer, Origin, StoredRow
from tm_store.documents.editing import Save
from tm_store.documents.records import unknown_document
from tm_store.documents.store import Documents
from tm_store.formats.base import MAX_ROWS, Row, State
from tm_store.formats.registry import export_name, open_file
from tm_store.text.segment import Segment
from tm_store.text.unit import IN_CONTEXT_SCORE

# Documents as wholes.


routes = Routes()

Title = Annotated[schemas.Name, Field(pattern=r"^[^\x00-\x1f]+$")]
Memories = Annotated[list[schemas.Name], Field(min_length=1, max_length=100)]
Glossaries = Annotated[list[schemas.Name], Field(max_length=100)]


class Opening(schemas.Query):
    source_language: schemas.Name | None = Field(default=None, alias="from")
    target_language: schemas.Name | None = Field(default=None, alias="to")
    memory: list[schemas.Name] = Field(min_length=1, max_length=100)
    glossary: list[schemas.Name] = Field(default=[], max_length=100)
    encoding: schemas.Name | None = None


class PastedRow(schemas.Message):
    source: schemas.Segment
    target: schemas.Segment | None = None
    confirmed: bool = False


class Pasted(schemas.PairMessage):
    name: Title
    memories: Memories
    glossaries: Glossaries = Field(default=[])
    rows: list[PastedRow] = Field(default=[], max_length=MAX_ROWS)
    text: str = ""


class DocumentChange(schemas.Message):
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


class WireDocument(LanguagePair):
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


# The rows of a document: reading them, saving drafts, confirming.


Score = Annotated[int, Field(ge=0, le=IN_CONTEXT_SCORE)]
Author = Annotated[schemas.Name, Field(pattern=r"^[^\x00-\x1f]+$")]


class Since(schemas.Query):
    since: schemas.Index | None = None


class OfferedRepair(schemas.Message):
    repair: schemas.Segment
    match: schemas.Segment  # the raw match's target
    score: Score


class RowTarget(schemas.Message):
    target: schemas.Segment


class AsRead(schemas.Message):
    restored: schemas.Name | None = None  # the document's, when the rows were read

    def expecting(self, save: Save) -> Save:
        """A `restored` of null is checked too: it says that no backup had been restored."""
        return replace(save, restored=self.restored or "") if "restored" in self.model_fields_set else save


class RowDraft(RowTarget):
    version: schemas.Index
    origin: Origin | None = None  # `typed`, unless it is given or the text is the same
    score: Score | None = None
    offer: OfferedRepair | None = None

    def to_save(self, position: int, author: str | None) -> Save:
        offer = Offer(self.offer.repair, self.offer.match, self.offer.score) if self.offer else None
        return Save(position, self.version, self.target, author, self.origin, self.score, offer)


class RowSave(RowDraft, AsRead):
    author: Author | None = None
    confirm: bool = False


class PlacedDraft(RowDraft, AsRead):
    position: schemas.Index
    confirmed: bool = False

    def to_placed_save(self, author: str | None) -> Save:
        return self.expecting(replace(self.to_save(self.position, author), was_confirmed=self.confirmed))


class RowDrafts(AsRead):
    rows: list[PlacedDraft] = Field(max_length=MAX_ROWS)
    author: Author | None = None


class WireRow(Reply):
    position: int  # from 0
    source: schemas.Segment
    target: schemas.Segment
    state: State
    locked: bool
    key: str
    note: str
    words: int
    version: int
    author: str | None
    score: int | None
    origin: Origin | None

    @classmethod
    def of(cls, stored: StoredRow) -> Self:
        row = stored.row
        return cls(
            position=stored.position,
            source=row.source,
            target=row.target,
            state=row.state,
            locked=row.locked,
            key=row.key,
            note=row.note,
            words=stored.words,
            version=stored.version,
            author=stored.author,
            score=stored.score,
            origin=stored.origin,
        )


class WireFinding(Reply):
    position: int
    code: Check
    message: str


class Findings(Reply):
    findings: list[WireFinding]


class Rows(Reply):
    revision: int
    restored: str | None
    progress: DocumentProgress
    rows: list[WireRow]


class SavedRows(Rows, Findings):
    """The saved row comes first. Others may have saved too, so `revision` is not a value for `since`."""

    differing: list[int]  # after a confirm, the positions of confirmed repetitions with another target


def to_wire(findings: list[Finding]) -> list[WireFinding]:
    return [WireFinding.model_validate(finding, from_attributes=True) for finding in findings]


def _documents(call: Call) -> Documents:
    return Documents(call.store, partial(call.access.allows, "write"))


def _vetted(call: Call, document: Document, saves: list[Save]) -> list[Save]:
    """Where there is no model, what a client offers as a repair is none."""
    if any(save.offer for save in saves) and document.pair.base not in call.models.catalogue.pairs():
        return [replace(save, offer=None) for save in saves]
    return saves


def _rows(document: Document, rows: list[StoredRow]) -> Rows:
    return Rows(
        revision=document.revision,
        restored=document.restored,
        progress=DocumentProgress.of(document),
        rows=[*map(WireRow.of, rows)],
    )


def _findings(call: Call, document: Document, stored: StoredRow) -> list[WireFinding]:
    return to_wire(Checker(call.store, Job.of(call.store, document, [])).row(stored))


@routes.add("GET", "/documents/{id}/rows")
def read_rows(call: Call, id: int, asked: Since) -> Rows:
    """Get a document's rows, or with `since` those that changed after the `revision` of an earlier answer."""
    return _rows(permitted(call, id, "read"), Documents(call.store).rows(id, asked.since))


@routes.add("PUT", "/documents/{id}/rows/{position}")
def save_row(call: Call, id: int, position: int, asked: RowSave) -> SavedRows:
    """Save a row's target as a draft, or confirm it.

    `version` is the one that the row was read with. If the row has other text by now, the answer is 409 and
    nothing changes. A confirm also writes the first memory in place of what the row wrote before, fills in
    repetitions, records what the `offer` saved, and answers with the row's findings.
    """
    document, documents = permitted(call, id, "write"), _documents(call)
    (save,) = _vetted(
        call, document, [asked.expecting(asked.to_save(position, asked.author or call.access.name))]
    )
    document, rows = documents.confirm(id, save) if asked.confirm else documents.save(id, [save])
    findings = _findings(call, document, rows[0]) if asked.confirm else []
    differing = documents.differing(id, rows[0]) if asked.confirm else []
    return SavedRows(**dict(_rows(document, rows)), findings=findings, differing=differing)


@routes.add("PUT", "/documents/{id}/rows")
def save_rows(call: Call, id: int, asked: RowDrafts) -> Rows:
    """Save many drafts, as after replace-all. If one is stale, the answer is 409 and none is saved.

    To undo that, `confirmed` gives a row its state back. If other text was confirmed in it meanwhile, the
    memory is put back too.
    """
    document = permitted(call, id, "write")
    saves = [asked.expecting(draft.to_placed_save(asked.author or call.access.name)) for draft in asked.rows]
    return _rows(*_documents(call).save(id, _vetted(call, document, saves)))


@routes.add("POST", "/documents/{id}/rows/{position}/check", pool="store")
def check_row(call: Call, id: int, position: int, asked: RowTarget) -> Findings:
    """Check a target for a row, without saving it."""
    document = permitted(call, id, "read")
    stored = Documents(call.store).row(id, position)
    unsaved = StoredRow(position, replace(stored.row, target=asked.target, state="draft"), stored.words)
    return Findings(findings=_findings(call, document, unsaved))


# The demo's memory and document.


class Demo(LanguagePair):
    memory: str
    segments: list[schemas.Segment]


class LoadedDemo(Demo):
    document: int


@routes.add("GET", "/demo")
def demo_document(call: Call) -> Demo:
    """Get the demo document."""
    pair = demo.PAIR
    return Demo(
        memory=demo.MEMORY, source_language=pair.source, target_language=pair.target, segments=demo.document()
    )


@routes.add("POST", "/demo")
def load_demo(call: Call) -> LoadedDemo:
    """Load the demo memory, and store the demo document unless it is there already."""
    call.access.require("write", [demo.MEMORY])
    demo.load_memory(call.store)
    return LoadedDemo(**dict(demo_document(call)), document=demo.store_document(call.store).id)
