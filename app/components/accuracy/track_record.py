"""The advice of an earlier term, against what followed."""

import plotly.graph_objects as go
import streamlit as st

from app.components.actions import Action
from app.components.charts import MAIN, MUTED, draw
from app.components.jobs import job_progress
from app.components.text import literal
from app.services import backtest, jobs
from app.services.access import Caller
from core.backtest.wording import Bars, Part, headline, parts
from core.words import day

TERMS_BACK = 4  # The term that is offered first: recent, and with two years of records after it.
_ROOM_FOR_LABEL = 1.4  # Times the longer bar.


def track_record_part(caller: Caller, program: str) -> None:
    """`program` is empty for the university."""
    terms = backtest.past_terms(caller, program)
    if not terms:
        st.info(
            "A track record needs records with dated terms, such as Fall 2022 or 20221. "
            "Model card and Precision test on past students in other ways."
        )
        return
    answer = st.container()
    saved, is_fresh = backtest.saved_record(caller, program)
    _controls(caller, program, terms, last_run=saved.record.term if saved else None)
    if saved is None:
        answer.write(
            "Would Gradepath have been right? Choose a past term. The records are rewound to it, Gradepath learns "
            "from what was known then, and its advice is set against what followed. Nothing on record changes."
        )
        return

    answer.subheader(literal(headline(saved.record)), anchor=False)
    if not is_fresh:
        st.info("The records have changed since this test. Run it again to judge by them as they are now.")
    for part in parts(saved.record):
        _show_part(part)
    st.caption(
        f"Tested on {day(saved.ran_at)}. Presumed degrees count as degrees. "
        "A difference is clear if it is over two standard errors."
    )


def _controls(caller: Caller, program: str, terms: list[str], last_run: str | None) -> None:
    running = f"backtest-job-{program}"
    under_way = jobs.under_way(caller, backtest.run_backtest, program)
    if under_way:
        st.session_state[running] = under_way
    first = terms.index(last_run) if last_run in terms else min(TERMS_BACK, len(terms) // 2)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        term = st.selectbox("Rewind to the end of", terms, first, key=f"backtest-term-{program}", width=220)
        start = Action[str]("backtest", program, term)
        start.button(
            "Test the advice",
            lambda: jobs.submit(caller, backtest.run_backtest, term=term, program=program),
            type="primary",
            disabled=under_way is not None,
        )
    if running in st.session_state and job_progress(caller, st.session_state[running]):
        del st.session_state[running]
        st.rerun()


def _show_part(part: Part) -> None:
    with st.container(border=True):
        words, picture = st.columns([3, 2], gap="large", vertical_alignment="center")
        words.markdown(f"**{literal(part.title)}** · {part.verdict}")
        words.write(literal(part.answer))
        if part.detail:
            words.caption(literal(part.detail))
        if part.bars:
            with picture:
                _show_bars(part.bars)


def _show_bars(bars: Bars) -> None:
    values = [bars.baseline, bars.ours]
    trace = go.Bar(
        x=values,
        y=[bars.baseline_name, "Gradepath"],
        orientation="h",
        marker_color=[MUTED, MAIN],
        text=[format(value, bars.style) for value in values],
        textposition="outside",
        hoverinfo="skip",
    )
    layout = {"xaxis": {"visible": False, "range": [0, _ROOM_FOR_LABEL * (max(values) or 1)]}}
    st.caption(bars.measure)
    draw(go.Figure(trace, layout), f"backtest-{bars.measure}", height=80)
