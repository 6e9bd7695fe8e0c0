import streamlit as st

from app.components.jobs import job_progress
from app.components.lab.form import setup_form
from app.components.lab.policy import in_force
from app.components.lab.results import show_run
from app.components.pickers import pick_program
from app.components.session import current_caller
from app.services import jobs, lab
from app.services.programs import get_program
from core.lab.setup import Setup
from core.words import day

caller = current_caller()
st.title("Lab")
program = pick_program(caller)
stored = get_program(caller, program)
running = f"lab-job-{program}"


def start(setup: Setup) -> None:
    st.session_state[running] = jobs.submit(caller, lab.compare, program=program, setup=setup)
    st.query_params["program"] = program
    st.rerun()


scores = lab.score_names(caller, program)
if not (scores or stored.program.courses):
    st.info(
        "This program has nothing to predict from. Upload grades, or a file with columns to keep as scores."
    )
elif setup := setup_form(stored.program, scores):
    start(setup)
if job_id := jobs.under_way(caller, lab.compare, program):
    st.session_state[running] = job_id
if running in st.session_state and job_progress(caller, st.session_state[running]):
    del st.session_state[running]

if runs := {run.id: run for run in lab.saved_runs(caller, program)}:
    # With no key, the picker starts afresh, on the newest run, whenever the list changes.
    run_id = st.selectbox(
        "Saved run",
        list(runs),
        format_func=lambda n: f"{n}. {runs[n].title}, {day(runs[n].ran_at)}",
        width=720,
    )
    if runs[run_id].revision != stored.revision:
        st.info("The records have changed since this run. Run it again to study them as they are now.")
    show_run(caller, program, run_id, start)
elif (scores or stored.program.courses) and running not in st.session_state:
    st.info(
        "Press Run to see how well past students' outcomes could have been predicted, and by which model."
    )
in_force(caller, program)
