"""The analysis page: what a document will cost, and its pre-translation."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from backend.schemas import (
    Analysis,
    AnalysisBand,
    Document,
    DocumentList,
    PretranslationSummary,
    Project,
    ProjectAnalysis,
    ProjectList,
)
from ui.client import Client
from ui.views import charts
from ui.views.downloads import download
from ui.views.identity import identity, writable_names
from ui.views.importing import GLOSSARY, MEMORY
from ui.views.table import table
from ui.views.uploads import close_upload, open_upload, upload_is_open
from ui.views.widgets import (
    Task,
    caption,
    card,
    counted,
    empty,
    figures,
    heading,
    language_inputs,
    notice,
    quiet,
    refusals,
    row,
    show,
    text,
    title,
)

Job = Document | Project


def _kind(job: Job) -> str:
    return "project" if isinstance(job, Project) else "document"


def _path(job: Job) -> str:
    return f"/{_kind(job)}s/{job.id}"


# Pre-translation.


def pretranslation(job: Job) -> None:
    key = f"pretranslation-{_path(job)}"
    task: Task[PretranslationSummary] | None = st.session_state.get(key)
    heading("Pre-translation", quiet("Only empty segments are filled. The memory does not grow."))
    floor = st.slider("Repair matches from", 50, 100, 75, format="%d%%")
    with row():
        machine = st.checkbox("Machine-translate the rest", width="stretch")
        busy = task is not None and not task.finished
        if st.button("Pre-translate", type="primary", disabled=busy):
            backend, path = Client(), f"{_path(job)}/pretranslate"
            body = {"min": floor, "machine": machine}
            st.session_state[key] = Task(
                "Pre-translating",
                lambda progress: backend.follow(PretranslationSummary, path, {}, body, progress),
            )
            st.rerun()
    if task and busy:
        task.show_progress()
    elif task:
        with refusals():
            _summary(task.result())


def _summary(summary: PretranslationSummary) -> None:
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


# Choosing a document, and its analysis.


PACKAGED = (".zip", ".gz", ".sdlppx", ".sdlrpx", ".mqxlz", ".xlz")
NAMES = {"101": "101 (in context)", "repetitions": "Repetitions", "new": "New"}


def offer_upload(kind: Literal["primary", "secondary"]) -> None:
    """Shows the button, if the key may write to a memory, which a document needs."""
    if (identity().admin or writable_names("memory")) and st.button("Upload a document", type=kind):
        open_upload()


@st.dialog("Upload a document", width="medium", on_dismiss=close_upload)
def upload() -> None:
    with refusals():
        memories = [memory.name for memory in MEMORY.read_all()]
        glossaries = [glossary.name for glossary in GLOSSARY.read_all()]
        file = st.file_uploader("A document, a zip of documents, or a Trados or memoQ package")
        query = {
            "memory": st.multiselect(
                "Memories, by priority. What you confirm goes into the first.",
                sorted({*memories, *writable_names("memory")}, key=str.casefold),
                accept_new_options=identity().admin,
                placeholder="Choose one" + ", or type a name for a new one" * identity().admin,
            ),
            "glossary": st.multiselect("Glossaries", glossaries, placeholder="None"),
        }
        with st.container(horizontal=True):
            options = language_inputs("document")
            options["encoding"] = st.text_input("Encoding", placeholder="found from the file").strip()
        caption("The languages are needed only if the file does not name them.")
        if st.button("Analyse", type="primary", disabled=not (file and query["memory"])) and file:
            file.seek(0)
            with st.spinner("Reading the document…"):
                asked = {"filename": file.name, **query, **options}
                added: Job = (
                    Client().send(Project, "POST", "/projects", asked, file)
                    if PurePath(file.name).suffix.lower() in PACKAGED
                    else Client().send(Document, "POST", "/documents", asked, file)
                )
            _address(added)
            close_upload()
            st.rerun()


def _address(job: Job) -> None:
    st.query_params.pop("document" if isinstance(job, Project) else "project", None)
    st.query_params[_kind(job)] = str(job.id)


def choose(jobs: Sequence[Job]) -> Job:
    """Shows the select box. The address holds the choice, for a reload or a link from the editor."""
    by_path = {_path(job): job for job in jobs}
    asked = (_path(job) for job in jobs if st.query_params.get(_kind(job)) == str(job.id))
    st.session_state["document"] = next(asked, next(iter(by_path)))
    chosen = st.selectbox(
        "Document",
        by_path,
        format_func=lambda path: by_path[path].title,
        label_visibility="collapsed",
        key="document",
        on_change=lambda: _address(by_path[st.session_state["document"]]),
    )
    _address(by_path[chosen])
    return by_path[chosen]


def analysed(job: Job, floor: int) -> Analysis | None:
    """The analysis, once it is ready. It is kept on this page, so that new weights need no look-ups."""
    scope = (_path(job), job.memories, floor, st.session_state["visit"])
    if st.session_state.get("analysis", (None,))[0] != scope:
        backend, path = Client(), f"{_path(job)}/analysis"
        shape = ProjectAnalysis if isinstance(job, Project) else Analysis
        begun = Task("Analysing", lambda progress: backend.follow(shape, path, {}, {"min": floor}, progress))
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


def choose_weights(bands: Sequence[AnalysisBand]) -> dict[str, float]:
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


def report(job: Job, analysis: Analysis, weights: dict[str, float], top: DeltaGenerator) -> None:
    """Shows the quote, and in `top` the button that saves the very same figures."""
    lines = [
        (one.band, one.segments, one.words, weights[one.band], round(one.words * weights[one.band] / 100, 2))
        for one in analysis.bands
    ]
    total = (analysis.segments, analysis.words, "", sum(line[-1] for line in lines))
    locked = analysis.locked
    saved: list[Sequence[str | float]] = [
        ("Band", "Segments", "Words", "Weight (%)", "Weighted words"),
        *lines,
        ("total", *total),
    ]
    if locked.segments:
        saved.append(("locked (not in the total)", locked.segments, locked.words, "", ""))
    with top:
        download("CSV", f"{PurePath(job.name).stem}-analysis.csv", _as_csv(saved))
    rows = (
        [NAMES.get(band, band), f"{segments:,}", f"{words:,}", quiet(f"{weight:g}%"), f"{weighted:,.2f}"]
        for band, segments, words, weight, weighted in lines
    )
    foot = ["Total", f"{analysis.segments:,}", f"{analysis.words:,}", "", f"{total[-1]:,.2f}"]
    columns = ("Segments", "Words", "Weight", "Weighted words")
    show(table({"Band": "wide", **dict.fromkeys(columns, "number")}, rows, foot))
    left_out = (
        f" Left out: {counted(locked.segments, 'locked segment')}, with {counted(locked.words, 'word')}."
    )
    caption(f"Against {', '.join(analysis.memories) or 'no memory'}.{left_out if locked.segments else ''}")


def by_file(analysis: ProjectAnalysis, weights: dict[str, float]) -> None:
    heading("By file", quiet("A text that an earlier file has is a repetition."))
    rows = (
        [
            text(file.name),
            f"{file.segments:,}",
            f"{file.words:,}",
            f"{sum(b.words * weights[b.band] for b in file.bands) / 100:,.2f}",
        ]
        for file in analysis.files
    )
    show(table({"File": "wide", **dict.fromkeys(("Segments", "Words", "Weighted words"), "number")}, rows))
    for passed in analysis.passed_over[:20]:
        caption(f"Not counted: {passed.name}. {passed.reason}")


def _as_csv(rows: Iterable[Sequence[str | float]]) -> str:
    """The rows as CSV. No cell holds a user's text, so a spreadsheet can take none for a formula."""
    file = io.StringIO()
    csv.writer(file).writerows([c if isinstance(c, str) else f"{c:.12g}" for c in cells] for cells in rows)
    return file.getvalue()


def page(job: Job) -> None:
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
        if analysis := analysed(job, floor):
            for note in analysis.notes:
                notice(note, "warning")
            with top:
                weights = choose_weights(analysis.bands)
            report(job, analysis, weights, top)
    with right:
        if job.writable:
            with card("pretranslation"):
                pretranslation(job)
        if isinstance(analysis, ProjectAnalysis):
            with card("files"):
                by_file(analysis, weights)
        if analysis:
            with card("bands"):
                words = {band.band.replace("repetitions", "repeated"): band.words for band in analysis.bands}
                charts.bars("Words by band", {"Words": words}, "Band")


title("Analysis", "How much of a document your memories cover, and what to quote for it.")
documents = Client().get(DocumentList, "/documents").documents
if documents:
    with row():
        job = choose([*documents, *Client().get(ProjectList, "/projects").projects])
        offer_upload("secondary")
        document = job.documents[0] if isinstance(job, Project) else job
        st.page_link("editor.py", label="Open in the editor", query_params={"document": str(document.id)})
    page(job)
else:
    with card("nothing"):
        empty("No document yet", "A document's words are counted here by match band, to quote for it.")
        with st.container(horizontal_alignment="center"):
            offer_upload("primary")
if upload_is_open():
    upload()
