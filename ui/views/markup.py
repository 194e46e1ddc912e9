"""Pieces of HTML in which users' text is only ever text.

Streamlit reads Markdown in labels, captions, alerts and tables, where an image would be a request to another
host. So those get only our own words, and all else comes through here: `Markup` escapes what is put in it.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Literal

import streamlit as st
from markupsafe import Markup

from ui.answers import Segment
from ui.markers import parts_of

Tone = Literal["good", "close", "warning", "error", "plain"]


def joined(pieces: Iterable[str], separator: str = "") -> Markup:
    return Markup(separator).join(pieces)


def text(words: str) -> Markup:
    """Keeps its spaces and line breaks, and its direction to itself."""
    # st.html would take the indentation out of a text of several lines.
    return Markup('<bdi class="text">{}</bdi>').format(joined(words.split("\n"), "&#10;"))


def quiet(words: str) -> Markup:
    return Markup('<span class="quiet">{}</span>').format(words)


def lines(*pieces: str | None) -> Markup:
    return joined(Markup("<div>{}</div>").format(piece) for piece in pieces if piece)


def badge(words: str, tone: Tone = "plain") -> Markup:
    return Markup('<span class="badge {}">{}</span>').format(tone, words)


def segment(value: Segment) -> Markup:
    """Its codes are chips, as in the editor."""
    chip = Markup('<span class="chip" data-kind="{0.kind}" data-label="{0.code}" title="{0.native}"></span>')
    parts = joined(part if isinstance(part, str) else chip.format(part) for part in parts_of(value))
    return Markup('<div class="text" dir="auto">{}</div>').format(joined(parts.split("\n"), "&#10;"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def local_time(moment: datetime | None) -> str:
    """In the browser's time zone."""
    if moment is None:
        return ""
    try:
        shown = moment.astimezone(UTC) - timedelta(minutes=st.context.timezone_offset or 0)
    except OverflowError:  # Some tools date their units in the year 1.
        return ""
    return f"{shown.day} {shown:%b %Y, %H:%M}"
