"""A program at a glance. It holds counts and means only, and none for a group of under ten."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caseload.flags import Review
from core.records.graduates import SMALLEST_GROUP, final_gpas
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.timeline import entry_times
from core.roadmap.model import PRIOR_GPA

MODEL = "overview"


@dataclass(frozen=True)
class Cohort:
    name: str
    enrolled: int
    graduated: int
    left: int
    final_gpa: float | None  # The graduates' mean.
    current_gpa: float | None  # The mean so far of those still enrolled.


@dataclass(frozen=True)
class KeyMinimum:
    year: int
    course: str
    title: str
    minimum: str
    points: float
    graded: int  # Current students who have a grade in the course.
    under: int | None


@dataclass(frozen=True)
class Overview:
    enrolled: int
    graduated: int
    left: int
    cohorts: tuple[Cohort, ...]
    classes: dict[str, float]  # The number of enrolled students to expect in each degree class.
    forecast_students: int
    minimums: tuple[KeyMinimum, ...]
    presumed_graduated: int  # Of `graduated`.
    presumed_left: int  # Of `left`.


def overview(everyone: Ledger, review: Review) -> Overview:
    people = everyone.records.students
    totals = np.bincount(people.status, minlength=len(Status)).tolist()
    presumed = np.bincount(people.status[~people.status_given], minlength=len(Status)).tolist()
    forecasts = review.forecasts
    forecast = 0 if forecasts is None else int(forecasts.comparable.sum())
    chances = forecasts.class_chances() if forecasts is not None and forecast >= SMALLEST_GROUP else {}
    classes = {name: float(np.nansum(chance)) for name, chance in chances.items()}
    return Overview(
        enrolled=totals[Status.ENROLLED],
        graduated=totals[Status.GRADUATED],
        left=totals[Status.LEFT],
        cohorts=_cohorts(everyone),
        classes=classes,
        forecast_students=forecast,
        minimums=_minimums(review),
        presumed_graduated=presumed[Status.GRADUATED],
        presumed_left=presumed[Status.LEFT],
    )


def _cohorts(ledger: Ledger) -> tuple[Cohort, ...]:
    people, entry = ledger.records.students, entry_times(ledger.records)
    # Where the file names no cohort, the calendar year of a student's first term stands for it.
    years = np.where(entry >= 1000, np.nan_to_num(entry).astype(int).astype(str), "")
    names, cohort_of = np.unique(
        np.where(people.cohort != "", people.cohort, years).astype(str), return_inverse=True
    )
    final, cohorts = final_gpas(ledger), []
    for index in np.flatnonzero((np.bincount(cohort_of) >= SMALLEST_GROUP) & (names != "")):
        own = cohort_of == index
        graduates, current = (
            own & (people.status == Status.GRADUATED),
            own & (people.status == Status.ENROLLED),
        )
        enrolled, graduated, left = np.bincount(people.status[own], minlength=len(Status)).tolist()[
            : Status.MOVED
        ]
        cohort = Cohort(
            str(names[index]), enrolled, graduated, left, _mean(final[graduates]), _mean(ledger.gpas[current])
        )
        cohorts.append((np.nan_to_num(entry[own]).max(), cohort.name, cohort))
    return tuple(cohort for *_, cohort in sorted(cohorts))


def _mean(gpas: Floats) -> float | None:
    known = gpas[~np.isnan(gpas)]
    return float(known.mean()) if len(known) >= SMALLEST_GROUP else None


def _minimums(review: Review) -> tuple[KeyMinimum, ...]:
    ledger, program, found = review.ledger, review.ledger.records.program, []
    for year, roadmap in review.roadmaps.items():
        splits = dict.fromkeys((n.split.on, n.split.at_least) for n in roadmap.nodes if n.split)
        for code, grade in sorted(splits, key=lambda split: (split[0], program.policy.merit(split[1].units))):
            if code != PRIOR_GPA:
                merits = ledger.merits([program.course_index[code]])
                graded = int((~np.isnan(merits)).sum())
                under = int((merits < program.policy.merit(grade.points)).sum())
                title = program.courses[program.course_index[code]].title
                shown = under if graded >= SMALLEST_GROUP else None
                found.append(KeyMinimum(year, code, title, grade.text, grade.points, graded, shown))
    return tuple(found)
