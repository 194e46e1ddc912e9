"""What every page is made of. Each of these shows the words that it is given as text."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from ui.client import BackendError
from ui.markers import MarkerError
from ui.views.markup import Tone, joined, text


def show(html: Markup) -> None:
    st.html(Markup('<div class="page">{}</div>').format(html))


def title(name: str, purpose: str) -> None:
    show(Markup('<header><h1>{}</h1><p class="quiet">{}</p></header>').format(name, purpose))


def heading(name: str, *beside: str) -> None:
    show(Markup("<header><h2>{}</h2>{}</header>").format(text(name), joined(beside)))


def caption(words: str) -> None:
    show(Markup('<p class="quiet">{}</p>').format(text(words)))


def notice(message: str, tone: Tone) -> None:
    role = "alert" if tone == "error" else "status"
    show(Markup('<p class="notice {}" role="{}">{}</p>').format(tone, role, text(message)))


def empty(headline: str, advice: str) -> None:
    show(Markup('<div class="empty"><h3>{}</h3><p class="quiet">{}</p></div>').format(headline, text(advice)))


def figures(values: Mapping[str, int | str]) -> None:
    figure = Markup("<div><dt>{}</dt><dd>{}</dd></div>")
    each = (figure.format(name, f"{n:,}" if isinstance(n, int) else n) for name, n in values.items())
    show(Markup('<dl class="figures">{}</dl>').format(joined(each)))


def card(name: str) -> DeltaGenerator:
    return st.container(key=f"card-{name}")


def row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center")


@contextmanager
def refusals() -> Iterator[None]:
    """Says in place why what it encloses was refused, and leaves what the user has typed."""
    try:
        yield
    except (BackendError, MarkerError) as error:
        notice(str(error), "error")


def done(message: str, undo: Callable[[], object] | None = None) -> None:
    """Closes any dialog, reads the page's data again, and has `outcome` say what was done."""
    st.session_state["outcome"] = (message, "good", undo)
    st.rerun()


def outcome() -> None:
    def take_back() -> None:
        try:
            undo()
            st.session_state["outcome"] = ("That is undone.", "good", None)
        except BackendError as error:
            st.session_state["outcome"] = (str(error), "error", undo)

    message, tone, undo = st.session_state.pop("outcome", ("", "", None))
    # The container is always there, or what follows would move and lose its state.
    with row():
        if message:
            notice(message, tone)
        if undo:
            st.button("Undo", on_click=take_back)


def confirm(question: str, consequence: str, verb: str, act: Callable[[], str]) -> None:
    """`question` and `verb` are read as Markdown. `act` returns what to say when it is done."""

    @st.dialog(question)
    def ask() -> None:
        show(Markup("<p>{}</p>").format(text(consequence)))
        with st.container(horizontal=True, horizontal_alignment="right"):
            if st.button("Cancel"):
                st.rerun()
            agreed = st.button(verb, type="primary")
        if agreed:
            with refusals(), st.spinner("Working…"):
                done(act())

    ask()


def language_inputs(key: str, given: Mapping[str, str] | None = None) -> dict[str, str]:
    sides = (("from", "Source language", "such as en"), ("to", "Target language", "such as fr-CA"))
    return {
        side: st.text_input(
            label, (given or {}).get(side, ""), placeholder=example, key=f"{key}-{side}"
        ).strip()
        for side, label, example in sides
    }
