"""A simulated program, for the demo, the tests and the benchmarks. Nobody in it is real."""

from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.inference import settle
from core.records.policy import Policy, clean_mark
from core.records.presets import PRESETS
from core.records.program import Course, Program
from core.records.records import NOT_GIVEN, Attempts, Records, RepeatFlag, Status, Students
from core.records.terms import Term, term_time
from core.records.units import UNIT, to_units

# One line per year; a number after the title gives credits other than 3, and @ a track. The codes of years
# 1 to 3 are those of Khair, El Moucary and Zakhem (2012); the titles, credits and year 4 are invented.
ENGINEERING = """\
MAT211 Discrete Mathematics; MAT213 Calculus III; CHM211 Chemistry; ENL213 Rhetoric; MAT215 Linear Algebra; \
MAT224 Calculus IV; PHS212 Electricity and Magnetism; ENL230 Workplace English
PHS213 Modern Physics; MAT235 Differential Equations; CSC212 Programming I; EEN201 Circuits I; \
EEN220 Logic Design; MAT326 Probability; MAT335 Partial Differential Equations; CSC213 Programming II; \
EEN202 Circuits II; EEN210 Electronics I; EEN203 Circuits Lab 1; EEN221 Logic Lab 1
CSC312 Computer Architecture; EEN311 Electronics II; EEN324 Microprocessors; EEN340 Signals and Systems; \
EEN331 Electromagnetics; EEN344 Communications; EEN312 Electronics Lab 1; EEN325 Microprocessors Lab 1
EEN360 Control Systems; EEN443 Digital Communications; EEN480 Signal Processing; ENG400 Engineering Ethics; \
EEN461 Power Systems; EEN489 Networks; EEN498 Design Project 6"""

LATEST_FALL = 2026
_USUAL_CREDITS = 3
_TERMS_A_YEAR = 2

# Ability is standard normal. Quality is a grade on a four-point scale, before it is put on the policy's own.
_MEAN_QUALITY = 2.93
_DEMAND = (0.3, 0.75)  # The least and the most that a unit of ability adds in a course.
_EASE_SPREAD = 0.2  # Between courses.
_FORM_DRIFT = 0.3  # Of a student's ability, from one year to the next.
_LUCK = 0.5  # The spread of one attempt's quality.
_FAILING_QUALITY = 0.75
_PASSING_QUALITY = 0.7501  # Just above it, since interpolation needs two different points for a step.
_TOP_QUALITY = 4

_MOST_ATTEMPTS = 4
_RETAKE_DELAYS = (1, 2)  # Terms.
_RETAKE_GAIN = 0.35  # In quality, with each further attempt.
_STRUGGLING_QUALITY = 1.5
_WITHDRAWS_STRUGGLING = 0.12
_WITHDRAWS_OTHERWISE = 0.008

# The log odds of staying: about one average student in twenty leaves, and more of the weaker ones.
_STAYING = 2.9
_STAYING_PER_ABILITY = 1.4
_LEAVING_TERMS = 6  # Those who leave do so within three years.


@dataclass(frozen=True)
class _Tries:
    """One position per attempt that a student would make if they stayed."""

    student: Ints
    course: Ints
    term: Ints
    mark: Ints
    passed: Bools


def curriculum(text: str) -> tuple[Course, ...]:
    courses = []
    for year, line in enumerate(text.splitlines(), 1):
        for code, *words in map(str.split, line.split(";")):
            track = words.pop().removeprefix("@") if words[-1].startswith("@") else None
            credits = Decimal(words.pop() if words[-1].isdigit() else _USUAL_CREDITS)
            stated = frozenset({"year", "credits", "required"})
            courses.append(
                Course(code, " ".join(words), year, credits, required=True, given=stated, track=track)
            )
    return tuple(courses)


def simulate(
    name: str,
    students: int,
    seed: int = 0,
    courses: tuple[Course, ...] = curriculum(ENGINEERING),
    *,
    policy: Policy = PRESETS["4.0"],
    cohorts: int = 10,
    advisors: int = 4,
    prefix: str = "S",
) -> Records:
    """Cohorts enter each fall. The latest fall term is graded and the spring after it has not begun."""
    random = np.random.default_rng(seed)
    program = _program(name, policy, courses, cohorts)
    entry_term = _TERMS_A_YEAR * (np.arange(students) * cohorts // students)
    ability = random.normal(size=students)
    tries = _tries(random, _levels(random, ability, program), entry_term, program)

    next_term = len(program.terms)
    leaves = random.random(students) < 1 / (1 + np.exp(_STAYING + _STAYING_PER_ABILITY * ability))
    last_term = np.where(leaves, entry_term + random.integers(0, _LEAVING_TERMS, students), next_term)
    tracks = sorted({course.track for course in courses if course.track}) or [""]
    track = np.array(tracks, dtype=object)[np.arange(students) // advisors % len(tracks)]
    takes = np.column_stack([(track == course.track) | (course.track is None) for course in courses])
    meant = takes[tries.student, tries.course]
    happened = meant & (tries.term < next_term) & (tries.term <= last_term[tries.student])

    passed_all = np.bincount(tries.student[happened & tries.passed], minlength=students) == takes.sum(axis=1)
    no_try_left = np.bincount(tries.student[meant & ~happened], minlength=students) == 0
    left = (last_term < next_term - 1) | no_try_left
    status = np.select([passed_all, left], [Status.GRADUATED, Status.LEFT], Status.ENROLLED)

    ids = [f"{prefix}{number:0{max(4, len(str(students)))}}" for number in range(1, students + 1)]
    people = Students.named(
        ids,
        name=np.array([f"Student {student_id}" for student_id in ids], dtype=object),
        advisor=np.array([f"advisor{1 + number % advisors}" for number in range(students)], dtype=object),
        cohort=np.array([term.name for term in program.terms], dtype=object)[entry_term],
        track=track,
        status=status.astype(np.int8),
        status_given=np.ones(students, dtype=bool),
        scores={
            "entrance_exam": _scores(random, ability, mean=70, per_ability=7, luck=9).round(),
            "school_average": _scores(random, ability, mean=78, per_ability=4, luck=6).round(1),
        },
    )
    return settle(Records(program, people, _attempts(tries, happened)))


def _program(name: str, policy: Policy, courses: tuple[Course, ...], cohorts: int) -> Program:
    """Its marks are the ladder, and then the policy's first ignored mark, which stands for a withdrawal."""
    term_names = []
    for year in range(LATEST_FALL - cohorts + 1, LATEST_FALL):
        term_names += [f"Fall {year}", f"Spring {year + 1}"]
    term_names.append(f"Fall {LATEST_FALL}")
    program = Program(
        name,
        policy,
        courses=courses,
        terms=tuple(Term(term, term_time(term) or 0) for term in term_names),
        years=max(course.year for course in courses),
        confirmed=True,
    )
    grades = [clean_mark(grade.text) for grade in program.ladder]
    return replace(program, marks=(*grades, *policy.ignored[:1]))


def _scores(
    random: np.random.Generator, ability: Floats, *, mean: int, per_ability: int, luck: int
) -> Floats:
    """Out of a hundred."""
    scores: Floats = mean + per_ability * ability + random.normal(0, luck, len(ability))
    return np.clip(scores, 0, 100)


def _levels(random: np.random.Generator, ability: Floats, program: Program) -> Floats:
    """Students by courses: the quality to expect. Form drifts from year to year."""
    drift = random.normal(0, _FORM_DRIFT, (len(ability), program.years))
    form = ability[:, None] + drift.cumsum(axis=1)
    demand = random.uniform(*_DEMAND, size=len(program.courses))
    ease = random.normal(0, _EASE_SPREAD, len(program.courses))
    level: Floats = _MEAN_QUALITY + ease - ease.mean() + demand * form[:, program.course_years - 1]
    return level


def _usual_terms(program: Program) -> Ints:
    """Per course: terms from entry. The first half of a year's courses are in the fall."""
    terms = np.zeros(len(program.courses), dtype=int)
    for year in range(1, program.years + 1):
        courses = program.courses_of(year)
        season = _TERMS_A_YEAR * np.arange(len(courses)) // max(len(courses), 1)
        terms[courses] = _TERMS_A_YEAR * (year - 1) + season
    return terms


def _rungs(program: Program, quality: Floats) -> Ints:
    """The nearest rungs of the ladder. Any failing quality is the worst mark, and the rest spread evenly."""
    merits = program.ladder_merits / UNIT
    passing = program.policy.merit(float(program.policy.passing))
    wanted = np.interp(
        quality, [_FAILING_QUALITY, _PASSING_QUALITY, _TOP_QUALITY], [merits[0], passing, merits[-1]]
    )
    halfway = (merits[1:] + merits[:-1]) / 2
    rungs: Ints = np.searchsorted(halfway, wanted)
    return rungs


def _tries(random: np.random.Generator, level: Floats, entry_term: Ints, program: Program) -> _Tries:
    """Everyone takes every course, and takes it again after failing or withdrawing."""
    policy = program.policy
    passes = program.ladder_merits >= policy.merit(to_units(policy.passing))
    withdrawal_mark = len(program.ladder)
    student, course = np.indices(level.shape).reshape(2, -1)
    term = entry_term[student] + _usual_terms(program)[course]
    rounds = []
    for attempt in range(_MOST_ATTEMPTS):
        quality = level[student, course] + _RETAKE_GAIN * attempt + random.normal(0, _LUCK, len(student))
        rung = _rungs(program, quality)
        withdraws = np.where(quality < _STRUGGLING_QUALITY, _WITHDRAWS_STRUGGLING, _WITHDRAWS_OTHERWISE)
        withdrew = random.random(len(student)) < withdraws
        if not policy.ignored:
            withdrew[:] = False  # The scale has no mark for it.
        passed = passes[rung] & ~withdrew
        rounds.append((student, course, term, np.where(withdrew, withdrawal_mark, rung), passed))
        student = student[~passed]
        course = course[~passed]
        term = term[~passed] + random.choice(_RETAKE_DELAYS, len(student))
    return _Tries(*map(np.concatenate, zip(*rounds, strict=True)))


def _attempts(tries: _Tries, happened: Bools) -> Attempts:
    order = np.lexsort((tries.course, tries.term, tries.student))
    rows = order[happened[order]]
    return Attempts.of(
        student=tries.student[rows].astype(np.int32),
        course=tries.course[rows].astype(np.int32),
        term=tries.term[rows].astype(np.int32),
        mark=tries.mark[rows].astype(np.int32),
        credits=np.full(len(rows), NOT_GIVEN, dtype=np.int32),
        flag=np.full(len(rows), RepeatFlag.NONE, dtype=np.int8),
    )
