"""Units: confirming, browsing, editing, deleting, and their history."""

from backend import schemas
from backend.server.rest import Call, Routes
from tm_store.db.keys import Right
from tm_store.memory import editing
from tm_store.memory.history import memory_changes
from tm_store.memory.store import browse

units_routes = Routes("units")


@units_routes.add("POST", "/units", 201)
def confirm(call: Call, asked: schemas.Confirm) -> schemas.Confirmed:
    """Confirm a translation into a memory, which is created if need be, unless it has been deleted.

    With a `context`, it replaces what the same `author` confirmed for that source and context before.
    """
    call.access.require("write", [asked.memory])
    context = asked.context.to_context() if asked.context else None
    unit = call.store.confirm(asked.memory, asked.pair(), asked.source, asked.target, asked.author, context)
    return schemas.Confirmed(id=unit.id, memory=unit.memory)


@units_routes.add("GET", "/units")
def units(call: Call, asked: schemas.UnitSearch) -> schemas.UnitPage:
    """List a page of a memory's units, oldest first. `next` is the `after` of the next page.

    `search` keeps those that hold the text in either side, whatever its case.
    """
    call.access.require("read", [asked.memory])
    page = browse(call.store, asked.memory, asked.search, asked.after, asked.limit, asked.pair())
    return schemas.UnitPage.of(page)


@units_routes.add("GET", "/units/{id}")
def unit(call: Call, id: int) -> schemas.Unit:
    """Get a unit, with its properties, its contexts and the `revision` that an edit should name."""
    found = _record(call, id, "read").unit
    if found is None:
        raise editing.UnknownUnitError(id)
    return schemas.Unit.of(found)


@units_routes.add("PUT", "/units/{id}")
def edit(call: Call, id: int, asked: schemas.UnitEdit) -> schemas.Unit:
    """Change a unit's source, its target or both. A `revision` that is no longer the unit's is a conflict.

    If the memory already holds the result, the two are merged, and the answer has the other unit's id.
    """
    _record(call, id, "write")
    author = asked.author or call.access.name
    return schemas.Unit.of(
        editing.edit_unit(call.store, id, asked.source, asked.target, author, asked.revision)
    )


@units_routes.add("DELETE", "/units/{id}")
def delete(call: Call, id: int, asked: schemas.UnitDeletion) -> schemas.Change:
    """Delete a unit. It stays in the history, from which it can be restored."""
    _record(call, id, "write")
    return schemas.Change.of(
        editing.delete_unit(call.store, id, asked.author or call.access.name, asked.revision)
    )


@units_routes.add("POST", "/units/{id}/restore")
def restore(call: Call, id: int, asked: schemas.UnitRestore) -> schemas.Unit:
    """Bring back a unit, deleted or not, as it was before `change`: by default, before its last one."""
    _record(call, id, "write")
    author = asked.author or call.access.name
    return schemas.Unit.of(editing.restore_unit(call.store, id, asked.change, author, asked.revision))


@units_routes.add("GET", "/units/{id}/history")
def history(call: Call, id: int) -> schemas.History:
    """List the edits, deletions and restorations of a unit, newest first."""
    return schemas.History.of(_record(call, id, "read"))


@units_routes.add("GET", "/history")
def memory_history(call: Call, asked: schemas.HistoryQuery) -> schemas.History:
    """List the newest changes to a memory's units, deleted ones included. `before` is a change's id."""
    call.access.require("read", [asked.memory])
    changes = memory_changes(call.store.database, asked.memory, asked.limit, asked.before)
    return schemas.History.of(changes=changes)


def _record(call: Call, unit_id: int, right: Right) -> editing.UnitRecord:
    """To a caller who may not read its memory, a unit does not exist."""
    record = editing.unit_record(call.store, unit_id)
    if not call.access.allows("read", record.memory):
        raise editing.UnknownUnitError(unit_id)
    call.access.require(right, [record.memory])
    return record


concordance_routes = Routes("concordance")


@concordance_routes.add("POST", "/concordance", pool="store")
def concordance(call: Call, asked: schemas.Concordance) -> schemas.Occurrences:
    """Find the units that hold a word or a phrase, newest first in each memory.

    The text is literal. Case, the encoding of accents, and the kind of a space, hyphen or apostrophe do not
    matter. The runs of a side make up its text, without inline codes; those to highlight have `hit`,
    and those that translate one have `translation`. `renderings` counts these, the commonest first.
    """
    call.access.require("read", asked.memories)
    found = call.store.concordance(asked.text, asked.memories, asked.pair(), asked.side, asked.limit + 1)
    marked, renderings = call.store.renderings(found[: asked.limit], asked.memories)
    units = [schemas.Occurrence.of(occurrence, occurrence.unit) for occurrence in marked]
    return schemas.Occurrences.of(units=units, more=len(found) > asked.limit, renderings=renderings)
