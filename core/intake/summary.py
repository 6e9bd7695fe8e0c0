"""What an import does, in numbers and sentences. The preview and the import show the same."""

from dataclasses import dataclass, field

import numpy as np

from core.intake.alterations import Alteration, alterations
from core.intake.attempts import meanings_of
from core.intake.choices import CALENDAR_ANSWERS, CALENDAR_LEADS, Mapping, some
from core.intake.disagreements import disagreements
from core.intake.layout import FileLayout
from core.intake.merge import Merged
from core.intake.table import Skipped
from core.records.ledger import Ledger
from core.records.policy import REPEAT_WORDS, Meaning
from core.records.program import TERM_RESULT, Program
from core.records.recorded import Difference, differences
from core.records.records import NOT_GIVEN, Attempts, Records, RepeatFlag, Status
from core.records.units import from_units
from core.words import count, listed

SHOWN_CORRECTIONS = 200
SHOWN_TERMS = 40
PROGRAMS_IN_FULL = 3  # Of more, the preview tells the sum, and each program's share in a line.


@dataclass(frozen=True)
class ImportCounts:
    """Of one program's part of a file."""

    students: int
    new_students: int
    grades: int
    new: int
    changed: int
    unchanged: int
    removed: int = 0
    moved_in: int = 0
    moved_out: int = 0
    term_results: bool = False  # The grades are these, and not of courses.

    @property
    def sentence(self) -> str:
        if not self.students and not self.grades:
            return (
                f"{count(self.moved_out, 'student')} moved on" if self.moved_out else "a catalogue of courses"
            )
        students = count(self.students, "student")
        if self.new_students != self.students:
            students += f" ({self.new_students:,} new)"
        if not self.grades:
            return f"{students} and no grades"
        grades = count(self.grades, self.noun)
        if self.new != self.grades:
            grades += f" ({self.new:,} new, {self.changed:,} changed, {self.unchanged:,} unchanged)"
        if self.removed:
            grades += f", with {self.removed:,} removed"
        return f"{students} and {grades}"

    @property
    def noun(self) -> str:
        return "term result" if self.term_results else "grade"


@dataclass(frozen=True)
class CorrectedGrade:
    student: str
    course: str
    term: str
    was: str
    now: str


@dataclass(frozen=True)
class LackingGrade:
    student: str
    course: str
    term: str
    grade: str


@dataclass(frozen=True)
class ProgramSummary:
    program: str
    is_new: bool
    counts: ImportCounts
    changes_anything: bool
    scale: str
    repeats: str
    statuses: dict[str, int]  # Of the whole program, afterwards.
    courses_by_year: dict[int, list[str]]
    corrections: list[CorrectedGrade]  # The first few.
    lacking: list[LackingGrade]  # The first few stored grades of the file's terms that it does not have.
    lacking_count: int
    differences: list[Difference]  # Of the students in the file.
    notes: list[str]
    alterations: list[Alteration]  # The first few of each kind.
    students_altered: int
    courses_altered: int
    gpas_altered: int
    news: list[str]  # Those of the notes that tell of a change, or of a guess that bears on a GPA.

    @property
    def headline(self) -> str:
        return f"{self.program}: {self.counts.sentence}"


@dataclass(frozen=True)
class Summary:
    layout: FileLayout
    programs: list[ProgramSummary]
    skipped: list[Skipped]
    notes: list[str]
    terms: list[str]  # Of the file, the latest first.
    revisions: dict[str, str] = field(default_factory=dict)  # Of every program, as this was worked out.

    @property
    def changes_anything(self) -> bool:
        return any(program.changes_anything for program in self.programs)

    @property
    def headline(self) -> str:
        """For all programs together."""
        students = count(sum(program.counts.students for program in self.programs), "student")
        graded = [program.counts for program in self.programs if program.counts.grades]
        grades = count(sum(counts.grades for counts in graded), graded[0].noun) if graded else "no grades"
        return f"{len(self.programs)} programs: {students} and {grades}"

    @property
    def shared_notes(self) -> list[str]:
        """What holds for every program that has rows in the file, to be said once."""
        each = [program.notes for program in self.programs if program.counts.students]
        return [note for note in each[0] if all(note in notes for notes in each)] if each else []


def order_notes(terms: list[str]) -> list[str]:
    """`terms` are the latest first. Their order decides every retake."""
    if len(terms) < 2:
        return []
    earlier = f"{len(terms) - SHOWN_TERMS} earlier ones, then " if len(terms) > SHOWN_TERMS else ""
    return [f"Terms, earliest first: {earlier}{', '.join(reversed(terms[:SHOWN_TERMS]))}."]


def remembered_notes(mapping: Mapping) -> list[str]:
    answers = [
        f"“{header}” is {name}" if header else f"no column is {name}"
        for name, header in mapping.fields.items()
    ]
    answers += [f"“{word}” means {meaning}" for word, meaning in mapping.words.items()]
    answers += [
        f"{CALENDAR_LEADS[topic].lower()} {options[mapping.calendar[topic]]}"
        for topic, options in CALENDAR_ANSWERS.items()
        if topic in mapping.calendar
    ]
    for use, said in (("course", "read as courses"), ("score", "kept as scores"), ("ignore", "left out")):
        if headers := [header for header, own in mapping.uses.items() if own == use]:
            answers.append(f"{some(headers)} {said}")
    if not answers:
        return []
    return [f"The mapping of an earlier file with these headers was used: {'; '.join(answers)}."]


def summarise(merged: Merged) -> ProgramSummary:
    records = merged.after
    program = records.program
    statuses = {status.word: int((records.students.status == status).sum()) for status in Status}
    with_recorded_gpa = merged.in_file & (records.students.recorded_gpa != NOT_GIVEN)
    differing = differences(Ledger(records.take(with_recorded_gpa)))
    altered = alterations(merged.changes)
    news = [
        *altered.notes,
        *_lacking_notes(merged),
        *merged.notes,
        *disagreements(merged.changes),
        *_difference_notes(differing),
    ]
    notes = [
        *_newness_notes(merged),
        *_policy_notes(merged),
        *_move_notes(merged),
        *news,
        *_grade_notes(merged),
        *_status_notes(records, statuses),
    ]
    return ProgramSummary(
        program=program.name,
        is_new=merged.changes.before is None,
        counts=_counts(merged),
        changes_anything=merged.changes.anything,
        scale=program.policy.name,
        repeats=program.policy.repeats,
        statuses=statuses,
        courses_by_year=_courses_by_year(program),
        corrections=_first_corrections(merged),
        lacking=_first_lacking(merged),
        lacking_count=len(merged.grades.lacking),
        differences=differing,
        notes=notes,
        alterations=altered.first,
        students_altered=altered.students,
        courses_altered=altered.courses,
        gpas_altered=altered.gpas,
        news=news,
    )


def _counts(merged: Merged) -> ImportCounts:
    corrected = len(merged.grades.corrections.now)
    new_or_corrected = len(merged.grades.added) + corrected
    newcomers = merged.after.students.id[merged.in_file & (merged.changes.was_at < 0)].tolist()
    return ImportCounts(
        students=int(merged.in_file.sum()),
        new_students=len(set(newcomers) - merged.moved.arrived),
        grades=merged.grades.in_file,
        new=new_or_corrected - corrected,
        changed=corrected,
        unchanged=merged.grades.in_file - new_or_corrected,
        removed=len(merged.grades.lacking) if merged.grades.removed else 0,
        moved_in=len(merged.moved.arrived),
        moved_out=len(merged.moved.departed),
        term_results=_only_term_results(merged),
    )


def _courses_by_year(program: Program) -> dict[int, list[str]]:
    by_year: dict[int, list[str]] = {}
    for course in sorted(program.courses, key=lambda course: (course.year, course.code)):
        if course.code != TERM_RESULT.code:
            by_year.setdefault(course.year, []).append(course.code)
    return by_year


def _first_corrections(merged: Merged) -> list[CorrectedGrade]:
    program = merged.after.program
    was = merged.grades.corrections.was
    now = merged.grades.corrections.now
    return [
        CorrectedGrade(
            student=merged.after.students.id[now.student[row]],
            course=program.courses[now.course[row]].code,
            term="" if now.term[row] == NOT_GIVEN else program.terms[now.term[row]].name,
            was=_described(program, was, row, against=now),
            now=_described(program, now, row, against=was),
        )
        for row in range(min(len(now), SHOWN_CORRECTIONS))
    ]


def _described(program: Program, attempts: Attempts, row: int, against: Attempts) -> str:
    """The grade, and whatever else differs from the other attempt."""

    def amount(units: int, what: str) -> str:
        return f"no {what} given" if units == NOT_GIVEN else f"{from_units(units)} {what}"

    term = attempts.term[row]
    flag = RepeatFlag(int(attempts.flag[row]))
    facts = {
        "credits": amount(attempts.credits[row], "credits"),
        "earned": amount(attempts.earned[row], "credits earned"),
        "term": "no term" if term == NOT_GIVEN else program.terms[term].name,
        "flag": "flag: " + flag.name.lower().replace("_", " ").replace("gpa", "GPA"),
        "section": f"section {attempts.section[row]}" if attempts.section[row] else "no section",
        "title": attempts.title[row] or "the course's title",
    }
    differing = [
        text for name, text in facts.items() if getattr(attempts, name)[row] != getattr(against, name)[row]
    ]
    return ", ".join(filter(None, [program.mark_text(attempts.mark[row]), *differing]))


def _first_lacking(merged: Merged) -> list[LackingGrade]:
    program = merged.after.program
    lacking = merged.grades.lacking
    return [
        LackingGrade(
            student=merged.after.students.id[lacking.student[row]],
            course=program.courses[lacking.course[row]].code,
            term="" if lacking.term[row] == NOT_GIVEN else program.terms[lacking.term[row]].name,
            grade=program.mark_text(lacking.mark[row]),
        )
        for row in range(min(len(lacking), SHOWN_CORRECTIONS))
    ]


def _only_term_results(merged: Merged) -> bool:
    courses = merged.rows.attempts.columns.get("course") if merged.rows else None
    return courses is not None and courses.texts == [TERM_RESULT.code]


def _newness_notes(merged: Merged) -> list[str]:
    if merged.changes.before is not None:
        return []
    return [f"{merged.after.program.name} is a new program."]


def _move_notes(merged: Merged) -> list[str]:
    notes = []
    if merged.moved.arrived:
        afresh = merged.after.program.policy.start_afresh
        kept = (
            "Only courses that this program has too count"
            if afresh
            else "Their transcripts and GPAs carry on"
        )
        notes.append(f"{count(len(merged.moved.arrived), 'student')} came from another program. {kept}.")
    if merged.moved.departed and merged.rows:
        notes.append(f"{count(len(merged.moved.departed), 'student')} moved on to another program.")
    if apart := merged.moved.departed & merged.moved.elsewhere:
        notes.append(
            f"The grades of {count(len(apart), 'student')} stay here, as the new program has another scale."
        )
    if overruled := int(merged.overruled.sum()):
        notes.append(
            f"For {count(overruled, 'student')}, details such as the advisor or the status stay as they are: "
            "a later term, a roster or a degree says otherwise."
        )
    return notes


def _lacking_notes(merged: Merged) -> list[str]:
    lacking = len(merged.grades.lacking)
    if not lacking:
        return []
    fate = "Removed, as it is a snapshot." if merged.grades.removed else "Kept, as it is not a snapshot."
    return [f"The file lacks {count(lacking, 'stored grade')} of its terms. {fate}"]


def _policy_notes(merged: Merged) -> list[str]:
    if not merged.grades.in_file:
        return []
    policy = merged.after.program.policy
    if _only_term_results(merged):
        return [f"Scale {policy.name}. The GPA is the mean of the terms' GPAs, weighted by their credits."]
    return [f"Scale {policy.name}. When a course is repeated, {REPEAT_WORDS[policy.repeats].lower()}."]


def _grade_notes(merged: Merged) -> list[str]:
    if not merged.grades.in_file:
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
    presumed = int(np.count_nonzero(~records.students.status_given))
    if not presumed:
        return [f"Students now: {found}."]
    share = "All are" if presumed == len(records) else f"For {presumed:,} of them that is"
    notes = [f"Students now: {found}. {share} presumed from their records."]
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
