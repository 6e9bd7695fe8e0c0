"""Rows that give a term's GPA and credits, turned into attempts at the stand-in course."""

from dataclasses import replace

from core.arrays import Bools
from core.intake import cells
from core.intake.table import TextColumn, TextTable
from core.records.policy import term_gpa_mark
from core.records.program import TERM_RESULT
from core.records.units import from_units


def results_as_attempts(table: TextTable) -> TextTable:
    """The table's columns are named by field. Beside a course, a term's GPA is a subtotal and is passed over."""
    if "term_gpa" not in table.columns or "student_id" not in table.columns:
        return table
    columns = dict(table.columns)
    blank = TextColumn.blank(table.rows)
    gpas = columns["term_gpa"]
    credits = columns.pop("term_credits", None) or columns.get("credits", blank)
    earned = columns.get("term_earned", blank)
    has_course = columns.get("course", blank).filled
    is_result = ~has_course & (gpas.filled | credits.filled)

    marks = [term_gpa_mark(from_units(units)) if units >= 0 else "" for units in gpas.parsed(cells.units)]
    marks_given = TextColumn.of(gpas.header, marks, gpas.codes, table.rows)
    # With credits earned and no GPA, the term is over. With neither, it is in progress.
    no_gpa = TextColumn.same(term_gpa_mark(None), table.rows)
    grades = marks_given.replaced(~gpas.filled & earned.filled, no_gpa)

    stand_in = TextColumn.same(TERM_RESULT.code, table.rows)
    columns["course"] = columns.get("course", blank).replaced(is_result, stand_in)
    columns["grade"] = columns.get("grade", replace(blank, header=gpas.header)).replaced(is_result, grades)
    columns["credits"] = columns.get("credits", replace(blank, header=credits.header)).replaced(
        is_result, credits
    )
    columns["term_gpa"] = gpas.replaced(~is_result, blank)
    columns["term_earned"] = earned.replaced(~is_result, blank)
    return replace(table, columns=columns)


def result_rows(table: TextTable) -> Bools:
    return table.columns["course"].where(TERM_RESULT.code.__eq__)
