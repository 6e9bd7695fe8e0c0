"""Courses that look renamed: one ended as another began, at the same point of the degree, and nobody takes both."""

import re
from dataclasses import dataclass

import numpy as np

from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger
from core.records.program import Program
from core.records.term_numbers import latest_closed, term_numbers, terms_a_year
from core.records.timeline import entry_times

STRAGGLERS = 0.1  # Of a course's takers. So many may come before it really began, or after it ended.
MOST_BOTH = 0.05  # Of the new course's takers: those who had passed the old one.
SIZE_RATIO = 3  # The most by which the two courses' takers in a year may differ.


@dataclass(frozen=True)
class Renaming:
    old: str
    new: str
    new_takers: int  # Of the largest track that shows it.
    both: int  # Took the new one after passing the old.


@dataclass(frozen=True)
class _Run:
    """When a course was taken. Terms are numbers in a row."""

    course: int
    began: int
    ended: int
    usual_term: float  # Of study.
    yearly_takers: float
    takers: set[int]
    passers: set[int]


def likely_renamings(ledger: Ledger) -> tuple[Renaming, ...]:
    """Track by track, since nobody takes both of two tracks' courses either."""
    records = ledger.records
    found: dict[str, Renaming] = {}
    tracks, sizes = np.unique(records.students.track, return_counts=True)
    for track in tracks[np.argsort(-sizes, kind="stable")]:
        own = ledger if len(tracks) == 1 else Ledger(records.take(records.students.track == track))
        for renaming in _within_a_track(own):
            found.setdefault(renaming.old, renaming)
    return tuple(found.values())


def _within_a_track(ledger: Ledger) -> tuple[Renaming, ...]:
    """Each course is in one at most, the best match first."""
    program = ledger.records.program
    closed = latest_closed(program)
    if closed is None:
        return ()
    per_year = terms_a_year(program)
    runs = _runs(ledger)
    credits = program.course_credits
    matches = [
        (old, new)
        for old in runs
        if old.ended <= closed - per_year
        for new in runs
        if max(old.began + 1, old.ended) <= new.began <= old.ended + per_year
        and credits[old.course] == credits[new.course]
        and abs(old.usual_term - new.usual_term) <= 1
        and 1 / SIZE_RATIO <= old.yearly_takers / new.yearly_takers <= SIZE_RATIO
        and _nobody_takes_both(program, old, new)
    ]
    matches.sort(key=lambda pair: (abs(pair[0].usual_term - pair[1].usual_term), -len(pair[0].takers)))
    found = []
    matched: set[int] = set()
    for old, new in matches:
        if matched.isdisjoint((old.course, new.course)):
            matched |= {old.course, new.course}
            renaming = Renaming(
                old=program.courses[old.course].code,
                new=program.courses[new.course].code,
                new_takers=len(new.takers),
                both=len(old.passers & new.takers),
            )
            found.append(renaming)
    return tuple(found)


def _nobody_takes_both(program: Program, old: _Run, new: _Run) -> bool:
    """A stray few may, where the two share a title, a subject or a number."""
    first = program.courses[old.course]
    second = program.courses[new.course]
    parts = [{course.title, *re.findall("[0-9]+|[^0-9]+", course.code)} - {""} for course in (first, second)]
    allowed = MOST_BOTH * len(new.takers) if parts[0] & parts[1] else 0
    return len(old.passers & new.takers) <= allowed


def _runs(ledger: Ledger) -> list[_Run]:
    records = ledger.records
    program = records.program
    student = records.attempts.student
    number = term_numbers(program, program.term_times)[records.attempts.term]
    nth = number - term_numbers(program, entry_times(records))[student] + 1
    own = np.flatnonzero(~np.isnan(nth) & ~records.is_term_result & ~records.carried)
    own = own[np.argsort(ledger.course[own], kind="stable")]
    runs = []
    for rows in np.split(own, np.flatnonzero(np.diff(ledger.course[own])) + 1):
        first_tries = rows[~ledger.retake[rows]]
        if len(first_tries) < SMALLEST_GROUP:
            continue
        began, ended = np.quantile(number[first_tries], [STRAGGLERS, 1 - STRAGGLERS], method="nearest")
        years = (ended - began) // terms_a_year(program) + 1
        run = _Run(
            course=int(ledger.course[rows[0]]),
            began=int(began),
            ended=int(ended),
            usual_term=float(np.median(nth[first_tries])),
            yearly_takers=len(first_tries) / years,
            takers=set(student[rows].tolist()),
            passers=set(student[rows[ledger.passed[rows]]].tolist()),
        )
        runs.append(run)
    return runs
