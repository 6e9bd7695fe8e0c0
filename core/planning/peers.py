"""What a program's students really manage: the credits that they have after each of their terms."""

from dataclasses import dataclass, field

import numpy as np

from core.arrays import Floats
from core.planning.pace import terms_since_entry
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger
from core.records.units import UNIT

MODEL = "usual credits"  # Its name among a program's stored models.
WHOLE_PROGRAM = ""  # In place of a track.


@dataclass(frozen=True)
class Peers:
    by_track: dict[str, Floats] = field(default_factory=dict)

    def credits_after(self, track: str, terms: int) -> float:
        """A track too small to show it goes by the program. NaN where that is too small too."""
        for name in (track, WHOLE_PROGRAM):
            usual = self.by_track.get(name, ())
            if terms < len(usual) and not np.isnan(usual[terms]):
                return float(usual[terms])
        return np.nan


def learn_peers(everyone: Ledger) -> Peers:
    tracks = everyone.records.students.track
    by_track = {WHOLE_PROGRAM: _usual_credits(everyone)}
    for track in sorted(set(tracks.tolist()) - {WHOLE_PROGRAM}):
        by_track[track] = _usual_credits(Ledger(everyone.records.take(tracks == track)))
    return Peers(by_track)


def _usual_credits(everyone: Ledger) -> Floats:
    """By term since entry, from 0: the median credits of those who took that term. NaN where few did."""
    terms = terms_since_entry(everyone)
    student = everyone.records.attempts.student
    shape = (len(everyone.records), terms.max(initial=0) + 1)
    earned = np.zeros(shape)
    np.add.at(earned, (student, terms), np.where(everyone.in_open_term, 0, everyone.earnings) / UNIT)
    so_far = earned.cumsum(axis=1)
    took = np.zeros(shape, dtype=bool)
    took[student, terms] = True
    usual = np.full(shape[1], np.nan)
    for term in np.flatnonzero(took.sum(axis=0) >= SMALLEST_GROUP):
        usual[term] = np.median(so_far[took[:, term], term])
    usual[0] = np.nan
    return usual
