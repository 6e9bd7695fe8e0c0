"""A saved run: its sentence first, and the detail in tabs that are drawn only when opened."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from app.components.actions import Action
from app.components.lab.policy import indicator_choices, publish_choice
from app.components.lab.published import show_tree
from app.components.lab.tables import show_table
from app.components.text import literal
from app.services import lab
from app.services.access import Caller
from app.services.downloads import download_url
from core.lab.results import SECTIONS, Run
from core.lab.setup import BASELINE, LABELS, TREATMENTS, Setup


def show_run(caller: Caller, program: str, run_id: int, start: Callable[[Setup], None]) -> None:
    run = lab.get_run(caller, program, run_id)
    st.markdown(f"**{literal(run.headline)}**")
    st.caption(literal(" ".join(run.notes)))
    with st.container(horizontal=True):
        for label, export in (("Report", lab.run_report), ("CSV", lab.run_csv)):
            st.link_button(
                label, download_url(export, program=program, run_id=run_id), icon=":material/download:"
            )
        if st.button("Run again", icon=":material/replay:", help="The same set-up, on the present records."):
            start(run.setup)
        deletion = Action[None]("delete run", run_id)
        with deletion.confirmation("Delete", icon=":material/delete:"):
            deletion.button(f"Delete run {run_id}", lambda: lab.delete_run(caller, program, run_id))
    for section, tab in zip(SECTIONS, st.tabs(SECTIONS, key="lab-tab", on_change="rerun"), strict=True):
        if tab.open:
            with tab:
                _section(caller, program, run_id, run, section, start)


def _section(
    caller: Caller, program: str, run_id: int, run: Run, section: str, start: Callable[[Setup], None]
) -> None:
    model = ""
    if section == "Each model":
        accuracies = {score.name: score.accuracy for score in run.scores} | {BASELINE: run.baseline}
        model = st.selectbox(
            "Model",
            list(accuracies),
            format_func=lambda name: f"{LABELS[name]}: {accuracies[name]:.1%}",
            width=360,
        )
        if model in run.trees:
            show_tree(run.trees[model], f"lab-tree-{run_id}-{model}")
            publish_choice(caller, program, run_id, model)
    elif section == "Indicators":
        indicator_choices(caller, program, run_id, run)
    elif section == "Selection" and not run.setup.treatments:
        st.markdown("Do the models improve with small classes oversampled, or with fewer predictors?")
        if st.button(
            "Try oversampling and selection", help="A new run, which takes about five times as long."
        ):
            start(replace(run.setup, treatments=tuple(TREATMENTS)))
    for table in run.tables:
        if (table.section, table.model) == (section, model):
            show_table(table)
