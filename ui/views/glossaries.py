"""The glossaries' page."""

import streamlit as st

from ui.answers import Done, Holding, Term, Terms
from ui.client import Client
from ui.views.kinds import GLOSSARY
from ui.views.markup import badge, joined, lines, quiet, text
from ui.views.shelf import Shelf
from ui.views.table import PAGE_ROWS, Pager, button, clickable, table
from ui.views.widgets import caption, done, empty, language_inputs, refusals, row, title

shelf = Shelf(GLOSSARY)


def contents(glossary: Holding) -> None:
    if shelf.tabs(glossary, "Terms", "Imports") == "Terms":
        browse(glossary)
    else:
        shelf.imports(glossary)


def browse(glossary: Holding) -> None:
    with row():
        search = st.text_input(
            "Search",
            placeholder="Search terms",
            label_visibility="collapsed",
            type="search",
            key=f"search-{glossary.name}",
        )
        pager = Pager("term-pages", (glossary.name, search))
        query = {"glossary": glossary.name, "search": search, "after": pager.start, "limit": PAGE_ROWS}
        page = Client().get(Terms, "/terms", query)
        pager.back_if_empty(page.terms)
        pager.controls(page.next)
        adding = shelf.writable(glossary) and st.button("Add a term", type="primary")
    if adding:
        add(glossary)
    if not glossary.size:
        empty("This glossary is empty", "Add a term here or from the editor, or import a file.")
    elif not page.terms:
        empty("Nothing found", f"No term holds “{search}”. Try a part of the word.")
    else:
        rows = (
            [
                text(term.source) if term.source else quiet("Any source"),
                joined([text(term.target), badge("Forbidden", "error") if term.forbidden else ""], " "),
                quiet(lines(text(term.note), term.label if len(glossary.pairs) > 1 else None)),
                button("Edit", term.id),
            ]
            for term in page.terms
        )
        html = table({"Source": "wide", "Target": "wide", "Note": "wide", "": "actions"}, rows)
        pressed = clickable(html, "terms", shelf.writable(glossary))
        if chosen := next((term for term in page.terms if str(term.id) == pressed), None):
            edit(chosen, glossary)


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
def add(glossary: Holding) -> None:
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
def edit(term: Term, glossary: Holding) -> None:
    path, before = f"/terms/{term.id}", term.model_dump(include={"source", "target", "note", "forbidden"})
    with st.form("term", border=False):
        typed = term_inputs(**before)
        with st.container(horizontal=True):
            saving = st.form_submit_button("Save", type="primary")
            deleting = st.form_submit_button("Delete term")
    with refusals():
        if saving:
            Client().send(Done, "PUT", path, body=typed)
            done("The term is saved.", lambda: Client().send(Done, "PUT", path, body=before))
        if deleting:
            Client().send(Done, "DELETE", path)
            again = {"glossary": glossary.name, **term.languages, **before}
            done(f"“{term.target}” is deleted.", lambda: Client().send(Done, "POST", "/terms", body=again))


title("Glossaries", "Terms that repairs must use, and terms that they must not.")
shelf.show(contents)
