"""Units: confirming, browsing, editing, deleting, and their history."""

from typing import Annotated

from pydantic import Field

from backend import schemas
from backend.schemas import LanguagePair, Reply
from backend.server.routes.memories import InMemory
from backend.server.routing import Call, Routes
from tm_store.db.keys import Right
from tm_store.db.records import MAX_ID
from tm_store.memory import editing
from tm_store.memory.history import Action, Change, memory_changes
from tm_store.memory.store import MAX_PAGE_UNITS, browse
from tm_store.search.concordance import Side
from tm_store.text.unit import Context, Property, Unit

# Units: confirming, browsing, editing, deleting, and their history.


routes = Routes()

Revision = Annotated[int, Field(ge=0, lt=2**63)]


class Confirmed(Reply):
    id: int
    memory: str


class Version(LanguagePair):
    source: schemas.Segment
    target: schemas.Segment
    author: str | None
    creator: str | None
    created: str | None
    changed: str | None
    properties: list[Property]
    contexts: list[Context]


class WireUnit(Version):
    id: int
    memory: str
    revision: int


class Browse(InMemory):
    search: schemas.Text = ""
    after: schemas.Index = 0
    limit: int = Field(default=50, ge=1, le=MAX_PAGE_UNITS)


class Units(Reply):
    units: list[WireUnit]
    next: int | None


class Signed(schemas.Message):
    author: schemas.Name | None = None
    revision: Revision | None = None


class Edit(Signed):
    source: schemas.Segment | None = None
    target: schemas.Segment | None = None


class Restore(Signed):
    change: schemas.Index | None = None


class Deletion(schemas.Query):
    author: schemas.Name | None = None
    revision: Revision | None = None


class WireChange(Reply):
    id: int
    unit: int
    action: Action
    author: str | None
    date: str | None
    before: Version | None
    after: Version | None
    merged_into: int | None


class History(Reply):
    changes: list[WireChange]


class WhichChanges(schemas.Query):
    memory: schemas.Name
    before: schemas.Index = MAX_ID
    limit: int = Field(default=50, ge=1, le=MAX_PAGE_UNITS)


@routes.add("POST", "/units", 201)
def confirm(call: Call, asked: schemas.Confirm) -> Confirmed:
    """Confirm a translation into a memory, which is created if need be, unless it has been deleted.

    With a `context`, it replaces what the same `author` confirmed for that source and context before.
    """
    call.access.require("write", [asked.memory])
    context = asked.context.to_context() if asked.context else None
    unit = call.store.confirm(asked.memory, asked.pair(), asked.source, asked.target, asked.author, context)
    return Confirmed(id=unit.id, memory=unit.memory)


@routes.add("GET", "/units")
def units(call: Call, asked: Browse) -> Units:
    """List a page of a memory's units, oldest first. `next` is the `after` of the next page.

    `search` keeps those that hold the text in either side, whatever its case.
    """
    call.access.require("read", [asked.memory])
    page = browse(call.store, asked.memory, asked.search, asked.after, asked.limit, asked.pair())
    return Units(units=[_unit(unit) for unit in page.units], next=page.next)


@routes.add("GET", "/units/{id}")
def unit(call: Call, id: int) -> WireUnit:
    """Get a unit, with its properties, its contexts and the `revision` that an edit should name."""
    found = _record(call, id, "read").unit
    if found is None:
        raise editing.UnknownUnitError(id)
    return _unit(found)


@routes.add("PUT", "/units/{id}")
def edit(call: Call, id: int, asked: Edit) -> WireUnit:
    """Change a unit's source, its target or both. A `revision` that is no longer the unit's is a conflict.

    If the memory already holds the result, the two are merged, and the answer has the other unit's id.
    """
    _record(call, id, "write")
    author = asked.author or call.access.name
    return _unit(editing.edit_unit(call.store, id, asked.source, asked.target, author, asked.revision))


@routes.add("DELETE", "/units/{id}")
def delete(call: Call, id: int, asked: Deletion) -> WireChange:
    """Delete a unit. It stays in the history, from which it can be restored."""
    _record(call, id, "write")
    return _change(editing.delete_unit(call.store, id, asked.author or call.access.name, asked.revision))


@routes.add("POST", "/units/{id}/restore")
def restore(call: Call, id: int, asked: Restore) -> WireUnit:
    """Bring back a unit, deleted or not, as it was before `change`: by default, before its last one."""
    _record(call, id, "write")
    author = asked.author or call.access.name
    return _unit(editing.restore_unit(call.store, id, asked.change, author, asked.revision))


@routes.add("GET", "/units/{id}/history")
def history(call: Call, id: int) -> History:
    """List the edits, deletions and restorations of a unit, newest first."""
    return History(changes=[_change(change) for change in _record(call, id, "read").changes])


@routes.add("GET", "/history")
def memory_history(call: Call, asked: WhichChanges) -> History:
    """List the newest changes to a memory's units, deleted ones included. `before` is a change's id."""
    call.access.require("read", [asked.memory])
    changes = memory_changes(call.store.database, asked.memory, asked.limit, asked.before)
    return History(changes=[_change(change) for change in changes])


def _record(call: Call, unit_id: int, right: Right) -> editing.UnitRecord:
    """To a caller who may not read its memory, a unit does not exist."""
    record = editing.unit_record(call.store, unit_id)
    if not call.access.allows("read", record.memory):
        raise editing.UnknownUnitError(unit_id)
    call.access.require(right, [record.memory])
    return record


def _unit(unit: Unit) -> WireUnit:
    return WireUnit.model_validate(unit.to_wire())


def _change(change: Change) -> WireChange:
    return WireChange.model_validate(change.to_wire())


# Searching the text of memories.


class Concordance(schemas.PairMessage):
    text: schemas.Text
    side: Side = "both"
    memories: list[schemas.Name] = Field(min_length=1, max_length=100)
    limit: int = Field(default=20, ge=1, le=1000)


class HitRun(Reply):
    text: str
    hit: bool


class WireOccurrence(LanguagePair):
    id: int
    source: schemas.Segment
    target: schemas.Segment
    source_runs: list[HitRun]
    target_runs: list[HitRun]
    memory: str
    author: str | None
    created: str | None
    changed: str | None


class Occurrences(Reply):
    units: list[WireOccurrence]
    more: bool  # than `limit`


@routes.add("POST", "/concordance", pool="store")
def concordance(call: Call, asked: Concordance) -> Occurrences:
    """Find the units that hold a word or a phrase, newest first in each memory.

    The text is literal. Case, the encoding of accents, and the kind of a space, hyphen or apostrophe do not
    matter. The runs of a side make up its text, without inline codes; those to highlight have `hit`.
    """
    call.access.require("read", asked.memories)
    found = call.store.concordance(asked.text, asked.memories, asked.pair(), asked.side, asked.limit + 1)
    units = [WireOccurrence.model_validate(occurrence.to_wire()) for occurrence in found[: asked.limit]]
    return Occurrences(units=units, more=len(found) > asked.limit)
