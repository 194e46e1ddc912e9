"""The memories' page: browsing, editing and deleting a memory's units, and their history."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from backend.schemas import Change, History, Memory, Unit, UnitPage, UnitVersion
from ui.client import Client
from ui.markers import Markers
from ui.views.abbreviations import abbreviations
from ui.views.importing import MEMORY
from ui.views.resources import ResourcePage
from ui.views.table import PAGE_ROWS, Pager, button, clickable, table
from ui.views.widgets import (
    badge,
    caption,
    done,
    empty,
    heading,
    lines,
    local_time,
    quiet,
    refusals,
    row,
    search_box,
    segment,
    text,
    title,
)

_ACTIONS = {
    "edit": badge("Edited", "close"),
    "delete": badge("Deleted", "error"),
    "restore": badge("Restored", "good"),
}


def browse(memory: Memory, writable: bool) -> None:
    if not memory.size:
        empty("This memory is empty", "Add files under Imports, or confirm segments in the editor.")
        return
    with row():
        search = search_box(memory.name, "Search sources and targets")
        pager = Pager("unit-pages", (memory.name, search))
        query = {"memory": memory.name, "search": search, "after": pager.start, "limit": PAGE_ROWS}
        page = Client().get(UnitPage, "/units", query)
        pager.back_if_empty(page.units)
        pager.controls(page.next)
    if not page.units:
        empty("Nothing found", f"No unit holds “{search}”. Try fewer words.")
        return
    rows = (
        [segment(unit.source), segment(unit.target), _signature(unit, memory), button("Edit", unit.id)]
        for unit in page.units
    )
    html = table({"Source": "wide", "Target": "wide", "Changed": "narrow", "": "actions"}, rows)
    pressed = clickable(html, "units", writable)
    if chosen := next((unit for unit in page.units if str(unit.id) == pressed), None):
        _edit(chosen)


def memory_history(memory: Memory, writable: bool) -> None:
    pager = Pager("change-pages", memory.name)
    query = {"memory": memory.name, "before": pager.start, "limit": PAGE_ROWS + 1}
    changes = Client().get(History, "/history", query).changes
    pager.back_if_empty(changes)
    if not changes:
        empty("No changes yet", "A unit that you edit or delete is listed here, and can be restored.")
        return
    pager.controls(changes[PAGE_ROWS - 1].id if len(changes) > PAGE_ROWS else None)
    _changes(changes[:PAGE_ROWS], "memory-changes", writable)


def _signature(unit: Unit, memory: Memory) -> Markup:
    pair = unit.label if len(memory.pairs) > 1 else None
    return quiet(lines(local_time(unit.changed or unit.created), unit.author and text(unit.author), pair))


@st.dialog("Edit the unit", width="large")
def _edit(unit: Unit) -> None:
    markers, path = Markers(unit.source, unit.target), f"/units/{unit.id}"
    sides = {"source": (unit.source, unit.target), "target": (unit.target, unit.source)}
    with st.form("unit", border=False):
        with st.container(horizontal=True):
            typed = {name: st.text_area(name.title(), markers.write(own)) for name, (own, _) in sides.items()}
        if codes := unit.source.codes or unit.target.codes:
            caption(
                f"{markers.marker(codes[0])} and the like are tags. Move them as you need, but keep them all."
            )
        with st.container(horizontal=True):
            saving = st.form_submit_button("Save", type="primary")
            deleting = st.form_submit_button("Delete unit")
    with st.container(), refusals():
        if saving:
            changed = {
                name: [
                    part if isinstance(part, str) else part.to_wire()
                    for part in markers.read(typed[name], own, other)
                ]
                for name, (own, other) in sides.items()
                if typed[name] != markers.write(own)
            }
            if not changed:
                st.rerun()
            saved = Client().send(Unit, "PUT", path, body={**changed, "revision": unit.revision})
            done(
                "The unit is saved."
                if saved.id == unit.id
                else "The memory had that unit, so the two are one."
            )
        if deleting:
            Client().call("DELETE", path, {"revision": unit.revision})
            done("The unit is deleted. You can restore it under History.")
    with refusals():
        if changes := Client().get(History, f"{path}/history").changes:
            heading("History")
            _changes(changes, "unit-changes")


def _changes(changes: Sequence[Change], key: str, writable: bool = True) -> None:
    rows = (
        [
            lines(
                _ACTIONS[change.action],
                quiet(lines(local_time(change.date), change.author and text(change.author))),
            ),
            _version(change.before),
            _version(change.after),
            button("Restore", change.id) if change.before else "",
        ]
        for change in changes
    )
    html = table({"Change": "narrow", "Before": "wide", "After": "wide", "": "actions"}, rows)
    above = st.container()
    pressed = clickable(html, key, writable)
    if chosen := next((change for change in changes if str(change.id) == pressed), None):
        with above, refusals():
            Client().call("POST", f"/units/{chosen.unit}/restore", body={"change": chosen.id})
            done("The unit is as it was before that change.")


def _version(version: UnitVersion | None) -> Markup:
    return lines(quiet(segment(version.source)), segment(version.target)) if version else Markup()


frame = ResourcePage(MEMORY)


def contents(memory: Memory) -> None:
    match frame.tabs(memory, "Units", "Imports", "History", "Abbreviations"):
        case "Units":
            browse(memory, frame.writable(memory))
        case "Imports":
            frame.imports(memory)
        case "History":
            memory_history(memory, frame.writable(memory))
        case "Abbreviations":
            abbreviations(memory, frame.writable(memory))


title("Memories", "Your past translations, which every match comes from.")
frame.show(contents)
