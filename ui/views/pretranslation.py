"""Pre-translating a document, on the analysis page."""

import streamlit as st

from ui.answers import Document, Pretranslated
from ui.client import Client
from ui.views.markup import counted, quiet
from ui.views.tasks import Task
from ui.views.widgets import figures, heading, notice, refusals, row


def pretranslation(document: Document) -> None:
    key = f"pretranslation-{document.id}"
    task: Task[Pretranslated] | None = st.session_state.get(key)
    heading("Pre-translation", quiet("Only empty segments are filled. The memory does not grow."))
    floor = st.slider("Repair matches from", 50, 100, 75, format="%d%%")
    with row():
        machine = st.checkbox("Machine-translate the rest", width="stretch")
        busy = task is not None and not task.finished
        if st.button("Pre-translate", type="primary", disabled=busy):
            backend, path = Client(), f"/documents/{document.id}/pretranslate"
            body = {"min": floor, "machine": machine}
            st.session_state[key] = Task(
                "Pre-translating", lambda progress: backend.follow(Pretranslated, path, {}, body, progress)
            )
            st.rerun()
    if task and busy:
        task.show_progress()
    elif task:
        with refusals():
            _summary(task.result())


def _summary(summary: Pretranslated) -> None:
    drafts = summary.exact_to_review + summary.repaired + summary.copied + summary.machine
    if filled := summary.exact + drafts:
        review = f" Open the editor to review {counted(drafts, 'draft')}." if drafts else ""
        notice(f"Filled {counted(filled, 'segment')}.{review}", "good")
    else:
        advice = "Try a lower score, or more memories." if summary.unmatched else "No segment was empty."
        notice(f"Nothing was filled. {advice}", "warning")
    counts = {
        "Exact": summary.exact,
        "Exact, to review": summary.exact_to_review,
        "Repaired": summary.repaired,
        "Raw match": summary.copied,
        "Machine": summary.machine,
        "No match": summary.unmatched,
        "Kept": summary.kept,
        "Locked": summary.locked,
    }
    figures({name: count for name, count in counts.items() if count})
    for note in summary.notes:
        notice(note, "warning")
