"""How a program or the whole university is doing."""

import streamlit as st

from app.components.jobs import training_progress
from app.components.outcomes.advising import advising_section
from app.components.outcomes.courses import courses_section
from app.components.outcomes.current import classes_section, key_courses_section
from app.components.outcomes.students import cohorts_section, groups_section, programs_section
from app.components.scope import open_tab, pick_scope
from app.components.session import current_caller
from app.components.text import literal
from app.services import outcomes
from app.services.downloads import download_url
from core.outcomes.findings import findings

caller = current_caller()
st.title("Outcomes", anchor=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    program = pick_scope(caller)
    for label, maker in (("PDF", outcomes.outcomes_pdf), ("CSV", outcomes.outcomes_csv)):
        st.link_button(label, download_url(maker, program=program), icon=":material/download:")

with st.spinner("Counting the latest records"):
    found = outcomes.outcomes(caller, program)
if sentences := findings(found):
    with st.container(border=True):
        for sentence in sentences:
            st.markdown(f"##### {literal(sentence)}" if sentence == sentences[0] else literal(sentence))
if found.latest_term:
    st.caption(
        literal(f"Up to {found.latest_term}, the latest closed term. Groups of under ten are not shown.")
    )

names = ["Cohorts"]
if found.programs:
    names.append("Programs")
if found.is_everyone:
    names.append("Audit groups")
names.append("Courses")
if program:
    names.append("Current students")
names.append("Advising")
part, tab = open_tab(names, key="outcomes-part")

with tab:
    if part == "Cohorts":
        cohorts_section(found)
    elif part == "Programs":
        programs_section(found)
    elif part == "Audit groups":
        groups_section(found)
    elif part == "Courses":
        courses_section(caller, program, found)
    elif part == "Advising":
        advising_section(found.advising)
    elif program:
        training_progress(caller, program)
        current = outcomes.current_students(caller, program)
        key_courses_section(caller, program, current)
        classes_section(current)
