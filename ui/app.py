"""`streamlit run ui/app.py`: the pages, the editor's modules and a relay to the backend, on one port."""

import gc
import mimetypes
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from ui.auth import Guard, sign_in_routes
from ui.client import upstream
from ui.proxy import Relay
from ui.sessions import Sessions

HERE = Path(__file__).parent

# The Windows registry can say that .js is text/plain, and browsers refuse to run such a module.
mimetypes.add_type("text/javascript", ".js")

relay = Relay(upstream())
sessions = Sessions(relay)
app = st.App(
    HERE / "views" / "navigation.py",
    routes=[
        *relay.routes(),
        *sign_in_routes(relay, sessions),
        Mount("/editor", StaticFiles(directory=HERE / "editor")),
    ],
    middleware=[Middleware(Guard, relay=relay, sessions=sessions)],
    lifespan=relay.lifespan,
)
# Streamlit collects garbage after each click, and the relay waits meanwhile. This keeps that short.
gc.freeze()
