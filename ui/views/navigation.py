"""The script that Streamlit runs: the bar at the top, and under it the page that is asked for."""

from contextlib import suppress
from pathlib import Path
from time import monotonic

import streamlit as st

from ui.auth import SIGN_IN
from ui.client import BackendError, Client, OfflineError
from ui.views.identity import show_signed_in
from ui.views.uploads import keep_upload_addresses
from ui.views.widgets import card, empty, notice

VIEWS = Path(__file__).parent
ICON = str(VIEWS.parent / "editor" / "icon.svg")
RETRY_SECONDS = 2
# Dialogs lie outside the element that has the theme's colour scheme. This runs at each change of theme.
SHARE_SCHEME = """
export default function () {
  document.body.style.colorScheme = getComputedStyle(document.querySelector(".stApp")).colorScheme;
}
"""


@st.fragment(run_every=RETRY_SECONDS)
def wait_for_backend(since: float) -> None:
    if monotonic() > since + 1:  # Not at once, or a page that fails by itself would spin.
        try:
            Client().call("GET", "/me")
        except OfflineError:
            return
        except BackendError:
            pass  # It answers, and the page will show what it says.
        st.rerun()


keep_upload_addresses()
# The pages have no icons: Streamlit would fetch each one from Google, to show in the browser's tab.
editor = st.Page(VIEWS / "editor.py", title="Editor", default=True)
others = [
    st.Page(VIEWS / f"{name}.py", title=name.title())
    for name in ("memories", "glossaries", "analysis", "models", "evaluation", "savings")
]
page = st.navigation([editor, *others], position="top")
st.set_page_config(
    page_title=f"{page.title} · Retouche",
    page_icon=ICON,
    layout="wide",
    # With an item in it, the menu is shown, and offers the light and the dark theme too.
    menu_items={"About": "Retouche repairs fuzzy matches from a translation memory."},
)
st.logo(ICON)
st.html(VIEWS / "bar.css")
# `visit` changes whenever the user comes to a page, which then knows that what it kept may be old.
if st.session_state.get("visit", (None,))[0] != page.url_path:
    st.session_state["visit"] = (page.url_path, monotonic())
# The editor has its own way to be offline, and must be shown all the same.
with st.container(key="bar"), suppress(BackendError):
    if page.url_path != editor.url_path:
        st.html(VIEWS / "pages.css")
        st.components.v2.component("retouche_scheme", js=SHARE_SCHEME)(key="scheme")
    show_signed_in()
try:
    page.run()
except OfflineError:
    with card("nothing"):
        empty(
            "The backend is offline",
            "Nothing that was saved is lost, and this page comes back by itself. If it does not, start "
            "Retouche again, or ask whoever runs the server.",
        )
    wait_for_backend(monotonic())
except BackendError as error:
    notice(str(error), "error")
    if error.code == "unauthorised":
        st.html(f'<a href="{SIGN_IN}">Sign in</a>')
    else:
        st.button("Try again")
