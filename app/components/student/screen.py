"""One student on one screen. It names no other student and no label, so it can be turned toward them."""

from collections.abc import Callable

import streamlit as st

from app.components.jobs import training_progress
from app.components.lab.published import class_tree_panel
from app.components.roadmap.panel import roadmap_panel
from app.components.student.choices import PlanInputs, choose
from app.components.student.freshness import note_what_is_shown, redraw_if_outdated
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
from core.planning.choices import Choices
from core.planning.planner import Planned
from core.records.records import Status
from core.words import gpa_text


def student_screen(caller: Caller, record: StudentRecord) -> None:
    note_what_is_shown(caller, record.program)
    st.title(literal(record.name), anchor=False)
    answer = st.container(gap="xsmall")
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        inputs = choose(caller, record)
    record = inputs.record
    draft = inputs.draft
    draft.outdated = False
    choices = draft.choices
    planned = None
    with answer, messages():
        if ending := wording.ended(record.ledger):
            _ended(record, ending)
        else:
            planned = plan_student(
                caller,
                record.student_id,
                choices.target,
                record.program,
                pins=choices.pins_in_order,
                after_year=record.after_year,
                pacing=choices.pacing,
            )
            _answer(planned)
    with controls:
        if planned and (even := wording.offered_target(planned)) is not None:
            st.button(f"Aim for {gpa_text(even)}", on_click=draft.aim_at, args=(even,))
        _pdf_link(record, choices)
    training_progress(caller, record.program)
    _tabs(inputs, planned, choices)


def _answer(planned: Planned) -> None:
    st.subheader(literal(wording.headline(planned)), anchor=False)
    for paragraph in wording.lead(planned):
        st.write(literal(paragraph))
    st.caption(literal(" ".join([wording.standing(planned.record), *wording.caveats(planned)])))


def _ended(record: StudentRecord, ending: str) -> None:
    st.subheader(literal(ending), anchor=False)
    notes = [wording.standing(record.ledger)]
    if record.status == Status.GRADUATED:
        notes.append("To try a target, choose an earlier year under “As of”.")
    st.caption(literal(" ".join(notes)))


def _pdf_link(record: StudentRecord, choices: Choices) -> None:
    link = download_url(
        student_report,
        student_id=record.student_id,
        program=record.program,
        target=choices.target,
        pins=to_json(choices.pins_in_order).decode(),
        pacing=to_json(choices.pacing).decode(),
        after_year=record.after_year,
    )
    st.link_button("PDF", link, icon=":material/print:", help="The standing, roadmap and plan, on paper")


@st.fragment
@in_turn()
def _tabs(inputs: PlanInputs, planned: Planned | None, choices: Choices) -> None:
    """A fragment, so that a change of tab does not make the plan again. `choices` are those that it was made with."""
    redraw_if_outdated()
    if inputs.draft.outdated or inputs.draft.choices != choices:
        st.rerun()
    record = inputs.record
    sections: dict[str, Callable[[], None]] = {
        "Plan": lambda: plan_section(inputs, planned) if planned else None,
        "Roadmap": lambda: _roadmap_section(inputs, planned),
        "Grades": lambda: grades_section(inputs, planned),
        "Progress": lambda: progress_section(inputs),
        "Notes": lambda: notes_section(inputs),
    }
    if planned is None:
        del sections["Plan"]
    if wording.ended(record.ledger) or record.after_year is not None:
        del sections["Progress"]
    tabs = st.tabs(list(sections), key=f"tab/{record.program}/{record.student_id}", on_change="rerun")
    for tab, draw in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab, messages():
                draw()


def _roadmap_section(inputs: PlanInputs, planned: Planned | None) -> None:
    """On earned grades alone. With no plan there is no target, so a graduate is told to retake nothing."""
    caller = inputs.caller
    record = inputs.record
    if planned and planned.pinned:
        st.caption("The roadmap follows the grades that you have earned, and leaves the pinned ones aside.")
    target = planned.plan.target if planned else None
    year = planned.year if planned else 1
    roadmap_panel(caller, record.program, record.ledger, target, year, f"roadmap/{inputs.key}")
    if caller.user.role in STAFF:
        class_tree_panel(caller, record.program, record.ledger)
