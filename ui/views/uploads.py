"""Keeps Streamlit from losing a file that is chosen just as the page runs again."""

import streamlit as st
from streamlit.runtime import forward_msg_queue


def keep_upload_addresses() -> None:
    """Has the answer that tells the browser where to send a file outlast the start of a run.

    Each run begins by dropping the messages that are still unsent, save those of a few types. The browser
    asks for the address only once, and without it neither sends the file nor shows an error.
    """
    forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"file_urls_response"}


def open_upload() -> None:
    st.session_state["uploading"] = st.session_state["visit"]


def close_upload() -> None:
    st.session_state.pop("uploading", None)


def upload_is_open() -> bool:
    """Whether a dialog that takes a file is open.

    A run of the whole page can replace the dialog's file input, and a file chosen in the old one is lost.
    """
    return bool(st.session_state.get("uploading") == st.session_state["visit"])
