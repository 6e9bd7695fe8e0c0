"""What a program's students really manage: the credits that they have after each of their terms."""

import numpy as np

from core.arrays import Floats, Ints
from core.planning.pace import terms_since_entry
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger
from core.records.units import UNIT


def usual_credits(everyone: Ledger) -> Floats:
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


def expected_credits(everyone: Ledger, tracks: list[str], terms: Ints) -> Floats:
    """For students of these tracks after so many terms. A track too small to show it goes by the program."""
    of_program = usual_credits(everyone)
    expected = _at(of_program, terms)
    track_of = np.array(tracks, dtype=object)
    for track in set(tracks) - {""}:
        peers = Ledger(everyone.records.take(everyone.records.students.track == track))
        own = _at(usual_credits(peers), terms)
        expected = np.where((track_of == track) & ~np.isnan(own), own, expected)
    return expected


def _at(usual: Floats, terms: Ints) -> Floats:
    return np.append(usual, np.nan)[np.minimum(terms, len(usual))]
