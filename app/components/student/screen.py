"""One student on one screen. It names no other student and no label, so it can be turned toward them."""

from collections.abc import Callable

import streamlit as st

from app.components.jobs import training_progress
from app.components.lab.published import class_tree_panel
from app.components.roadmap.panel import roadmap_panel
from app.components.student.choices import PlanInputs, choose
from app.components.student.grades import grades_section
from app.components.student.notes import notes_section
from app.components.student.plan import plan_section
from app.components.student.progress import progress_section
from app.components.text import literal, messages
from app.components.turns import in_turn
from app.services.access import STAFF, Caller
from app.services.downloads import download_url
from app.services.plans import plan_student
from app.services.reports import student_report
from app.services.students import StudentRecord
from core.plain import to_json
from core.planning import wording
from core.planning.planner import Planned
from core.records.records import Status
from core.records.suppose import Supposed


def student_screen(caller: Caller, record: StudentRecord) -> None:
    st.title(literal(record.name), anchor=False)
    answer = st.container(gap="xsmall")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choices = choose(caller, record)
        record, planned, pins = choices.record, None, list(choices.pins.values())
        link = download_url(
            student_report,
            student_id=record.student_id,
            program=record.program,
            target=choices.target,
            pins=to_json(pins).decode(),
            after_year=choices.after_year,
        )
        st.link_button("PDF", link, icon=":material/print:", help="The standing, roadmap and plan, on paper")
    with answer, messages():
        if record.status != Status.GRADUATED:
            planned = plan_student(
                caller, record.student_id, choices.target, record.program, pins, choices.after_year
            )
        st.subheader(
            literal(wording.answer(planned) if planned else wording.graduated(record.ledger)), anchor=False
        )
        notes = (
            wording.caveats(planned)
            if planned
            else ["To try a target, choose an earlier year under “As of”."]
        )
        st.caption(literal(" ".join([wording.standing(record.ledger), *notes])))
    training_progress(caller, record.program)
    _tabs(choices, planned, pins)


@st.fragment
@in_turn()
def _tabs(choices: PlanInputs, planned: Planned | None, pins: list[Supposed]) -> None:
    """A fragment, so that a change of tab does not make the plan again. `pins` are those that it was made with."""
    if list(choices.pins.values()) != pins:
        st.rerun()
    record = choices.record
    sections: dict[str, Callable[[], None]] = {
        "Plan": lambda: plan_section(choices, planned) if planned else None,
        "Roadmap": lambda: _roadmap_section(choices, planned),
        "Grades": lambda: grades_section(choices, planned),
        "Progress": lambda: progress_section(choices),
        "Notes": lambda: notes_section(choices),
    }
    if planned is None:
        del sections["Plan"]
    if record.status == Status.GRADUATED or choices.after_year is not None:
        del sections["Progress"]
    tabs = st.tabs(list(sections), key=f"tab/{record.program}/{record.student_id}", on_change="rerun")
    for tab, draw in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab, messages():
                draw()


def _roadmap_section(choices: PlanInputs, planned: Planned | None) -> None:
    caller, record = choices.caller, choices.record
    ledger = planned.ledger if planned else record.ledger
    year = planned.year if planned else 1
    if planned and planned.plan.verdict == "reachable" and planned.route and not planned.route.meets_target:
        st.caption(
            "Your grade sheet reaches the target. The roadmap shows where such grades have usually led."
        )
    roadmap_panel(caller, record.program, ledger, choices.target, year, f"roadmap/{choices.key}")
    if caller.user.role in STAFF:
        class_tree_panel(caller, record.program, record.ledger)
