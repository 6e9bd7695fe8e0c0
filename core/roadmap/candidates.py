"""The courses that a year's roadmap may fork on, and the tracks for which it then holds."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Ints
from core.records.ledger import Ledger
from core.records.program import FLOAT_ERROR

COMMON_SHARE = 0.5  # Of past students must have a grade in a course for it to be a fork.
# A course is a track's where this share of the track took it, and is still given where it lately had this
# share of the busiest course's students.
TAKEN_SHARE = 0.25
SAME_COURSES = 0.75  # A track shares the roadmap if it takes this share of the largest track's courses.
FULL_TERM = 0.5  # Of the usual term's attempts. The stragglers at the end of a file of graduates are fewer.


@dataclass(frozen=True)
class Candidates:
    courses: list[int]  # By code, so that the order of a file's columns cannot break a tie between two forks.
    tracks: frozenset[str]  # Those that take every one of the courses.


def still_given(everyone: Ledger, taken_in: Ints, year: int) -> Bools:
    """Per course: whether the latest students to go through this year took it. True where there are no terms."""
    records = everyone.records
    times = records.program.term_times[records.attempts.term]
    dated = (taken_in == year) & ~np.isnan(times)
    if not dated.any():
        return np.ones(len(records.program.courses), dtype=bool)
    term_times, attempts = np.unique(times[dated], return_counts=True)
    last_full_term = term_times[attempts >= FULL_TERM * np.median(attempts)][-1]
    a_year_before = last_full_term - 1 - FLOAT_ERROR
    recent = dated & (times >= a_year_before) & ~everyone.retake
    students = np.bincount(everyone.course[recent], minlength=len(records.program.courses))
    given: Bools = students >= TAKEN_SHARE * students.max()
    return given


def candidates(then: Ledger, year: int, given: Bools) -> Candidates:
    """`then` is the past students' ledger as of the end of the year."""
    program = then.records.program
    graded_credit = (program.course_credits > 0) & ~program.course_pass_fail
    usable = given & graded_credit & ~np.array([course.foreign for course in program.courses], dtype=bool)
    courses = [c for c in program.courses_of(year) if usable[c] and c != program.term_result_course]
    courses.sort(key=lambda course: program.courses[course].code)
    has_grade = ~np.isnan(then.merits(courses))

    tracks, track_of, sizes = np.unique(then.records.students.track, return_inverse=True, return_counts=True)
    shares = np.array([has_grade[track_of == track].mean(axis=0) for track in range(len(tracks))])
    common = shares[sizes.argmax()] >= COMMON_SHARE
    takes = shares >= TAKEN_SHARE
    sharing = (takes & common).sum(axis=1) >= SAME_COURSES * common.sum()
    for_all = common & takes[sharing].all(axis=0)
    return Candidates(
        courses=[courses[column] for column in np.flatnonzero(for_all)],
        tracks=frozenset(tracks[sharing].tolist()),
    )
