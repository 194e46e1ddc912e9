"""Updating a document's source: the repairs of its changed rows, and the report of what is new."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from backend import schemas
from backend.projects.job import Job, Progress, searchable
from backend.projects.pretranslation import DECODED_TOGETHER, as_draft
from backend.repair.request import CONSULTED, Request
from backend.repair.service import Suggester
from tm_store.documents.document import Document, StoredRow, Translation, context_of
from tm_store.documents.store import Documents
from tm_store.documents.versions import Difference, Update
from tm_store.errors import ConflictError
from tm_store.formats.registry import OpenFile, open_file
from tm_store.memory.abbreviations import Abbreviations
from tm_store.memory.store import Store


def open_version(store: Store, document: Document, path: Path, encoding: str | None) -> OpenFile:
    """Read a file with the document's languages and abbreviations."""
    own = partial(Abbreviations(store).for_reading, document.memories)
    return open_file(path, document.pair.source, document.pair.target, encoding, abbreviations=own)


def repair_changed(
    store: Store,
    suggester: Suggester,
    update: Update,
    decoder: str | None,
    progress: Progress,
    decode: Callable[[Sequence[Request]], list[schemas.Suggestion]] | None = None,
) -> tuple[int, list[str]]:
    """Repair the former targets that stand in changed rows. Returns how many were edited, and any notes.

    The former translation is the match, even if it was never confirmed, unless a memory has a better one.
    The update is stored already, so a row that someone works on meanwhile is left to them.
    """
    job = Job.of(store, update.document, update.rows)
    changed = [(d.row, d.match) for d in update.differences if d.match and searchable(d.row.row.source)]
    repaired, notes = 0, dict[str, None]()
    for start in range(0, len(changed), DECODED_TOGETHER):
        progress(start, len(changed))
        batch, requests = changed[start : start + DECODED_TOGETHER], []
        for stored, former in batch:
            request = Request(
                stored.row.source,
                job.pair,
                job.memories,
                decoder,
                glossaries=job.glossaries,
                context=context_of(job.rows, stored.position),
                priority="batch",
            )
            others = [m for m in suggester.matches(request) if m.unit.wording != former.unit.wording]
            found = (
                [*others[:1], former] if others and others[0].score > former.score else [former, *others[:1]]
            )
            requests.append(replace(request, found=(*found, *others[1:])[:CONSULTED]))
        fillings: list[tuple[StoredRow, Translation]] = []
        for (stored, _), request, suggestion in zip(
            batch, requests, (decode or suggester.suggestions)(requests), strict=True
        ):
            notes |= dict.fromkeys(each.message for each in suggestion.warnings if each.about_the_pair)
            if request.found and not suggestion.target.blank:
                draft = as_draft(request.source, request.found[0], suggestion)
                fillings.append((stored, replace(draft, warnings=(*stored.row.warnings, *draft.warnings))))
        try:
            _, filled = Documents(store).fill(update.document.id, fillings, update.document)
        except ConflictError:
            return repaired, [*notes, "Someone split or joined segments meanwhile, so some are not repaired."]
        repaired += sum(stored.row.target != update.rows[stored.position].row.target for stored in filled)
    return repaired, [*notes]


def report(
    update: Update, file: OpenFile, repaired: int = 0, notes: Sequence[str] = ()
) -> schemas.SourceUpdate:
    def rows(change: str) -> list[StoredRow]:
        return [each.row for each in update.differences if each.change == change]

    differing = {stored.position for stored in (*rows("changed"), *rows("new"))}
    return schemas.SourceUpdate(
        unchanged=_count(stored for stored in update.rows if stored.position not in differing),
        changed=_count(rows("changed")),
        new=_count(rows("new")),
        removed=_count(rows("removed")),
        repaired=repaired,
        differences=[*map(_difference, update.differences)],
        notes=[*file.notes, *notes],
    )


def _count(rows: Iterable[StoredRow]) -> schemas.Count:
    words = [stored.words for stored in rows]
    return schemas.Count(segments=len(words), words=sum(words))


def _difference(difference: Difference) -> schemas.SourceDifference:
    removed = difference.change == "removed"
    now, former = (None, difference.row) if removed else (difference.row, difference.former)
    return schemas.SourceDifference(
        change=difference.change,
        position=now.position if now else None,
        source=now.row.source if now else None,
        former_source=former.row.source if former else None,
        former_target=former.row.target if former else None,
    )
