"""Everything that is learned from a program's records, in one pass."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from core.caseload.flags import Review
from core.caseload.lines import Lines
from core.caseload.review import standings
from core.caseload.standing import Standing
from core.forecast.model import FORECASTER, Forecaster
from core.forecast.training import UniversityForecast, train_forecasts
from core.lab.results import IndicatorRule
from core.leaving.model import LeavingModel
from core.outcomes import current
from core.planning import customs, peers, prospects
from core.planning.agreed import AgreedPlan
from core.progress import Progress, part_of
from core.records.ledger import Ledger
from core.records.records import Status
from core.roadmap.model import Roadmap, kinds_of, roadmap_name, roadmap_years


@dataclass(frozen=True)
class TrainingSettings:
    """What admins have decided that bears on a training."""

    splitting: dict[str, int]
    lines: Lines
    rules: tuple[IndicatorRule, ...]
    forecasts_shown: bool


@dataclass(frozen=True)
class Learned:
    models: dict[str, object]
    standings: list[Standing]


def learn(
    ledger: Ledger,
    choices: TrainingSettings,
    plans: Mapping[str, AgreedPlan],
    changes: Mapping[str, int],
    progress: Progress,
    university: Callable[[], UniversityForecast | None] = lambda: None,
    leaving: LeavingModel | None = None,
) -> Learned:
    """`university` gives the forecast that a small program borrows, and is called only for one."""
    # Imported here, so that a command that finds its models fresh never waits for scikit-learn.
    from core.roadmap.training import train_roadmaps

    models = train_roadmaps(ledger, choices.splitting, part_of(progress, 0, 0.5))
    models |= train_forecasts(ledger, part_of(progress, 0.5, 0.85), university)
    models[prospects.MODEL] = prospects.fit_prospects(ledger)
    models[peers.MODEL] = peers.learn_peers(ledger)
    models[customs.MODEL] = customs.learn_customs(ledger)

    progress(0.85, "Reviewing current students")
    enrolled = Ledger(ledger.records.take(ledger.records.students.status == Status.ENROLLED))
    forecaster, roadmaps = models.get(FORECASTER), {}
    for year in roadmap_years(ledger.records.program):
        for kind in reversed(kinds_of(year)):
            if isinstance(roadmap := models.get(roadmap_name(year, kind)), Roadmap):
                roadmaps[year] = roadmap
    # The review is of key courses, and a roadmap on term GPAs has none.
    roadmaps = {year: roadmap for year, roadmap in roadmaps.items() if not roadmap.by_terms}
    forecasts = (
        forecaster.predict(enrolled)
        if isinstance(forecaster, Forecaster) and choices.forecasts_shown
        else None
    )
    review = Review(enrolled, choices.lines, forecasts, roadmaps, plans, choices.rules, everyone=ledger)
    models[current.MODEL] = current.current(enrolled, forecasts, roadmaps)
    chances = leaving.explained(ledger) if leaving and choices.forecasts_shown else {}
    return Learned(models, standings(ledger, review, changes, chances))
