"""One program's rows meet its stored records. Nothing is saved here, so a preview is the import itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Ints
from core.intake import cells
from core.intake.attempts import Correction, Incoming, meanings_of, term_ranks
from core.intake.calendar import place_terms
from core.intake.choices import ImportChoices
from core.intake.courses import positions, with_courses
from core.intake.doubles import without_doubles
from core.intake.grading import check_gpas, check_marks, choose_policy, read_marks
from core.intake.headers import header_key
from core.intake.matching import Matched, merge_attempts
from core.intake.people import make_room, meanings, with_details
from core.intake.rows import Rows
from core.intake.table import Skipped, TextColumn, TextTable
from core.records.changes import Changes, changes_between
from core.records.curriculum import check_curriculum
from core.records.inference import settle
from core.records.policy import Meaning
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts, Records, RepeatFlag, Students

_STARTS_OF_NO = ("n", "f", "0")  # No, false and 0, as against “excluded”.


@dataclass(frozen=True)
class Merged:
    changes: Changes
    in_file: Bools  # Per student.
    new_grades: Ints  # Per student: how many were added or corrected.
    grades: int  # In the file.
    corrections: Correction
    skipped: list[Skipped]
    notes: list[str]

    @property
    def after(self) -> Records:
        return self.changes.after


def merge(
    before: Records | None, rows: Rows, choices: ImportChoices, catalogue: TextTable | None = None
) -> Merged:
    table = rows.table
    stored_program = None if before is None else before.program
    program, grades, notes = _with_policy(stored_program, rows, choices)
    program = _with_curriculum(program, rows, catalogue)
    program, term_of = _with_terms(program, table, choices)
    stored = Records(program, Students.named([]), Attempts.none()) if before is None else before

    ids = table.columns["student_id"].texts if "student_id" in table.columns else []
    students, moved, named = make_room(stored.students, ids)
    student_of = dict(zip(ids, named.tolist(), strict=True))
    students = with_details(
        students,
        table,
        student=_look_up(table, "student_id", student_of),
        when=term_ranks(program, _look_up(table, "term", term_of)),
        words=choices.mapping.words,
    )

    attempts = replace(stored.attempts, student=moved[stored.attempts.student])
    skipped: list[Skipped] = []
    if grades is None:
        grade_count = 0
        nothing = Attempts.none()
        matched = Matched(attempts, added=nothing.student, corrections=Correction(was=nothing, now=nothing))
    else:
        incoming = _incoming(program, rows.attempts, grades, student_of, term_of, choices)
        wide = "course" not in table.columns
        if wide:
            incoming = incoming.take(grades.filled)  # Its NA is a course not taken, like its empty cell.
        incoming, skipped, said = without_doubles(program, incoming, same_term=choices.same_term, wide=wide)
        notes += said
        grade_count = len(incoming.rows)
        matched = merge_attempts(program, attempts, incoming)
        # A new attempt for which the file gave no flag has none.
        attempts = replace(matched.attempts, flag=matched.attempts.flag.clip(min=int(RepeatFlag.NONE)))
    after = settle(Records(program, students, attempts))

    in_file = np.zeros(len(students), dtype=bool)
    in_file[named] = True
    student_per_change = np.concatenate((matched.added, matched.corrections.now.student))
    return Merged(
        changes=changes_between(before, after),
        in_file=in_file,
        new_grades=np.bincount(student_per_change, minlength=len(students)),
        grades=grade_count,
        corrections=matched.corrections,
        skipped=skipped,
        notes=notes,
    )


def _with_policy(
    stored: Program | None, rows: Rows, choices: ImportChoices
) -> tuple[Program, TextColumn | None, list[str]]:
    """The program with its policy and the file's marks, the grades as read under it, and notes for the admin."""
    grades = rows.attempts.columns.get("grade")
    gpas = rows.table.columns.get("final_gpa")
    marks = grades.values if grades else []
    recorded = sorted(gpas.parsed(cells.units)[1:]) if gpas else []
    policy, notes = choose_policy(stored, choices, marks=marks, gpas=recorded)
    program = replace(stored, policy=policy) if stored else Program(rows.program, policy)
    if grades is not None:
        grades, said = read_marks(grades, policy, choices)
        notes += said
        used = [mark for mark, count in zip(grades.values, grades.counts, strict=True) if count]
        # Stored attempts point at their marks by position, so new marks go to the end.
        program = replace(program, marks=tuple(dict.fromkeys((*program.marks, *used))))
    check_marks(program)
    if gpas is not None:
        check_gpas(gpas, policy)
    return program, grades, notes


def _with_curriculum(program: Program, rows: Rows, catalogue: TextTable | None) -> Program:
    if catalogue is not None:
        program = with_courses(program, catalogue, catalogue=True)
    # A wide file names its courses in its headers, which only its attempts have as a column.
    listing = rows.table if "course" in rows.table.columns else rows.attempts
    if "course" in listing.columns and len(listing):
        program = with_courses(program, listing, catalogue="student_id" not in rows.table.columns)
    return check_curriculum(program)


def _with_terms(program: Program, table: TextTable, choices: ImportChoices) -> tuple[Program, dict[str, int]]:
    """The program with the file's terms, and the position of each of those by its name in the file."""
    if "term" not in table.columns:
        return program, {}
    names = table.columns["term"].texts
    terms, places = place_terms(program.terms, names, order=choices.term_order, stated=_stated_times(table))
    return replace(program, terms=terms), dict(zip(names, places, strict=True))


def _stated_times(table: TextTable) -> dict[str, float]:
    """Our own export gives each term's time, where the names do not tell it."""
    if "term_time" not in table.columns:
        return {}
    terms = table.columns["term"]
    times = table.columns["term_time"]
    values = times.parsed(cells.score)
    time_codes = np.zeros(len(terms.values), dtype=int)
    time_codes[terms.codes] = times.codes
    return {name: values[code] for name, code in zip(terms.values, time_codes, strict=True) if name and code}


def _incoming(
    program: Program,
    table: TextTable,
    grades: TextColumn,
    student_of: dict[str, int],
    term_of: dict[str, int],
    choices: ImportChoices,
) -> Incoming:
    mark_of = {mark: index for index, mark in enumerate(program.marks)}
    marks = grades.per_row((mark_of.get(value, NOT_GIVEN) for value in grades.values), np.int32)
    attempts = Attempts.of(
        student=_look_up(table, "student_id", student_of),
        course=positions(program, table.columns["course"]),
        term=_look_up(table, "term", term_of),
        mark=marks,
        flag=_repeat_flags(program, table, marks, choices.mapping.words),
        credits=_numbers(table, "credits", cells.units),
    )
    return Incoming(
        attempts=attempts,
        rows=table.rows,
        number=_numbers(table, "attempt", cells.whole),
        sequence=_numbers(table, "sequence", cells.whole),
    )


def _repeat_flags(program: Program, table: TextTable, marks: Ints, words: dict[str, str]) -> Ints:
    """NOT_GIVEN says that the file has no such column, so that a stored flag stays."""
    if "counted" not in table.columns:
        return np.full(len(table), NOT_GIVEN, dtype=np.int8)
    column = table.columns["counted"]
    said = meanings(column, "counted", cells.FLAGS, words)
    flags = column.per_row((RepeatFlag.NONE if flag is None else flag for flag in said), np.int8)
    # A pass that is “not in the GPA” still earns its credit. Only an exclusion takes that away.
    says_no = column.where(lambda text: header_key(text).startswith(_STARTS_OF_NO))
    ungraded = meanings_of(program, marks) != Meaning.GRADED
    flags[says_no & ungraded] = RepeatFlag.NONE
    return flags


def _look_up(table: TextTable, field: str, places: dict[str, int]) -> Ints:
    """Per row, the place of its cell's text, or NOT_GIVEN."""
    if field not in table.columns:
        return np.full(len(table), NOT_GIVEN, dtype=np.int32)
    column = table.columns[field]
    return column.per_row((places.get(value, NOT_GIVEN) for value in column.values), np.int32)


def _numbers(table: TextTable, field: str, parse: Callable[[str], int]) -> Ints:
    """Per row. A column that is absent reads as blank cells."""
    if field not in table.columns:
        return np.full(len(table), parse(""), dtype=np.int32)
    column = table.columns[field]
    return column.per_row(column.parsed(parse), np.int32)
