"""Rows that cannot be stored: totals, footers, and those that lack what their kind of file needs."""

import re
from collections.abc import Iterable

import numpy as np

from core.arrays import Bools
from core.intake.fields import COURSE_PREFIX
from core.intake.headers import SCORE_PREFIX, is_course_code
from core.intake.layout import CATALOGUE_FIELDS, STUDENT_FIELDS, FileLayout
from core.intake.table import TextTable
from core.intake.term_results import result_rows

_TOTAL = re.compile(
    r"(?i)((grand |sub|class )?totals?|class average|sum|summe|gesamt|"
    r"average|mean|median|minimum|maximum|count|end|page|generated|printed|source)"
    r"($|\s*:|\s+(\(?\d|(on|at|by|of|for|students|credits|rows|records)\b))|\(?\d+ (rows?|records?|students)\b"
)
_SUBTOTAL = re.compile(r"(?i)((term|semester|cumulative|overall|grand) )?((sub)?total|average|[cs]?gpa):?")
_CREDITS = re.compile(r"(?i)(credits?( hours| points)?|units|ects|max(imum|\.)? marks):?")
_EXTREMES = {"min", "max"}  # Either alone may be a student's name.

_FOOTER = "A total or a footer"


def unusable_rows(table: TextTable, layout: FileLayout) -> dict[str, Bools]:
    """By reason, the most telling first. The table's columns are named by field."""
    reasons = _not_data(table, layout)
    has_student = _any_filled(table, ["student_id"])
    has_course = _any_filled(table, ["course"])
    has_grade = _any_filled(table, ["grade"])
    scores_and_courses = [name for name in table.columns if name.startswith((SCORE_PREFIX, COURSE_PREFIX))]
    about_student = _any_filled(table, [*STUDENT_FIELDS, *scores_and_courses])

    if layout.kind == "catalogue":
        reasons["No course"] = ~_lists_a_course(table)
    elif layout.kind in ("long", "terms"):
        if "term_gpa" in table.columns:
            reasons["No term"] = result_rows(table) & ~_any_filled(table, ["term"])
        reasons[_FOOTER] |= table.columns["course"].where(_SUBTOTAL.fullmatch)
        # Our own export lists a course that nobody took, and a student who took nothing, in a row of its own.
        reasons["No student ID"] = ~has_student
        if any(field in table.columns for field in CATALOGUE_FIELDS):
            only_a_course = has_course & ~has_grade
            reasons["No student ID"] &= ~only_a_course
        only_a_student = about_student & ~has_grade
        reasons["No course" if layout.kind == "long" else "No GPA or credits"] = ~has_course & ~only_a_student
    else:
        if "student_id" in table.columns:
            reasons["No student ID"] = ~has_student
            about_student |= _any_filled(table, ["program"])
        reasons["No grades, and nothing else about the student"] = ~about_student
    return reasons


def _not_data(table: TextTable, layout: FileLayout) -> dict[str, Bools]:
    """What a report prints among its rows, with a label where the student or the course would be."""
    label = table.columns.get("student_id") or table.columns.get("course")
    if label is None:
        return {}
    is_attempt = _any_filled(table, ["course"]) & _any_filled(table, ["grade"])
    reasons = {
        _FOOTER: label.where(_TOTAL.match) & ~is_attempt,
        "Repeats the header": label.where(lambda text: text == label.header),
    }
    if layout.kind == "wide":
        if _EXTREMES.issubset(text.lower() for text in label.values):
            reasons[_FOOTER] |= label.where(lambda text: text.lower() in _EXTREMES)
        gives_credits = label.where(_CREDITS.fullmatch)
        reasons["About the courses, not a student. Give credits in a catalogue"] = gives_credits
    return reasons


def _lists_a_course(catalogue: TextTable) -> Bools:
    """Words with nothing beside them are a heading, unless the catalogue is a bare list."""
    course = catalogue.columns["course"]
    others = [name for name in catalogue.columns if name != "course"]
    if not others:
        return course.filled
    return course.filled & (_any_filled(catalogue, others) | course.where(is_course_code))


def _any_filled(table: TextTable, names: Iterable[str]) -> Bools:
    filled = np.zeros(len(table), dtype=bool)
    for name in names:
        if name in table.columns:
            filled |= table.columns[name].filled
    return filled
