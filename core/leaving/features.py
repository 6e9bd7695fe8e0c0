"""What a model may know of a student: grades, credits and terms. Nothing says who they are."""

import numpy as np

from core.arrays import Floats
from core.leaving.attended import Attended, ratio
from core.leaving.calendars import TermCalendar
from core.leaving.cases import Cases
from core.records.ledger import Ledger


def features(attended: Attended, cases: Cases) -> dict[str, Floats]:
    """By name, one value for each case. A GPA runs from 0 for the worst to 1 for the best, on any scale."""
    policy = attended.ledger.policy
    term = attended.in_term
    so_far = attended.so_far

    def on_scale(gpas: Floats) -> Floats:
        return (gpas - float(policy.worst)) / float(policy.best - policy.worst)

    gpa = np.nan_to_num(on_scale(so_far.gpa))
    term_gpa = _or_else(on_scale(term.gpa), gpa)
    previous_gpa = _or_else(attended.before(term_gpa), term_gpa)
    earned_share = np.nan_to_num(ratio(term.earned, term.attempted))
    previous_load = _or_else(attended.before(term.attempted), term.attempted)
    terms_taken = np.arange(len(attended)) - attended.first + 1.0
    terms_since_entry = attended.number - attended.number[attended.first] + 1.0
    of_each_term = {
        "GPA": gpa,
        "term's GPA": term_gpa,
        "previous term's GPA": previous_gpa,
        "change in GPA": term_gpa - _or_else(attended.before(gpa), term_gpa),
        "term has no GPA": np.isnan(term.gpa).astype(float),
        "term's load": term.attempted,
        "term's credits earned": term.earned,
        "term's share earned": earned_share,
        "previous term's share earned": _or_else(attended.before(earned_share), earned_share),
        "change in load": term.attempted - previous_load,
        "term's courses failed": term.failed,
        "share of courses failed": np.nan_to_num(ratio(so_far.failed, so_far.courses)),
        "credits earned": so_far.earned,
        "share earned": np.nan_to_num(ratio(so_far.earned, so_far.attempted)),
        "credits a term": so_far.earned / terms_since_entry,
        "terms taken": terms_taken,
        "first term": attended.is_first.astype(float),
        "terms missed": terms_since_entry - terms_taken,
        "terms missed just before": np.nan_to_num(attended.number - attended.before(attended.number) - 1),
        "credits between terms": np.nan_to_num(
            so_far.attempted - term.attempted - attended.before(so_far.attempted)
        ),
    }
    seasons = len(attended.calendar.seasons)
    return {name: values[cases.rows] for name, values in of_each_term.items()} | {
        "terms since": (cases.asked - attended.number[cases.rows]).astype(float),
        "season": (cases.asked - 1) % seasons / seasons,
    }


def feature_table(attended: Attended, cases: Cases) -> Floats:
    return np.column_stack(list(features(attended, cases).values()))


def latest_features(ledger: Ledger, calendar: TermCalendar) -> Floats:
    """One row for each student who took a regular term, as it stood after their latest."""
    attended = Attended.of(ledger, calendar)
    rows = np.flatnonzero(attended.is_last)
    return feature_table(attended, Cases(rows, asked=attended.number[rows]))


def _or_else(values: Floats, otherwise: Floats) -> Floats:
    return np.where(np.isnan(values), otherwise, values)
