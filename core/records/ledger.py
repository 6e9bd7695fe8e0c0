"""The one place where a policy meets attempts: what counts, what earns credit, and the exact GPA."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

import numpy as np

from core.arrays import Bools, Floats, Ints, run_starts
from core.records.policy import Meaning, Policy
from core.records.records import NOT_GIVEN, Records, RepeatFlag, Status
from core.records.units import UNIT, from_units, to_units


def pool_weights(policy: Policy) -> list[Fraction]:
    """A final mark is a weighted mean of pools of credits: one for each weighted year, else a single one."""
    return [Fraction(weight) for weight in policy.year_weights] or [Fraction(1)]


def pool_of(policy: Policy, years: Ints) -> Ints:
    return np.minimum(years, len(policy.year_weights) or 1) - 1


def exact_gpa(policy: Policy, points: Ints | list[int], credits: Ints | list[int]) -> Fraction | None:
    """From each pool's quality points (units squared) and credits (units). None where nothing counts."""
    pools = [(w, int(p), int(c)) for w, p, c in zip(pool_weights(policy), points, credits, strict=True) if c]
    if not pools:
        return None
    if total := sum(weight for weight, _, _ in pools):
        gpa = sum((weight * Fraction(p, c * UNIT) for weight, p, c in pools), Fraction(0)) / total
    else:
        # Only years with no weight so far: the running average is all that can be shown.
        gpa = Fraction(sum(p for _, p, _ in pools), sum(c for _, _, c in pools) * UNIT)
    return gpa if policy.cap is None else min(gpa, Fraction(policy.cap))


@dataclass(frozen=True)
class Ledger:
    """Records with the policy applied. Arrays have one position per attempt unless they say otherwise."""

    records: Records

    @property
    def policy(self) -> Policy:
        return self.records.program.policy

    @cached_property
    def course(self) -> Ints:
        """With renamed courses under their present code."""
        return self.records.program.present_course[self.records.attempts.course]

    @cached_property
    def course_year(self) -> Ints:
        return self.records.program.course_years[self.course]

    @cached_property
    def meaning(self) -> Ints:
        meanings: Ints = self.records.program.mark_table[0].astype(np.int8)
        return meanings[self.records.attempts.mark]

    @cached_property
    def points(self) -> Ints:
        """In units; zero unless graded."""
        points: Ints = self.records.program.mark_table[1]
        return points[self.records.attempts.mark]

    @cached_property
    def merit(self) -> Ints:
        """The points, turned so that greater is better on every scale."""
        return self.policy.merit(self.points)

    @cached_property
    def credits(self) -> Ints:
        """In units."""
        attempts = self.records.attempts
        usual = self.records.program.course_credits[attempts.course]
        return np.where(attempts.credits == NOT_GIVEN, usual, attempts.credits)

    @cached_property
    def graded(self) -> Bools:
        return np.equal(self.meaning, int(Meaning.GRADED))

    @cached_property
    def passed(self) -> Bools:
        sign = self.policy.sign
        enough = sign * self.points >= sign * to_units(self.policy.passing)
        return (self.graded & enough) | np.equal(self.meaning, int(Meaning.CREDIT))

    @cached_property
    def in_progress(self) -> Bools:
        records, term = self.records, self.records.attempts.term
        enrolled = records.students.status[records.attempts.student] == Status.ENROLLED
        current: Bools = np.where(term == NOT_GIVEN, enrolled, term == records.program.latest_term)
        blank: Bools = self.meaning == int(Meaning.BLANK)
        return blank & current

    @cached_property
    def _repeats(self) -> tuple[Ints, Ints]:
        """The rows of courses that a student took more than once, in runs by time, and each row's run."""
        program = self.records.program
        key = self.records.attempts.student.astype(np.int64) * len(program.courses) + self.course
        order = np.argsort(key, kind="stable")
        starts = run_starts(key[order])
        rows = order[~(starts & np.roll(starts, -1))]
        rows = rows[~program.course_repeatable[self.course[rows]]]
        return rows, key[rows]

    def _runs(self, among: Bools) -> tuple[Ints, Ints]:
        rows, run = self._repeats
        return rows[among[rows]], run[among[rows]]

    def after_another(self, among: Bools) -> Bools:
        """Which of these attempts follow another of them by the same student at the same course."""
        rows, run = self._runs(among)
        return self._mask(rows[~run_starts(run)])

    def before_another(self, among: Bools) -> Bools:
        """Which of these attempts are followed by another of them by the same student at the same course."""
        rows, run = self._runs(among)
        return self._mask(rows[~np.roll(run_starts(run), -1)])

    def _mask(self, rows: Ints) -> Bools:
        mask = np.zeros(len(self.records.attempts), dtype=bool)
        mask[rows] = True
        return mask

    @cached_property
    def retake(self) -> Bools:
        return self.after_another(np.ones(len(self.records.attempts), dtype=bool))

    @cached_property
    def replaced(self) -> Bools:
        """Attempts that the registrar's flag, or else the repeat rule, takes out of the GPA."""
        flag, policy = self.records.attempts.flag, self.policy
        contending = self.graded & (flag != int(RepeatFlag.EXCLUDED))
        if policy.repeats == "latest":
            replaced = self.before_another(contending)
        elif policy.repeats == "drop-first":
            replaced = self.before_another(self.graded) & ~self.after_another(self.graded)
        elif policy.repeats == "best":
            rows, run = self._runs(contending)
            best_first = np.lexsort((-rows, -policy.sign * self.points[rows], run))
            replaced = self._mask(rows[best_first][~run_starts(run)])
        else:
            replaced = np.zeros(len(flag), dtype=bool)
        replaced &= flag == int(RepeatFlag.NONE)
        if policy.replacement_cap is not None:
            replaced = self._within_cap(replaced, to_units(policy.replacement_cap))
        return replaced | np.equal(flag, int(RepeatFlag.EXCLUDED))

    def _within_cap(self, replaced: Bools, cap: int) -> Bools:
        """Grant replacements in the order in which the retakes happened, each one if it still fits."""
        rows, run = self._runs(self.graded)
        decided_at = np.where(np.roll(run_starts(run), -1), rows, np.roll(rows, -1))
        rows = rows[np.argsort(decided_at, kind="stable")]
        rows = rows[replaced[rows]]
        used, granted = dict[int, int](), []
        students, credits = self.records.attempts.student[rows].tolist(), self.credits[rows].tolist()
        for row, student, credit in zip(rows, students, credits, strict=True):
            if used.get(student, 0) + credit <= cap:
                used[student] = used.get(student, 0) + credit
                granted.append(row)
        return self._mask(np.array(granted, dtype=np.int64))

    @cached_property
    def counted(self) -> Bools:
        """Attempts in the cumulative GPA."""
        counted = self.graded & ~self.replaced
        if self.policy.passed_only:
            counted &= self.passed | (self.records.attempts.flag != int(RepeatFlag.NONE))
        return counted

    @cached_property
    def earns(self) -> Bools:
        """Attempts that earn credit: once for each course, unless the registrar's flag says otherwise."""
        flag = self.records.attempts.flag
        earning: Bools = self.passed & ~self.replaced & (flag != int(RepeatFlag.GPA_ONLY))
        confirmed: Bools = flag == int(RepeatFlag.COUNTS)
        return earning & (~self.before_another(earning) | confirmed)

    @cached_property
    def stands(self) -> Bools:
        """For each student and course, the graded attempt that is their grade in it."""
        standing = self.graded & ~self.replaced
        return standing & ~self.before_another(standing)

    @cached_property
    def earned_credits(self) -> Ints:
        """Per student, in units."""
        return self.records.per_student(self.credits * self.earns)

    @cached_property
    def pool_credits(self) -> Ints:
        """Students by pools: the credits in the GPA, in units."""
        return self.pooled(self.credits * self.counted)

    @cached_property
    def pool_points(self) -> Ints:
        """Students by pools: the quality points in the GPA, in units squared."""
        return self.pooled(self.quality_points * self.counted)

    @cached_property
    def quality_points(self) -> Ints:
        return self.points.astype(np.int64) * self.credits

    def pooled(self, values: Ints) -> Ints:
        """Sum a value of each attempt into students by pools."""
        pool, pools = pool_of(self.policy, self.course_year), range(len(pool_weights(self.policy)))
        return np.column_stack([self.records.per_student(values * (pool == index)) for index in pools])

    def exact_gpa(self, student: int) -> Fraction | None:
        return exact_gpa(self.policy, self.pool_points[student], self.pool_credits[student])

    @cached_property
    def gpas(self) -> Floats:
        """Per student, the float nearest to the exact GPA, or NaN. Compare these, never print them."""
        if self.policy.year_weights:
            exact = (self.exact_gpa(student) for student in range(len(self.records)))
            return np.array([np.nan if gpa is None else float(gpa) for gpa in exact])
        return self.gpas_over(self.counted)

    @cached_property
    def gpa_merits(self) -> Floats:
        return self.policy.merit(self.gpas)

    def gpas_over(self, among: Bools) -> Floats:
        """Per student: the GPA of these attempts alone, by their credits, as a term's is. NaN with none."""
        credits = self.records.per_student(self.credits * among) * float(UNIT)
        points = self.records.per_student(self.quality_points * among)
        # One division of exact integers is correctly rounded, so this is the float nearest to the exact GPA.
        gpas = points / np.where(credits > 0, credits, np.nan)
        return gpas if self.policy.cap is None else np.minimum(gpas, float(self.policy.cap))

    def grades(self, courses: list[int]) -> Floats:
        """Students by these courses: the points of the grade that stands, or NaN."""
        column = np.full(len(self.records.program.courses), -1)
        column[courses] = np.arange(len(courses))
        rows = np.flatnonzero(self.stands & (column >= 0)[self.course])
        table = np.full((len(self.records), len(courses)), np.nan)
        table[self.records.attempts.student[rows], column[self.course[rows]]] = self.points[rows] / UNIT
        return table

    def merits(self, courses: list[int]) -> Floats:
        """Students by these courses: the merit of the grade that stands, or NaN."""
        return self.policy.merit(self.grades(courses))

    def student(self, position: int) -> "StudentLedger":
        return StudentLedger(self.records.take([position]))

    def gpa(self, student: int = 0) -> Fraction | None:
        return self.exact_gpa(student)


@dataclass(frozen=True)
class StudentLedger(Ledger):
    """The ledger of exactly one student, whose facts are single values and not columns."""

    def __post_init__(self) -> None:
        if len(self.records) != 1:
            raise ValueError(f"A student's ledger cannot hold {len(self.records)} students.")

    @property
    def student_id(self) -> str:
        return str(self.records.students.id[0])

    @property
    def name(self) -> str:
        """Empty where the records give none."""
        return str(self.records.students.name[0])

    @property
    def status(self) -> Status:
        return Status(int(self.records.students.status[0]))

    @property
    def status_stated(self) -> bool:
        return bool(self.records.students.status_given[0])

    @property
    def recorded_gpa(self) -> Decimal | None:
        """The registrar's own figure, where a file gave one."""
        recorded = self.records.students.recorded_gpa[0]
        return None if recorded == NOT_GIVEN else from_units(recorded)

    @property
    def earned(self) -> Decimal:
        """Credits."""
        return from_units(self.earned_credits[0])


AnyLedger = TypeVar("AnyLedger", bound=Ledger)  # For functions that give back the kind that they were given.
