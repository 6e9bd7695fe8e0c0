"""What an import is about to do, or has done."""

from collections.abc import Sequence

import streamlit as st

from app.components.text import literal
from core.intake.alterations import SHOWN_OF_EACH
from core.intake.choices import some
from core.intake.summary import PROGRAMS_IN_FULL, ProgramSummary, Summary
from core.words import count

_SHOWN_ROWS = 1000


def show_headline(summary: Summary) -> None:
    if len(summary.programs) <= PROGRAMS_IN_FULL:
        for program in summary.programs:
            st.subheader(literal(program.headline), anchor=False)
        return
    st.subheader(summary.headline, anchor=False)


def show_new_programs(summary: Summary) -> None:
    """A slip in a name makes a program, so this is said before the button and not among the details."""
    new = [program.program for program in summary.programs if program.is_new]
    if new:
        st.info(
            literal(f"This makes {count(len(new), 'new program')}: {some(new)}."),
            icon=":material/add_circle:",
        )


def show_removals(summary: Summary) -> None:
    """The box that makes a file a snapshot is out of sight by now, so this too comes before the button."""
    if removed := sum(program.counts.removed for program in summary.programs):
        st.warning(
            f"This removes {count(removed, 'stored grade')} that the file lacks.", icon=":material/delete:"
        )


def show_details(summary: Summary) -> None:
    program = summary.programs[0]
    notes = [*program.notes, *summary.notes]
    if len(summary.programs) > 1:
        shared = summary.shared_notes
        _show_notes([*summary.notes, *(f"In each program: {note}" for note in shared)])
        if len(summary.programs) > PROGRAMS_IN_FULL:
            st.dataframe(_by_program(summary.programs), hide_index=True)
        by_name = {own.program: own for own in summary.programs}
        program = by_name[st.selectbox("Details of", list(by_name), width=360)]
        notes = [note for note in program.notes if note not in shared]
    _show_notes(notes)
    _show_tables(program)
    if summary.skipped:
        with st.expander(
            f"{count(len(summary.skipped), 'row')} skipped", expanded=True, icon=":material/warning:"
        ):
            st.dataframe(
                [{"Row": row.row, "Reason": row.reason} for row in summary.skipped[:_SHOWN_ROWS]],
                hide_index=True,
            )


def _show_notes(notes: list[str]) -> None:
    st.markdown("\n".join(f"- {literal(note)}" for note in notes))


def _by_program(programs: list[ProgramSummary]) -> dict[str, Sequence[object]]:
    """Without the columns in which nothing happens."""
    columns: dict[str, Sequence[object]] = {
        "Program": [own.program for own in programs],
        "In this file": [own.counts.sentence for own in programs],
        "Details changed": [own.students_altered for own in programs],
        "Courses changed": [own.courses_altered for own in programs],
        "GPAs changed": [own.gpas_altered for own in programs],
        "Moved in": [own.counts.moved_in for own in programs],
        "Moved on": [own.counts.moved_out for own in programs],
        "Unlike the recorded GPA": [len(own.differences) for own in programs],
    }
    return {name: values for name, values in columns.items() if any(values)}


def _show_tables(program: ProgramSummary) -> None:
    if program.corrections:
        with st.expander(f"{count(program.counts.changed, 'grade')} changed", expanded=True):
            st.dataframe(_as_rows(program.corrections), hide_index=True)
    if program.alterations:
        with st.expander("What changes for students and courses", expanded=not program.counts.grades):
            st.dataframe(_as_rows(program.alterations), hide_index=True)
            st.caption(f"Up to {SHOWN_OF_EACH} of each kind are listed.")
    if program.lacking:
        fate = "removed" if program.counts.removed else "kept"
        title = f"{count(program.lacking_count, 'stored grade')} not in this file, to be {fate}"
        with st.expander(title, expanded=bool(program.counts.removed)):
            st.dataframe(_as_rows(program.lacking), hide_index=True)
    if program.courses_by_year:
        with st.expander("Each course's year"):
            for year, codes in program.courses_by_year.items():
                st.markdown(
                    f"**Year {year}:** {literal(', '.join(codes[:80]))}" + " and more" * (len(codes) > 80)
                )
            st.caption(
                "After the import, correct years on the Curriculum page and statuses on the Roster page."
            )
    if program.differences:
        with st.expander("Recorded GPAs that differ from the computed ones"):
            st.dataframe(_as_rows(program.differences[:_SHOWN_ROWS]), hide_index=True)


def _as_rows(items: Sequence[object]) -> list[dict[str, object]]:
    return [{name.capitalize(): value for name, value in vars(item).items()} for item in items]
