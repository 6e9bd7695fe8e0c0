"""One program's rows meet its stored records. Nothing is saved here, so a preview is the import itself."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import Bools, Ints
from core.intake import cells, snapshot
from core.intake.attempts import Correction, Incoming, meanings_of
from core.intake.calendar import place_terms, times_of, with_open_terms
from core.intake.choices import ImportChoices
from core.intake.courses import positions, with_courses
from core.intake.disagreements import overruled_notes
from core.intake.doubles import without_doubles
from core.intake.failed_credits import with_credits_of_fails, with_stated_credits
from core.intake.flags import read_flags
from core.intake.grading import DEFAULT, check_gpas, check_marks, choose_policy, policy_notes, read_marks
from core.intake.matching import merge_attempts
from core.intake.moving import Moved, marked_as_moved, with_room_for
from core.intake.own_labels import own_labels
from core.intake.parts import with_parts, with_repeatable
from core.intake.people import note_terms, with_details
from core.intake.rows import Rows
from core.intake.table import Skipped, TextColumn, TextTable
from core.intake.times import RowTimes
from core.intake.weights import weight_notes
from core.records.changes import Changes, changes_between
from core.records.curriculum import check_curriculum
from core.records.inference import settle
from core.records.policy import Meaning
from core.records.program import TERM_RESULT, Program
from core.records.records import NOT_GIVEN, Attempts, Records, RepeatFlag, Students


@dataclass(frozen=True)
class GradeChanges:
    """What a file's grades do to the stored ones."""

    attempts: Attempts  # All of them, afterwards.
    in_file: int = 0
    added: Attempts = field(default_factory=Attempts.none)
    newly_marked: Ints = field(default_factory=lambda: Attempts.none().student)  # See `new_grades`.
    corrections: Correction = field(default_factory=lambda: Correction(Attempts.none(), Attempts.none()))
    lacking: Attempts = field(default_factory=Attempts.none)  # Stored in its terms, and not in the file.
    removed: bool = False  # Whether those went.
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Merged:
    changes: Changes
    moved: Moved
    grades: GradeChanges
    in_file: Bools  # Per student.
    overruled: Bools  # Per student: the file says something of them that a later word overrules.
    notes: list[str]
    rows: Rows | None = None  # None where the program only loses students.

    @property
    def after(self) -> Records:
        return self.changes.after

    @property
    def skipped(self) -> list[Skipped]:
        return self.grades.skipped

    @property
    def new_grades(self) -> Ints:
        """Per student: how many were added or corrected. A course with no grade yet is none."""
        return np.bincount(self.grades.newly_marked, minlength=len(self.after))


def merge(
    before: Records | None,
    rows: Rows,
    choices: ImportChoices,
    catalogue: TextTable | None = None,
    moved: Moved | None = None,
) -> Merged:
    """`moved` is `before` once students have changed program."""
    table = rows.table
    if moved is None:
        new = Records(Program(rows.program, DEFAULT), Students.named([]), Attempts.none())
        moved = Moved(new if before is None else before)
    program, marks, notes = _with_policy(moved.records.program, before, rows, choices)
    program = _with_curriculum(program, rows, catalogue)
    program = with_repeatable(
        program, choices.repeatable, [table] if catalogue is None else [table, catalogue]
    )
    program = check_curriculum(with_stated_credits(program, choices.credits))
    notes = notes + overruled_notes(program, table)
    program, term_of = _with_terms(program, rows, choices)

    ids = table.columns["student_id"].texts if "student_id" in table.columns else []
    stored, named = with_room_for(replace(moved.records, program=program), ids)
    student_of = dict(zip(ids, named.tolist(), strict=True))
    student = _look_up(table, "student_id", student_of)
    times = RowTimes.of(table, _term_times(program, table, choices))
    students, overruled = with_details(
        stored, table, student=student, times=times, words=choices.mapping.words
    )
    naming = _names(table, rows.program) & (student >= 0)
    note_terms(students, student[naming], times.take(naming))

    grades = GradeChanges(stored.attempts)
    if marks is not None:
        incoming = _incoming(program, rows.attempts, marks, student_of, term_of, choices)
        grades = _with_grades(stored, rows, incoming, marks, choices)

    in_file = np.zeros(len(students), dtype=bool)
    in_file[named] = True
    after = _settled(Records(program, students, grades.attempts), moved)
    if marks is not None:
        notes = notes + weight_notes(after)
    return Merged(
        changes_between(before, after), moved, grades, in_file, overruled, notes + grades.notes, rows
    )


def without_rows(before: Records | None, moved: Moved) -> Merged:
    """For a program that students only leave."""
    after = _settled(moved.records, moved)
    nobody = np.zeros(len(after), dtype=bool)
    return Merged(
        changes_between(before, after), moved, GradeChanges(after.attempts), nobody, nobody, notes=[]
    )


def _settled(records: Records, moved: Moved) -> Records:
    return settle(replace(records, students=marked_as_moved(records.students, moved.elsewhere)))


def _names(table: TextTable, program: str, *, or_none: bool = False) -> Bools:
    """Per row: whether it names this program. Any other came here because its student's record is here."""
    if "program" not in table.columns:
        return np.ones(len(table), dtype=bool)
    return table.columns["program"].where(lambda name: name == program or (or_none and not name))


def _with_grades(
    stored: Records, rows: Rows, incoming: Incoming, marks: TextColumn, choices: ImportChoices
) -> GradeChanges:
    program = stored.program
    covers = snapshot.covered_by(
        program, incoming.attempts, _names(rows.attempts, program.name, or_none=True)
    )
    wide = "course" not in rows.table.columns
    if wide:
        incoming = incoming.take(marks.filled)  # Its NA is a course not taken, like its empty cell.
    weighed, credit_notes = with_credits_of_fails(program, incoming.attempts, stored.attempts)
    incoming = replace(incoming, attempts=weighed)
    incoming, skipped, notes = without_doubles(program, incoming, same_term=choices.same_term, wide=wide)
    # Only a file that dates or numbers its attempts can mean a second one in a term that is stored.
    tells_attempts_apart = "date" in rows.attempts.columns or bool((incoming.number > 1).any())
    same_term = choices.same_term if tells_attempts_apart and not choices.snapshot else "correction"
    matched = merge_attempts(
        program, stored.attempts, incoming, blanks_erase=choices.snapshot, same_term=same_term
    )
    # A new attempt for which the file gave no flag has none.
    attempts = replace(matched.attempts, flag=matched.attempts.flag.clip(min=int(RepeatFlag.NONE)))

    lacking = matched.unmentioned
    if lacking.any():
        lacking = lacking & covers(replace(stored, attempts=attempts))
    if choices.snapshot and not choices.remove_many:
        blanked = meanings_of(program, matched.corrections.now.mark) == Meaning.BLANK
        blanked &= matched.corrections.now.mark != matched.corrections.was.mark
        snapshot.check_removals(
            program.name, int(lacking.sum() + blanked.sum()), of=int(covers(stored).sum())
        )
    kept = attempts.take(~lacking) if choices.snapshot else attempts
    kept, part_notes = with_parts(replace(stored, attempts=kept), in_file=incoming.attempts.course)
    written = matched.added.followed_by(matched.corrections.now)
    return GradeChanges(
        attempts=kept,
        in_file=len(incoming.rows),
        added=matched.added,
        newly_marked=written.student[meanings_of(program, written.mark) != Meaning.BLANK],
        corrections=matched.corrections,
        lacking=attempts.take(lacking),
        removed=choices.snapshot,
        skipped=skipped,
        notes=credit_notes + notes + part_notes,
    )


def _with_policy(
    program: Program, before: Records | None, rows: Rows, choices: ImportChoices
) -> tuple[Program, TextColumn | None, list[str]]:
    """The program with its policy and the file's marks, the grades as read under it, and notes for the admin."""
    # A move may have settled the policy already. What to tell the admin goes by the one that is stored.
    policy = choose_policy(program, choices, marks=rows.marks, gpas=rows.gpas)
    notes = policy_notes(
        None if before is None else before.program,
        policy,
        choices,
        by_marks=any(rows.marks) or bool(rows.gpas),
    )
    program = replace(program, policy=policy)
    for name in ("final_gpa", "term_gpa"):
        if name in rows.table.columns:
            check_gpas(rows.table.columns[name], policy)
    grades = rows.attempts.columns.get("grade")
    if grades is not None:
        grades, said = read_marks(grades, policy, choices)
        notes += said
        used = [mark for mark, count in zip(grades.values, grades.counts, strict=True) if count]
        # Stored attempts point at their marks by position, so new marks go to the end.
        program = replace(program, marks=tuple(dict.fromkeys((*program.marks, *used))))
    check_marks(program)
    return program, grades, notes


def _with_curriculum(program: Program, rows: Rows, catalogue: TextTable | None) -> Program:
    courses = rows.table.columns.get("course")
    if courses and TERM_RESULT.code in courses.values and TERM_RESULT.code not in program.course_index:
        program = replace(program, courses=(*program.courses, TERM_RESULT))
    if catalogue is not None:
        program = with_courses(program, catalogue, catalogue=True)
    # A wide file names its courses in its headers, which only its attempts have as a column.
    listing = rows.table if "course" in rows.table.columns else rows.attempts
    if "course" in listing.columns and len(listing):
        program = with_courses(program, listing, catalogue="student_id" not in rows.table.columns)
    return check_curriculum(program)


def _with_terms(program: Program, rows: Rows, choices: ImportChoices) -> tuple[Program, dict[str, int]]:
    """The program with the terms of the file's grades, and the position of each by its name in the file."""
    column = rows.attempts.columns.get("term")
    names = column.texts if column else []
    terms = program.terms
    places: list[int] = []
    if names:
        terms, places = place_terms(terms, names, order=choices.term_order, stated=stated_times(rows.table))
    terms = with_open_terms(terms, set(places), choices.open_terms)
    return replace(program, terms=terms), dict(zip(names, places, strict=True))


def _term_times(program: Program, table: TextTable, choices: ImportChoices) -> dict[str, float]:
    names = table.columns["term"].texts if "term" in table.columns else []
    return times_of(program.terms, names, order=choices.term_order, stated=stated_times(table))


def stated_times(table: TextTable) -> dict[str, float]:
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
    course = positions(program, table.columns["course"])
    attempts = Attempts.of(
        student=_look_up(table, "student_id", student_of),
        course=course,
        term=_look_up(table, "term", term_of),
        mark=marks,
        credits=_numbers(table, "credits", cells.units),
        earned=_numbers(table, "term_earned", cells.units),
        **own_labels(program, table, course),
    )
    return Incoming(
        attempts=replace(attempts, flag=read_flags(program, table, attempts, choices.mapping.words)),
        rows=table.rows,
        number=_numbers(table, "attempt", cells.whole),
        sequence=_numbers(table, "sequence", cells.whole),
    )


def _look_up(table: TextTable, name: str, places: dict[str, int]) -> Ints:
    """Per row, the place of its cell's text, or NOT_GIVEN."""
    if name not in table.columns:
        return np.full(len(table), NOT_GIVEN, dtype=np.int32)
    column = table.columns[name]
    return column.per_row((places.get(value, NOT_GIVEN) for value in column.values), np.int32)


def _numbers(table: TextTable, name: str, parse: Callable[[str], int]) -> Ints:
    """Per row. A column that is absent reads as blank cells."""
    if name not in table.columns:
        return np.full(len(table), parse(""), dtype=np.int32)
    column = table.columns[name]
    return column.per_row(column.parsed(parse), np.int32)
