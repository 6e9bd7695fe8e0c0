"""The demo's simulated university: two programs of 120 credits, two tracks and a change of major."""

from dataclasses import replace
from decimal import Decimal

import numpy as np

from core.records.curriculum import LISTED, with_settings
from core.records.inference import settle
from core.records.joining import joined, restated
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.program import Course
from core.records.records import Attempts, Records, Status
from core.simulate import LATEST_FALL, curriculum, simulate

# As `curriculum` reads them. The first half of each year's courses are in the fall.
_ENGINEERING = """\
MAT211 Discrete Mathematics; MAT213 Calculus III; CHM211 Chemistry; ENL213 Rhetoric; ENG101 Engineering Design; \
MAT215 Linear Algebra; MAT224 Calculus IV; PHS212 Electricity and Magnetism; ENL230 Workplace English; \
HUM101 World History
PHS213 Modern Physics; MAT235 Differential Equations; CSC212 Programming I; EEN201 Circuits I; \
EEN220 Logic Design 2; EEN221 Logic Lab 1; MAT326 Probability; MAT335 Partial Differential Equations; \
CSC213 Programming II; EEN202 Circuits II 2; EEN210 Electronics I; EEN203 Circuits Lab 1
CSC312 Computer Architecture; EEN311 Electronics II; EEN340 Signals and Systems; ECO201 Engineering Economics; \
EEN350 Electric Machines @Power; EEN344 Analogue Communications @Communications; \
EEN324 Microprocessors; EEN331 Electromagnetics; EEN360 Control Systems; EEN312 Electronics Project; \
EEN355 Power Electronics @Power; EEN346 Antennas @Communications
EEN480 Signal Processing; ENG400 Engineering Ethics; EEN470 Embedded Systems; EEN497 Design Project I; \
EEN461 Power Systems @Power; EEN443 Digital Communications @Communications; \
ENG410 Project Management; EEN475 Instrumentation; HUM301 Technology and Society; EEN498 Design Project II; \
EEN465 Renewable Energy @Power; EEN489 Networks @Communications"""
_BUSINESS = """\
ACC101 Financial Accounting; ECO101 Microeconomics; MTH105 Business Mathematics; ENL213 Rhetoric; \
PSY101 Psychology; ACC102 Managerial Accounting; ECO102 Macroeconomics; STA101 Statistics I; \
MGT101 Principles of Management; HUM101 World History
FIN201 Corporate Finance; MKT201 Marketing; STA201 Statistics II; LAW201 Business Law; COM201 Business Writing; \
MIS201 Information Systems; MGT210 Organisational Behaviour; ECO210 Money and Banking; OPS201 Operations; \
ACC210 Cost Accounting
FIN301 Investments; MKT310 Market Research; MGT320 Human Resources; ACC310 Taxation; ECO310 Public Finance; \
INB301 International Business; OPS310 Supply Chains; MIS320 Business Analytics; ETH301 Business Ethics; \
MKT330 Consumer Behaviour
MGT401 Strategy; FIN410 Risk Management; MKT420 Brand Management; ACC410 Auditing; MGT489 Capstone I; \
ENT401 Entrepreneurship; MGT430 Negotiation; MGT440 Leadership; INB410 Emerging Markets; MGT490 Capstone II"""
_PREREQUISITES = {
    "MAT224": "MAT213",
    "MAT335": "MAT235",
    "CSC213": "CSC212",
    "EEN202": "EEN201",
    "EEN311": "EEN210",
    "EEN480": "EEN340",
    "EEN498": "EEN497",
    "ACC102": "ACC101",
    "STA201": "STA101",
    "FIN301": "FIN201",
    "MGT490": "MGT489",
}
_POLICY = replace(PRESETS["4.0"], graduation_gpa=Decimal("2.0"))
_STATED = {"credits_to_graduate": Decimal(120), "years": 4, "max_load": Decimal(18)}


def university(seed: int = 0) -> list[Records]:
    engineering = _program("Electrical Engineering", _ENGINEERING, students=720, seed=seed)
    business = _program("Business", _BUSINESS, students=480, seed=seed + 1)
    return list(_with_a_change_of_major(engineering, business))


def enrolled_since(records: Records, fall: int, advisor: str) -> list[int]:
    """The positions of this advisor's current students of one cohort, the weakest first."""
    people = records.students
    own = (people.status == Status.ENROLLED) & (people.cohort == f"Fall {fall}") & (people.advisor == advisor)
    found = np.flatnonzero(own)
    return list(found[np.argsort(Ledger(records).gpas[found], kind="stable")].tolist())


def _program(name: str, text: str, *, students: int, seed: int) -> Records:
    courses = tuple(map(_as_in_a_catalogue, curriculum(text)))
    records = simulate(name, students, seed, courses, policy=_POLICY, prefix=name[0])
    # Whoever finishes short of the GPA needed to graduate leaves with no degree.
    people = records.students
    short = (people.status == Status.GRADUATED) & (Ledger(records).gpas < float(_POLICY.graduation_gpa or 0))
    people = replace(people, status=np.where(short, Status.LEFT, people.status))
    return settle(Records(with_settings(records.program, _STATED), people, records.attempts))


def _as_in_a_catalogue(course: Course) -> Course:
    return replace(course, given=course.given | {LISTED}, prerequisites=_PREREQUISITES.get(course.code))


def _with_a_change_of_major(old: Records, new: Records) -> tuple[Records, Records]:
    """A weak engineer leaves after one year, and goes on as a business student of the next cohort did."""
    mover = enrolled_since(old, LATEST_FALL - 2, "advisor1")[0]
    classmates = enrolled_since(new, LATEST_FALL - 1, "advisor1")
    model = new.take([classmates[len(classmates) // 2]])
    before = old.take([mover])
    times = old.program.term_times[before.attempts.term]
    first_year = times < times.min() + 1
    carried = restated(replace(before, attempts=before.attempts.take(first_year)), model.program)

    # They are not asked again for a course that both programs have.
    passed = carried.attempts.course[Ledger(carried).passed]
    since = model.attempts.take(~np.isin(model.attempts.course, passed))
    # What the old catalogue says of its courses does not come along.
    visiting = [
        Course(c.code, c.title, credits=c.credits, given=frozenset({"credits"}))
        for c in carried.program.courses
    ]
    program = replace(carried.program, courses=(*new.program.courses, *visiting[len(new.program.courses) :]))
    no_track = np.array([""], dtype=object)
    arrived = replace(before.students, track=no_track, moved_after=np.array([times[first_year].max()]))
    arrival = Records(program, arrived, carried.attempts.followed_by(since))

    gone = replace(before.students, status=np.array([Status.MOVED], dtype=np.int8))
    others = old.take(np.arange(len(old)) != mover)
    departure = Records(old.program, gone, Attempts.none())
    return settle(joined(old.program, [others, departure])), settle(joined(program, [new, arrival]))
