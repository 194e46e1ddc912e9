"""Changing a document's segments: splitting, joining, and a new version of its source."""

from functools import partial

from backend import schemas
from backend.projects.updating import open_version, repair_changed, report
from backend.server.rest import Call, Routes, Upload
from backend.server.routes.documents import permitted, rows_reply
from tm_store.documents.cuts import Cuts
from tm_store.documents.versions import update_source
from tm_store.errors import ConflictError

segments_routes = Routes("segments")


@segments_routes.add("POST", "/documents/{id}/rows/{position}/split", pool="long")
def split_row(call: Call, id: int, position: int, asked: schemas.RowSplit) -> schemas.Rows:
    """Split a row in two, and answer with those. The rows after them move on by one.

    `at` counts the characters of the source, and each code as one. The target is split at `target_at`, or
    else stays with the first half. Both halves are drafts at most, and the memory is not changed.
    """
    return rows_reply(*_cuts(call, id, asked).split(id, position, asked.version, asked.at, asked.target_at))


@segments_routes.add("POST", "/documents/{id}/rows/{position}/join", pool="long")
def join_rows(call: Call, id: int, position: int, asked: schemas.RowCut) -> schemas.Rows:
    """Join a row with the next, and answer with the one that they make. It has both targets, as a draft."""
    return rows_reply(*_cuts(call, id, asked).join(id, position, asked.version))


@segments_routes.add("POST", "/documents/{id}/rows/{position}/undo")
def undo_cut(call: Call, id: int, position: int, asked: schemas.RowCut) -> schemas.Rows:
    """Undo the split or the join that made a row, and answer with the former rows, in their former states.

    It is refused if that would lose work that has been done since.
    """
    return rows_reply(*_cuts(call, id, asked).undo(id, position, asked.version))


@segments_routes.add("PUT", "/documents/{id}/source", pool="long")
def update_document(call: Call, id: int, asked: schemas.NewSource, upload: Upload) -> schemas.SourceUpdate:
    """Replace a document's file with a new version, and report what differs. `dry_run` only reports.

    Unchanged rows keep their work. A changed row gets a repair of its former target, as a draft.
    """
    document = permitted(call, id, "write")
    file = open_version(call.store, document, upload.path, asked.encoding)
    update = update_source(call.store, id, file, asked.dry_run)
    if asked.dry_run:
        return report(update, file)
    scheduled = partial(call.suggester.suggestions, decode=call.workers.scheduler.finish)
    repairs = repair_changed(call.store, call.suggester, update, asked.decoder, call.progress, scheduled)
    return report(update, file, *repairs)


def _cuts(call: Call, document_id: int, asked: schemas.RowCut) -> Cuts:
    document = permitted(call, document_id, "write")
    if "restored" in asked.model_fields_set and asked.restored != document.restored:
        raise ConflictError("A backup was restored since you read this document. Nothing was changed.")
    return Cuts(call.store, asked.author or call.access.name)
