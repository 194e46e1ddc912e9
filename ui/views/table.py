"""Tables whose cells wrap, hold chips and buttons, and are text; and paging through a long list."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import streamlit as st
from markupsafe import Markup

from ui.views.widgets import joined, quiet, show

PAGE_ROWS = 25

#: `wide` columns share the width that the others leave.
Column = Literal["wide", "narrow", "number", "actions"]

# A Streamlit button for each row would make a page of 25 rows take seconds.
_CLICKABLE = """
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".page");
  if (root.shown !== data.html) root.innerHTML = root.shown = data.html;
  root.onclick = ({ target }) => {
    const button = target.closest("button");
    if (button) setTriggerValue("pressed", button.value);
  };
}
"""
_component = st.components.v2.component(
    "retouche_clickable", html='<div class="page"></div>', js=_CLICKABLE, isolate_styles=False
)


def clickable(html: Markup, key: str, enabled: bool = True) -> str | None:
    """Shows the HTML, and returns the value of the button in it that has just been pressed."""
    if not enabled:
        show(Markup("<fieldset disabled>{}</fieldset>").format(html))
        return None
    pressed: str | None = _component(
        data={"html": str(html)}, key=key, on_pressed_change=lambda: None
    ).pressed
    return pressed


def button(label: str, value: object) -> Markup:
    return Markup('<button value="{}">{}</button>').format(value, label)


def table(columns: Mapping[str, Column], rows: Iterable[Sequence[str]], total: Sequence[str] = ()) -> Markup:
    def line(tag: str, cells: Iterable[str]) -> Markup:
        cell = Markup('<{0} class="{1}">{2}</{0}>')
        each = (
            cell.format(tag, kind, content) for kind, content in zip(columns.values(), cells, strict=True)
        )
        return Markup("<tr>{}</tr>").format(joined(each))

    return Markup("<table><thead>{}</thead><tbody>{}</tbody><tfoot>{}</tfoot></table>").format(
        line("th", columns), joined(line("td", cells) for cells in rows), line("td", total) if total else ""
    )


class Pager:
    """Remembers where each page so far began. Another `scope`, such as a new search, starts again."""

    def __init__(self, key: str, scope: object) -> None:
        if st.session_state.get(key, (None,))[0] != scope:
            st.session_state[key] = (scope, [None])
        self._key = key
        self._starts: list[int | None] = st.session_state[key][1]

    @property
    def start(self) -> int | None:
        return self._starts[-1]

    def back_if_empty(self, rows: Sequence[object]) -> None:
        """The last rows of the last page may have been deleted."""
        if not rows and len(self._starts) > 1:
            self._starts.pop()
            st.rerun()

    def controls(self, following: int | None) -> None:
        starts, key = self._starts, self._key
        if following is None and len(starts) == 1:
            return
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            st.button("Previous", key=f"{key}-previous", disabled=len(starts) == 1, on_click=self._back)
            with st.container(width="content"):
                show(quiet(f"Page {len(starts)}"))
            st.button(
                "Next", key=f"{key}-next", disabled=following is None, on_click=self._on, args=(following,)
            )

    # A double click arrives twice, before the button has been disabled.
    def _back(self) -> None:
        if len(self._starts) > 1:
            self._starts.pop()

    def _on(self, following: int) -> None:
        if following != self.start:
            self._starts.append(following)
