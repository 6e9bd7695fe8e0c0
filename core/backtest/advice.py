"""What Gradepath would have advised. It sees only the rewound records, and runs the same training as today's."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache

import numpy as np

from core.arrays import Ints
from core.backtest.courses import CourseAdvice, name_courses
from core.caseload.lines import Lines
from core.caseload.queue import queue
from core.caseload.standing import Presence, Standing
from core.errors import NotEnoughHistory
from core.forecast.model import FORECASTER, Forecaster
from core.forecast.training import UniversityForecast, are_alike, train_university
from core.leaving.fitting import fit_leaving
from core.planning import customs, prospects
from core.planning.planner import Planner
from core.progress import Progress, part_of, unreported
from core.records.graduates import graduates
from core.records.ledger import Ledger
from core.records.program import Program
from core.records.records import Status
from core.records.term_numbers import term_number, term_numbers, terms_a_year
from core.records.timeline import entry_times
from core.roadmap.line import YearLines
from core.roadmap.model import Roadmap, kinds_of, roadmap_name, roadmap_years
from core.training import TrainingSettings, learn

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
    """For one program or all. `rules` are by program. Models that pool programs learn from all in either case."""
    progress(0, "Learning who leaves")
    model = None
    with suppress(NotEnoughHistory):
        model = fit_leaving(university)
    lender = _lender(university)
    covered = [ledger for ledger in university if program in (None, ledger.records.program.name)]
    enrolled = sum(int((ledger.records.students.status == Status.ENROLLED).sum()) for ledger in covered)

    advice = Advice(enrolled=enrolled)
    standings: list[Standing] = []
    for index, ledger in enumerate(covered):
        definition = ledger.records.program
        is_enrolled = ledger.records.students.status == Status.ENROLLED
        if not is_enrolled.any():
            continue
        step = part_of(progress, (index + 1) / (len(covered) + 1), (index + 2) / (len(covered) + 1))
        # Adopted rules, chosen splitting values and agreed plans may all rest on later records.
        settings = TrainingSettings(
            splitting={}, lines=rules[definition.name], rules=(), forecasts_shown=True
        )
        reporting = _named(step, definition)
        learned = learn(ledger, settings, {}, {}, reporting, university=lender(definition), leaving=model)
        standings += learned.standings

        current = Ledger(ledger.records.take(is_enrolled))
        planner = _planner(definition, learned.models)
        target = _usual_target(ledger)
        advice.forecasts |= _forecasts(current, planner.forecaster)
        if target is not None:
            advice.lines += _lines(current, time, planner.roadmaps, target)
        sampled = current.records.take(_sample(current, share=MOST_PLANNED / enrolled))
        advice.courses |= name_courses(ledger, Ledger(sampled), time, planner, target)

    attending = [each for each in standings if each.presence == Presence.ATTENDING]
    advice.queued = [each.student_id for each in queue(standings)]
    advice.weakness = {each.student_id: each.weakness for each in attending}
    advice.leaving = {each.student_id: each.leaving.chance for each in attending if each.leaving}
    weakest_first = sorted(attending, key=lambda each: (-each.weakness, each.student_id))
    advice.weakest = [each.student_id for each in weakest_first[: len(advice.queued)]]
    return advice


def _named(progress: Progress, program: Program) -> Progress:
    return lambda done, _doing: progress(done, f"Training {program.name} on what was known then")


def _lender(university: Sequence[Ledger]) -> Callable[[Program], Callable[[], UniversityForecast | None]]:
    """Each set of alike programs fits its shared forecast once, and only if one of them asks for it."""

    @cache
    def fitted(alike: tuple[int, ...]) -> UniversityForecast | None:
        return train_university(university[index] for index in alike) if len(alike) > 1 else None

    def for_program(program: Program) -> Callable[[], UniversityForecast | None]:
        alike = tuple(i for i, other in enumerate(university) if are_alike(program, other.records.program))
        return lambda: fitted(alike)

    return for_program


def _planner(program: Program, models: Mapping[str, object]) -> Planner:
    roadmaps = {}
    for year in roadmap_years(program):
        trained = (models.get(roadmap_name(year, kind)) for kind in kinds_of(year))
        if roadmap := next((each for each in trained if isinstance(each, Roadmap)), None):
            roadmaps[year] = roadmap
    forecaster = models.get(FORECASTER)
    learned_prospects = models[prospects.MODEL]
    learned_customs = models[customs.MODEL]
    assert isinstance(learned_prospects, prospects.Prospects)
    assert isinstance(learned_customs, customs.Customs)
    return Planner(
        prospects=learned_prospects,
        roadmaps=roadmaps,
        forecaster=forecaster if isinstance(forecaster, Forecaster) else None,
        customs=learned_customs,
    )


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
