"""One program's rows meet its stored records. Nothing is saved here, so a preview is the import itself."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Ints
from core.intake import cells
from core.intake.attempts import Correction, Incoming, merge_attempts, term_ranks, without_doubles
from core.intake.calendar import place_terms
from core.intake.choices import ImportChoices
from core.intake.courses import positions, with_courses
from core.intake.grading import check_gpas, check_marks, choose_policy, read_marks
from core.intake.headers import header_key
from core.intake.people import differing, make_room, meanings, with_details
from core.intake.rows import Rows
from core.intake.table import Column, Skipped, TextTable
from core.records.curriculum import check_curriculum
from core.records.inference import settle
from core.records.policy import Meaning
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts, Records, RepeatFlag, Students


@dataclass(frozen=True)
class Merged:
    before: Records | None
    after: Records
    was_at: Ints  # Per student, their position before, or -1.
    in_file: Bools  # Per student.
    touched: Bools  # Per student: new, or changed in any way.
    changes: Ints  # Per student: their new and corrected grades.
    grades: int  # In the file.
    corrections: Correction
    skipped: list[Skipped]
    notes: list[str]

    @property
    def changes_anything(self) -> bool:
        if self.before is None or self.touched.any():
            return True
        return self.before.program != replace(self.after.program, marks=self.before.program.marks)


def merge(
    before: Records | None, rows: Rows, choices: ImportChoices, catalogue: TextTable | None = None
) -> Merged:
    table, graded = rows.table, rows.attempts
    program, grades, notes = _with_policy(None if before is None else before.program, rows, choices)
    if catalogue is not None:
        program = with_courses(program, catalogue, catalogue=True)
    if listing := next((part for part in (table, graded) if "course" in part.columns), None):
        program = with_courses(program, listing, catalogue="student_id" not in table.columns)
    program, term_of = _with_terms(check_curriculum(program), table, choices)
    nobody = Records(program, Students.named([]), Attempts(*np.zeros((6, 0), dtype=np.int32)))
    stored = nobody if before is None else before

    ids = table.columns.get("student_id") or Column.of("", [""], np.zeros(len(table), dtype=int), table.rows)
    students, moved, named = make_room(stored.students, ids.values[1:])
    student_of = dict(zip(ids.values, [-1, *named.tolist()], strict=True))
    when = term_ranks(program).take(_look_up(table, "term", term_of))
    students = with_details(
        students, table, _look_up(table, "student_id", student_of), when, choices.mapping.words
    )

    attempts = replace(stored.attempts, student=moved[stored.attempts.student])
    added, corrections, skipped, count = (
        moved[:0],
        Correction(*[attempts.take(moved[:0])] * 2),
        list[Skipped](),
        0,
    )
    if grades is not None:
        incoming = _incoming(program, graded, grades, student_of, term_of, choices)
        if wide := "course" not in table.columns:
            incoming = incoming.take(grades.filled)  # Its NA is a course not taken, like its empty cell.
        incoming, skipped, said = without_doubles(program, incoming, choices.same_term, wide)
        notes += said
        attempts, added, corrections = merge_attempts(program, attempts, incoming)
        attempts, count = replace(attempts, flag=attempts.flag.clip(min=0)), len(incoming.rows)
    after = settle(Records(program, students, attempts))

    changes = np.bincount(np.concatenate((added, corrections.now.student)), minlength=len(students))
    was_at, in_file = np.full(len(students), -1), np.zeros(len(students), dtype=bool)
    was_at[moved], in_file[named] = np.arange(len(moved)), True
    touched = (
        (changes > 0) | (was_at < 0) | (program.terms[: len(stored.program.terms)] != stored.program.terms)
    )
    touched[moved] |= differing(stored.students, after.students.take(moved))
    return Merged(before, after, was_at, in_file, touched, changes, count, corrections, skipped, notes)


def _with_policy(
    stored: Program | None, rows: Rows, choices: ImportChoices
) -> tuple[Program, Column | None, list[str]]:
    grades, gpas = rows.attempts.columns.get("grade"), rows.table.columns.get("final_gpa")
    recorded = sorted(gpas.parsed(cells.units)[1:]) if gpas else []
    policy, notes = choose_policy(stored, choices, grades.values if grades else [], recorded)
    program = replace(stored, policy=policy) if stored else Program(rows.program, policy)
    if grades is not None:
        grades, said = read_marks(grades, policy, choices)
        new = (mark for mark, count in zip(grades.values, grades.counts, strict=True) if count)
        program, notes = replace(program, marks=tuple(dict.fromkeys((*program.marks, *new)))), notes + said
    check_marks(program)
    if gpas is not None:
        check_gpas(gpas, policy)
    return program, grades, notes


def _with_terms(program: Program, table: TextTable, choices: ImportChoices) -> tuple[Program, dict[str, int]]:
    if "term" not in table.columns:
        return program, {}
    column, stated = table.columns["term"], {}
    if times := table.columns.get("term_time"):
        values, codes = times.parsed(cells.score), np.zeros(len(column.values), dtype=int)
        codes[column.codes] = times.codes
        stated = {
            name: values[code] for name, code in zip(column.values, codes, strict=True) if name and code
        }
    terms, places = place_terms(program.terms, column.values[1:], choices.term_order, stated)
    return replace(program, terms=terms), dict(zip(column.values[1:], places, strict=True))


def _look_up(table: TextTable, field: str, places: dict[str, int]) -> Ints:
    if field not in table.columns:
        return np.full(len(table), NOT_GIVEN, dtype=np.int32)
    column = table.columns[field]
    return column.per_row((places.get(value, NOT_GIVEN) for value in column.values), np.int32)


def _incoming(
    program: Program,
    table: TextTable,
    grades: Column,
    student_of: dict[str, int],
    term_of: dict[str, int],
    choices: ImportChoices,
) -> Incoming:
    """A flag of NOT_GIVEN says that the file has none, so that a stored one stays."""
    mark_of = {mark: index for index, mark in enumerate(program.marks)}
    mark = grades.per_row((mark_of.get(value, NOT_GIVEN) for value in grades.values), np.int32)
    flag: Ints = np.full(len(table), NOT_GIVEN, dtype=np.int8)
    if column := table.columns.get("counted"):
        flag = column.per_row(
            (f or 0 for f in meanings(column, "counted", cells.FLAGS, choices.mapping.words)), np.int8
        )
        # A pass that is “not in the GPA” still earns its credit. Only an exclusion takes that away.
        outside = column.where(lambda text: header_key(text)[:1] in ("n", "f", "0"))
        flag[outside & (program.mark_table[0][mark] != Meaning.GRADED)] = RepeatFlag.NONE
    numbers = {}
    for field, parse in (("credits", cells.units), ("attempt", cells.whole), ("sequence", cells.whole)):
        column = table.columns.get(field)
        numbers[field] = (
            column.per_row(column.parsed(parse), np.int32)
            if column
            else np.full(len(table), parse(""), np.int32)
        )
    student, term = _look_up(table, "student_id", student_of), _look_up(table, "term", term_of)
    attempts = Attempts(
        student, positions(program, table.columns["course"]), term, mark, numbers["credits"], flag
    )
    return Incoming(attempts, table.rows, numbers["attempt"], numbers["sequence"])
