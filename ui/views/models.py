"""The models page: what serves each pair."""

import streamlit as st
from pydantic import BaseModel

from ui.client import Client


class Served(BaseModel):
    model: str | None
    message: str


class ServedPairs(BaseModel):
    models: list[Served]


st.title("Models")
for served in Client().get(ServedPairs, "/models").models:
    st.text(served.model or served.message)
