"""Taking in what an outside reviser has sent back: corrections, decisions and comments."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tm_store.documents.document import Document, StoredRow
from tm_store.documents.editing import Verdict
from tm_store.documents.store import Documents
from tm_store.errors import BadFileError, BadSegmentError
from tm_store.formats.base import OpenOptions, shared_decision
from tm_store.formats.registry import DOCUMENT_FORMATS
from tm_store.formats.review import fingerprint, portable, spelled, unseen
from tm_store.formats.reviser import Returned, read_returned, source_mark, unspelled
from tm_store.formats.tags import in_doubt
from tm_store.formats.xliff import XLIFF
from tm_store.text.segment import Segment


class Misfit(NamedTuple):
    """Work of the reviser's that was not taken, with all that is needed to put it in by hand."""

    segment: int  # its number in the reviser's file
    reason: str
    target: str
    comments: list[str]


@dataclass
class Revision:
    corrected: int = 0
    approved: int = 0
    rejected: int = 0
    comments: int = 0
    misfits: list[Misfit] = field(default_factory=list)


class _NoFitError(Exception):
    pass


def take_revision(
    documents: Documents, document: Document, path: Path, reviewer: str | None, approve: bool
) -> Revision:
    """A correction becomes a draft, unless it is approved: by the file, or by `approve` with all the rest."""
    rows = documents.rows(document.id)
    returned = read_returned(path) or [*_own_segments(document, rows, path)]
    by_id = {stored.id: stored for stored in rows}
    placed = [
        (one, stored if (stored := by_id.get(one.row_id)) and source_mark(stored.row) == one.source else None)
        for one in returned
    ]
    if not any(stored for _, stored in placed):
        raise BadFileError(
            f"{path} has no segment of {document.name}. Choose the file that went to its reviser."
        )
    report, verdicts = Revision(), list[Verdict]()
    for one, stored in placed:
        try:
            verdicts += _verdicts(document, one, stored, reviewer, approve)
        except (_NoFitError, BadSegmentError) as error:
            report.misfits.append(Misfit(one.number, str(error), one.target, [c.text for c in one.comments]))
    _, changed = documents.review(document.id, verdicts)
    for stored in changed:
        before, row = by_id[stored.id].row, stored.row
        report.corrected += row.target != before.target
        report.comments += len(row.review.comments) - len(before.review.comments)
        if (row.stage, row.target) != (before.stage, before.target):
            report.approved += row.stage == "approved"
            report.rejected += row.stage == "rejected"
    return report


def _verdicts(
    document: Document, one: Returned, stored: StoredRow | None, reviewer: str | None, approve: bool
) -> Iterator[Verdict]:
    corrected = fingerprint(one.target) != one.sent
    if stored is None:
        if corrected or one.comments or one.decision == "rejected":
            raise _NoFitError("Its source has been changed, split, joined or removed.")
        return
    row = stored.row
    now, comments = fingerprint(spelled(row.target)), unseen(one.comments, row.review.comments)
    stands = now == fingerprint(one.target)
    if row.locked and (corrected or comments):
        raise _NoFitError("It is locked.")
    if not stands and corrected and now != one.sent:
        raise _NoFitError("Its target has been changed here since the file went out.")
    target = _correction(document, one, stored) if corrected and not stands else None
    decision = one.decision or ("approved" if approve else None)
    # A decision on a text that the row no longer has says nothing of the one that it has.
    if not (target or (stands and not row.target.blank)) or (decision == row.stage and not target):
        decision = None
    if not row.locked and (target or decision or comments):
        signed = [replace(comment, author=comment.author or reviewer, in_file=False) for comment in comments]
        yield Verdict(stored.position, stored.version, reviewer, decision, target, tuple(signed))


def _correction(document: Document, one: Returned, stored: StoredRow) -> Segment:
    row = stored.row
    # An editor may not have kept the spaces at the ends, by which the segment meets its neighbours.
    text = spelled(row.target)
    edges = text.removesuffix(text.lstrip()), text.removeprefix(text.rstrip())
    target = unspelled(portable(one.target).join(edges), (*row.target.codes, *row.source.codes))
    if target is not None and target.blank:
        raise _NoFitError("Its target was emptied.")
    if target is None or Counter(target.codes) not in (Counter(row.source.codes), Counter(row.target.codes)):
        raise _NoFitError("Its tags are not those of the source.")
    if (
        in_doubt(DOCUMENT_FORMATS[document.format], replace(row, target=target))
        and target.codes != row.target.codes
    ):
        raise _NoFitError("Its tags are out of order.")
    target.check()
    return target


def _own_segments(document: Document, rows: Sequence[StoredRow], path: Path) -> Iterator[Returned]:
    """Those of an XLIFF document's own export, which has no marks."""
    if document.format != XLIFF.name or path.suffix.lower() == ".docx":
        return
    by_anchor = {tuple(stored.row.anchor.split(":")[:3]): stored for stored in rows}
    for number, row in enumerate(XLIFF.read_document(path, OpenOptions(document.pair)).rows, 1):
        stored, target = by_anchor.get(tuple(row.anchor.split(":")[:3])), spelled(row.target)
        # What went out is not known. A text that the row once had is taken for it, any other for an edit.
        old = not stored or fingerprint(target) in stored.row.review.earlier or row.target.blank
        sent = target if old or not stored else spelled(stored.row.target)
        yield Returned(
            number,
            stored.id if stored else -1,
            source_mark(row),
            fingerprint(sent) if stored else "",
            target,
            row.review.comments,
            shared_decision([row]),
        )
