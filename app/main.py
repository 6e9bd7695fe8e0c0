"""What every page runs inside: the menu, the label on simulated data, and refusals shown as messages."""

import streamlit as st

from app.components.frame import LOGO, show_frame
from app.components.session import current_visit
from app.components.text import messages
from app.navigation import pages_for

visit = current_visit()
page = st.navigation(pages_for(visit.caller.user.role), expanded=True)
st.set_page_config(f"{page.title} · Gradepath", LOGO, layout="wide")
show_frame(visit)
with messages():
    page.run()
