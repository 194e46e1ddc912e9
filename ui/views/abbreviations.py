"""The tab of a memory's abbreviations."""

import re

import streamlit as st

from backend.schemas import Abbreviation, Abbreviations, Memory
from ui.client import Client
from ui.views.table import button, clickable, table
from ui.views.widgets import caption, done, empty, quiet, refusals, text

_PATH = "/abbreviations"


def abbreviations(memory: Memory, writable: bool) -> None:
    caption(
        "No sentence ends after these, in the Word and text files that anyone opens with this memory from "
        "now on. Common ones, such as “approx.” and “z. B.”, are known already."
    )
    if writable:
        _form(memory)
    found = Client().get(Abbreviations, _PATH, {"memory": memory.name}).abbreviations
    if not found:
        empty("No abbreviations of its own", "Add one if a sentence is cut in two after it.")
        return
    by_key = {f"{each.language} {each.text}": each for each in found}
    rows = ([text(each.text), quiet(each.language), button("Remove", key)] for key, each in by_key.items())
    html = table({"Abbreviation": "wide", "Language": "narrow", "": "actions"}, rows)
    if chosen := by_key.get(clickable(html, "abbreviations", writable) or ""):
        _remove(memory, chosen)


def _form(memory: Memory) -> None:
    # The targets come too, as a memory also serves its pairs in reverse.
    languages = dict.fromkeys(pair.languages[side] for side in ("from", "to") for pair in memory.pairs)
    with st.form("abbreviation", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input("Abbreviations, with commas between them", placeholder="hydr., op. cit.")
        language = st.selectbox("Language", languages, width=140)
        adding = st.form_submit_button("Add", type="primary")
    if adding and (texts := [each for each in re.split("[,;]", typed) if each.strip()]):
        with refusals():
            _add(memory, language, texts)
            done("Added. Documents that are open already keep their rows.")


def _add(memory: Memory, language: str | None, texts: list[str]) -> None:
    Client().call("POST", _PATH, body={"memory": memory.name, "language": language, "texts": texts})


def _remove(memory: Memory, chosen: Abbreviation) -> None:
    with refusals():
        Client().call("DELETE", _PATH, {"memory": memory.name, **chosen.to_json()})
        done(f"“{chosen.text}” is removed.", lambda: _add(memory, chosen.language, [chosen.text]))
