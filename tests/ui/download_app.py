"""The product's guard before a page with Streamlit's own download buttons, which serve from `/media/`."""

import streamlit as st
from starlette.middleware import Middleware

from ui.auth import Guard, sign_in_routes
from ui.proxy import Relay
from ui.sessions import Sessions
from ui.upstream import open_upstream

relay = Relay(open_upstream())
sessions = Sessions(relay)
app = st.App(
    "download_page.py",
    routes=[*relay.routes(), *sign_in_routes(relay, sessions)],
    middleware=[Middleware(Guard, relay=relay, sessions=sessions)],
)
