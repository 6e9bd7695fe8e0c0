"""What every page runs inside: the menu, the label on simulated data, and refusals shown as messages."""

from contextlib import nullcontext

import streamlit as st

from app.components.actions import page_of_actions
from app.components.frame import LOGO, show_frame
from app.components.session import current_visit
from app.components.text import messages
from app.components.turns import in_turn
from app.navigation import PAGES, pages_for

visit = current_visit()
# Before the menu, or the browser asks a font host for the page's icon to put on the tab.
st.set_page_config(page_icon=LOGO, layout="wide")
page = st.navigation(pages_for(visit.caller.user.role), expanded=True)
st.set_page_config(f"{page.title} · Gradepath")
# The admin's own pages may take seconds, so only the advising pages take turns.
with in_turn() if page.url_path in ("", *(name for name, *_ in PAGES["Advising"])) else nullcontext():
    show_frame(visit)
    if not visit.caller.user.linked:
        st.info("You will see your students once an admin has linked your account, on the Accounts page.")
    with page_of_actions(), messages():
        page.run()
