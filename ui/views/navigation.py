"""The script that Streamlit runs: the bar at the top, and under it the page that is asked for."""

from pathlib import Path

import streamlit as st

VIEWS = Path(__file__).parent
ICON = str(VIEWS.parent / "editor" / "icon.svg")

# The pages have no icons: Streamlit would fetch each one from Google, to show in the browser's tab.
pages = [
    st.Page(VIEWS / "editor.py", title="Editor", default=True),
    st.Page(VIEWS / "models.py", title="Models"),
]
page = st.navigation(pages, position="top")
st.set_page_config(
    page_title=f"{page.title} · Retouche",
    page_icon=ICON,
    layout="wide",
    # With an item in it, the menu is shown, and offers the light and the dark theme too.
    menu_items={"About": "Retouche repairs fuzzy matches from a translation memory."},
)
st.logo(ICON)
st.html(VIEWS / "bar.css")
page.run()
