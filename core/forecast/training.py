"""Training a program's forecaster, and trying it on students that it has not seen."""

from collections import Counter
from dataclasses import replace

import numpy as np

from core.arrays import Floats, Ints
from core.errors import NotEnoughHistory
from core.forecast.card import (
    CARD,
    LatestCohort,
    ModelCard,
    accuracy,
    entry_years,
    group_accuracy,
    latest_split,
)
from core.forecast.centre import fit_centre
from core.forecast.completion import fit_completion, with_known_outcome
from core.forecast.model import FORECASTER, Forecaster
from core.forecast.norms import fit_norms
from core.forecast.situations import STAGES, Situations
from core.forecast.snapshots import snapshots
from core.forecast.spread import fit_spread
from core.forecast.validation import ForecastTrial, trial
from core.progress import Progress, part_of, unreported
from core.records.graduates import Graduates, graduates, reasons_left_out
from core.records.ledger import Ledger
from core.records.timeline import as_of

FEWEST_GRADUATES = 30
MOST_STUDENTS = 5000  # More would cost time and memory, and gain nothing that shows in a printed GPA.
FOLDS = 5


def train_forecasts(ledger: Ledger, progress: Progress = unreported) -> dict[str, object]:
    progress(0, "Fitting the forecast")
    past = sample(graduates(ledger))
    try:
        forecaster = fit_forecaster(past)
        if ledger.graded.any() and not past.ledger.graded.any():
            raise NotEnoughHistory(
                "The graduates have final GPAs but no grades, so nothing shows where grades like the current "
                "students' lead. A forecast needs the graduates' grades too."
            )
    except NotEnoughHistory as missing:
        return {FORECASTER: missing, CARD: missing}
    progress(0.15, "Fitting the chance of completing")
    known = with_known_outcome(ledger)
    known = known[np.argsort(ledger.records.students.id[known], kind="stable")]
    completion = fit_completion(forecaster.norms, Ledger(ledger.records.take(known[_some_of(len(known))])))
    card = _card(ledger, past, part_of(progress, 0.25, 1))
    return {FORECASTER: replace(forecaster, completion=completion), CARD: card}


def fit_forecaster(past: Graduates) -> Forecaster:
    """Without the chance of completing, which graduates alone cannot give."""
    if len(past) < FEWEST_GRADUATES:
        raise NotEnoughHistory(
            f"A forecast needs at least {FEWEST_GRADUATES} graduates with a final GPA and most of their grades, "
            f"and {past.ledger.records.program.name} has {len(past) or 'none'}. "
            "Earlier cohorts' records would supply them."
        )
    return _fit(sample(past))


def take(past: Graduates, which: Ints) -> Graduates:
    return Graduates(Ledger(past.ledger.records.take(which)), past.final_gpa[which])


def sample(past: Graduates) -> Graduates:
    return past if len(past) <= MOST_STUDENTS else take(past, _some_of(len(past)))


def _some_of(students: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(students)[:MOST_STUDENTS])


def _fit(past: Graduates) -> Forecaster:
    norms = fit_norms(past)
    examples = snapshots(norms, past.ledger)
    then = examples.situations
    final = past.ledger.policy.merit(past.final_gpa[examples.student])
    centre, held_out = fit_centre(examples, final)
    spread = fit_spread(examples, held_out, final)
    return Forecaster(len(past), norms, centre, spread, _floors(then), then.unknown.mean(axis=0))


def _floors(past: Situations) -> Floats:
    """Half a standard deviation under the lowest level that any graduate had from each stage on."""
    since = np.minimum(STAGES - STAGES[1], past.done.max())
    floors: Floats = np.array([past.level[past.done >= done].min() for done in since]) - past.level.std() / 2
    return floors


def _card(ledger: Ledger, past: Graduates, progress: Progress) -> ModelCard:
    # With no grades there is only the forecast from admission scores.
    years = range(ledger.records.program.years if past.ledger.graded.any() else 1)
    then = {year: as_of(past.ledger, year) for year in years}

    def tried(seen: Ints, unseen: Ints) -> dict[int, ForecastTrial]:
        forecaster = _fit(take(past, seen))
        return {year: trial(forecaster, past, then[year], unseen) for year in years}

    fold, folds = np.random.default_rng(0).permutation(len(past)) % FOLDS, []
    for index in range(FOLDS):
        progress(index / (FOLDS + 1), "Trying the forecast on unseen students")
        folds.append(tried(np.flatnonzero(fold != index), np.flatnonzero(fold == index)))
    trials = {year: ForecastTrial.joined([each[year] for each in folds]) for year in years}

    progress(FOLDS / (FOLDS + 1), "Trying the forecast on the latest cohort")
    entered, latest = entry_years(past.ledger.records), None
    earlier, last = latest_split(entered)
    if len(earlier) >= FEWEST_GRADUATES:
        results = tuple(accuracy(*item) for item in tried(earlier, last).items())
        latest = LatestCohort(int(entered[last].min()), int(entered[last].max()), len(earlier), results)

    left_out = Counter(reasons_left_out(ledger).tolist())
    return ModelCard(
        left_out.pop(""),
        dict(sorted(left_out.items(), key=lambda item: (-item[1], item[0]))),
        tuple(accuracy(*item) for item in trials.items()),
        ForecastTrial.joined(list(trials.values())).bands,
        latest,
        *group_accuracy(past.ledger.records.students.group, trials),
    )
