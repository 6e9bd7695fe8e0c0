"""One student's forecast in sentences that are safe to turn toward them. Pages, reports and commands share it."""

import math
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from core.forecast.model import Driver, Forecaster
from core.records.ledger import Ledger
from core.records.policy import Policy
from core.records.records import Status
from core.words import chance, count, day, gpa_text

NO_HISTORY = (
    "There is no comparable history: nobody who went on to graduate had grades like these at this stage. "
    "A forecast would be a guess, so none is given."
)


@dataclass(frozen=True)
class ClassChance:
    label: str  # "B (from 3.00)".
    chance: float

    @property
    def text(self) -> str:
        return f"{self.label}: {'certain' if self.chance == 1 else chance(self.chance)}"


@dataclass(frozen=True)
class Outlook:
    """A sentence is "" where there is nothing to say."""

    headline: str
    target: str = ""
    completion: str = ""
    classes: tuple[ClassChance, ...] = ()  # Best first, without those under 1%.
    drivers: tuple[str, ...] = ()
    basis: str = ""

    @property
    def sentences(self) -> list[str]:
        """Everything, for where there is only text."""
        classes = self.classes and f"Degree class: {'; '.join(each.text for each in self.classes)}."
        said = (self.headline, self.target, classes, *self.drivers, self.completion, self.basis)
        return [sentence for sentence in said if sentence]


def outlook(forecaster: Forecaster, ledger: Ledger, target: Decimal | None, data_date: date) -> Outlook:
    status, policy = ledger.records.students.status[0], ledger.policy
    if status == Status.GRADUATED:
        return Outlook("The degree is complete, so there is nothing left to forecast.")
    forecast, completion = forecaster.predict(ledger), ""
    gpa, low, high = (float(values[0]) for values in (forecast.gpa, forecast.low, forecast.high))
    if (past := forecaster.completion) and status == Status.ENROLLED and forecast.worst[0] < forecast.best[0]:
        completion = (
            f"The chance of completing the degree is {chance(float(forecast.completion[0]))}, "
            f"judging by {count(past.graduated + past.left, 'past student')}, of whom {past.graduated:,} "
            + ("are known to have graduated." if past.presumed_left else "graduated.")
        )
    basis = (
        f"Based on {count(forecaster.past_students, 'past graduate')}{_evidence(forecaster, ledger)}, "
        f"with records as of {day(data_date)}."
    )
    if math.isnan(gpa):
        return Outlook(NO_HISTORY, completion=completion, basis=basis)
    if forecast.worst[0] == forecast.best[0]:
        final = ledger.gpa()
        printed = f"{gpa:.2f}" if final is None or abs(final - gpa) > 1e-9 else policy.print_gpa(final)
        return Outlook(f"No grade that is still to come can change the final GPA of {printed}.", basis=basis)

    classes = zip(_class_labels(policy), forecast.class_chances().values(), strict=True)
    return Outlook(
        f"On graduating, the GPA is likely to be about {gpa:.2f}, with an 80% chance of {low:.2f} to {high:.2f}.",
        "" if target is None else _target_sentence(target, float(forecast.chance(float(target))[0])),
        completion,
        tuple(ClassChance(label, float(share[0])) for label, share in classes if share[0] >= 0.01),
        tuple(_driver_sentence(driver, policy.sign) for driver in forecaster.drivers(ledger)),
        basis,
    )


def _class_labels(policy: Policy) -> list[str]:
    """Each with the GPA that earns it, but the last, which takes whatever is left."""
    *cuts, (last, _) = policy.degree_classes.items()
    word = "up to" if policy.lower_is_better else "from"
    return [*(f"{name} ({word} {gpa_text(cut)})" for name, cut in cuts), last]


def _target_sentence(target: Decimal, share: float) -> str:
    goal = f"{gpa_text(target)} or better"
    if share == 0:
        return f"The remaining courses alone cannot bring it to {goal}."
    if share == 1:
        return f"It will be {goal}, whatever the remaining grades."
    return f"The chance of {goal} is {chance(share)}."


def _evidence(forecaster: Forecaster, ledger: Ledger) -> str:
    if ledger.graded.any():
        return " and the grades so far"
    scores = ledger.records.students.scores
    if any(name in scores and not math.isnan(scores[name][0]) for name in forecaster.norms.scores.names):
        return " and admission scores, as there are no grades yet"
    return " alone, as there are no grades yet"


def _driver_sentence(driver: Driver, sign: int) -> str:
    way = "improves the forecast" if sign * driver.effect > 0 else "holds the forecast back"
    return f"The {driver.grade} in {driver.course} {way} by {abs(driver.effect):.2f}."
