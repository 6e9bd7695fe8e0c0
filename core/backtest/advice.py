"""What Gradepath would have advised. It sees only the rewound records."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from core.arrays import Ints
from core.backtest.courses import CourseAdvice, name_courses
from core.backtest.training import enrolled_in, train_each
from core.caseload.lines import Lines
from core.caseload.queue import queue
from core.caseload.standing import Presence, Standing
from core.forecast.model import Forecaster
from core.progress import Progress, unreported
from core.records.graduates import graduates
from core.records.ledger import Ledger
from core.records.term_numbers import term_number, term_numbers, terms_a_year
from core.records.timeline import entry_times
from core.roadmap.line import YearLines
from core.roadmap.model import Roadmap

MOST_PLANNED = 3_000  # Students. A sample of so many pins a share to about one point.


@dataclass(frozen=True)
class Forecast:
    gpa: float
    low: float
    high: float
    so_far: float  # The plain baseline: the GPA as it stood.
    scale: tuple[Decimal, Decimal]  # Its worst and its best points.


@dataclass(frozen=True)
class LineAdvice:
    """For the students of one program whose next term fell in one year of study."""

    year: int
    target: Decimal  # The median of the program's past students.
    lines: YearLines
    students: list[str]


@dataclass
class Advice:
    """Lists and keys are student IDs."""

    enrolled: int = 0
    queued: list[str] = field(default_factory=list)
    weakest: list[str] = field(default_factory=list)  # As many, by GPA alone.
    weakness: dict[str, float] = field(default_factory=dict)  # Of everyone who was attending.
    leaving: dict[str, float] = field(default_factory=dict)  # The chance, for those of them who had one.
    forecasts: dict[str, Forecast] = field(default_factory=dict)
    lines: list[LineAdvice] = field(default_factory=list)
    courses: dict[str, CourseAdvice] = field(default_factory=dict)


def advise(
    university: Sequence[Ledger],
    time: float,
    rules: Mapping[str, Lines],
    program: str | None = None,
    progress: Progress = unreported,
) -> Advice:
    """`university` is as it stood at `time`."""
    advice = Advice(enrolled=enrolled_in(university, program))
    standings: list[Standing] = []
    for trained in train_each(university, rules, program, progress):
        current = trained.current
        target = _usual_target(trained.everyone)
        standings += trained.standings
        advice.forecasts |= _forecasts(current, trained.planner.forecaster)
        if target is not None:
            advice.lines += _lines(current, time, trained.planner.roadmaps, target)
        sampled = Ledger(current.records.take(_sample(current, share=MOST_PLANNED / advice.enrolled)))
        advice.courses |= name_courses(trained.everyone, sampled, time, trained.planner, target)

    attending = [each for each in standings if each.presence == Presence.ATTENDING]
    advice.queued = [each.student_id for each in queue(standings)]
    advice.weakness = {each.student_id: each.weakness for each in attending}
    advice.leaving = {each.student_id: each.leaving.chance for each in attending if each.leaving}
    weakest_first = sorted(attending, key=lambda each: (-each.weakness, each.student_id))
    advice.weakest = [each.student_id for each in weakest_first[: len(advice.queued)]]
    return advice


def _usual_target(ledger: Ledger) -> Decimal | None:
    past = graduates(ledger)
    return Decimal(f"{np.median(past.final_gpa):.2f}") if len(past) else None


def _forecasts(current: Ledger, forecaster: Forecaster | None) -> dict[str, Forecast]:
    if forecaster is None:
        return {}
    made = forecaster.predict(current)
    scale = (current.policy.worst, current.policy.best)
    return {
        current.records.students.id[row]: Forecast(
            gpa=float(made.gpa[row]),
            low=float(made.low[row]),
            high=float(made.high[row]),
            so_far=float(current.gpas[row]),
            scale=scale,
        )
        for row in np.flatnonzero(made.comparable & ~np.isnan(current.gpas))
    }


def _lines(
    current: Ledger, time: float, roadmaps: Mapping[int, Roadmap], target: Decimal
) -> list[LineAdvice]:
    program = current.records.program
    terms_done = term_number(program, time) + 1 - term_numbers(program, entry_times(current.records))
    years = terms_done // terms_a_year(program) + 1
    return [
        LineAdvice(year, target, roadmap.lines, students=current.records.students.id[years == year].tolist())
        for year, roadmap in roadmaps.items()
    ]


def _sample(current: Ledger, share: float) -> Ints:
    """By a hash of the ID, so that it is the same on every run."""
    draws = np.array([zlib.crc32(student.encode()) for student in current.records.students.id]) / 2**32
    return np.flatnonzero(draws < share)
