"""Who is looking at this page. The gate has checked that already, and checks again as they click."""

import streamlit as st

from app.services.access import Caller
from app.web.site import OPEN_VISITS, Visit


def current_visit() -> Visit:
    visit = OPEN_VISITS.get(str(st.user.get("visit")))
    if visit is None:
        st.error("You are not signed in. Start Gradepath with `gradepath serve`, and reload this page.")
        st.stop()
    return visit


def current_caller() -> Caller:
    return current_visit().caller


def own_database_first() -> None:
    """On simulated data, ends a page that takes a file, and offers the way to a private database."""
    visit = current_visit()
    if not visit.simulated:
        return
    st.write("**Real records never go into the demo**, because anyone may enter it without a password.")
    if visit.in_demo:
        st.write("Set an admin password and carry on here, in a private database on this machine.")
        post_button("Use your own records", "/own", then="/upload", primary=True)
    else:
        st.write("Point `GRADEPATH_DATABASE_URL` at another database, and start `gradepath serve` again.")
    st.stop()


def sign_out_button() -> None:
    visit = current_visit()
    post_button("Switch role" if visit.in_demo and visit.simulated else "Sign out", "/logout")


def post_button(label: str, action: str, then: str = "/", primary: bool = False) -> None:
    """A real form, for what must set a cookie. Its arguments are our own text, never a user's."""
    colour = st.get_option("theme.dark.primaryColor")
    look = (
        f"background: {colour}; border: 1px solid {colour}; color: #fff"
        if primary
        else "background: none; border: 1px solid rgb(128 140 140 / 45%); color: inherit"
    )
    st.html(
        f'<form method="post" action="{action}"><input type="hidden" name="next" value="{then}">'
        f'<button style="{look}; border-radius: 0.6rem; padding: 0.5rem 0.8rem; font: inherit; '
        f'font-size: 0.875rem; cursor: pointer">{label}</button></form>',
        width="content",
    )
