"""Review: deciding on a row, and the file that goes to an outside reviser and comes back."""

from pathlib import PurePath

from backend import schemas
from backend.server.rest import Call, Download, Routes, Upload
from backend.server.routes.documents import documents_for, permitted, rows_reply
from tm_store.db.records import now
from tm_store.documents.editing import Verdict
from tm_store.documents.revision import take_revision
from tm_store.files import safe_file_name
from tm_store.formats.review import Comment
from tm_store.formats.reviser import EXTENSIONS, write_for_reviser

review_routes = Routes("review")


@review_routes.add("POST", "/documents/{id}/rows/{position}/review")
def review_row(call: Call, id: int, position: int, asked: schemas.RowReview) -> schemas.Rows:
    """Approve or reject a row, correct it with `target`, or comment on it.

    An approved row is confirmed, and takes the place of its former text in the memory. A rejected one is a
    draft again, and leaves the memory. If the row has changed since `version`, the answer is 409.
    """
    permitted(call, id, "write")
    reviewer = asked.author or call.access.name
    comments = (Comment.of(asked.comment, reviewer, now()),) if asked.comment.strip() else ()
    verdict = Verdict(position, asked.version, reviewer, asked.decision, asked.target, comments)
    document, rows = documents_for(call).review(id, [verdict])
    return rows_reply(document, rows)


@review_routes.add("GET", "/documents/{id}/review", pool="long")
def export_for_reviser(call: Call, id: int, asked: schemas.ReviserExport) -> Download:
    """Download the sources and the targets side by side, as a table in Word or as XLIFF 1.2."""
    document = permitted(call, id, "read")
    rows = {stored.id: stored.row for stored in documents_for(call).rows(id)}
    path = call.folder() / safe_file_name(
        f"{PurePath(document.export_name).stem}-review{EXTENSIONS[asked.format]}"
    )
    path.write_bytes(write_for_reviser(rows, document.name, document.pair, asked.format))
    return Download(path)


@review_routes.add("POST", "/documents/{id}/review", pool="long")
def import_revision(call: Call, id: int, asked: schemas.ReviserImport, upload: Upload) -> schemas.Revised:
    """Take a reviser's corrections, decisions and comments, and report those that no longer fit.

    A correction is a draft, unless the file approves it. `approve` approves all that it does not reject.
    """
    document, reviewer = permitted(call, id, "write"), asked.author or call.access.name
    return schemas.Revised.of(
        take_revision(documents_for(call), document, upload.path, reviewer, asked.approve)
    )
