"""Live progress of background work. The page is drawn again when the work ends."""

from collections.abc import Callable

import streamlit as st

from app.components.text import literal
from app.services import jobs
from app.services.access import ADMIN, Caller, Forbidden
from app.services.jobs import Job, State
from app.services.training import train_if_stale


def job_progress(caller: Caller, job_id: str) -> Job | None:
    """Gives the job once it is done; `jobs.result` then has its result. Until then, shows how it stands."""

    def look() -> Job | None:
        try:
            return jobs.status(caller, job_id)
        except Forbidden:
            return None

    job = look()
    if job is None:
        st.info("That work is no longer kept. Start it again.")
    elif job.is_active:
        _follow(look, "Starting", lambda: jobs.cancel(caller, job_id), key=job_id)
    elif job.state == State.FAILED:
        st.error(literal(job.error))
    elif job.state == State.CANCELLED:
        st.info("Cancelled.")
    else:
        return job
    return None


def training_progress(caller: Caller, program: str) -> bool:
    """Draws nothing, and gives True, when the program's models are up to date."""
    job = jobs.training_status(caller, program)
    if job is None:
        return True
    if job.is_active:
        _follow(lambda: jobs.training_status(caller, program), "Learning from the latest records")
    elif caller.user.role in ADMIN:
        st.error(literal(f"{program} could not be trained. {job.error or 'The training was cancelled.'}"))
        if st.button("Train again", key=f"train-again-{program}"):
            jobs.submit(caller, train_if_stale, program=program)
            st.rerun()
    else:
        st.warning("Roadmaps and forecasts could not be updated from the latest records. Tell an admin.")
    return False


@st.fragment(run_every=0.5)
def _follow(
    look: Callable[[], Job | None], doing: str, cancel: Callable[[], None] | None = None, key: str = ""
) -> None:
    job = look()
    if job is None or not job.is_active:
        st.rerun()
    st.progress(min(max(job.done, 0.0), 1.0), literal(job.doing or doing))
    if cancel:
        st.button("Cancel", key=f"cancel-{key}", on_click=cancel)
