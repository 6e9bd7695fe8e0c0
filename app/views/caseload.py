"""An advisor's home: this week's list of students to talk to."""

import streamlit as st

from app.components.caseload import caseload_list
from app.components.pickers import show_empty
from app.components.session import current_caller
from app.services.programs import program_names

caller = current_caller()
st.title("Caseload", anchor=False)
if program_names(caller):
    caseload_list(caller)
else:
    show_empty(caller)
