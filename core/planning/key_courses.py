"""Which of a roadmap's routes a sheet keeps to. Most students get none, and then no course is called key."""

from dataclasses import dataclass

import numpy as np

from core.planning.customs import Track
from core.planning.prospects import TOP_OF_RANGE, Prospects
from core.records.graduates import SMALLEST_GROUP
from core.records.program import Grade
from core.records.remaining import StudentRemaining
from core.roadmap.routes import Advice, Route

REACHED_SHARE = 0.5  # Of those who met the route.


@dataclass(frozen=True)
class Keys:
    work: StudentRemaining  # With the key courses in it.
    route: Route | None
    minimums: dict[str, Grade]


def choose_keys(
    work: StudentRemaining, advice: Advice | None, prospects: Prospects, track: Track, closed: set[int]
) -> Keys:
    """The easiest route that history bears out, and whose minimums this student can be asked for."""
    program = work.program
    for route in advice.routes if advice else ():
        if route.met < SMALLEST_GROUP or route.reached < REACHED_SHARE * route.met:
            continue
        codes = [code for code in route.open if code in route.minimums and code in program.course_index]
        courses = program.present_course[[program.course_index[code] for code in codes]]
        optional = [course for course in courses.tolist() if course not in work.course]
        foreign = track.given and any(program.courses[c].code not in track.given for c in optional)
        # An optional course may have prerequisites that the plan does not hold.
        limited = any(program.courses[c].is_conditional or program.courses[c].prerequisites for c in optional)
        if foreign or limited or closed.intersection(optional):
            continue
        merits = np.array([program.policy.merit(route.minimums[code].units) for code in codes])
        efforts = prospects.expected(work.ledger, courses).efforts
        if (efforts[np.arange(len(codes)), program.rungs_for(merits)] > TOP_OF_RANGE).any():
            continue
        if longer := _paid_from_electives(work, optional):
            # A minimum that any pass meets makes no key course.
            asks = zip(codes, courses, merits > program.floor_merits[courses], strict=True)
            minimums = {program.courses[c].code: route.minimums[code] for code, c, above in asks if above}
            return Keys(longer, route, minimums)
    return Keys(work, route=None, minimums={})


def _paid_from_electives(work: StudentRemaining, courses: list[int]) -> StudentRemaining | None:
    """The work, with these courses in place of elective credits. None where there are too few to spend."""
    if not courses:
        return work
    program = work.program
    named = work.course < program.first_stand_in
    credits = program.course_credits[courses]
    spare = work.credits[~named].sum() - credits.sum()
    if spare < 0:
        return None
    return StudentRemaining.of(
        work.ledger,
        course=np.concatenate((work.course[named], courses, [program.first_stand_in])),
        credits=np.concatenate((work.credits[named], credits, [spare])),
    )
