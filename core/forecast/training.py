"""Training a program's forecaster."""

import numpy as np

from core.arrays import Floats
from core.errors import NotEnoughHistory
from core.forecast.centre import corrected, fit_centre
from core.forecast.features import STAGES, Situations, fit_norms
from core.forecast.model import FORECASTER, Forecaster
from core.forecast.snapshots import snapshots
from core.forecast.spread import fit_spread
from core.progress import Progress, unreported
from core.records.graduates import Graduates, graduates
from core.records.ledger import Ledger
from core.words import count

FEWEST_GRADUATES = 30


def train_forecasts(ledger: Ledger, progress: Progress = unreported) -> dict[str, object]:
    progress(0, "Fitting the forecast")
    try:
        return {FORECASTER: fit_forecaster(graduates(ledger))}
    except NotEnoughHistory as missing:
        return {FORECASTER: missing}


def fit_forecaster(past: Graduates) -> Forecaster:
    if len(past) < FEWEST_GRADUATES:
        raise NotEnoughHistory(
            f"A forecast needs {FEWEST_GRADUATES} graduates, and there are {count(len(past), 'graduate')}."
        )
    norms = fit_norms(past)
    examples = snapshots(norms, past.ledger)
    then, final = examples.situations, past.ledger.policy.sign * past.final_gpa[examples.student]
    weights, held_out = fit_centre(then, examples.student, final)
    spread = fit_spread(then, corrected(then, held_out), final, len(past))
    return Forecaster(len(past), norms, weights, spread, _floors(then), then.unknown.mean(axis=0))


def _floors(past: Situations) -> Floats:
    """Half a standard deviation under the lowest level that a graduate had at each stage, or later."""
    floors = np.array(
        [past.level[past.done >= min(stage - STAGES[1], past.done.max())].min() for stage in STAGES]
    )
    return floors - past.level.std() / 2
