"""The evaluation page: whether repair helps on one of the user's memories."""

from collections.abc import Mapping

import streamlit as st

from backend.schemas import Evaluation, LanguagePair, Memory, MemoryList, ReportTable
from ui.client import Client
from ui.views import charts
from ui.views.downloads import download
from ui.views.table import Column, table
from ui.views.widgets import (
    Task,
    Tone,
    caption,
    card,
    empty,
    figures,
    heading,
    notice,
    quiet,
    refusals,
    row,
    show,
    text,
    title,
)

PERIODS = {"The whole memory": None, "Each year": "year", "Each quarter": "quarter", "Each month": "month"}
TONES: Mapping[str, Tone] = {"better": "good", "worse": "error"}
SLICES = {"forward": "from the source", "reverse": "from the target", "third": "from a third language"}
CHARTS = {"band": "Band", "period": "Period", "direction": "Direction"}


def label(system: str) -> str:
    return "Raw match" if system == "copy" else "No match" if system.endswith("no match") else "Repair"


def controls(choices: Mapping[str, tuple[Memory, LanguagePair]], busy: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        memory, pair = choices[st.selectbox("Memory", choices, key="evaluated", persist_state="session")]
        period = PERIODS[st.selectbox("Test on", PERIODS, width=200, key="period", persist_state="session")]
        usual = "100 a period" if period else "up to 300 with a match"
        sample = st.number_input(
            "Units", 1, 1000, None, placeholder=usual, width=230, key="sample", persist_state="session"
        )
        scratch = st.checkbox("Also with no match", key="scratch", persist_state="session")
        if st.button("Evaluate", type="primary", disabled=busy):
            backend = Client()
            body = {"memory": memory.name, "sample": sample, "period": period, "without_match": scratch}
            body |= pair.languages
            st.session_state["evaluation"] = Task(
                "Evaluating", lambda progress: backend.follow(Evaluation, "/evaluations", {}, body, progress)
            )
            st.rerun()


def conclusion(report: Evaluation) -> None:
    with row():
        heading(report.title)
        download("HTML", "evaluation.html", report.html)
        download("JSON", "evaluation.json", report.model_dump_json(exclude={"html"}, indent=1))
    notice(" ".join(report.findings), TONES.get(report.verdict, "plain"))
    for warning in report.warnings:
        notice(warning, "warning")
    whole = {label(score["system"]): score for score in report.scores if score["slice"] == "all"}
    if repair := whole.get("Repair"):
        figures(
            {
                "Segments": repair["segments"],
                "BLEU of the raw match": f"{whole['Raw match']['bleu']:.1f}",
                "BLEU of the repair": f"{repair['bleu']:.1f}",
                "Clearly better": f"{repair.get('better', 0):.0f}%",
                "Clearly worse": f"{repair.get('worse', 0):.0f}%",
            }
        )


def plots(report: Evaluation) -> None:
    drawn: dict[str, dict[str, dict[str, float]]] = {}
    for score in report.scores:
        key, _, value = score["slice"].partition("=")
        if key in CHARTS:
            name = label(score["system"])
            drawn.setdefault(key, {}).setdefault(name, {})[SLICES.get(value, value)] = score["bleu"]
    for column, (key, series) in zip(st.columns(len(drawn)), drawn.items(), strict=True):
        with column, card(f"by-{key}"):
            charts.bars(f"BLEU by {key}", series, CHARTS[key])


def scores(found: ReportTable) -> None:
    columns: dict[str, Column] = {
        name: "narrow" if at < found.labels else "number" for at, name in enumerate(found.columns)
    }
    heading(found.title, quiet(found.note))
    rows = ([*map(text, one[: found.labels]), *one[found.labels :]] for one in found.rows)
    show(table(columns, rows))


def page(choices: Mapping[str, tuple[Memory, LanguagePair]]) -> None:
    task: Task[Evaluation] | None = st.session_state.get("evaluation")
    report = None
    with card("controls"):
        controls(choices, busy=task is not None and not task.finished)
        if task is None:
            caption(
                "Each unit's best match in the rest of the memory is repaired, and the repair is compared "
                "with your translation. The memory does not change."
            )
        elif not task.finished:
            task.show_progress()
        else:
            with refusals():
                report = task.result()
    if report:
        with card("conclusion"):
            conclusion(report)
    if report and report.scores:
        plots(report)
        with card("scores"):
            for found in report.tables:
                scores(found)
            with st.expander("Method"):
                caption("\n".join(report.method))


title("Evaluation", "Whether repair helps on your own text.")
memories = Client().get(MemoryList, "/memories").memories
choices = {f"{memory.name} ({pair.label})": (memory, pair) for memory in memories for pair in memory.pairs}
for memory, held in [*choices.values()]:
    pair = LanguagePair(source_language=held.target_language, target_language=held.source_language)
    if pair not in memory.pairs:
        choices[f"{memory.name} ({pair.label}, reversed)"] = memory, pair
if choices:
    page(choices)
else:
    with card("nothing"):
        empty("No memory to evaluate", "Import one under Memories. A few hundred units are enough.")
