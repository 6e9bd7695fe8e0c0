"""Records in the plain format, such that importing them gives the same state.

Only what was stated is written. What was worked out is left blank, to be worked out again.
"""

from decimal import Decimal
from typing import Any

import numpy as np

from core.arrays import Ints, run_starts
from core.intake.attempts import occurrences, sitting
from core.intake.cells import UNKNOWN_STATUS, is_placeholder
from core.intake.headers import SCORE_PREFIX
from core.records.curriculum import LISTED, statements
from core.records.records import NOT_GIVEN, Records, RepeatFlag, Status
from core.records.terms import term_time
from core.records.units import from_units

# A column's texts, and per row a position among them. -1 picks the blank that ends the texts.
Cells = tuple[list[str], Ints]

_FLAGS = {
    RepeatFlag.NONE: "",
    RepeatFlag.COUNTS: "included",
    RepeatFlag.EXCLUDED: "excluded",
    RepeatFlag.GPA_ONLY: "gpa only",
    RepeatFlag.IN_GPA: "yes",
}
_RENAMED = {"credits": "course_credits", "years": "program_years"}

TEMPLATES = {
    "long": """student_id,course,grade,credits,term,title,cohort,status
0017,MAT211,B+,3,Fall 2024,Discrete Mathematics,Fall 2024,enrolled
0017,CHM211,A-,4,Spring 2025,Chemistry,Fall 2024,enrolled
0017,MAT313,,3,Fall 2025,Calculus III,Fall 2024,enrolled""",
    "wide": """student_id,status,final_gpa,MAT101,CHM101,MAT201
0017,graduated,3.33,B+,A-,B
0018,enrolled,,C,B,""",
    "catalogue": """course,title,year,credits,required,min_grade,core,repeatable
MAT211,Discrete Mathematics,1,3,yes,C,yes,no
CSC490,Special Topics,4,3,no,,no,yes""",
    "roster": """student_id,name,email,advisor,cohort,status,final_gpa
0017,Student 17,student17@example.edu,advisor1,Fall 2020,graduated,3.33
0018,Student 18,student18@example.edu,advisor2,Fall 2024,enrolled,""",
    "scores": f"""student_id,{SCORE_PREFIX} entrance_exam,{SCORE_PREFIX} school_average
0017,82,88.5
0018,67,""",
}


def plain_columns(records: Records) -> dict[str, Cells]:
    """One row for each attempt, then one for each student and each course that has none."""
    program, people, attempts = records.program, records.students, records.attempts
    idle = np.flatnonzero(np.diff(records.offsets) == 0)
    untaken = np.flatnonzero(np.bincount(attempts.course, minlength=len(program.courses)) == 0)
    student = np.concatenate((attempts.student, idle, np.full(len(untaken), -1)))
    course = np.concatenate((attempts.course, np.full(len(idle), -1), untaken))

    def own(values: Ints) -> Ints:
        return np.concatenate((values, np.full(len(idle) + len(untaken), -1)))

    amounts, credits = np.unique(attempts.credits, return_inverse=True)
    place, size = occurrences(np.cumsum(run_starts(sitting(program, attempts))))
    status = [
        Status(s).word if given else "" for s, given in zip(people.status, people.status_given, strict=True)
    ]
    for index in idle:
        status[index] = status[index] or UNKNOWN_STATUS
    odd_terms = any(term.time != term_time(term.name) for term in program.terms)
    about = [
        statements(c) | {"repeatable": c.repeatable if c.repeatable or is_placeholder(c.code) else None}
        for c in program.courses
    ]
    columns: dict[str, tuple[list[Any], Ints]] = {
        "student_id": (people.id.tolist(), student),
        "course": ([c.code for c in program.courses], course),
        "grade": ([program.mark_text(mark) for mark in range(len(program.marks))], own(attempts.mark)),
        "credits": (_amounts(amounts), own(credits)),
        "term": ([term.name for term in program.terms], own(attempts.term)),
        "counted": ([_FLAGS[RepeatFlag(flag)] for flag in range(len(RepeatFlag))], own(attempts.flag)),
        "attempt": (list(range(1, int(size.max(initial=0)) + 1)), own(np.where(size > 1, place, -1))),
        "status": (status, student),
        "final_gpa": (_amounts(people.recorded_gpa), student),
        **{
            name: (getattr(people, name).tolist(), student)
            for name in ("cohort", "name", "email", "advisor", "group")
        },
        **{f"{SCORE_PREFIX} {name}": (values.tolist(), student) for name, values in people.scores.items()},
        **{
            _RENAMED.get(name, name): ([said[name] for said in about], course)
            for name in (about[0] if about else ())
        },
        "listed": ([LISTED in c.given or None for c in program.courses], course),
        "term_time": ([term.time if odd_terms else None for term in program.terms], own(attempts.term)),
        **{
            _RENAMED.get(name, name): ([value or None], course * 0)
            for name, value in statements(program).items()
        },
    }
    # The importer takes a row with no student for a course only where there is a catalogue column.
    always = {"student_id", "course", "grade"} | ({"course_credits"} if len(untaken) else set())
    cells = {name: ([*map(_text, values), ""], codes) for name, (values, codes) in columns.items()}
    return {
        name: (t, codes)
        for name, (t, codes) in cells.items()
        if name in always or np.array(list(map(bool, t)))[codes].any()
    }


def _amounts(units: Ints) -> list[Decimal | None]:
    return [None if amount == NOT_GIVEN else from_units(amount) for amount in units.tolist()]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if np.isnan(value) else np.format_float_positional(value, trim="-")
    return "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)
