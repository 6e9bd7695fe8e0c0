"""The usual training, on rewound records and in memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from core.arrays import Bools
from core.caseload.lines import Lines
from core.caseload.standing import Standing
from core.errors import NotEnoughHistory
from core.forecast.model import FORECASTER, Forecaster
from core.forecast.training import UniversityForecast, are_alike, train_university
from core.leaving.fitting import fit_leaving
from core.planning import customs, prospects
from core.planning.planner import Planner
from core.progress import Progress, part_of, unreported
from core.records.ledger import Ledger
from core.records.program import Program
from core.records.records import Status
from core.roadmap.model import Roadmap, kinds_of, roadmap_name, roadmap_years
from core.training import TrainingSettings, learn


@dataclass(frozen=True)
class Trained:
    everyone: Ledger
    current: Ledger  # The enrolled.
    planner: Planner
    standings: list[Standing]


def train_each(
    university: Sequence[Ledger],
    rules: Mapping[str, Lines],
    program: str | None = None,
    progress: Progress = unreported,
) -> Iterator[Trained]:
    """One program or all. `rules` are by program. Models that pool programs learn from all in either case."""
    progress(0, "Learning who leaves")
    model = None
    with suppress(NotEnoughHistory):
        model = fit_leaving(university)
    lender = _lender(university)
    covered = _covered(university, program)
    for index, ledger in enumerate(covered):
        definition = ledger.records.program
        step = part_of(progress, (index + 1) / (len(covered) + 1), (index + 2) / (len(covered) + 1))
        # Adopted rules, chosen splitting values and agreed plans may all rest on later records.
        settings = TrainingSettings(
            splitting={}, lines=rules[definition.name], rules=(), forecasts_shown=True
        )
        reporting = _named(step, definition)
        learned = learn(ledger, settings, {}, {}, reporting, university=lender(definition), leaving=model)
        yield Trained(
            everyone=ledger,
            current=Ledger(ledger.records.take(_is_enrolled(ledger))),
            planner=replace(_planner(definition, learned.models), probation=settings.lines.probation),
            standings=learned.standings,
        )


def enrolled_in(university: Sequence[Ledger], program: str | None) -> int:
    return sum(int(_is_enrolled(ledger).sum()) for ledger in _covered(university, program))


def _is_enrolled(ledger: Ledger) -> Bools:
    return np.equal(ledger.records.students.status, Status.ENROLLED)


def _covered(university: Sequence[Ledger], program: str | None) -> list[Ledger]:
    """Those with anybody to advise."""
    chosen = (ledger for ledger in university if program in (None, ledger.records.program.name))
    return [ledger for ledger in chosen if _is_enrolled(ledger).any()]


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
