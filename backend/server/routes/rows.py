"""The rows of a document: reading them, saving drafts, confirming."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Self

from pydantic import Field

from backend.batch.job import Job
from backend.batch.quality import Check, Checker, Finding
from backend.server import wire
from backend.server.routes.documents import DocumentProgress, permitted
from backend.server.routing import Call, Reply, Routes
from tm_store.documents.contents import MAX_ROWS, State
from tm_store.documents.document import Document, Offer, Origin, StoredRow
from tm_store.documents.editing import Save
from tm_store.documents.store import Documents
from tm_store.unit import IN_CONTEXT_SCORE

routes = Routes()

Score = Annotated[int, Field(ge=0, le=IN_CONTEXT_SCORE)]
Author = Annotated[wire.Name, Field(pattern=r"^[^\x00-\x1f]+$")]


class Since(wire.Query):
    since: wire.Index | None = None


class OfferedRepair(wire.Message):
    repair: wire.WireSegment
    match: wire.WireSegment  # the raw match's target
    score: Score


class RowTarget(wire.Message):
    target: wire.WireSegment


class AsRead(wire.Message):
    restored: wire.Name | None = None  # the document's, when the rows were read

    def expecting(self, save: Save) -> Save:
        """A `restored` of null is checked too: it says that no backup had been restored."""
        return replace(save, restored=self.restored or "") if "restored" in self.model_fields_set else save


class RowDraft(RowTarget):
    version: wire.Index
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
    position: wire.Index
    confirmed: bool = False

    def to_placed_save(self, author: str | None) -> Save:
        return self.expecting(replace(self.to_save(self.position, author), was_confirmed=self.confirmed))


class RowDrafts(AsRead):
    rows: list[PlacedDraft] = Field(max_length=MAX_ROWS)
    author: Author | None = None


class WireRow(Reply):
    position: int  # from 0
    source: wire.WireSegment
    target: wire.WireSegment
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
