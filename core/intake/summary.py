"""What an import does, in numbers and sentences. The preview and the import show the same."""

from dataclasses import dataclass

import numpy as np

from core.intake.layout import FileLayout
from core.intake.merge import Merged
from core.intake.table import Skipped
from core.records.ledger import Ledger
from core.records.policy import REPEAT_WORDS, Meaning
from core.records.recorded import Difference, differences
from core.records.records import NOT_GIVEN, Status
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
        students = count(self.students, "student") + (
            f" ({self.new_students:,} new)" if self.new_students != self.students else ""
        )
        if not self.grades:
            return f"{students} and no grades" if self.students else "a catalogue of courses"
        parts = f"{self.new:,} new, {self.changed:,} changed, {self.unchanged:,} unchanged"
        return f"{students} and {count(self.grades, 'grade')}" + (
            "" if self.new == self.grades else f" ({parts})"
        )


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
    records, program = merged.after, merged.after.program
    changed, all_changes = len(merged.corrections.now), int(merged.changes.sum())
    counts = ImportCounts(
        students=int(merged.in_file.sum()),
        new_students=int((merged.was_at < 0).sum()),
        grades=merged.grades,
        new=all_changes - changed,
        changed=changed,
        unchanged=merged.grades - all_changes,
    )
    statuses = {status.word: int((records.students.status == status).sum()) for status in Status}
    by_year: dict[int, list[str]] = {}
    for course in sorted(program.courses, key=lambda course: (course.year, course.code)):
        by_year.setdefault(course.year, []).append(course.code)
    was, now = merged.corrections.was, merged.corrections.now
    corrections = [
        CorrectedGrade(
            records.students.id[now.student[row]],
            program.courses[now.course[row]].code,
            program.terms[now.term[row]].name if now.term[row] >= 0 else "",
            program.mark_text(was.mark[row]),
            program.mark_text(now.mark[row]),
        )
        for row in range(min(changed, SHOWN_CORRECTIONS))
    ]
    policy = program.policy
    rule = [f"Scale {policy.name}. When a course is repeated, {REPEAT_WORDS[policy.repeats].lower()}."]
    notes = rule * bool(merged.grades) + merged.notes + _notes(merged, statuses)
    differing = differences(
        Ledger(records.take(merged.in_file & (records.students.recorded_gpa != NOT_GIVEN)))
    )
    if differing:
        widest = differing[0]
        notes.append(
            f"The recorded GPA differs from the computed one for {count(len(differing), 'student')}, most for "
            f"{widest.student} ({widest.recorded} and {widest.computed}). Check the credits and the grading policy."
        )
    return ProgramSummary(
        program.name,
        counts,
        merged.changes_anything,
        policy.name,
        policy.repeats,
        statuses,
        by_year,
        corrections,
        differing,
        notes,
    )


def _notes(merged: Merged, statuses: dict[str, int]) -> list[str]:
    records, program, notes = merged.after, merged.after.program, []
    if merged.grades and "" in program.marks:
        blank = int(np.count_nonzero(program.mark_table[0][records.attempts.mark] == Meaning.BLANK))
        notes += [
            f"{count(blank, 'course')} with no grade: in progress if current, otherwise ignored."
        ] * bool(blank)
    if program.credits_assumed and merged.grades:
        notes.append("No credits are given, so every course weighs the same. A catalogue can add them.")
    if len(records):
        found = listed([f"{number:,} {status}" for status, number in statuses.items() if number])
        inferred = not records.students.status_given.all()
        notes.append(f"Students now: {found}" + (", worked out from their records." if inferred else "."))
        if inferred and not statuses["graduated"] and program.courses:
            notes.append(
                "Nobody appears to have graduated. If some have, add a status column or set the credits to graduate."
            )
    return notes
