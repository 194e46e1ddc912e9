"""Who is signed in, and what their key may do. The backend enforces it; the pages only explain it."""

import streamlit as st
from markupsafe import Markup

from backend.schemas import Identity, ResourceKind
from ui.auth import SIGN_OUT
from ui.client import Client, session_headers

WATCH_SIGN_IN = """
export default async function () {
  (await import(new URL("/editor/server/sign_in.js", location.href))).watchSignIn();
}
"""


def identity() -> Identity:
    """The key's name and rights, asked once for each visit to a page."""
    visit = st.session_state["visit"]
    if st.session_state.get("identity", (None,))[0] != visit:
        st.session_state["identity"] = (visit, Client().get(Identity, "/me"))
    found: Identity = st.session_state["identity"][1]
    return found


def show_signed_in() -> None:
    if "authorization" in session_headers():
        st.components.v2.component("retouche_sign_in", js=WATCH_SIGN_IN)(key="sign_in")
    if name := identity().name:
        note = Markup('<p class="signed-in">Signed in as <bdi>{}</bdi> · <a href="{}">Sign out</a></p>')
        st.html(note.format(name, SIGN_OUT))


def writable_names(kind: ResourceKind) -> set[str]:
    """The memories or glossaries that the key has been granted to write to, and so also to create."""
    return {one.name for one in identity().grants if (one.holding, one.right) == (kind, "write")}
