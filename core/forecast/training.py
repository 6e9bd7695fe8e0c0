"""Training a program's forecaster and its model card, from its own history or from the university's."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from core.errors import NotEnoughHistory
from core.forecast.card import CARD, ModelCard
from core.forecast.centre import moved_toward
from core.forecast.completion import fit_completion, with_known_outcome
from core.forecast.fitting import Fitting, bounds_hold
from core.forecast.history import history_of, pooled, some_of
from core.forecast.model import FORECASTER, Forecaster
from core.forecast.snapshots import snapshots
from core.forecast.trials import model_card
from core.progress import Progress, unreported
from core.records.graduates import ENOUGH_STUDENTS, SMALLEST_GROUP, Graduates, graduates, reasons_left_out
from core.records.ledger import Ledger
from core.records.program import Program

ENOUGH_ALONE = 100  # Past students. A program with fewer borrows, where the university has more to lend.
WORTH_BORROWING = 2  # The university must have this many times the program's own past students.


@dataclass(frozen=True)
class UniversityForecast:
    """Learned from all programs that are alike, once, for each small one among them to borrow."""

    forecaster: Forecaster
    card: ModelCard


def are_alike(one: Program, other: Program) -> bool:
    """Whether they are on the same scale and at the same level."""

    def kind(program: Program) -> tuple[object, ...]:
        policy = program.policy
        level = program.level.casefold() or "undergraduate"
        return policy.grades, policy.numeric, policy.lower_is_better, level

    return kind(one) == kind(other)


def train_university(ledgers: Iterable[Ledger]) -> UniversityForecast | None:
    """From programs that are alike. None where they have too little history between them."""
    histories = [history_of(graduates(ledger)).sample() for ledger in ledgers]
    histories = [history for history in histories if history.ledger.graded.any()]
    # Graduates and those who stand in for them do not mix. The more numerous kind is used, up to enough.
    final = [history for history in histories if history.past.outcome.is_final]
    standing_in = [history for history in histories if not history.past.outcome.is_final]
    enough_graduates = sum(map(len, final)) >= min(ENOUGH_ALONE, sum(map(len, standing_in)))
    lenders = final if enough_graduates else standing_in
    if sum(map(len, lenders)) < ENOUGH_STUDENTS:
        return None
    fitting = Fitting(pooled(lenders).sample())
    source = replace(fitting.forecaster.source, programs=len(lenders))
    # No one curriculum says what these students had left to take, so the card's trials are not held to bounds.
    card = model_card(fitting, bounded=False)
    return UniversityForecast(replace(fitting.forecaster, source=source), card)


def train_forecasts(
    ledger: Ledger,
    progress: Progress = unreported,
    university: Callable[[], UniversityForecast | None] = lambda: None,
) -> dict[str, object]:
    """`university` is called only for a program that needs it."""
    progress(0, "Fitting the forecast")
    past = graduates(ledger)
    if lent := loan_to(past, university):
        forecaster = fit_borrowed(lent, past)
        card = lent.card
    elif missing := _what_is_missing(past, has_grades=bool(ledger.graded.any())):
        return {FORECASTER: missing, CARD: missing}
    else:
        fitting = Fitting(history_of(past).sample())
        forecaster = _for_program(fitting.forecaster, fitting.history.past)
        progress(0.6, "Trying the forecast on unseen students")
        card = model_card(fitting, bounded=forecaster.bounded)

    progress(0.8, "Fitting the chance of completing")
    forecaster = _with_completion(forecaster, ledger)
    left_out = Counter(reason for reason in reasons_left_out(ledger).tolist() if reason)
    most_first = dict(sorted(left_out.items(), key=lambda item: (-item[1], item[0])))
    return {FORECASTER: forecaster, CARD: replace(card, graduates=len(past), left_out=most_first)}


def loan_to(
    past: Graduates, university: Callable[[], UniversityForecast | None]
) -> UniversityForecast | None:
    """The university's forecast, if it has more students than these few, or graduates where these stand in."""
    is_small = len(past) < ENOUGH_ALONE
    if past.outcome.is_final and not is_small:
        return None
    lent = university()
    if lent is None or lent.forecaster.source.students < WORTH_BORROWING * len(past):
        return None
    return lent if is_small or lent.forecaster.source.outcome.is_final else None


def fit_forecaster(past: Graduates) -> Forecaster:
    """From these students alone, with no model card and no chance of completing."""
    if missing := _what_is_missing(past, has_grades=False):
        raise missing
    return _for_program(Fitting(history_of(past).sample()).forecaster, past)


def fit_borrowed(lent: UniversityForecast, past: Graduates) -> Forecaster:
    """The university's forecaster, moved by part of what it misses this program's own past students by."""
    forecaster = _for_program(lent.forecaster, past)
    if not past.ledger.graded.any() or past.outcome.is_final != forecaster.source.outcome.is_final:
        return forecaster
    credits = np.full(len(past), forecaster.degree_credits)
    examples = snapshots(forecaster.norms, past.ledger, credits, past.ledger.records.program.years)
    final = history_of(past).final[examples.student]
    return replace(forecaster, centre=moved_toward(forecaster.centre, forecaster.norms, examples, final))


def _what_is_missing(past: Graduates, has_grades: bool) -> NotEnoughHistory | None:
    if len(past) < ENOUGH_STUDENTS:
        return NotEnoughHistory(
            f"A forecast needs at least {ENOUGH_STUDENTS} graduates with a final GPA and most of their grades, "
            f"and {past.ledger.records.program.name} has {len(past) or 'none'}. As many students past their first "
            "year would do, here or in other programs on the same scale. Earlier cohorts' records would supply them."
        )
    if has_grades and not past.ledger.graded.any():
        return NotEnoughHistory(
            "The graduates have final GPAs but no grades, so nothing shows where grades like the current "
            "students' lead. A forecast needs the graduates' grades too."
        )
    return None


def _for_program(forecaster: Forecaster, past: Graduates) -> Forecaster:
    """With their program's degree. One of unknown length sets no bounds, and keeps the history's length."""
    credits = past.ledger.records.program.known_credits
    if credits is None:
        return replace(forecaster, bounded=False, source=replace(forecaster.source, length_known=False))
    can_tell = past.outcome.is_final and len(past) >= SMALLEST_GROUP
    bounded = forecaster.explained and (not can_tell or bounds_hold(past))
    return replace(forecaster, degree_credits=float(credits), bounded=bounded)


def _with_completion(forecaster: Forecaster, ledger: Ledger) -> Forecaster:
    known = with_known_outcome(ledger)
    known = known[np.argsort(ledger.records.students.id[known], kind="stable")]
    finished = Ledger(ledger.records.take(known[some_of(len(known))]))
    completion = fit_completion(forecaster.norms, finished, forecaster.degree_credits)
    return replace(forecaster, completion=completion)
