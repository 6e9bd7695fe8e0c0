"""Courses to suggest for a sheet's elective credits. They are ideas, and no part of its arithmetic."""

from dataclasses import dataclass

import numpy as np

from core.planning.planner import Planned
from core.records.catalogue import offered_in, prerequisites_of
from core.records.program import Course
from core.records.requirements import in_scope

MOST_IDEAS = 5  # Of each kind. A longer list is a catalogue.


@dataclass(frozen=True)
class Ideas:
    period: str
    courses: tuple[Course, ...]  # The commonest first.
    sooner: tuple[Course, ...]  # Likewise. The sheet has these in a later term.


def elective_ideas(planned: Planned) -> Ideas | None:
    """For the first term that has electives: what earlier students of the track began at that point."""
    line = next((line for line in planned.lines if line.elective and not line.average), None)
    if line is None or line.number is None:
        return None
    record = planned.record
    program = record.records.program
    calendar = planned.scheduler.calendar
    popular = planned.planner.customs.track_of(record).popular
    # Where nobody has got so far yet, the same season of an earlier year stands in.
    same_season = range(calendar.nth(line.number), 0, -calendar.per_year)
    codes = next((popular[nth] for nth in same_season if nth in popular), ())

    begun = record.course[record.passed | record.in_progress].tolist()
    done_by_then = {program.courses[course].code for course in begun}
    done_by_then |= {other.course for other in planned.lines if (other.number or 0) < line.number}
    later = {other.course for other in planned.lines if line.number in planned.terms_open_to(other)}
    later -= done_by_then
    on_the_sheet = {other.course for other in planned.lines}
    # A failed course would be a retake, and those are advised on their own.
    tried = {program.courses[course].code for course in record.course[record.graded].tolist()}
    spoken_for = done_by_then | tried | (on_the_sheet - later) | planned.closed_codes
    season = (line.number - 1) % calendar.per_year

    def is_open(position: int) -> bool:
        course = program.courses[position]
        before = {program.courses[earlier].code for earlier in prerequisites_of(program, position)}
        return (
            course.code not in spoken_for
            and course.credits > 0
            and before <= done_by_then
            and season in (offered_in(program, course) or (season,))
            and bool(in_scope(record.records, np.array([position])).item())
        )

    known = (program.course_index[code] for code in codes if code in program.course_index)
    positions = dict.fromkeys(int(program.present_course[position]) for position in known)
    courses = [program.courses[position] for position in positions if is_open(position)]
    return Ideas(
        line.period,
        courses=tuple(course for course in courses if course.code not in later)[:MOST_IDEAS],
        sooner=tuple(course for course in courses if course.code in later)[:MOST_IDEAS],
    )
