"""A simulated university, for the demo, the tests and the benchmarks. Nobody in it is real."""

from dataclasses import replace
from decimal import Decimal

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.inference import settle
from core.records.ledger import Ledger
from core.records.policy import Policy, clean_mark
from core.records.presets import PRESETS
from core.records.program import Course, Program
from core.records.records import NOT_GIVEN, Attempts, Records, Status, Students
from core.records.terms import Term, term_time
from core.records.units import UNIT

# One line per year; a number after the title gives credits other than 3. The engineering codes of years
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
BUSINESS = """\
ACC101 Financial Accounting; ECO101 Microeconomics; MTH105 Business Mathematics; COM101 Business Writing; \
ACC102 Managerial Accounting; ECO102 Macroeconomics; STA101 Statistics I; MGT101 Principles of Management
FIN201 Corporate Finance; MKT201 Marketing; STA201 Statistics II; LAW201 Business Law; \
MIS201 Information Systems; MGT210 Organisational Behaviour; ECO210 Money and Banking; OPS201 Operations
FIN301 Investments; MKT310 Market Research; MGT320 Human Resources; ACC310 Taxation; \
INB301 International Business; OPS310 Supply Chains; MIS320 Business Analytics; ETH301 Business Ethics
MGT401 Strategy; FIN410 Risk Management; MKT420 Brand Management; ENT401 Entrepreneurship; \
MGT430 Negotiation; MGT490 Capstone 6"""

_PROGRAMS = (("Electrical Engineering", 720, ENGINEERING), ("Business", 480, BUSINESS))
LATEST_FALL = 2026
_RETAKE_DELAYS = (1, 2)  # Terms.


def curriculum(text: str) -> tuple[Course, ...]:
    courses = []
    for year, line in enumerate(text.splitlines(), 1):
        for code, *words in map(str.split, line.split(";")):
            credits = Decimal(words.pop() if words[-1].isdigit() else 3)
            stated = frozenset({"year", "credits", "required"})
            courses.append(Course(code, " ".join(words), year, credits, required=True, given=stated))
    return tuple(courses)


def university(seed: int = 0) -> list[Records]:
    policy = replace(PRESETS["4.0"], graduation_gpa=Decimal("2.0"))
    return [
        _without_weak_graduates(
            simulate(name, size, seed + index, curriculum(courses), policy=policy, prefix=name[0])
        )
        for index, (name, size, courses) in enumerate(_PROGRAMS)
    ]


def _without_weak_graduates(records: Records) -> Records:
    """Whoever finishes short of the GPA needed to graduate leaves with no degree."""
    people, needed = records.students, float(records.program.policy.graduation_gpa or 0)
    short = (people.status == Status.GRADUATED) & (Ledger(records).gpas < needed)
    return settle(
        replace(records, students=replace(people, status=np.where(short, Status.LEFT, people.status)))
    )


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
    years = max(course.year for course in courses)
    names = [f"{s} {y + (s == 'Spring')}" for y in _falls(cohorts) for s in ("Fall", "Spring")][:-1]
    program = Program(name, policy, courses, tuple(Term(n, term_time(n) or 0) for n in names), years=years)
    program = replace(program, marks=(*(clean_mark(g.text) for g in program.ladder), *policy.ignored[:1]))
    cohort = np.arange(students) * cohorts // students
    ability = random.normal(size=students)
    level = _levels(random, ability, program)
    student, course, term, mark, passed = _attempts(random, level, 2 * cohort, program)

    # The weaker the student, the likelier they are to leave within three years.
    leaves = random.random(students) < 1 / (1 + np.exp(2.9 + 1.4 * ability))
    last_term = np.where(leaves, 2 * cohort + random.integers(0, 6, students), len(names))
    happened = (term < len(names)) & (term <= last_term[student])
    done = np.bincount(student[happened & passed], minlength=students) == len(courses)
    exhausted = np.bincount(student[~happened], minlength=students) == 0
    left = (last_term < len(names) - 1) | exhausted
    status = np.select([done, left], [Status.GRADUATED, Status.LEFT], Status.ENROLLED).astype(np.int8)

    order = np.flatnonzero(happened)[np.lexsort((course[happened], term[happened], student[happened]))]
    rows = [column[order].astype(np.int32) for column in (student, course, term, mark)]
    attempts = Attempts(*rows, np.full(len(order), NOT_GIVEN, dtype=np.int32), np.zeros(len(order), np.int8))  # type: ignore[call-arg]
    ids = [f"{prefix}{number:0{max(4, len(str(students)))}}" for number in range(1, students + 1)]
    people = Students.named(
        ids,
        name=np.array([f"Student {student_id}" for student_id in ids], dtype=object),
        advisor=np.array([f"advisor{1 + number % advisors}" for number in range(students)], dtype=object),
        cohort=np.array(names[::2], dtype=object)[cohort],
        status=status,
        status_given=np.ones(students, dtype=bool),
        scores={
            "entrance_exam": np.clip(70 + 7 * ability + random.normal(0, 9, students), 0, 100).round(),
            "school_average": np.clip(78 + 4 * ability + random.normal(0, 6, students), 0, 100).round(1),
        },
    )
    return settle(Records(replace(program, confirmed=True), people, attempts))


def _falls(cohorts: int) -> range:
    return range(LATEST_FALL - cohorts + 1, LATEST_FALL + 1)


def _levels(random: np.random.Generator, ability: Floats, program: Program) -> Floats:
    """Students by courses: the grade to expect, on a four-point scale. Form drifts from year to year."""
    count = len(program.courses)
    form = ability[:, None] + random.normal(0, 0.3, (len(ability), program.years)).cumsum(axis=1)
    demand, ease = random.uniform(0.3, 0.75, count), random.normal(0, 0.2, count)
    level: Floats = 2.93 + ease - ease.mean() + demand * form[:, program.course_years - 1]
    return level


def _attempts(
    random: np.random.Generator, level: Floats, entry: Ints, program: Program
) -> tuple[Ints, Ints, Ints, Ints, Bools]:
    """Every attempt that each student would make if they stayed: failed and dropped courses are retaken."""
    slot = np.zeros(len(program.courses), dtype=int)
    for year in range(1, program.years + 1):
        courses = program.courses_of(year)
        slot[courses] = 2 * (year - 1) + (2 * np.arange(len(courses)) >= len(courses))
    student, course = (index.ravel() for index in np.indices(level.shape))
    term = entry[student] + slot[course]
    policy, rounds = program.policy, []
    points = np.array([policy.sign * grade.points for grade in program.ladder])
    passing = policy.sign * float(policy.passing)
    for attempt in range(4):
        quality = level[student, course] + 0.35 * attempt + random.normal(0, 0.5, len(student))
        wanted = np.interp(quality, [-0.5, 0.75, 0.7501, 4], [points[0], points[0], passing, points[-1]])
        mark = np.searchsorted((points[1:] + points[:-1]) / 2, wanted)
        withdrew = (random.random(len(student)) < np.where(quality < 1.5, 0.12, 0.008)) & bool(policy.ignored)
        passed = (points[mark] >= passing - 0.5 / UNIT) & ~withdrew
        rounds.append((student, course, term, np.where(withdrew, len(points), mark), passed))
        again = ~passed
        student, course = student[again], course[again]
        term = term[again] + random.choice(_RETAKE_DELAYS, len(student))
    student, course, term, mark, passed = map(np.concatenate, zip(*rounds, strict=True))
    return student, course, term, mark, passed
