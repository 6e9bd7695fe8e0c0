"""Courses: where students fail and withdraw, and how they ended by their first grade in one."""

from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st

from app.components.actions import Action
from app.components.charts import ACCENT, SECOND, draw, show_chart
from app.components.outcomes.students import show_table
from app.components.text import chart_text, literal
from app.services.access import Caller
from app.services.curriculum import edit_curriculum
from app.services.outcomes import first_grades
from app.services.programs import get_program
from core.outcomes import tables
from core.outcomes.courses import CourseResults
from core.outcomes.first_grades import FirstGrades
from core.outcomes.privacy import about_text, rough_text
from core.outcomes.summary import Outcomes

MOST_LISTED = 15


def courses_section(caller: Caller, program: str | None, outcomes: Outcomes) -> None:
    if not outcomes.courses:
        st.info("No course has grades for ten students. Term results name no courses; a file of grades does.")
        return
    show_table(
        tables.course_table(replace(outcomes, courses=outcomes.courses[:MOST_LISTED])), "course-figures"
    )
    if len(outcomes.courses) > MOST_LISTED:
        st.caption(f"These are {MOST_LISTED} of {len(outcomes.courses):,} courses. The CSV has them all.")

    by_label = {course.label: course for course in outcomes.courses}
    course = by_label[st.selectbox("Look at one course", by_label, width=420)]
    _trend(course)
    if program is None:
        st.caption("Choose a program to see how its students ended by their first grade in a course.")
    elif found := first_grades(caller, program, course.code):
        _endings(found)
        _minimum(caller, program, course.code, found)


def _trend(course: CourseResults) -> None:
    total = course.total
    withdrawn = f", {total.withdrawn:,} were withdrawn" if total.withdrawn else ""
    st.write(
        f"Of {total.attempts:,} attempts, {total.failed:,} failed{withdrawn} and {total.repeats:,} were repeats."
    )
    if len(course.by_year) < 2:
        return
    years = [str(year) for year in course.by_year]
    counts = list(course.by_year.values())
    parts = {"Failed": [year.failed for year in counts], "Withdrew": [year.withdrawn for year in counts]}
    traces = []
    for (name, values), colour, pattern in zip(parts.items(), (ACCENT, SECOND), ("", "/"), strict=True):
        shares = [value / year.attempts for value, year in zip(values, counts, strict=True)]
        if any(values):
            traces.append(
                go.Bar(x=years, y=shares, name=name, marker_color=colour, marker_pattern_shape=pattern)
            )
    if traces:
        layout = {
            "barmode": "stack",
            "showlegend": True,
            "xaxis": {"type": "category"},
            "yaxis": {"tickformat": ".0%"},
        }
        table = {"Year": list(course.by_year), "Attempts": [year.attempts for year in counts], **parts}
        show_chart(go.Figure(traces, layout), table, "course-years", height=240)
        if sum(year.attempts for year in counts) < total.attempts:
            st.caption(
                "Some attempts are in no bar, because a year's figures would give away a group of under ten."
            )


def _endings(found: FirstGrades) -> None:
    st.subheader("How students ended, by their first grade", anchor=False)
    bands = found.bands
    if any(band.left for band in bands):
        labels = [chart_text(band.label) for band in bands]
        bars = go.Bar(x=labels, y=[band.left for band in bands], marker_color=ACCENT)
        layout = {
            "xaxis": {"type": "category", "title": "First grade"},
            "yaxis": {"ticksuffix": "%", "title": "Left without a degree"},
        }
        draw(go.Figure(bars, layout), "endings", height=260)

    header = ["First grade", "Students", "Left", "Graduated", "Still enrolled", "Final GPA"]
    any_graduated = any(band.graduated for band in bands)
    rows = [
        [
            band.label,
            about_text(band.students),
            rough_text(band.left),
            rough_text(band.graduated) if any_graduated else "",
            rough_text(band.enrolled),
            "" if band.final_gpa is None else f"{band.final_gpa:.2f}",
        ]
        for band in bands
    ]
    note = (
        "Sizes are rounded to tens and shares to fives, so that nobody can be picked out. Presumed statuses count. "
        "Students who moved are with their present program. A weak grade may be a sign, and not a cause."
    )
    show_table(tables.Table("By first grade", header, rows, [note]).without_empty_columns(), "ending-figures")


def _minimum(caller: Caller, program: str, code: str, found: FirstGrades) -> None:
    definition = get_program(caller, program).program
    stated = definition.courses[definition.course_index[code]].min_grade
    bands = {band.lowest: band for band in found.minimums}
    if not bands and not stated:
        return

    def state(grade: str | None) -> None:
        edit_curriculum(caller, program, {code: {"min_grade": grade}}, {})

    st.subheader("A minimum passing grade", anchor=False)
    if stated:
        st.write(literal(f"The catalogue asks for {stated} or better in {code}."))
        Action[None]("remove minimum", program, code).button("Remove the minimum", lambda: state(None))
        return
    if found.suggested:
        evidence = (
            f"Students who first passed with less than {found.suggested} left at least twice as often "
            "as those who did better."
        )
    else:
        evidence = (
            "Students who passed narrowly did not clearly leave twice as often, so no minimum is suggested."
        )
    st.write(literal(evidence))
    options = list(bands)
    first = options.index(found.suggested) if found.suggested in bands else None
    grade = st.selectbox(
        "Minimum", options, first, placeholder="Try a grade", width=200, key=f"minimum-{program}-{code}"
    )
    if grade:
        touched = about_text(bands[grade].touches).capitalize()
        st.write(
            literal(f"{touched} current students passed with less than {grade}, and would take it again.")
        )
        if bands[grade].unseats_graduates:
            st.warning(
                "A minimum holds for past students too. Some who are only presumed to have graduated passed with "
                "less, and may then count as having left. Confirm the program, or import its degrees, first."
            )
        action = Action[None]("set minimum", program, code, grade)
        with action.confirmation("Make it the catalogue's minimum"):
            st.write(
                "Their plans will list the course again. You can remove the minimum here or in Curriculum."
            )
            action.button(f"Ask for {grade} in {code}", lambda: state(grade), type="primary")
