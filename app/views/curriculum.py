"""A program's courses and what graduating takes: presumed from the records, and corrected here."""

from typing import Any

import streamlit as st

from app.components.intake.courses import course_editor
from app.components.jobs import training_progress
from app.components.pickers import pick_program
from app.components.program_check import credits_field, show_check
from app.components.renamings import show_proposed_renamings
from app.components.session import current_caller
from app.components.text import literal, messages
from app.components.unsaved import Unsaved
from app.services.access import Caller
from app.services.curriculum import edit_curriculum
from app.services.programs import get_program, remove_program, rename_program
from core.records.catalogue import unknown_prerequisites
from core.records.conflicts import curriculum_conflicts
from core.records.program import Basis, Program
from core.words import count, listed


def headline(program: Program) -> str:
    if program.known_credits is None:
        return "What graduating takes is not known yet"
    verb = "takes" if program.credits_basis == Basis.STATED else "is presumed to take"
    credits = f"Graduating {verb} {count(program.credits_to_graduate, 'credit')}"
    if program.known_years is None:
        return credits
    only_years_presumed = program.credits_basis == Basis.STATED and program.years_basis == Basis.PRESUMED
    return f"{credits}{', presumably' if only_years_presumed else ''} over {count(program.years, 'year')}"


def show_courses(program: Program, key: str) -> dict[str, dict[str, Any]]:
    """Gives the edits."""
    own = [course for course in program.courses if program.is_own(course)]
    st.header("Courses", anchor=False)
    if not own:
        st.info("This program has no courses yet. Upload its grades or its course catalogue.")
        st.page_link("views/upload.py", label="Upload a file", icon=":material/upload:")
        return {}
    is_stated = all("required" in program.courses[position].given for position in program.required_courses)
    label = "Required" if is_stated else "Presumed to be required"
    st.write(f"{label}: {len(program.required_courses):,} of {count(len(own), 'course')}.")
    if program.credits_assumed:
        st.caption(
            "No credits are known, so each course counts as one. Type them below, or upload a catalogue."
        )
    if unknown := unknown_prerequisites(program):
        st.warning(literal(f"Plans pass over prerequisites that are no course here: {listed(unknown)}."))
    return course_editor(program, key)


def show_settings(program: Program, key: str) -> dict[str, Any]:
    """Gives those that were changed."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=220):
            max_load = credits_field(
                "Most credits in a term", program.max_load, key, placeholder="From the records"
            )
        leave_out = st.checkbox(
            "Leave out repeaters",
            program.leave_out_repeaters,
            help="Models then do not learn from students who repeated a course that they had passed.",
            key=f"{key}-repeaters",
        )
    values = {"max_load": max_load, "leave_out_repeaters": leave_out}
    return {name: value for name, value in values.items() if value != getattr(program, name)}


def show_renaming(caller: Caller, name: str) -> None:
    with st.form(f"rename-{name}", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = st.text_input("New name", name, width=360)
            rename = st.form_submit_button("Rename")
        st.caption("Later files must use the new name, or they will start a new program.")
    if rename:
        with messages():
            st.session_state["program"] = st.query_params["program"] = rename_program(caller, name, typed)
            st.rerun()


def show_removal(caller: Caller, name: str) -> None:
    with st.form(f"remove-{name}", border=False, enter_to_submit=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = st.text_input("To remove it, type its name", width=360)
            remove = st.form_submit_button("Remove for good")
        st.caption(
            "Its students' grades, notes and plans go with it, even those that they brought from another program. "
            "Only a backup can bring them back. If an import moved them here by mistake, undo it instead."
        )
    if remove and typed.strip() != name:
        st.error(literal(f"Nothing was removed. Type the name exactly: {name}"))
    elif remove:
        remove_program(caller, name)
        st.query_params.pop("program", None)
        st.rerun()


caller = current_caller()
st.title("Curriculum")
stored = get_program(caller, pick_program(caller))
program = stored.program

st.subheader(headline(program), anchor=False)
show_check(caller, program.name)
training_progress(caller, program.name)
show_proposed_renamings(caller, program.name)

unsaved = Unsaved("curriculum", stored)
courses = show_courses(unsaved.base, f"{unsaved.key}-courses")
settings = show_settings(unsaved.base, unsaved.key)


def save() -> str:
    edit_curriculum(caller, program.name, courses, settings, seen=program)
    return "Saved."


conflicts = curriculum_conflicts(unsaved.base, program, courses, settings)
unsaved.finish("Save", save, edited=bool(courses or settings), conflicts=conflicts)

with st.expander("Rename or remove this program"):
    show_renaming(caller, program.name)
    show_removal(caller, program.name)
