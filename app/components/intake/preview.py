"""What an import is about to do, or has done."""

import streamlit as st

from app.components.text import literal
from core.intake.summary import ProgramSummary, Summary
from core.words import count

_PROGRAMS_IN_FULL = 3
_SHOWN_ROWS = 1000


def show_headline(summary: Summary) -> None:
    if len(summary.programs) <= _PROGRAMS_IN_FULL:
        for program in summary.programs:
            st.subheader(literal(f"{program.program}: {program.counts.sentence}"), anchor=False)
        return
    students, grades = (
        sum(getattr(p.counts, name) for p in summary.programs) for name in ("students", "grades")
    )
    st.subheader(
        f"{len(summary.programs)} programs: {count(students, 'student')} and {count(grades, 'grade')}",
        anchor=False,
    )


def show_details(summary: Summary) -> None:
    program = summary.programs[0]
    if len(summary.programs) > 1:
        rows = [{"Program": p.program, "In this file": p.counts.sentence} for p in summary.programs]
        st.dataframe(rows, hide_index=True)
        by_name = {p.program: p for p in summary.programs}
        program = by_name[st.selectbox("Details of", list(by_name), width=360)]
    notes = [*program.notes, *summary.notes]
    st.markdown("\n".join(f"- {literal(note)}" for note in notes))
    _show_tables(program)
    if summary.skipped:
        with st.expander(
            f"{count(len(summary.skipped), 'row')} skipped", expanded=True, icon=":material/warning:"
        ):
            st.dataframe(
                [{"Row": row.row, "Reason": row.reason} for row in summary.skipped[:_SHOWN_ROWS]],
                hide_index=True,
            )


def _show_tables(program: ProgramSummary) -> None:
    if program.corrections:
        with st.expander(f"{count(program.counts.changed, 'grade')} changed", expanded=True):
            st.dataframe(
                [{k.capitalize(): v for k, v in vars(row).items()} for row in program.corrections],
                hide_index=True,
            )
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
            rows = program.differences[:_SHOWN_ROWS]
            st.dataframe([{k.capitalize(): v for k, v in vars(row).items()} for row in rows], hide_index=True)
