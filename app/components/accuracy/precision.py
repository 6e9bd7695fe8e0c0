"""How precise each roadmap is, and which splitting value grows it."""

import streamlit as st

from app.components.jobs import training_progress
from app.components.roadmap import precision as charts
from app.components.roadmap.controls import pick_kind, pick_year
from app.components.roadmap.panel import show_roadmap
from app.components.text import messages
from app.services.access import Caller
from app.services.programs import get_program
from app.services.roadmaps import choose_splitting, get_study
from core.roadmap.model import kinds_of
from core.roadmap.publishing import publish
from core.roadmap.routes import advise


def precision_part(caller: Caller, program: str) -> None:
    with st.container(horizontal=True, gap="medium"):
        current = get_program(caller, program).program
        year = pick_year(current, f"precision/{program}/year")
        kind = pick_kind(year, kinds_of(year)[0], f"precision/{program}/kind")
    with st.container():
        training_progress(caller, program)

    with messages():
        study, chosen = get_study(caller, program, year, kind)
        published = chosen or study.automatic
        answer = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            value = st.number_input(
                "Splitting value",
                min_value=2,
                value=published,
                key=f"precision/{program}/{year}/{kind}/{published}",
                help="The fewest students that a fork may divide. A greater value grows a smaller tree.",
                width=170,
            )
            actions = st.container(horizontal=True, vertical_alignment="center")
        if chosen and actions.button(f"Return to automatic ({study.automatic})"):
            choose_splitting(caller, program, year, kind, None)
            st.rerun()
        roadmap, precision = publish(study, value)
        if value == published:
            why = "an admin chose it" if chosen else "the smallest tree that is about as good as the best"
            actions.caption(f"This tree is published: {why}.")
        elif actions.button("Publish this tree", type="primary"):
            choose_splitting(caller, program, year, kind, value)
            st.rerun()
        with answer:
            charts.verdict(study, precision, len(roadmap.leaves))

        show_roadmap(advise(roadmap, None, None), current, None, f"precision/{program}")
        left, right = st.columns(2, gap="large")
        with left:
            charts.error_chart(study.curve, value)
            charts.pruning_chart(precision.levels)
        with right:
            charts.correlation_chart(study.curve, value)
            charts.spread_chart(precision.errors)
