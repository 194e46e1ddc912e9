"""The analysis page: what a document will cost, and its pre-translation."""

from collections.abc import Sequence
from pathlib import PurePath

import streamlit as st

from ui.answers import Analysis, Band, Document, Documents, Holdings
from ui.client import Client
from ui.views import charts
from ui.views.markup import counted, quiet
from ui.views.pretranslation import pretranslation
from ui.views.table import table
from ui.views.tasks import Task
from ui.views.widgets import caption, card, empty, heading, language_inputs, refusals, row, show, title

NAMES = {"101": "101 (in context)", "repetitions": "Repetitions", "new": "New"}


@st.dialog("Upload a document", width="medium")
def upload() -> None:
    with refusals():
        backend = Client()
        memories, glossaries = (
            [holding.name for holding in backend.get(Holdings, path).holdings]
            for path in ("/memories", "/glossaries")
        )
        file = st.file_uploader("XLIFF, PO, DOCX or plain text")
        query = {
            "memory": st.multiselect(
                "Memories, by priority. What you confirm goes into the first.",
                memories,
                accept_new_options=True,
                placeholder="Choose one, or type a name for a new one",
            ),
            "glossary": st.multiselect("Glossaries", glossaries, placeholder="None"),
        }
        with st.container(horizontal=True):
            languages = language_inputs("document")
        caption("The languages are needed only if the file does not name them.")
        if st.button("Analyse", type="primary", disabled=not (file and query["memory"])) and file:
            file.seek(0)
            with st.spinner("Reading the document…"):
                added = backend.send(
                    Document, "POST", "/documents", {"filename": file.name, **query, **languages}, file
                )
            st.query_params["document"] = str(added.id)
            st.rerun()


def choose(documents: Sequence[Document]) -> Document:
    """The address holds the choice, so that a reload or a link from the editor finds it."""
    by_id = {str(document.id): document for document in documents}
    asked = st.query_params.get("document", "")
    st.session_state["document"] = asked if asked in by_id else next(iter(by_id))
    chosen = st.selectbox(
        "Document",
        by_id,
        format_func=lambda number: by_id[number].title,
        label_visibility="collapsed",
        key="document",
        on_change=lambda: st.query_params.update(document=st.session_state["document"]),
    )
    st.query_params["document"] = chosen
    return by_id[chosen]


def analysed(document: Document, floor: int) -> Analysis | None:
    """It is kept while the user stays on this page, so that a change of weights needs no look-ups."""
    scope = (document.id, document.memories, floor, st.session_state["visit"])
    if st.session_state.get("analysis", (None,))[0] != scope:
        backend, path = Client(), f"/documents/{document.id}/analysis"
        begun = Task(
            "Analysing", lambda progress: backend.follow(Analysis, path, {}, {"min": floor}, progress)
        )
        st.session_state["analysis"] = (scope, begun)
    task: Task[Analysis] = st.session_state["analysis"][1]
    if not task.finished:
        task.show_progress()
        return None
    with refusals():
        return task.result()
    del st.session_state["analysis"]
    st.button("Try again")
    return None


def choose_weights(bands: Sequence[Band]) -> dict[str, float]:
    with st.popover("Weights"):
        caption("The percentage of the full word rate that each band is paid.")
        with st.container(horizontal=True, width=440):
            return {
                band.band: st.number_input(
                    NAMES.get(band.band, band.band),
                    0.0,
                    100.0,
                    band.weight,
                    5.0,
                    "%g",
                    key=f"weight-{band.band}",
                    bind="query-params",
                    persist_state="session",
                    width=130,
                )
                for band in bands
            }


def report(document: Document, analysis: Analysis, weights: dict[str, float]) -> None:
    weighted = {band.band: band.words * weights[band.band] / 100 for band in analysis.bands}
    rows = (
        [
            NAMES.get(band.band, band.band),
            f"{band.segments:,}",
            f"{band.words:,}",
            quiet(f"{weights[band.band]:g}%"),
            f"{weighted[band.band]:,.2f}",
        ]
        for band in analysis.bands
    )
    total = ["Total", f"{analysis.segments:,}", f"{analysis.words:,}", "", f"{sum(weighted.values()):,.2f}"]
    columns = ("Segments", "Words", "Weight", "Weighted words")
    show(table({"Band": "wide", **dict.fromkeys(columns, "number")}, rows, total))
    locked = analysis.locked
    left_out = (
        f" Left out: {counted(locked.segments, 'locked segment')}, with {counted(locked.words, 'word')}."
    )
    caption(f"Against {', '.join(document.memories)}.{left_out if locked.segments else ''}")


def page(document: Document) -> None:
    left, right = st.columns(2)
    with left, card("analysis"):
        top = row()
        with top:
            heading("By match band")
        floor = st.slider(
            "A match counts from",
            50,
            100,
            format="%d%%",
            key="floor",
            bind="query-params",
            persist_state="session",
        )
        if analysis := analysed(document, floor):
            backend, path = Client(), f"/documents/{document.id}/analysis/csv"
            with top:
                weights = choose_weights(analysis.bands)
                st.download_button(
                    "CSV",
                    lambda: backend.download("POST", path, body={"min": floor, "weights": weights}),
                    f"{PurePath(document.name).stem}-analysis.csv",
                    "text/csv",
                    on_click="ignore",
                )
            report(document, analysis, weights)
    with right:
        with card("pretranslation"):
            pretranslation(document)
        if analysis:
            with card("bands"):
                words = {band.band.replace("repetitions", "repeated"): band.words for band in analysis.bands}
                charts.bars("Words by band", {"Words": words}, "Band")


title("Analysis", "How much of a document your memories cover, and what to quote for it.")
documents = Client().get(Documents, "/documents").documents
if documents:
    with row():
        document = choose(documents)
        uploading = st.button("Upload a document")
        st.page_link("editor.py", label="Open in the editor", query_params={"document": str(document.id)})
    page(document)
else:
    with card("nothing"):
        empty("No document yet", "Upload one to count its words by match band, and to pre-translate it.")
        with st.container(horizontal_alignment="center"):
            uploading = st.button("Upload a document", type="primary")
if uploading:
    upload()
