"""What every page runs inside: the menu, the label on simulated data, and refusals shown as messages."""

import streamlit as st

from app.components.frame import LOGO, show_frame
from app.components.session import current_visit
from app.components.text import messages
from app.navigation import pages_for

visit = current_visit()
# Before the menu, or the browser asks a font host for the page's icon to put on the tab.
st.set_page_config(page_icon=LOGO, layout="wide")
page = st.navigation(pages_for(visit.caller.user.role), expanded=True)
st.set_page_config(f"{page.title} · Gradepath")
show_frame(visit)
with messages():
    page.run()
