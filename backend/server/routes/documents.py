"""Documents and their rows."""

from dataclasses import replace
from functools import partial

from backend import demo, schemas
from backend.errors import UserError
from backend.projects.checking import Checker
from backend.projects.job import Job
from backend.projects.rows import row_reply
from backend.server.auth import Access
from backend.server.rest import Call, Download, Routes, Upload
from tm_store.db.keys import Right
from tm_store.documents.document import Document, Offer, StoredRow
from tm_store.documents.editing import Save
from tm_store.documents.records import unknown_document
from tm_store.documents.store import Documents
from tm_store.files import safe_file_name
from tm_store.formats.base import MAX_ROWS, Row, RowWarning
from tm_store.formats.registry import open_file
from tm_store.memory.abbreviations import Abbreviations
from tm_store.text.segment import Segment

documents_routes = Routes("documents")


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


def document_reply(document: Document, access: Access) -> schemas.Document:
    writable = access.allows("write", document.memories[0])
    return schemas.Document.of(document, writable=writable, progress=_progress(document))


def _progress(document: Document) -> schemas.DocumentProgress:
    counts = {"total": document.total} | {str(status): count for status, count in document.tally.items()}
    return schemas.DocumentProgress.of(**counts)


def require_resources(access: Access, memories: list[str], glossaries: list[str]) -> None:
    access.require("write", memories[:1])
    access.require("read", memories)
    access.require("read", glossaries, "glossary")


@documents_routes.add("GET", "/documents")
def list_documents(call: Call) -> schemas.DocumentList:
    """List the documents that the caller may read, the one that changed last first."""
    readable = (document for document in Documents(call.store).all() if may_read(call.access, document))
    return schemas.DocumentList(documents=[document_reply(document, call.access) for document in readable])


@documents_routes.add("POST", "/documents", 201, pool="long")
def upload_document(call: Call, asked: schemas.DocumentUpload, upload: Upload) -> schemas.Document:
    """Open an XLIFF, PO, Office, HTML, JSON, SRT or text file as a document.

    Repeat `memory` in order of priority. The first is written to, and is created if need be. `from` and `to`
    are needed only where the file does not name them.
    """
    require_resources(call.access, asked.memory, asked.glossary)
    own = partial(Abbreviations(call.store).for_reading, asked.memory)
    languages = asked.source_language, asked.target_language
    file = open_file(upload.path, *languages, asked.encoding, abbreviations=own)
    return document_reply(Documents(call.store).add(file, asked.memory, asked.glossary), call.access)


@documents_routes.add("POST", "/documents/pasted", 201)
def paste_document(call: Call, asked: schemas.PastedDocument) -> schemas.Document:
    """Make a document of `rows`, or of `text` with a segment on each line. The memory is not written to."""
    require_resources(call.access, asked.memories, asked.glossaries)
    lines = [line for line in asked.text.splitlines() if line.strip()]
    if len(asked.rows) + len(lines) > MAX_ROWS:
        raise UserError("bad_request", f"A document may have at most {MAX_ROWS:,} segments.")
    given = [*asked.rows, *(schemas.PastedRow(source=Segment.from_wire(line)) for line in lines)]
    rows = [
        Row(str(at), row.source, row.target, "confirmed" if row.confirmed else "draft")
        if row.target and not row.target.blank
        else Row(str(at), row.source)
        for at, row in enumerate(given)
    ]
    document = Documents(call.store).add_rows(
        asked.name, rows, asked.pair(), asked.memories, asked.glossaries
    )
    return document_reply(document, call.access)


@documents_routes.add("GET", "/documents/{id}")
def get_document(call: Call, id: int) -> schemas.Document:
    """Get a document's settings and progress."""
    return document_reply(permitted(call, id, "read"), call.access)


@documents_routes.add("PATCH", "/documents/{id}")
def change_document(call: Call, id: int, asked: schemas.DocumentChange) -> schemas.Document:
    """Change a document's name, memories or glossaries. In a project, those two change for all documents.

    Reading it goes on needing the right to read each one that was attached while its rows were worked on.
    """
    require_resources(call.access, asked.memories or [], asked.glossaries or [])
    permitted(call, id, "write")
    document = Documents(call.store).change(id, asked.name, asked.memories, asked.glossaries)
    return document_reply(document, call.access)


@documents_routes.add("DELETE", "/documents/{id}")
def remove_document(call: Call, id: int) -> schemas.Done:
    """Delete a document and its drafts. What was confirmed stays in the memory."""
    permitted(call, id, "write")
    Documents(call.store).remove(id)
    return schemas.Done()


@documents_routes.add("GET", "/documents/{id}/export", pool="long")
def export_document(call: Call, id: int) -> Download:
    """Download the original file with the present targets and states."""
    document = permitted(call, id, "read")
    path = call.folder() / safe_file_name(document.export_name)
    path.write_bytes(Documents(call.store).written(document))
    return Download(path)


rows_routes = Routes("rows")


def documents_for(call: Call) -> Documents:
    return Documents(call.store, partial(call.access.allows, "write"))


def _save(position: int, draft: schemas.RowDraft, author: str | None, *reads: schemas.AsRead) -> Save:
    """The draft as the store takes it, expecting the `restored` of the last of `reads` that gives one."""
    offer = Offer(draft.offer.repair, draft.offer.match, draft.offer.score) if draft.offer else None
    warnings = tuple(RowWarning(warning.code, warning.message) for warning in draft.warnings)
    save = Save(
        position, draft.version, draft.target, author, draft.origin, draft.score, offer, warnings=warnings
    )
    for read in reads:
        # A null is checked too: it says that no backup had been restored.
        if "restored" in read.model_fields_set:
            save = replace(save, restored=read.restored or "")
    return save


def rows_reply(document: Document, rows: list[StoredRow]) -> schemas.Rows:
    return schemas.Rows.of(document, progress=_progress(document), rows=[*map(row_reply, rows)])


def _findings(call: Call, document: Document, stored: StoredRow) -> list[schemas.Finding]:
    shares_a_limit = any(limit.scope for limit in stored.row.limits)
    rows = Documents(call.store).rows(document.id) if shares_a_limit else []
    return Checker(call.store, Job.of(call.store, document, rows)).row(stored)


@rows_routes.add("GET", "/documents/{id}/rows")
def read_rows(call: Call, id: int, asked: schemas.RowQuery) -> schemas.Rows:
    """Get a document's rows, or with `since` those that changed after the `revision` of an earlier answer."""
    permitted(call, id, "read")
    return rows_reply(*Documents(call.store).read(id, asked.since))


@rows_routes.add("PUT", "/documents/{id}/rows/{position}")
def save_row(call: Call, id: int, position: int, asked: schemas.RowSave) -> schemas.SavedRows:
    """Save a row's target as a draft, or confirm it.

    `version` is the one that the row was read with. If the row has other text by now, the answer is 409 and
    nothing changes. A confirm also writes the first memory in place of what the row wrote before, fills in
    repetitions, records what the `offer` saved, and answers with the row's findings.
    """
    document, documents = permitted(call, id, "write"), documents_for(call)
    save = _save(position, asked, asked.author or call.access.name, asked)
    document, rows = documents.confirm(id, save) if asked.confirm else documents.save(id, [save])
    findings = _findings(call, document, rows[0]) if asked.confirm else []
    differing = documents.differing(id, rows[0]) if asked.confirm else []
    return schemas.SavedRows.of(rows_reply(document, rows), findings=findings, differing=differing)


@rows_routes.add("PUT", "/documents/{id}/rows")
def save_rows(call: Call, id: int, asked: schemas.RowDrafts) -> schemas.Rows:
    """Save many drafts, as after replace-all. If one is stale, the answer is 409 and none is saved.

    To undo that, `confirmed` gives a row its state back. If other text was confirmed in it meanwhile, the
    memory is put back too.
    """
    permitted(call, id, "write")
    author = asked.author or call.access.name
    saves = [
        replace(_save(row.position, row, author, row, asked), was_confirmed=row.confirmed)
        for row in asked.rows
    ]
    return rows_reply(*documents_for(call).save(id, saves))


@rows_routes.add("POST", "/documents/{id}/rows/{position}/check", pool="store")
def check_row(call: Call, id: int, position: int, asked: schemas.RowTarget) -> schemas.Findings:
    """Check a target for a row, without saving it."""
    document = permitted(call, id, "read")
    stored = Documents(call.store).row(id, position)
    unsaved = StoredRow(position, replace(stored.row, target=asked.target, state="draft"), stored.words)
    return schemas.Findings(findings=_findings(call, document, unsaved))


demo_routes = Routes("demo")


@demo_routes.add("GET", "/demo")
def demo_document(call: Call) -> schemas.Demo:
    """Get the demo document."""
    return schemas.Demo.of(demo.PAIR, memory=demo.MEMORY, segments=demo.document())


@demo_routes.add("POST", "/demo")
def load_demo(call: Call) -> schemas.LoadedDemo:
    """Load the demo memory, and store the demo document unless it is there already."""
    call.access.require("write", [demo.MEMORY])
    demo.load_memory(call.store)
    return schemas.LoadedDemo.of(demo_document(call), document=demo.store_document(call.store).id)
