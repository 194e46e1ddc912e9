"""The glossaries' page."""

from dataclasses import dataclass
from typing import Any

import streamlit as st
from markupsafe import Markup

from backend.schemas import Glossary, Term, TermPage
from ui.client import BackendError, Client
from ui.views.importing import GLOSSARY
from ui.views.proposals import propose
from ui.views.resources import ResourcePage
from ui.views.table import PAGE_ROWS, Column, Pager, button, clickable, table
from ui.views.widgets import (
    badge,
    caption,
    done,
    empty,
    joined,
    language_inputs,
    lines,
    notice,
    quiet,
    refusals,
    row,
    search_box,
    show,
    text,
    title,
)

COLUMNS: dict[str, Column] = {"Source": "wide", "Target": "wide", "Note": "wide"}

frame = ResourcePage(GLOSSARY)


@dataclass(frozen=True)
class Conflict:
    """What someone else has made of the term that is being edited."""

    term: Term
    deleted: bool = False


def contents(glossary: Glossary) -> None:
    tab = frame.tabs(glossary, "Terms", "Imports", "From a memory")
    if tab == "Terms":
        browse(glossary)
    elif tab == "From a memory":
        propose(glossary, frame.writable(glossary))
    else:
        frame.imports(glossary)


def browse(glossary: Glossary) -> None:
    with row():
        search = search_box(glossary.name, "Search terms")
        pager = Pager("term-pages", (glossary.name, search))
        query = {"glossary": glossary.name, "search": search, "after": pager.start, "limit": PAGE_ROWS}
        page = Client().get(TermPage, "/terms", query)
        pager.back_if_empty(page.terms)
        pager.controls(page.next)
        adding = frame.writable(glossary) and st.button("Add a term", type="primary")
    if adding:
        add(glossary)
    if not glossary.size:
        empty("This glossary is empty", "Add a term here or from the editor, or import a file.")
    elif not page.terms:
        empty("Nothing found", f"No term holds “{search}”. Try a part of the word.")
    else:
        rows = ([*cells(term, glossary), button("Edit", term.id)] for term in page.terms)
        html = table({**COLUMNS, "": "actions"}, rows)
        pressed = clickable(html, "terms", frame.writable(glossary))
        if chosen := next((term for term in page.terms if str(term.id) == pressed), None):
            st.session_state.pop("term-conflict", None)
            edit(chosen, glossary)


def cells(term: Term, glossary: Glossary) -> list[Markup]:
    return [
        text(term.source) if term.source else quiet("Any source"),
        joined([text(term.target), badge("Forbidden", "error") if term.forbidden else ""], " "),
        quiet(lines(text(term.note), term.label if len(glossary.pairs) > 1 else None)),
    ]


def wording(term: Term) -> dict[str, Any]:
    """The fields that an edit replaces."""
    return term.model_dump(include={"source", "target", "note", "forbidden"})


def term_inputs(
    source: str = "", target: str = "", note: str = "", forbidden: bool = False
) -> dict[str, object]:
    with st.container(horizontal=True):
        sides = {"source": st.text_input("Source", source), "target": st.text_input("Target", target)}
    details = {
        "note": st.text_area("Note", note, height=68),
        "forbidden": st.checkbox("Forbidden", forbidden),
    }
    caption(
        "A forbidden target is kept out of repairs, and flagged. With no source, it is forbidden everywhere."
    )
    return {**sides, **details}


@st.dialog("Add a term", width="medium")
def add(glossary: Glossary) -> None:
    with st.form("term", border=False):
        term = term_inputs()
        languages = glossary.pairs[0].languages if glossary.pairs else {}
        if len(glossary.pairs) != 1:
            with st.container(horizontal=True):
                languages = language_inputs("term", languages)
        adding = st.form_submit_button("Add", type="primary")
    if adding:
        with refusals():
            added = Client().send(
                Term, "POST", "/terms", body={"glossary": glossary.name, **languages, **term}
            )
            done(f"“{added.target}” is added.")


@st.dialog("Edit the term", width="medium")
def edit(term: Term, glossary: Glossary) -> None:
    with st.form("term", border=False):
        typed = term_inputs(**wording(term))
        with st.container(horizontal=True):
            saving = st.form_submit_button("Save", type="primary")
            deleting = st.form_submit_button("Delete term")
        conflict: Conflict | None = st.session_state.get("term-conflict")
        # A button of its own, or a double click on Save would overrule a change that nobody had seen.
        overruling = conflict and show_conflict(conflict, glossary)
    with refusals():
        try:
            if conflict and overruling:
                if conflict.deleted:
                    restore(term)
                save(conflict.term, typed)
            if saving:
                save(term, typed)
            if deleting:
                Client().call("DELETE", f"/terms/{term.id}", {"revision": term.revision})
                done(f"“{term.target}” is deleted.", lambda: restore(term))
        except BackendError as error:
            sent = conflict.term if conflict and overruling else term
            if error.code != "conflict" or not (found := find_conflict(sent)):
                raise
            st.session_state["term-conflict"] = found
            st.rerun(scope="fragment")


def save(before: Term, typed: dict[str, object]) -> None:
    path = f"/terms/{before.id}"
    saved = Client().send(Term, "PUT", path, body={**typed, "revision": before.revision})
    back = {**wording(before), "revision": saved.revision}
    done("The term is saved.", lambda: Client().call("PUT", path, body=back))


def restore(term: Term) -> None:
    Client().call("POST", f"/terms/{term.id}/restore")


def find_conflict(read: Term) -> Conflict | None:
    try:
        now = Client().get(Term, f"/terms/{read.id}")
    except BackendError as error:
        if error.code != "unknown_term":
            raise
        return Conflict(read, deleted=True)
    return Conflict(now) if now.revision != read.revision else None


def show_conflict(conflict: Conflict, glossary: Glossary) -> bool:
    """Shows the other change, and returns whether the translator has chosen to overrule it."""
    if conflict.deleted:
        notice("Someone has deleted this term since you opened it. Your text is not saved.", "error")
        return st.form_submit_button("Bring it back with my text")
    notice("Someone has changed this term since you opened it. It now stands as below.", "error")
    show(table(COLUMNS, [cells(conflict.term, glossary)]))
    return st.form_submit_button("Replace it with my text")


title("Glossaries", "Terms that repairs must use, and terms that they must not.")
frame.show(contents)
