"""The short check of a program: credits, years and who graduated, each with its evidence."""

import secrets
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import streamlit as st

from app.components.text import literal, messages
from app.services.access import Caller
from app.services.curriculum import edit_curriculum, program_facts
from app.services.programs import StoredProgram, get_program, program_names
from core.records.confirming import Facts
from core.records.conflicts import curriculum_conflicts
from core.records.curriculum import typed_credits
from core.records.program import MOST_YEARS, Basis, Program
from core.words import count


def show_checks(caller: Caller, names: list[str]) -> None:
    """For an import of any number of programs: those yet to be confirmed in one table, and one check."""
    existing = program_names(caller)  # Since the import, one may have been undone, renamed or removed.
    stored = [get_program(caller, name) for name in names if name in existing]
    waiting = [each.program for each in stored if not each.program.confirmed]
    revisions = {each.revision for each in stored if not each.program.confirmed}
    were_shown = revisions <= st.session_state.get("checks shown", set())
    st.session_state["checks shown"] = revisions
    if not waiting:
        return
    chosen = waiting[0].name
    if len(waiting) > 1:
        st.subheader(f"{count(len(waiting), 'program')} to check", anchor=False)
        st.dataframe(
            [_row(program) for program in waiting], hide_index=True, height=min(35 * len(waiting) + 38, 283)
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = st.selectbox("Check", [program.name for program in waiting], width=360)
            confirm_all = st.button("Confirm all as shown", help="With their presumed graduates and courses")
            only_stated = st.checkbox(
                "My files name every graduate", help="Confirming all then presumes none"
            )
        if confirm_all and not were_shown:
            st.warning("The records changed while you were checking. Look again, then confirm.")
        elif confirm_all:
            _confirm_all(caller, waiting, only_stated=only_stated)
    show_check(caller, chosen)


@dataclass
class _Check:
    """What the form shows."""

    stored: StoredProgram
    facts: Facts
    key: str = field(default_factory=secrets.token_hex)  # A new one resets the fields.
    conflicts: list[str] = field(default_factory=list)  # Those that the admin has been told of.

    @property
    def values(self) -> tuple[object, ...]:
        program = self.stored.program
        return program.name, self.facts.credits, self.facts.years, program.only_stated_graduates


def show_check(caller: Caller, program: str) -> None:
    stored = get_program(caller, program)
    check = _check_to_show(caller, stored)
    shown = check.stored
    facts = check.facts
    if st.session_state.get("check outdated") == program:
        st.warning(
            "The records changed while you were checking. What you typed is saved. Look again, then confirm."
        )
    is_stated = facts.credits_basis == facts.years_basis == Basis.STATED
    is_settled = facts.confirmed and is_stated and not facts.presumed_graduated
    title = (
        "Credits, years and graduates are confirmed" if is_settled else "Check credits, years and graduates"
    )
    with st.expander(title, expanded=not is_settled), st.form(check.key, border=False, enter_to_submit=False):
        settings = _fields(shown.program, facts, check.key)
        told = check.conflicts
        check.conflicts = curriculum_conflicts(shown.program, stored.program, {}, settings)
        if check.conflicts:
            theirs = f"Somebody else changed this while you were editing: {'; '.join(check.conflicts)}."
            st.warning(
                literal(f"{theirs} Your edits are kept, and not saved. Press again to replace theirs.")
            )
        with st.container(horizontal=True, vertical_alignment="center"):
            confirm = st.form_submit_button("Confirm", type="primary", on_click=_note_submitted)
            save = st.form_submit_button("Save without confirming", on_click=_note_submitted)
            if check.conflicts:
                st.form_submit_button("Discard my edits", on_click=_start_again, key=f"{check.key}-discard")
        st.caption(
            "Confirming keeps these, and each course's year, credits and requirement, whatever later uploads "
            "suggest. What is unknown can stay empty."
        )
    if (confirm or save) and check.conflicts in ([], told):
        with messages(), st.spinner("Saving"):
            if confirm and shown.revision != stored.revision and program_facts(caller, program) != facts:
                st.session_state["check outdated"] = program
            elif confirm:
                settings["confirmed"] = True
            edit_curriculum(caller, program, {}, settings, seen=stored.program)
            _start_again()
            st.rerun()
    elif told and not check.conflicts:
        st.rerun()


def _check_to_show(caller: Caller, stored: StoredProgram) -> _Check:
    """A form that is being submitted, or is in conflict, is read as it was shown, whatever has changed since."""
    submitted = st.session_state.pop("check submitted", False)
    earlier: _Check | None = st.session_state.get("check")
    if (
        earlier
        and earlier.stored.program.name == stored.program.name
        and (submitted or earlier.conflicts or earlier.stored.revision == stored.revision)
    ):
        return earlier
    with st.spinner("Reading the records"):
        check = _Check(stored, program_facts(caller, stored.program.name))
    # The fields keep what is typed in them for as long as the values that they began from hold.
    if earlier and earlier.values == check.values:
        check.key = earlier.key
    st.session_state["check"] = check
    return check


def _note_submitted() -> None:
    st.session_state["check submitted"] = True
    st.session_state.pop("check outdated", None)


def _start_again() -> None:
    st.session_state.pop("check", None)


def _fields(program: Program, facts: Facts, key: str) -> dict[str, Any]:
    """The settings that were changed."""
    credits_column, years_column, graduates_column = st.columns(3, gap="medium")
    with credits_column:
        credits = credits_field("Credits to graduate", facts.credits, key, placeholder="Unknown")
        st.caption(f"**{facts.credits_basis.capitalize()}.** {literal(facts.credits_evidence)}")
    with years_column:
        choices = range(1, MOST_YEARS + 1)
        index = None if facts.years is None else choices.index(facts.years)
        years = st.selectbox("Years", choices, index, placeholder="Unknown", key=f"{key}-years")
        st.caption(f"**{facts.years_basis.capitalize()}.** {literal(facts.years_evidence)}")
    with graduates_column:
        answers = {False: "Those stated, and those presumed", True: "Only those stated"}
        only_stated = st.selectbox(
            f"Who has graduated: {facts.graduated:,} now",
            list(answers),
            int(program.only_stated_graduates),
            format_func=answers.__getitem__,
            key=f"{key}-graduates",
            help="A file of degrees or a status column states graduates. The Roster corrects single students.",
        )
        st.caption(literal(facts.graduates_evidence))

    settings: dict[str, Any] = {}
    if credits != facts.credits:
        settings["credits_to_graduate"] = credits
    if years != facts.years:
        settings["years"] = years
    if only_stated != program.only_stated_graduates:
        settings["only_stated_graduates"] = only_stated
    return settings


def credits_field(label: str, value: Decimal | None, key: str, placeholder: str) -> Decimal | None:
    """A number of credits that can be emptied again, which only a field that starts from None can."""
    key = f"{key}-{label}"
    st.session_state.setdefault(key, None if value is None else float(value))
    typed = st.number_input(label, 0.0, value=None, step=1.0, format="%g", key=key, placeholder=placeholder)
    return None if typed is None else typed_credits(typed)


def _row(program: Program) -> dict[str, str]:
    credits = program.known_credits
    years = program.known_years
    return {
        "Program": program.name,
        "Credits": Basis.UNKNOWN if credits is None else f"{credits:f}, {program.credits_basis}",
        "Years": Basis.UNKNOWN if years is None else f"{years}, {program.years_basis}",
    }


def _confirm_all(caller: Caller, programs: list[Program], *, only_stated: bool) -> None:
    settings = {"confirmed": True}
    if only_stated:
        settings["only_stated_graduates"] = True
    progress = st.progress(0.0, "Confirming")
    for done, program in enumerate(programs):
        progress.progress(done / len(programs), literal(f"Confirming {program.name}"))
        edit_curriculum(caller, program.name, {}, settings)
    st.rerun()
