"""What stands around every page: the logo, who is signed in, and the label on simulated data."""

from importlib.resources import files

import streamlit as st

from app.components.session import sign_out_button
from app.components.text import literal
from app.web.site import Visit

LOGO = files("app.web").joinpath("templates/logo.svg").read_text(encoding="utf-8")
_STYLE = f"<style>{files('app.components').joinpath('frame.css').read_text(encoding='utf-8')}</style>"
_SCRIPT = files("app.components").joinpath("frame.html").read_text(encoding="utf-8")


def show_frame(visit: Visit) -> None:
    user = visit.caller.user
    st.html(_STYLE)
    st.html(_SCRIPT, unsafe_allow_javascript=True)
    st.logo(LOGO, size="large")
    with st.sidebar:
        st.caption(
            literal(f"Signed in as {user.username}" + f" ({user.role})" * (user.username != user.role))
        )
        sign_out_button()
    if visit.simulated:
        st.html('<p class="simulated">Simulated data<span>: nobody here is real</span></p>')
