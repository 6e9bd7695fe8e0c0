"""Records in the plain format, such that importing them gives the same state.

Only what was stated is written. What was worked out is left blank, to be worked out again.
"""

from decimal import Decimal
from typing import Any

import numpy as np

from core.arrays import Ints, Texts, run_starts
from core.intake.attempts import occurrences, sitting
from core.intake.cells import UNKNOWN_STATUS, is_placeholder
from core.intake.headers import SCORE_PREFIX
from core.intake.parts import NOT_REPEATABLE
from core.records.curriculum import LISTED, statements
from core.records.program import Course, Program
from core.records.records import NOT_GIVEN, Records, RepeatFlag, Status
from core.records.terms import term_time
from core.records.units import from_units

# A column's texts, and per row a position among them. -1 picks the blank that ends the texts.
Cells = tuple[list[str], Ints]
_Values = tuple[list[Any], Ints]  # The same, before the values are written as text.
_BLANK = -1

_FLAGS = {
    RepeatFlag.NONE: "",
    RepeatFlag.COUNTS: "included",
    RepeatFlag.EXCLUDED: "excluded",
    RepeatFlag.GPA_ONLY: "gpa only",
    RepeatFlag.IN_GPA: "yes",
    RepeatFlag.CREDIT_ONLY: "credit only",
    RepeatFlag.NO_CREDIT: "no credit",
}
_RENAMED = {"credits": "course_credits", "years": "program_years", "track": "course_track"}

TEMPLATES = {
    "long": """student_id,course,grade,credits,term,title,cohort,status
0017,MAT211,B+,3,Fall 2024,Discrete Mathematics,Fall 2024,enrolled
0017,CHM211,A-,4,Spring 2025,Chemistry,Fall 2024,enrolled
0017,MAT313,,3,Fall 2025,Calculus III,Fall 2024,enrolled""",
    "wide": """student_id,status,final_gpa,MAT101,CHM101,MAT201
0017,graduated,3.33,B+,A-,B
0018,enrolled,,C,B,""",
    "terms": """student_id,term,term_gpa,term_credits,term_earned
0017,Fall 2024,3.25,15,15
0017,Spring 2025,3.62,16,13""",
    "catalogue": """course,title,year,credits,required,min_grade,core,repeatable,prerequisites,offered
MAT211,Discrete Mathematics,1,3,yes,C,yes,no,,Fall; Spring
CSC490,Special Topics,4,3,no,,no,yes,MAT211,Spring""",
    "roster": """student_id,name,email,advisor,cohort,status,final_gpa
0017,Student 17,student17@example.edu,advisor1,Fall 2020,graduated,3.33
0018,Student 18,student18@example.edu,advisor2,Fall 2024,enrolled,""",
    "degrees": """student_id,graduated_on
0017,2024-05-18""",
    "scores": f"""student_id,{SCORE_PREFIX} entrance_exam,{SCORE_PREFIX} school_average
0017,82,88.5
0018,67,""",
}


def plain_columns(records: Records) -> dict[str, Cells]:
    """One row for each attempt, then one for each student and each course that has none."""
    moved_on = (records.students.status == Status.MOVED) & (np.diff(records.offsets) == 0)
    records = (
        records.take(~moved_on) if moved_on.any() else records
    )  # Their present program's export has them.
    program = records.program
    attempts = records.attempts
    idle = np.flatnonzero(np.diff(records.offsets) == 0)
    untaken = np.flatnonzero(np.bincount(attempts.course, minlength=len(program.courses)) == 0)
    untaken = untaken[untaken != program.term_result_course]
    student = np.concatenate((attempts.student, idle, np.full(len(untaken), _BLANK)))
    course = np.concatenate(
        (np.where(records.is_term_result, _BLANK, attempts.course), np.full(len(idle), _BLANK), untaken)
    )

    def padded(codes: Ints) -> Ints:
        """Blank in the rows that are no attempt."""
        return np.concatenate((codes, np.full(len(idle) + len(untaken), _BLANK)))

    columns: dict[str, _Values] = {
        "student_id": (records.students.id.tolist(), student),
        "course": ([listed.code for listed in program.courses], course),
    }
    for name, (values, codes) in _about_attempts(records).items():
        columns[name] = (values, padded(codes))
    for name, values in _about_students(records, idle).items():
        columns[name] = (values, student)
    for name, values in _about_courses(program).items():
        columns[name] = (values, course)
    if any(term.time != term_time(term.name) for term in program.terms):
        columns["term_time"] = ([term.time for term in program.terms], padded(attempts.term))
    every_row = np.zeros_like(course)
    for name, value in statements(program).items():
        columns[_RENAMED.get(name, name)] = ([value or None], every_row)

    columns["level"] = ([program.level], every_row)

    even_if_blank = {"student_id", "course", "grade"}
    if len(untaken):
        # The importer takes a row with no student for a course only where there is a catalogue column.
        even_if_blank.add("course_credits")
    if records.is_term_result.any():
        even_if_blank.add("term_gpa")
    written = {}
    for name, (values, codes) in columns.items():
        texts = [*map(_text, values), ""]
        filled = np.array([text != "" for text in texts])
        if name in even_if_blank or filled[codes].any():
            written[name] = (texts, codes)
    return written


def _about_attempts(records: Records) -> dict[str, _Values]:
    program = records.program
    attempts = records.attempts
    amounts, amount_codes = np.unique(attempts.credits, return_inverse=True)
    # Attempts that share a sitting are numbered, so that none is taken for a double on the way back in.
    sitting_number = np.cumsum(run_starts(sitting(program, attempts)), dtype=np.int64)
    place, sharing = occurrences(sitting_number)
    numbers = list(range(1, int(sharing.max(initial=0)) + 1))
    marks = [program.mark_text(mark) for mark in range(len(program.marks))]
    earned, earned_codes = np.unique(attempts.earned, return_inverse=True)
    return {
        "grade": (marks, np.where(records.is_term_result, _BLANK, attempts.mark)),
        "term_gpa": (marks, np.where(records.is_term_result, attempts.mark, _BLANK)),
        "term_earned": (_amounts(earned), earned_codes),
        "credits": (_amounts(amounts), amount_codes),
        "term": ([term.name for term in program.terms], attempts.term),
        "counted": ([_FLAGS[flag] for flag in sorted(RepeatFlag)], attempts.flag),
        "attempt": (numbers, np.where(sharing > 1, place, _BLANK)),
        "section": _distinct(attempts.section),
        "attempt_title": _distinct(attempts.title),
    }


def _distinct(texts: Texts) -> _Values:
    each = texts.tolist()
    position = {text: index for index, text in enumerate(dict.fromkeys(each))}
    return list(position), np.fromiter(map(position.__getitem__, each), dtype=np.int32, count=len(each))


def _about_students(records: Records, idle: Ints) -> dict[str, list[Any]]:
    """`idle` are those with no attempt, whose row must say something in order to be read."""
    students = records.students
    statuses = [
        Status(status).word if given else ""
        for status, given in zip(students.status, students.states("status"), strict=True)
    ]
    for position in idle:
        statuses[position] = statuses[position] or UNKNOWN_STATUS
    columns: dict[str, list[Any]] = {"status": statuses, "final_gpa": _amounts(students.recorded_gpa)}
    for name in ("cohort", "name", "email", "advisor", "group", "track", "graduated_on", "moved_after"):
        columns[name] = getattr(students, name).tolist()
    for name, scores in students.scores.items():
        columns[f"{SCORE_PREFIX} {name}"] = scores.tolist()
    return columns


def _about_courses(program: Program) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {}
    for course in program.courses:
        for name, value in _stated_of(course).items():
            columns.setdefault(_RENAMED.get(name, name), []).append(value)
    return columns


def _stated_of(course: Course) -> dict[str, Any]:
    """None where nothing needs saying."""
    stated = dict(statements(course))
    # A placeholder comes in as repeatable, so there a no must be written too.
    needs_saying = course.repeatable or is_placeholder(course.code) or NOT_REPEATABLE in course.given
    stated["repeatable"] = course.repeatable if needs_saying else None
    # Even a no is written, since this column tells the importer that the file may replace what is stated.
    stated["listed"] = LISTED in course.given if course.is_described else None
    return stated


def _amounts(units: Ints) -> list[Decimal | None]:
    return [None if amount == NOT_GIVEN else from_units(amount) for amount in units.tolist()]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if np.isnan(value) else np.format_float_positional(value, trim="-")
    if isinstance(value, Decimal):
        return f"{value:f}"
    return "" if value is None else str(value)
