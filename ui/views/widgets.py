"""What every page is made of. Each of these shows the words that it is given as text."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Generic, Literal, TypeVar

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from backend.schemas import Segment
from ui.client import BackendError, Progress
from ui.markers import MarkerError
from ui.views.uploads import upload_is_open

# Pieces of HTML in which users' text is only ever text.
# Streamlit reads Markdown in labels, captions, alerts and tables, where an image would be a request to
# another host. So those get only our own words, and all else comes through here: `Markup` escapes what is put
# in it.


Tone = Literal["good", "close", "warning", "error", "plain"]


def joined(pieces: Iterable[str], separator: str = "") -> Markup:
    return Markup(separator).join(pieces)


def text(words: str) -> Markup:
    """A user's text, which keeps its spaces and line breaks, and its direction to itself."""
    # st.html would take the indentation out of a text of several lines.
    return Markup('<bdi class="text">{}</bdi>').format(joined(words.split("\n"), "&#10;"))


def quiet(words: str) -> Markup:
    return Markup('<span class="quiet">{}</span>').format(words)


def lines(*pieces: str | None) -> Markup:
    return joined(Markup("<div>{}</div>").format(piece) for piece in pieces if piece)


def badge(words: str, tone: Tone = "plain") -> Markup:
    return Markup('<span class="badge {}">{}</span>').format(tone, words)


def segment(value: Segment) -> Markup:
    """A segment whose codes are chips, as in the editor."""
    chip = Markup('<span class="chip" data-kind="{0.kind}" data-label="{0.id}" title="{0.native}"></span>')
    parts = joined(part if isinstance(part, str) else chip.format(part) for part in value.parts)
    return Markup('<div class="text" dir="auto">{}</div>').format(joined(parts.split("\n"), "&#10;"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def local_time(moment: datetime | None) -> str:
    """A date and time in the browser's time zone."""
    if moment is None:
        return ""
    try:
        shown = moment.astimezone(UTC) - timedelta(minutes=st.context.timezone_offset or 0)
    except OverflowError:  # Some tools date their units in the year 1.
        return ""
    return f"{shown.day} {shown:%b %Y, %H:%M}"


# Elements that are put on the page.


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


def search_box(name: str, placeholder: str) -> str:
    """The search box of the memory or glossary of this name. Returns what is typed in it."""
    return st.text_input(
        "Search", placeholder=placeholder, label_visibility="collapsed", type="search", key=f"search-{name}"
    )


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
    """Ask in a dialog before `act`, which returns what to say then. `question` and `verb` are Markdown."""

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


# A long call to the backend, which goes on while the user clicks elsewhere or visits another page.


T = TypeVar("T")

_REFRESH_SECONDS = 0.5


class Task(Generic[T]):
    """Runs `work` on a thread. Keep it in the session's state. Unless `measured`, it has no bar."""

    def __init__(self, label: str, work: Callable[[Progress], T], measured: bool = True) -> None:
        self._label, self._share, self._measured = label, 0.0, measured
        self._future: Future[T] = Future()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()
        wait([self._future], _REFRESH_SECONDS)  # A quick one needs no bar.

    @property
    def finished(self) -> bool:
        return self._future.done()

    def result(self) -> T:
        """What the work returned. Raises what it raised."""
        return self._future.result()

    def show_progress(self) -> None:
        """Shows a bar, and runs the page again at its end, unless that would disturb an upload."""

        @st.fragment(run_every=_REFRESH_SECONDS)
        def bar() -> None:
            if (finished := self.finished) and not upload_is_open():
                st.rerun()
            share = 1.0 if finished else self._share
            if self._measured:
                st.progress(share, f"{self._label}… {share:.0%}")
            else:
                notice(f"{self._label}… You can leave this page: the work goes on.", "plain")

        bar()

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self._future.set_result(work(self._advance))
        except Exception as error:
            self._future.set_exception(error)

    def _advance(self, done: int, total: int) -> None:
        self._share = min(0.99, done / total) if total else 0.0  # The last of it is still to be saved.
