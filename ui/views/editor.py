"""The editor's page. All of its state is in the browser, so typing never reruns this script."""

import os
from pathlib import Path

import streamlit as st

STYLES = Path(__file__).parents[1] / "editor" / "styles"

# Streamlit runs inline code from a blob, against which only an absolute URL can be imported.
LOADER = """
export default async function (component) {
  const { mount } = await import(new URL("/editor/main.js", location.href));
  return mount(component.parentElement, component.data);
}
"""

editor = st.components.v2.component(
    "retouche_editor",
    js=LOADER,
    # By name, which puts base.css before the sheets that build on it.
    css="\n".join(sheet.read_text("utf-8") for sheet in sorted(STYLES.glob("*.css"))),
    # In a shadow root, browsers disagree about the caret, and Streamlit takes typed letters for its hotkeys.
    isolate_styles=False,
)
editor(key="editor", data={"opening": os.environ.get("RETOUCHE_OPENING")})
