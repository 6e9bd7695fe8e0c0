"""What an import does, in numbers and sentences. The preview and the import show the same."""

from dataclasses import dataclass

import numpy as np

from core.intake.attempts import meanings_of
from core.intake.layout import FileLayout
from core.intake.merge import Merged
from core.intake.table import Skipped
from core.records.ledger import Ledger
from core.records.policy import REPEAT_WORDS, Meaning
from core.records.program import Program
from core.records.recorded import Difference, differences
from core.records.records import NOT_GIVEN, Records, Status
from core.words import count, listed

SHOWN_CORRECTIONS = 200


@dataclass(frozen=True)
class ImportCounts:
    """Of one program's part of a file."""

    students: int
    new_students: int
    grades: int
    new: int
    changed: int
    unchanged: int

    @property
    def sentence(self) -> str:
        if not self.students and not self.grades:
            return "a catalogue of courses"
        students = count(self.students, "student")
        if self.new_students != self.students:
            students += f" ({self.new_students:,} new)"
        if not self.grades:
            return f"{students} and no grades"
        grades = count(self.grades, "grade")
        if self.new != self.grades:
            grades += f" ({self.new:,} new, {self.changed:,} changed, {self.unchanged:,} unchanged)"
        return f"{students} and {grades}"


@dataclass(frozen=True)
class CorrectedGrade:
    student: str
    course: str
    term: str
    was: str
    now: str


@dataclass(frozen=True)
class ProgramSummary:
    program: str
    counts: ImportCounts
    changes_anything: bool
    scale: str
    repeats: str
    statuses: dict[str, int]  # Of the whole program, afterwards.
    courses_by_year: dict[int, list[str]]
    corrections: list[CorrectedGrade]  # The first few.
    differences: list[Difference]  # Of the students in the file.
    notes: list[str]


@dataclass(frozen=True)
class Summary:
    layout: FileLayout
    programs: list[ProgramSummary]
    skipped: list[Skipped]
    notes: list[str]

    @property
    def changes_anything(self) -> bool:
        return any(program.changes_anything for program in self.programs)


def summarise(merged: Merged) -> ProgramSummary:
    records = merged.after
    program = records.program
    statuses = {status.word: int((records.students.status == status).sum()) for status in Status}
    with_recorded_gpa = merged.in_file & (records.students.recorded_gpa != NOT_GIVEN)
    differing = differences(Ledger(records.take(with_recorded_gpa)))
    notes = [
        *_policy_notes(merged),
        *merged.notes,
        *_grade_notes(merged),
        *_status_notes(records, statuses),
        *_difference_notes(differing),
    ]
    return ProgramSummary(
        program=program.name,
        counts=_counts(merged),
        changes_anything=merged.changes.anything,
        scale=program.policy.name,
        repeats=program.policy.repeats,
        statuses=statuses,
        courses_by_year=_courses_by_year(program),
        corrections=_first_corrections(merged),
        differences=differing,
        notes=notes,
    )


def _counts(merged: Merged) -> ImportCounts:
    corrected = len(merged.corrections.now)
    new_or_corrected = int(merged.new_grades.sum())
    return ImportCounts(
        students=int(merged.in_file.sum()),
        new_students=int((merged.changes.was_at < 0).sum()),
        grades=merged.grades,
        new=new_or_corrected - corrected,
        changed=corrected,
        unchanged=merged.grades - new_or_corrected,
    )


def _courses_by_year(program: Program) -> dict[int, list[str]]:
    by_year: dict[int, list[str]] = {}
    for course in sorted(program.courses, key=lambda course: (course.year, course.code)):
        by_year.setdefault(course.year, []).append(course.code)
    return by_year


def _first_corrections(merged: Merged) -> list[CorrectedGrade]:
    program = merged.after.program
    was = merged.corrections.was
    now = merged.corrections.now
    return [
        CorrectedGrade(
            student=merged.after.students.id[now.student[row]],
            course=program.courses[now.course[row]].code,
            term="" if now.term[row] == NOT_GIVEN else program.terms[now.term[row]].name,
            was=program.mark_text(was.mark[row]),
            now=program.mark_text(now.mark[row]),
        )
        for row in range(min(len(now), SHOWN_CORRECTIONS))
    ]


def _policy_notes(merged: Merged) -> list[str]:
    if not merged.grades:
        return []
    policy = merged.after.program.policy
    return [f"Scale {policy.name}. When a course is repeated, {REPEAT_WORDS[policy.repeats].lower()}."]


def _grade_notes(merged: Merged) -> list[str]:
    if not merged.grades:
        return []
    program = merged.after.program
    notes = []
    blank = int(np.count_nonzero(meanings_of(program, merged.after.attempts.mark) == Meaning.BLANK))
    if blank:
        notes.append(f"{count(blank, 'course')} with no grade: in progress if current, otherwise ignored.")
    if program.credits_assumed:
        notes.append("No credits are given, so every course weighs the same. A catalogue can add them.")
    return notes


def _status_notes(records: Records, statuses: dict[str, int]) -> list[str]:
    if not len(records):
        return []
    found = listed([f"{number:,} {status}" for status, number in statuses.items() if number])
    if records.students.status_given.all():
        return [f"Students now: {found}."]
    notes = [f"Students now: {found}, worked out from their records."]
    if not statuses["graduated"] and records.program.courses:
        notes.append(
            "Nobody appears to have graduated. If some have, add a status column or set the credits to graduate."
        )
    return notes


def _difference_notes(differing: list[Difference]) -> list[str]:
    if not differing:
        return []
    widest = differing[0]
    return [
        f"The recorded GPA differs from the computed one for {count(len(differing), 'student')}, most for "
        f"{widest.student} ({widest.recorded} and {widest.computed}). Check the credits and the grading policy."
    ]
