"""The one place where a policy meets attempts: what counts, what earns credit, and the GPA's totals."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

import numpy as np

from core.arrays import Bools, Floats, Ints, run_ends, run_starts
from core.records.gpa import ONE_POOL, PoolTotals, pool_of, pool_weights
from core.records.policy import Meaning, Policy
from core.records.program import years_between
from core.records.records import NOT_GIVEN, Records, RepeatFlag, Status
from core.records.units import UNIT, from_units, to_units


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
    def course_keys(self) -> Ints:
        """Equal for the attempts of one student at one course."""
        return self.records.program.course_keys(self.records.attempts.student, self.course)

    @cached_property
    def course_year(self) -> Ints:
        """The course's year in the curriculum. A term result has the year of study in which it fell."""
        years = self.records.program.course_years[self.course]
        rows = np.flatnonzero(self.records.is_term_result)
        if len(rows):
            records = self.records
            times = records.program.term_times[records.attempts.term]
            first = np.full(len(records), np.nan)
            np.fmin.at(first, records.attempts.student, times)
            years[rows] = np.nan_to_num(
                years_between(first[records.attempts.student[rows]], times[rows]), nan=1
            )
        return years

    @cached_property
    def meaning(self) -> Ints:
        meanings: Ints = self.records.program.mark_table[0].astype(np.int8)
        return np.where(
            self.superseded | self.left_behind, np.int8(Meaning.IGNORED), meanings[self.records.attempts.mark]
        )

    @cached_property
    def superseded(self) -> Bools:
        """Term results of terms for which the student's courses are on record too. The courses count."""
        records = self.records
        is_result = records.is_term_result
        if is_result.all() or not is_result.any():
            return np.zeros(len(is_result), dtype=bool)
        attempts = records.attempts
        marked = records.program.mark_table[0][attempts.mark] != Meaning.BLANK
        student_and_term = (
            attempts.student.astype(np.int64) * (len(records.program.terms) + 1) + attempts.term
        )
        return is_result & np.isin(student_and_term, student_and_term[marked & ~is_result])

    @cached_property
    def left_behind(self) -> Bools:
        """What a policy of starting afresh leaves out of an earlier program's work."""
        records = self.records
        if not self.policy.start_afresh:
            return np.zeros(len(records.attempts), dtype=bool)
        foreign = np.array([course.foreign for course in records.program.courses], dtype=bool)
        matching: Bools = ~foreign[self.course] & ~records.is_term_result
        return records.carried & ~matching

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
        enough = self.merit >= self.policy.merit(to_units(self.policy.passing))
        enough |= self.records.is_term_result  # A weak term may still have earned credits.
        return (self.graded & enough) | np.equal(self.meaning, int(Meaning.CREDIT))

    @cached_property
    def in_open_term(self) -> Bools:
        is_open = [term.open for term in self.records.program.terms]
        return np.array([*is_open, False])[self.records.attempts.term]

    @cached_property
    def in_running_term(self) -> Bools:
        """A grade may still come: the term is open, or the latest."""
        is_latest: Bools = self.records.attempts.term == self.records.program.latest_term
        return self.in_open_term | is_latest

    @cached_property
    def in_progress(self) -> Bools:
        records = self.records
        term = records.attempts.term
        enrolled = records.students.status[records.attempts.student] == Status.ENROLLED
        current: Bools = np.where(term == NOT_GIVEN, enrolled, self.in_running_term)
        blank: Bools = self.meaning == int(Meaning.BLANK)
        return blank & current

    @cached_property
    def repeats_of_courses(self) -> tuple[Ints, Ints]:
        """The rows of courses that a student took more than once, in runs by time, and each row's run."""
        order = np.argsort(self.course_keys, kind="stable")
        keys = self.course_keys[order]
        only_attempt = run_starts(keys) & run_ends(keys)
        rows = order[~only_attempt]
        rows = rows[~self.records.program.course_repeatable[self.course[rows]]]
        return rows, self.course_keys[rows]

    @cached_property
    def _repeats(self) -> tuple[Ints, Ints]:
        """The same, with a run for each part of a course, since a lab is no retake of its lecture."""
        rows, run = self.repeats_of_courses
        part = self.records.attempts.part[rows]
        if not part.any():
            return rows, run
        run = run * (int(part.max()) + 1) + part
        order = np.argsort(run, kind="stable")
        return rows[order], run[order]

    @cached_property
    def main(self) -> Bools:
        """Attempts that stand for their course, as against its lab or a further topic."""
        is_main: Bools = self.records.attempts.part == 0
        return is_main if is_main.all() else is_main | self.records.program.course_repeatable[self.course]

    @cached_property
    def _unruled(self) -> Bools:
        """No flag says whether the attempt is in the GPA."""
        flag = self.records.attempts.flag
        unruled: Bools = (flag == int(RepeatFlag.NONE)) | (flag == int(RepeatFlag.NO_CREDIT))
        return unruled

    @cached_property
    def _credit_only(self) -> Bools:
        return np.equal(self.records.attempts.flag, int(RepeatFlag.CREDIT_ONLY))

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
        return self._mask(rows[~run_ends(run)])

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
        flag = self.records.attempts.flag
        excluded: Bools = flag == int(RepeatFlag.EXCLUDED)
        by_rule = self._replaced_by_rule(excluded | self._credit_only) & self._unruled
        if self.policy.replacement_cap is not None:
            by_rule = self._within_cap(by_rule, to_units(self.policy.replacement_cap))
        replaced: Bools = excluded | by_rule
        return replaced

    def _replaced_by_rule(self, excluded: Bools) -> Bools:
        contending = self.graded & ~excluded
        match self.policy.repeats:
            case "latest":
                return self.before_another(contending)
            case "drop-first":
                return self.before_another(self.graded) & ~self.after_another(self.graded)
            case "best":
                rows, run = self._runs(contending)
                # Within each run the best comes first, and of equals the latest.
                best_first = rows[np.lexsort((-rows, -self.merit[rows], run))]
                return self._mask(best_first[~run_starts(run)])
            case "all":
                return np.zeros(len(excluded), dtype=bool)

    def _within_cap(self, replaced: Bools, cap: int) -> Bools:
        """Grant replacements in the order in which the retakes happened, each one if it still fits."""
        rows, run = self._runs(self.graded)
        next_attempt = np.roll(rows, -1)
        decided_at = np.where(run_ends(run), rows, next_attempt)
        rows = rows[np.argsort(decided_at, kind="stable")]
        rows = rows[replaced[rows]]
        students = self.records.attempts.student[rows].tolist()
        used = Counter[int]()
        granted = []
        for row, student, credits in zip(rows, students, self.credits[rows].tolist(), strict=True):
            if used[student] + credits <= cap:
                used[student] += credits
                granted.append(row)
        return self._mask(np.array(granted, dtype=np.int64))

    @cached_property
    def counted(self) -> Bools:
        """Attempts in the cumulative GPA."""
        counted = self.graded & ~self.replaced & ~self._credit_only
        if self.policy.passed_only:
            counted &= self.passed | ~self._unruled
        return counted

    @cached_property
    def counted_in_term(self) -> Bools:
        """Attempts in their own term's GPA, which a later retake does not change."""
        excluded: Bools = self.records.attempts.flag == int(RepeatFlag.EXCLUDED)
        struck_out = excluded & ~self.before_another(self.graded)
        counted_then = self.graded & ~struck_out & ~self._credit_only
        if self.policy.passed_only:
            counted_then &= self.passed
        return self.counted | counted_then

    @cached_property
    def earns(self) -> Bools:
        """Attempts that earn credit: once for each course, unless the registrar's flag says otherwise."""
        flag = self.records.attempts.flag
        earning: Bools = self.passed & ~self.replaced & (flag != int(RepeatFlag.GPA_ONLY))
        earning &= flag != int(RepeatFlag.NO_CREDIT)
        confirmed: Bools = flag == int(RepeatFlag.COUNTS)
        return earning & (~self.before_another(earning) | confirmed)

    @cached_property
    def stands(self) -> Bools:
        """For each student and course, the graded attempt that is their grade in it."""
        standing = self.graded & ~self.replaced & self.main
        return standing & ~self.before_another(standing)

    @cached_property
    def earnings(self) -> Ints:
        """The credits that each attempt earned, in units."""
        stated = self.records.attempts.earned
        return np.where(self.earns, np.where(stated == NOT_GIVEN, self.credits, stated), 0)

    @cached_property
    def earned_credits(self) -> Ints:
        """Per student, in units."""
        return self.records.per_student(self.earnings)

    def furthest_years(self, among: Bools) -> Ints:
        """Per student: the latest year of the curriculum that these attempts belong to, or 0."""
        furthest = np.zeros(len(self.records), dtype=np.int8)
        np.maximum.at(furthest, self.records.attempts.student[among], self.course_year[among])
        return furthest

    @cached_property
    def quality_points(self) -> Ints:
        """Points times credits, in units squared."""
        return self.points.astype(np.int64) * self.credits

    @cached_property
    def totals(self) -> PoolTotals:
        """What the cumulative GPA is made of."""
        return self.totals_of(self.counted)

    def totals_of(self, among: Bools) -> PoolTotals:
        """These attempts, pooled as the cumulative GPA is."""
        weights = pool_weights(self.policy)
        pool = pool_of(self.policy, self.course_year)
        return self._add_up(weights, [among & (pool == index) for index in range(len(weights))])

    def _add_up(self, weights: tuple[Fraction, ...], pools: list[Bools]) -> PoolTotals:
        """Every GPA is made of sums from here. Each pool marks the attempts that are in it."""

        def by_pool(values: Ints) -> Ints:
            return np.column_stack([self.records.per_student(np.where(pool, values, 0)) for pool in pools])

        return PoolTotals(
            self.policy, weights, quality_points=by_pool(self.quality_points), credits=by_pool(self.credits)
        )

    def exact_gpa(self, student: int) -> Fraction | None:
        return self.totals.exact_gpa(student)

    @property
    def gpas(self) -> Floats:
        """Per student, the float nearest to the exact GPA, or NaN. Compare these, never print them."""
        return self.totals.gpas

    @cached_property
    def gpa_merits(self) -> Floats:
        return self.policy.merit(self.gpas)

    def gpas_over(self, among: Bools) -> Floats:
        """Per student: the GPA of these attempts alone, by their credits, as a term's is. NaN with none."""
        return self._add_up(ONE_POOL, [among]).gpas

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

    @property
    def gpa_credits(self) -> Decimal:
        """The credits that the cumulative GPA rests on."""
        return from_units(self.totals.credits.sum())

    def score(self, name: str) -> float | None:
        scores = self.records.students.scores
        if name not in scores or np.isnan(scores[name][0]):
            return None
        return float(scores[name][0])

    def gpa(self) -> Fraction | None:
        """The cumulative GPA, exactly. None where nothing counts."""
        return self.exact_gpa(0)

    def gpa_over(self, among: Bools) -> Fraction | None:
        """`gpas_over`, exactly."""
        return self._add_up(ONE_POOL, [among]).exact_gpa(0)

    def copies(self, count: int) -> Ledger:
        """This student many times over, so that many suppositions can be tried at once."""
        return Ledger(self.records.take([0] * count))


AnyLedger = TypeVar("AnyLedger", bound=Ledger)  # For functions that give back the kind that they were given.
