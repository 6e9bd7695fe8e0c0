import streamlit as st

from app.components.session import current_caller

caller = current_caller()
st.title("My account")
