"""With no graduates, the last stretch of a degree is one that nobody has walked. The range widens for it."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.forecast.history import History
from core.forecast.settled import credits_behind
from core.forecast.situations import Situations
from core.forecast.snapshots import Snapshots
from core.records.units import UNIT

HALF_WAY = 0.5


@dataclass(frozen=True)
class Unwalked:
    share: float = 0.0  # Of the degree.
    swing: float = 0.0  # How far students' average over a late stretch lay from their average before it.

    def doubt(self, now: Situations) -> Floats:
        """The variance that the stretch adds to a final GPA."""
        return (self.swing * np.minimum(self.share, now.settled.left)) ** 2


def fit_unwalked(history: History, examples: Snapshots) -> Unwalked:
    """The stretch ahead is taken to be as surprising as the second half of the one behind was."""
    if history.past.outcome.is_final:
        return Unwalked()
    walked = np.minimum(credits_behind(history.ledger) / UNIT / history.degree_credits, 1)
    then = examples.situations
    ahead = 1 - then.done / walked[examples.student]
    moved = history.final[examples.student] - then.settled.average
    late = (ahead > 0) & (ahead <= HALF_WAY) & ~np.isnan(moved)
    if not late.any():
        late = ~np.isnan(moved)
    swing = np.sqrt(np.sum(moved[late] ** 2) / max(np.sum(ahead[late] ** 2), 1e-9))
    return Unwalked(share=float(1 - np.median(walked)), swing=float(swing))
