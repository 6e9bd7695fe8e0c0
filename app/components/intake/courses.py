"""The table of a program's courses, and the edits made in it."""

from typing import Any

import pandas as pd
import streamlit as st

from core.errors import GradepathError
from core.records.curriculum import COURSE_FIELDS, typed_credits
from core.records.program import MOST_YEARS, TERM_RESULT, Program

_BLANKS: dict[str, object] = {"title": "", "repeatable": False}
_TEXTS = ("min_grade", "same_as", "track", "from_cohort", "to_cohort", "prerequisites", "offered", "choice")


def course_editor(program: Program, key: str) -> dict[str, dict[str, Any]]:
    """By code, the cells that were changed. An emptied year or credits is None, and is presumed again."""
    real = [course for course in program.courses if course.code != TERM_RESULT.code]
    courses = sorted(real, key=lambda course: (course.foreign, course.year, course.code))
    frame = pd.DataFrame(
        [
            {name: getattr(course, name) for name in ("code", *COURSE_FIELDS)}
            | {
                "credits": float(course.credits),
                "core": bool(course.core),
                **{name: getattr(course, name) or "" for name in _TEXTS},
                "presumed": ", ".join(n for n in ("year", "credits", "required") if n not in course.given),
            }
            for course in courses
        ],
        columns=["code", *COURSE_FIELDS, "presumed"],
    ).astype({"choose": "Int64"})
    config = st.column_config
    st.data_editor(
        frame,
        key=key,
        hide_index=True,
        placeholder="",
        num_rows="add",
        height=min(35 * len(courses) + 73, 563),
        disabled=["presumed"],
        column_config={
            "code": config.TextColumn("Course", required=True, pinned=True, max_chars=100),
            "title": config.TextColumn("Title", max_chars=300, width=260),
            "year": config.NumberColumn("Year", min_value=1, max_value=MOST_YEARS, step=1),
            "credits": config.NumberColumn("Credits", min_value=0, format="%g"),
            "required": config.CheckboxColumn("Required"),
            "min_grade": config.SelectboxColumn(
                "Grade needed",
                options=["", *(g.text for g in program.ladder[::-1])],
                help="The weakest grade that completes it, if above a pass",
            ),
            "core": config.CheckboxColumn("Core", help="The lab compares core courses with the others"),
            "repeatable": config.CheckboxColumn("Repeatable", help="Taking it again replaces nothing"),
            "same_as": config.SelectboxColumn(
                "Renamed to",
                options=["", *sorted(course.code for course in real)],
                help="Its grades then count as that course's, which takes over its details",
            ),
            "track": config.TextColumn("Track", help="Whom it holds for, such as A; B. Empty is everyone"),
            "from_cohort": config.TextColumn("From cohort", help="The first that it holds for"),
            "to_cohort": config.TextColumn("To cohort", help="The last that it holds for"),
            "prerequisites": config.TextColumn("Prerequisites", help="Course codes, such as MAT101; MAT102"),
            "offered": config.TextColumn("Offered", help="Seasons, such as Fall; Spring"),
            "choice": config.TextColumn("Group", help="The name of a group of courses to choose from"),
            "choose": config.NumberColumn(
                "Choose", min_value=1, step=1, help="How many of its group are needed"
            ),
            "presumed": config.TextColumn("Presumed", help="From the records, since nobody has stated it"),
        },
    )
    state = st.session_state[key]
    for row, cells in state["edited_rows"].items():
        if cells.get("code", courses[int(row)].code) != courses[int(row)].code:
            raise GradepathError(
                "A course keeps its code. Add the new code as a row, and choose it under “Renamed to”."
            )
    rows = [{"code": courses[int(row)].code} | cells for row, cells in state["edited_rows"].items()]
    return {row["code"]: _values(row) for row in (*rows, *state["added_rows"]) if row.get("code")}


def _values(cells: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {
        name: _BLANKS.get(name) if v in (None, "") else v
        for name, v in cells.items()
        if name in COURSE_FIELDS
    }
    if values.get("credits") is not None:
        values["credits"] = typed_credits(values["credits"])
    if values.get("choose") is not None:
        values["choose"] = int(values["choose"])
    return values
