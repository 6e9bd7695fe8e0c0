"""A program: its policy, its curriculum, and the terms and marks that its attempts refer to."""

from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.policy import TERM_GPA, Meaning, Policy, clean_mark
from core.records.terms import Term
from core.records.units import UNIT, to_units

MOST_YEARS = 10
FLOAT_ERROR = 1e-6  # In years: two terms that are a whole year apart may differ by a hair less.


def years_between(entered: Floats, taken: Floats) -> Floats:
    """The year of study, from 1, in which a term falls for a student who entered then. NaN stays NaN."""
    years: Floats = (np.floor(taken - entered + FLOAT_ERROR) + 1).clip(1, MOST_YEARS)
    return years


class Basis(StrEnum):
    """What a fact rests on."""

    STATED = "stated"  # By a file or an admin. Confirming a presumption states it.
    PRESUMED = "presumed"  # From the records, which may yet change it.
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Course:
    code: str
    title: str = ""
    year: int = 1
    credits: Decimal = Decimal(1)
    required: bool = False
    given: frozenset[str] = frozenset()  # Which of year, credits and required were stated, not worked out.
    min_grade: str | None = None
    core: bool | None = None
    repeatable: bool = False
    pass_fail: bool = False  # It earns credit and is never graded.
    same_as: str | None = None  # The present code of a renamed course.
    foreign: bool = False  # Not this program's own: only students who came from another have taken it.
    # The rest is as a catalogue writes it, with lists separated by semicolons. `catalogue.py` reads it.
    track: str | None = None
    from_cohort: str | None = None
    to_cohort: str | None = None
    prerequisites: str | None = None
    offered: str | None = None
    choice: str | None = None  # The name of a group, of which `choose` courses are needed.
    choose: int | None = None

    @property
    def is_conditional(self) -> bool:
        """Only some students need it, or it is one of several that would do."""
        return bool(self.track or self.from_cohort or self.to_cohort or self.choice)

    @property
    def is_described(self) -> bool:
        """Somebody has stated something of it."""
        said = (self.given, self.min_grade, self.same_as, self.prerequisites, self.offered)
        return any(said) or self.core is not None or self.is_conditional

    @property
    def label(self) -> str:
        return f"{self.code} {self.title}".strip()


# Stands where a course would in a term result. Its marks are made by `policy.term_gpa_mark`.
TERM_RESULT = Course("Term result", credits=Decimal(0), repeatable=True)


@dataclass(frozen=True)
class Grade:
    """A mark with points, written as the institution writes it."""

    text: str
    units: int

    @property
    def points(self) -> float:
        return self.units / UNIT


@dataclass(frozen=True)
class Program:
    """Attempts point into `courses`, `terms` and `marks` by position."""

    name: str
    policy: Policy
    courses: tuple[Course, ...] = ()
    terms: tuple[Term, ...] = ()
    marks: tuple[str, ...] = ()
    level: str = ""  # Such as "graduate". Unstated, it is taken for undergraduate.
    # These two always hold a number to work with. Ask `years_basis` or `credits_basis` before showing one.
    years: int = 1
    credits_to_graduate: Decimal = Decimal(0)
    max_load: Decimal | None = None  # The most credits that a student may take in a term, if stated.
    given: frozenset[str] = frozenset()  # Which of years and credits_to_graduate were stated.
    confirmed: bool = False  # The admin has confirmed the required courses and the credits to graduate.
    only_stated_graduates: bool = False  # The files name every graduate, so nobody is presumed one.
    leave_out_repeaters: bool = False
    credits_assumed: bool = False  # No credits are known, so every course counts as one.
    end_assumed: bool = False  # Nothing shows what graduating takes, so the records' end stands in.
    years_assumed: bool = False  # The same, of how long it takes.
    latest_term: int = -1
    university_time: float | None = None  # The latest closed term of a file that covered others too.
    seasons: tuple[float, ...] = ()  # Where in a year the regular terms fall.
    unused_marks: frozenset[str] = frozenset()  # Marks of the scale that this program does not award.

    @property
    def credits_basis(self) -> Basis:
        if "credits_to_graduate" in self.given:
            return Basis.STATED
        return Basis.UNKNOWN if self.end_assumed else Basis.PRESUMED

    @property
    def years_basis(self) -> Basis:
        if "years" in self.given:
            return Basis.STATED
        return Basis.UNKNOWN if self.years_assumed or self.end_assumed else Basis.PRESUMED

    @property
    def known_credits(self) -> Decimal | None:
        """The credits to graduate, stated or presumed, or else None."""
        return None if self.credits_basis == Basis.UNKNOWN else self.credits_to_graduate

    @property
    def known_years(self) -> int | None:
        return None if self.years_basis == Basis.UNKNOWN else self.years

    @cached_property
    def course_index(self) -> dict[str, int]:
        return {course.code: index for index, course in enumerate(self.courses)}

    @property
    def term_result_course(self) -> int:
        """The position of TERM_RESULT among the courses, or -1 where the program has no term results."""
        return self.course_index.get(TERM_RESULT.code, -1)

    @cached_property
    def present_course(self) -> Ints:
        """Each course's own position, or that of the course it was renamed to."""
        return np.array([self.course_index[c.same_as or c.code] for c in self.courses], dtype=np.int32)

    @cached_property
    def course_years(self) -> Ints:
        return np.array([course.year for course in self.courses], dtype=np.int8)

    @cached_property
    def course_credits(self) -> Ints:
        return np.array([to_units(course.credits) for course in self.courses], dtype=np.int32)

    @cached_property
    def course_repeatable(self) -> Bools:
        return np.array([course.repeatable for course in self.courses], dtype=bool)

    @cached_property
    def term_times(self) -> Floats:
        """Ends with a NaN, which is what an attempt with no term (-1) picks."""
        return np.array([*(term.time for term in self.terms), np.nan])

    @cached_property
    def mark_table(self) -> Ints:
        """Two rows: the meaning and the points of each mark."""
        return np.array(self.policy.read(self.marks), dtype=np.int32).reshape(-1, 2).T.copy()

    @cached_property
    def ladder(self) -> tuple[Grade, ...]:
        """The grades that a student can be asked for, worst first, one for each number of points."""
        policy = self.policy
        texts: dict[int, str] = {}
        if (scale := policy.numeric) and scale.step:
            steps = range(int((scale.highest - scale.lowest) / scale.step) + 1)
            texts = {to_units(p): f"{p:f}" for p in (scale.lowest + scale.step * step for step in steps)}
        else:
            # Of A+ and A at the same points, ask for the plainer one.
            for mark in sorted(policy.grades, key=len):
                if clean_mark(mark) not in self.unused_marks:
                    texts.setdefault(to_units(policy.grades[mark]), mark)
        return tuple(Grade(texts[units], units) for units in sorted(texts, key=policy.merit))

    @cached_property
    def ladder_merits(self) -> Ints:
        """The merit of each rung of the ladder, in units. They rise."""
        return self.policy.merit(np.array([grade.units for grade in self.ladder], dtype=np.int64))

    def rungs_for(self, merits: Ints) -> Ints:
        """The lowest rung of the ladder with at least each of these merits, or else the top one."""
        return np.minimum(np.searchsorted(self.ladder_merits, merits), len(self.ladder) - 1)

    @cached_property
    def open_ended(self) -> "Program":
        """This program with room for grades yet to come.

        Its marks end with the ladder, and its courses with a stand-in for each year's electives.
        """
        electives = (
            Course(f"Electives, year {y}", year=y, repeatable=True) for y in range(1, self.years + 1)
        )
        marks = (*self.marks, *self.policy.credit_only[:1], *(grade.text for grade in self.ladder))
        twin = replace(self, courses=(*self.courses, *electives), marks=tuple(map(clean_mark, marks)))
        vars(twin)["open_ended"] = twin
        return twin

    @property
    def first_stand_in(self) -> int:
        """Where the electives' stand-ins begin among the courses of `open_ended`."""
        return len(self.open_ended.courses) - self.years

    @property
    def first_ladder_mark(self) -> int:
        """Where the ladder begins among the marks of `open_ended`."""
        return len(self.open_ended.marks) - len(self.ladder)

    def course_keys(self, student: Ints, course: Ints) -> Ints:
        """One number for each pair of a student and a course, so that pairs can be sorted and matched."""
        room = len(self.open_ended.courses)
        return student.astype(np.int64) * room + course

    @cached_property
    def required_courses(self) -> Ints:
        return np.flatnonzero(
            [course.required and not (course.same_as or course.choice) for course in self.courses]
        )

    @cached_property
    def floor_merits(self) -> Ints:
        """The least merit, in units, that completes each course: that of a pass, or of its own `min_grade`."""
        policy = self.policy
        passing = to_units(policy.passing)
        stated = policy.read(tuple(clean_mark(course.min_grade or "") for course in self.courses))
        floors = [points if meaning == Meaning.GRADED else passing for meaning, points in stated]
        return np.maximum(policy.merit(np.array(floors, dtype=np.int64)), policy.merit(passing))

    @cached_property
    def course_pass_fail(self) -> Bools:
        return np.array([course.pass_fail for course in self.courses], dtype=bool)

    def mark_text(self, mark: int) -> str:
        """A stored mark as the policy spells it: the German 2 is 2.0."""
        clean = self.marks[mark]
        return self._spellings.get(clean, clean.removeprefix(TERM_GPA))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {clean_mark(mark): mark for mark in self.policy.grades}

    def unknown_marks(self) -> list[str]:
        return [self.marks[index] for index in np.flatnonzero(self.mark_table[0] == Meaning.UNKNOWN)]

    def print_gpas(self, gpas: Floats) -> list[str]:
        """`Ledger.gpas` as the registrar prints them, with "" for none."""
        # Nine decimals remove a float's error and nothing that is printed.
        known = np.unique(gpas[~np.isnan(gpas)]).tolist()
        printed = {gpa: self.policy.print_gpa(Decimal(f"{gpa:.9f}")) for gpa in known}
        return [printed.get(gpa, "") for gpa in gpas.tolist()]

    def is_own(self, course: Course) -> bool:
        """It is a real course, and of this program."""
        return not course.foreign and course.code != TERM_RESULT.code

    def courses_of(self, year: int) -> list[int]:
        return [i for i, course in enumerate(self.courses) if course.year == year and not course.same_as]
