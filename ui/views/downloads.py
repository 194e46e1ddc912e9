"""Saving a file that a page has made from what it shows."""

from uuid import uuid4

import streamlit as st

_SAVE = """
export default function ({ data }) {
  if (!data || window.lastSaved === data.press) return;
  window.lastSaved = data.press;
  const href = URL.createObjectURL(new Blob([data.content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: data.name }).click();
  URL.revokeObjectURL(href);
}
"""
_component = st.components.v2.component("retouche_download", js=_SAVE)


def download(label: str, name: str, content: str) -> None:
    """A button that saves `content` as it is in the run that the press starts.

    Streamlit's own button saves that of the run before, which lacks what was typed without Enter, and serves
    it from an address that is not tied to the session.
    """
    file = {"press": uuid4().hex, "name": name, "content": content} if st.button(label) else None
    _component(data=file, key=f"download-{label}", width="content")
