import streamlit as st

if typed := st.query_params.get("typed"):
    st.text(typed)
else:
    st.download_button("Ready", "acme's report", on_click="ignore")
    st.download_button("Deferred", lambda: "acme's quote", on_click="ignore")
