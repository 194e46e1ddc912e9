"""A stored row as clients and commands are given it."""

from backend import schemas
from backend.repair.source_diff import diff_runs
from tm_store.documents.document import StoredRow
from tm_store.formats.base import Row


def row_reply(stored: StoredRow) -> schemas.Row:
    row = stored.row
    return schemas.Row.of(stored, row, limits=[*map(str, row.limits)], review=_review(row))


def _review(row: Row) -> schemas.Review | None:
    review, decision = row.review, row.stage if row.stage != row.state else None
    changed = review.translated if review.translated != row.target else None
    if not (decision or review.comments or changed):
        return None
    diff = diff_runs(changed, row.target) if changed else []
    return schemas.Review.of(review, decision=decision, translated=changed, diff=diff)
