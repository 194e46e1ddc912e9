"""The tab of the glossaries' page that proposes terms from a memory."""

from functools import partial

import streamlit as st
from markupsafe import Markup

from backend.schemas import Glossary, LanguagePair, MemoryList, ProposedTerm, ProposedTerms, Term
from ui.client import Client
from ui.views.table import Column, button, clickable, table
from ui.views.widgets import Task, caption, done, empty, lines, quiet, refusals, row, text

COLUMNS: dict[str, Column] = {
    "Source": "wide",
    "Target": "wide",
    "Units": "number",
    "Example": "wide",
    "": "actions",
}


def propose(glossary: Glossary, writable: bool) -> None:
    memories = Client().get(MemoryList, "/memories").memories
    choices = {
        f"{memory.name} ({pair.label})": (memory.name, pair)
        for pair in glossary.pairs
        for memory in memories
        if any(_languages(held) == _languages(pair) for held in memory.pairs)
    }
    if not choices:
        empty(
            "No memory has these languages",
            "Import one on the Memories page, and its terms are proposed here.",
        )
        return
    caption("Phrases that recur in a memory, and that it translates one way. Add those that are terms.")
    with row():
        chosen = st.selectbox("Memory", [*choices], label_visibility="collapsed")
        asked = st.button("Propose terms", type="primary")
    memory, pair = choices[chosen]
    key = f"proposals-{glossary.name}-{chosen}"
    if asked:
        body = {"memory": memory, "glossary": glossary.name, **pair.languages}
        send = partial(Client().send, ProposedTerms, "POST", "/terms/propose", body=body)
        st.session_state[key] = Task("Reading the memory", lambda _: send().terms, measured=False)
    task: Task[list[ProposedTerm]] | None = st.session_state.get(key)
    if task and not task.finished:
        task.show_progress()
    elif task:
        with refusals():
            _list(task.result(), glossary, pair, writable)


def _languages(pair: LanguagePair) -> set[str]:
    """In no order, as a memory also works in reverse."""
    return {tag.partition("-")[0] for tag in pair.languages.values()}


def _list(terms: list[ProposedTerm], glossary: Glossary, pair: LanguagePair, writable: bool) -> None:
    if not terms:
        empty("Nothing to propose", "No new phrase is in three units with the same translation.")
        return
    html = table(COLUMNS, ([*_cells(term), button("Add", term.source)] for term in terms))
    pressed = clickable(html, "proposals", writable)
    if term := next((term for term in terms if term.source == pressed), None):
        body = {"glossary": glossary.name, **pair.languages, "source": term.source, "target": term.target}
        added, at = Client().send(Term, "POST", "/terms", body=body), terms.index(term)
        terms.remove(term)

        def undo() -> None:
            Client().call("DELETE", f"/terms/{added.id}", {"revision": added.revision})
            terms.insert(at, term)

        done(f"“{term.target}” is added.", undo)


def _cells(term: ProposedTerm) -> list[Markup | str]:
    sides = (side.text for side in (term.example.source, term.example.target))
    example = lines(*(text(side if len(side) < 140 else f"{side[:139]}…") for side in sides))
    return [text(term.source), text(term.target), f"{term.units:,}", quiet(example)]
