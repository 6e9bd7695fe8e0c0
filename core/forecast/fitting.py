"""Fitting a forecaster to a history. The examples are worked out once, and every fold takes its rows of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.forecast.centre import Centre, fit_centre
from core.forecast.history import History
from core.forecast.model import SHOWS, Forecaster, bounds, within_reach
from core.forecast.norms import Norms, fit_norms
from core.forecast.situations import STAGES, Situations
from core.forecast.snapshots import Snapshots, snapshots
from core.forecast.source import Source
from core.forecast.spread import Spread, fit_spread
from core.forecast.unwalked import Unwalked, fit_unwalked
from core.records.graduates import Graduates
from core.records.timeline import as_of, study_years

FOLDS = 5
UNEXPLAINED = 0.025  # Of the scale: the usual gap beyond which final GPAs do not come from these grades.
MOST_OUTSIDE = 0.1  # The share of past students that bounds may miss. Any more, and an 80% range cannot hold.
FAR_BELOW = 0.5  # Standard deviations of the past students' leads.


@dataclass(frozen=True)
class Fitting:
    history: History

    @cached_property
    def norms(self) -> Norms:
        return fit_norms(self.history.past)

    @cached_property
    def years(self) -> int:
        """Forecasts are tried as each of these years begins. With no grades there is only admission."""
        ledger = self.history.ledger
        if not ledger.graded.any():
            return 1
        if self.history.past.outcome.is_final:
            return ledger.records.program.years
        return self.history.past.outcome.year or int(study_years(ledger).max())

    @cached_property
    def examples(self) -> Snapshots:
        # Where final GPAs rest on grades that are not on record, even a whole record leaves something to forecast.
        years = self.years if self._explained else self.years + 1
        return snapshots(self.norms, self.history.ledger, self.history.degree_credits, years)

    @cached_property
    def folds(self) -> list[Bools]:
        """Each marks the students that it holds out."""
        fold = np.random.default_rng(0).permutation(len(self.history)) % FOLDS
        return [fold == index for index in range(FOLDS)]

    @cached_property
    def fold_centres(self) -> list[Centre]:
        return [self.centre_of(~held_out) for held_out in self.folds]

    @cached_property
    def forecaster(self) -> Forecaster:
        history = self.history
        everyone = np.ones(len(history), dtype=bool)
        then = self.examples.situations
        return Forecaster(
            source=Source(len(history), history.past.outcome, clears_fails=self.norms.clears_fails),
            degree_credits=float(np.median(history.degree_credits)),
            explained=self._explained,
            bounded=self._explained,
            norms=self.norms,
            centre=self.centre_of(everyone),
            spread=self.spread_of(everyone),
            unwalked=fit_unwalked(history, self.examples),
            floors=_floors(then),
            usual_unknown=then.unknown.mean(axis=0),
        )

    def without(self, unseen: Bools, centre: Centre) -> Forecaster:
        """For a trial on these students, whose outcomes lie within the stretch that has been walked."""
        return replace(self.forecaster, centre=centre, spread=self.spread_of(~unseen), unwalked=Unwalked())

    def centre_of(self, students: Bools) -> Centre:
        examples = self.examples.take(self._rows_of(students))
        return fit_centre(self.norms, examples, self.history.final[examples.student])

    def spread_of(self, students: Bools) -> Spread:
        rows = self._rows_of(students)
        examples = self.examples.take(rows)
        return fit_spread(examples, self._held_out[rows], self.history.final[examples.student])

    def _rows_of(self, students: Bools) -> Ints:
        return np.flatnonzero(students[self.examples.student])

    @cached_property
    def _held_out(self) -> Floats:
        """Each example's forecast by the regressions that did not see its student."""
        then = self.examples.situations
        centres = np.zeros(len(then))
        for held_out, centre in zip(self.folds, self.fold_centres, strict=True):
            rows = self._rows_of(held_out)
            centres[rows] = centre.at(self.norms, then.take(rows))
        return within_reach(self.history.ledger.policy, then, centres) if self._explained else centres

    @cached_property
    def _explained(self) -> bool:
        return explained(self.history.past)


def explained(past: Graduates) -> bool:
    """Whether these final GPAs come from the grades on record."""
    lowest, highest = past.ledger.policy.span
    span = float(highest - lowest)
    gaps = np.nan_to_num(np.abs(past.ledger.gpas - past.final_gpa), nan=span)
    return bool(np.median(gaps) <= UNEXPLAINED * span)


def bounds_hold(past: Graduates) -> bool:
    """Whether nearly all finished within what seemed possible as their last year began.

    They do not where the degree really takes more than the records show, as when failed credits look earned.
    """
    policy = past.ledger.policy
    worst, best = bounds(as_of(past.ledger, past.ledger.records.program.years - 1), bounded=True)
    final = policy.merit(past.final_gpa)
    outside = np.abs(final - final.clip(worst, best)) > SHOWS
    return bool(outside.mean() <= MOST_OUTSIDE)


def _floors(past: Situations) -> Floats:
    """Per stage: far below the lowest lead that any past student had from then on."""
    since = np.minimum(np.append(0, STAGES[:-1]), past.done.max())
    lowest = np.array([past.lead[past.done >= done].min() for done in since])
    floors: Floats = lowest - FAR_BELOW * past.lead.std()
    return floors
