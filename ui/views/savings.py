"""The savings page: whether repairs have left less to edit than raw matches would have."""

from collections.abc import Mapping

import streamlit as st

from backend.schemas import DocumentList, MemoryList, Saving, Savings
from ui.client import Client
from ui.views import charts
from ui.views.table import table
from ui.views.widgets import Tone, caption, card, empty, figures, notice, row, show, title

TONES: dict[str, Tone] = {"helped": "good", "did_not_help": "warning", "too_few": "plain"}
PER_SEGMENT = "Characters edited per segment"


def choose_scope(backend: Client) -> dict[str, object]:
    memories = [memory.name for memory in backend.get(MemoryList, "/memories").memories]
    documents = {one.title: one.id for one in backend.get(DocumentList, "/documents").documents}
    with row():
        memory = st.selectbox(
            "Memory", memories, None, placeholder="All memories", label_visibility="collapsed"
        )
        chosen = st.selectbox(
            "Document", documents, None, placeholder="All documents", label_visibility="collapsed"
        )
    return {"memory": memory, "document": documents.get(chosen or "")}


def saved(saving: Saving) -> str:
    """The editing saved, as a share of what the raw matches needed."""
    if not saving.match_distance:
        return "none"
    return f"{1 - saving.repair_distance / saving.match_distance:.0%}".replace("-", "−")


def per_segment(savings: Mapping[str, Saving]) -> charts.Series:
    return {
        "From the repair": {at: one.repair_distance / one.segments for at, one in savings.items()},
        "From the raw match": {at: one.match_distance / one.segments for at, one in savings.items()},
    }


def report(savings: Savings) -> None:
    with card("verdict"):
        notice(savings.message, TONES[savings.verdict])
        if savings.verdict == "did_not_help":
            caption("Train the model on your memory under Models, or work from the raw match in the editor.")
        figures(
            {
                "Repairs confirmed": savings.segments,
                "Accepted unchanged": savings.accepted,
                "Distance from the repairs": savings.repair_distance,
                "Distance from the raw matches": savings.match_distance,
                "Editing saved": saved(savings),
            }
        )
    left, right = st.columns(2)
    with left, card("bands"):
        charts.bars(f"{PER_SEGMENT}, by band", per_segment({one.band: one for one in savings.bands}), "Band")
    with right, card("days"):
        charts.by_day(f"{PER_SEGMENT}, over time", per_segment({str(one.day): one for one in savings.days}))
    with card("table"):
        counts = {
            "Segments": "segments",
            "Accepted unchanged": "accepted",
            "Repair closer": "closer",
            "Raw match closer": "further",
            "From the repair": "repair_distance",
            "From the raw match": "match_distance",
        }
        rows = (
            [one.band, *(f"{getattr(one, field):,}" for field in counts.values()), saved(one)]
            for one in savings.bands
        )
        show(table({"Band": "wide", **dict.fromkeys([*counts, "Saved"], "number")}, rows))
        caption(
            "Distance is the number of characters to insert, delete or replace to reach what you confirmed."
        )


title("Savings", "How far what you confirmed was from the repair, and from the raw match.")
backend = Client()
savings = backend.get(Savings, "/savings", choose_scope(backend))
if savings.segments:
    report(savings)
else:
    with card("nothing"):
        empty("Nothing to measure yet", "Confirm some segments that were offered a repair, and come back.")
        with st.container(horizontal_alignment="center"):
            st.page_link("editor.py", label="Open the editor")
