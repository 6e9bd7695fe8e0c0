"""A program's roadmaps, to explore a target with no student in mind."""

import streamlit as st

from app.components.jobs import training_progress
from app.components.pickers import pick_program
from app.components.roadmap.controls import optional_gpa, pick_kind, pick_track, pick_year
from app.components.roadmap.panel import show_roadmap
from app.components.session import current_caller
from app.components.text import messages
from app.services.programs import get_program
from app.services.roadmaps import get_roadmap
from core.roadmap.position import Position
from core.roadmap.routes import advise_from

caller = current_caller()
st.title("Roadmaps")
controls = st.container(horizontal=True, gap="medium")
with controls:
    program = pick_program(caller)
    current = get_program(caller, program).program
    year = pick_year(current, f"roadmaps/{program}/year")
training_progress(caller, program)

with messages():
    key = f"roadmaps/{program}"
    policy = current.policy
    _, roadmap = get_roadmap(caller, program, year)
    with controls:
        target = optional_gpa("Target GPA", policy, "Choose", f"{key}/aim")
        kind = pick_kind(year, roadmap.kind, f"{key}/kind")
    if kind != roadmap.kind:
        _, roadmap = get_roadmap(caller, program, year, kind)
    with controls:
        roadmap = pick_track(roadmap, f"{key}/track")
        prior = optional_gpa("Prior GPA", policy, "Any", f"{key}/prior") if year > 1 else None
    position = Position(prior_merit=None if prior is None else roadmap.merit_of(prior))
    show_roadmap(advise_from(roadmap, position, target), current, None, key)
