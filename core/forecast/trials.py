"""The trials behind a model card: each past student is forecast by regressions that did not see them."""

import numpy as np

from core.arrays import Bools
from core.forecast.card import LatestCohort, ModelCard, accuracy, entry_years, group_accuracy, latest_split
from core.forecast.centre import Centre
from core.forecast.fitting import Fitting
from core.forecast.model import bounds
from core.forecast.validation import ForecastTrial, scored
from core.records.graduates import ENOUGH_STUDENTS
from core.records.timeline import as_of


def model_card(fitting: Fitting, bounded: bool) -> ModelCard:
    history = fitting.history
    examples = fitting.examples
    years = range(fitting.years)
    then = [as_of(history.ledger, year) for year in years]
    limits = [bounds(ledger, bounded) for ledger in then]

    def tried(unseen: Bools, centre: Centre) -> list[ForecastTrial]:
        """One trial for each year."""
        forecaster = fitting.without(unseen, centre)
        students = np.flatnonzero(unseen)
        trials = []
        for year, (worst, best) in enumerate(limits):
            now = examples.situations.take((examples.year == year) & unseen[examples.student])
            forecasts = forecaster.forecast(history.ledger.policy, now, worst[unseen], best[unseen])
            so_far = then[year].gpa_merits[unseen]
            trials.append(scored(forecasts, forecaster.spread, students, history.final[unseen], so_far))
        return trials

    folds = [tried(*fold) for fold in zip(fitting.folds, fitting.fold_centres, strict=True)]
    trials = {year: ForecastTrial.joined([fold[year] for fold in folds]) for year in years}

    entered = entry_years(history.ledger.records)
    earlier, last = latest_split(entered)
    latest = None
    if earlier.sum() >= ENOUGH_STUDENTS:
        latest = LatestCohort(
            first_entry=int(entered[last].min()),
            last_entry=int(entered[last].max()),
            earlier=int(earlier.sum()),
            years=tuple(accuracy(*each) for each in enumerate(tried(last, fitting.centre_of(earlier)))),
        )

    groups, small_groups = group_accuracy(history.ledger.records.students.group, trials)
    return ModelCard(
        graduates=len(history),
        left_out={},
        years=tuple(accuracy(*each) for each in trials.items()),
        bands=ForecastTrial.joined(list(trials.values())).bands,
        latest=latest,
        groups=groups,
        small_groups=small_groups,
    )
