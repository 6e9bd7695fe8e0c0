"""Fails, withdrawals and repeats in each course, in all and year by year."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Ints
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger
from core.records.policy import Meaning, clean_mark
from core.records.terms import UNDATED

WITHDRAWAL = "W"  # How the marks of a withdrawal begin, among those that a policy ignores.


@dataclass(frozen=True)
class Counts:
    attempts: int = 0
    failed: int = 0
    withdrawn: int = 0
    repeats: int = 0  # Attempts that were not the student's first.

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            attempts=self.attempts + other.attempts,
            failed=self.failed + other.failed,
            withdrawn=self.withdrawn + other.withdrawn,
            repeats=self.repeats + other.repeats,
        )

    @property
    def not_passed(self) -> int:
        return self.failed + self.withdrawn


@dataclass(frozen=True)
class CourseResults:
    code: str
    title: str
    own: bool  # Of the program, and not one that students brought from another.
    students: int
    total: Counts
    by_year: dict[int, Counts]  # Only the years that may be shown.

    @property
    def label(self) -> str:
        return f"{self.code} {self.title}".strip()

    @property
    def trend(self) -> float | None:
        """The latest year's share not passed, less that of all other years."""
        if len(self.by_year) < 2:
            return None
        latest = self.by_year[max(self.by_year)]
        earlier = (self.total.not_passed - latest.not_passed) / (self.total.attempts - latest.attempts)
        return latest.not_passed / latest.attempts - earlier


def course_results(ledger: Ledger) -> tuple[CourseResults, ...]:
    """Of one program's records. Courses of under ten students are among them, to be pooled with others'."""
    records = ledger.records
    program = records.program
    withdrawn = _withdrawals(ledger)
    transfer = np.isin(np.array(program.marks, dtype=str), [clean_mark(m) for m in program.policy.transfer])
    ended = (ledger.graded | ledger.passed | withdrawn) & ~transfer[records.attempts.mark]
    # An open term has its withdrawals, and not yet its passes.
    ended &= ~records.is_term_result & ~ledger.in_open_term
    failed = ledger.graded & ~ledger.passed
    repeats = ledger.after_another(ended)
    times = np.nan_to_num(program.term_times)
    years = np.where(times < UNDATED, 0, times).astype(np.int64)[records.attempts.term]

    def counts(rows: Ints) -> Counts:
        return Counts(
            attempts=len(rows),
            failed=int(failed[rows].sum()),
            withdrawn=int(withdrawn[rows].sum()),
            repeats=int(repeats[rows].sum()),
        )

    found = []
    for position, rows in rows_by_course(ledger, ended):
        course = program.courses[position]
        student = records.attempts.student[rows]
        shown = _shown_years(years[rows], student)
        found.append(
            CourseResults(
                code=course.code,
                title=course.title,
                own=program.is_own(course),
                students=_distinct(student),
                total=counts(rows),
                by_year={year: counts(rows[years[rows] == year]) for year in shown},
            )
        )
    return tuple(found)


def rows_by_course(ledger: Ledger, among: Bools) -> Iterator[tuple[int, Ints]]:
    rows = np.flatnonzero(among)
    rows = rows[np.argsort(ledger.course[rows], kind="stable")]
    courses, starts = np.unique(ledger.course[rows], return_index=True)
    return zip(courses.tolist(), np.split(rows, starts[1:]), strict=False)


def of_program(results: Iterable[CourseResults]) -> list[CourseResults]:
    return _hardest_first(course for course in results if _is_shown_apart(course))


def of_university(results: Iterable[CourseResults]) -> list[CourseResults]:
    """A code is one course in every program. What no program shows apart counts if it makes ten together."""
    by_code = defaultdict(list)
    for course in results:
        by_code[course.code].append(course)
    found = []
    for code, parts in by_code.items():
        pooled = sum(part.students for part in parts if not _is_shown_apart(part))
        counted = parts if pooled >= SMALLEST_GROUP else list(filter(_is_shown_apart, parts))
        if counted:
            title = max((part.title for part in counted), key=len)
            found.append(replace(_added_up(counted), code=code, title=title))
    return _hardest_first(found)


def _added_up(parts: list[CourseResults]) -> CourseResults:
    by_year: dict[int, Counts] = defaultdict(Counts)
    for part in parts:
        for year, counts in part.by_year.items():
            by_year[year] += counts
    return replace(
        parts[0],
        students=sum(part.students for part in parts),
        total=sum((part.total for part in parts), Counts()),
        by_year=dict(sorted(by_year.items())),
    )


def _is_shown_apart(course: CourseResults) -> bool:
    return course.own and course.students >= SMALLEST_GROUP


def _hardest_first(courses: Iterable[CourseResults]) -> list[CourseResults]:
    return sorted(courses, key=lambda course: (-course.total.not_passed, course.code))


def _withdrawals(ledger: Ledger) -> Bools:
    program = ledger.records.program
    looks_like = np.array([mark.startswith(WITHDRAWAL) for mark in program.marks], dtype=bool)
    is_withdrawal: Bools = looks_like & (program.mark_table[0] == Meaning.IGNORED)
    return is_withdrawal[ledger.records.attempts.mark] & ~ledger.left_behind


def _shown_years(year: Ints, student: Ints) -> list[int]:
    """Those of ten students or more. The total less these is the other years', so they must make ten too."""
    sizes = {each: _distinct(student[year == each]) for each in np.unique(year).tolist() if each}
    shown = sorted((each for each in sizes if sizes[each] >= SMALLEST_GROUP), key=sizes.__getitem__)
    if 0 < _distinct(student[~np.isin(year, shown)]) < SMALLEST_GROUP:
        shown = shown[1:]
    return sorted(shown)


def _distinct(student: Ints) -> int:
    """They are in order."""
    return int(np.count_nonzero(np.diff(student))) + 1 if len(student) else 0
