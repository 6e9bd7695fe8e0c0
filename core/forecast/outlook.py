"""One student's forecast in sentences that are safe to turn toward them. Pages, reports and commands share it."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from core.forecast.drivers import Driver, drivers
from core.forecast.model import Forecaster
from core.records.ledger import StudentLedger
from core.records.policy import Policy
from core.records.records import Status
from core.words import chance, count, day, gpa_text, listed

NO_HISTORY = (
    "There is no comparable history: no past student that the forecast learned from had such grades at this "
    "stage. A forecast would be a guess, so none is given."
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


def outlook(
    forecaster: Forecaster, ledger: StudentLedger, target: Decimal | None, data_date: date
) -> Outlook:
    policy = ledger.policy
    if ledger.status == Status.GRADUATED:
        return Outlook("The degree is complete, so there is nothing left to forecast.")
    forecast = forecaster.predict_student(ledger)
    gpa = forecast.gpa
    completion = ""
    if (past := forecaster.completion) and ledger.status == Status.ENROLLED and not forecast.settled:
        completion = (
            f"The chance of completing the degree is {chance(forecast.completion)}, "
            f"judging by {count(past.graduated + past.left, 'past student')}, of whom {past.graduated:,} "
            + ("are known to have graduated." if past.presumed_left else "graduated.")
        )
    basis = (
        f"Based on {forecaster.source.who}{_evidence(forecaster, ledger)}, "
        f"with records as of {day(data_date)}."
    )
    basis = " ".join([basis, *forecaster.source.caveats])
    if not forecast.comparable:
        return Outlook(NO_HISTORY, completion=completion, basis=basis)
    if forecast.settled:
        final = ledger.gpa()
        printed = f"{gpa:.2f}" if final is None or abs(final - gpa) > 1e-9 else policy.print_gpa(final)
        return Outlook(f"No grade that is still to come can change the final GPA of {printed}.", basis=basis)

    classes = zip(_class_labels(policy), forecast.class_chances().values(), strict=True)
    return Outlook(
        f"On graduating, the GPA is likely to be about {gpa:.2f}, "
        f"with an 80% chance of {forecast.low:.2f} to {forecast.high:.2f}.",
        "" if target is None else _target_sentence(target, forecast.chance(target)),
        completion,
        tuple(ClassChance(label, share) for label, share in classes if share >= 0.01),
        tuple(_driver_sentence(driver) for driver in drivers(forecaster, ledger)),
        basis,
    )


def _class_labels(policy: Policy) -> list[str]:
    """Each with the GPA that earns it, but the last, which takes whatever is left."""
    *cuts, (last, _) = policy.degree_classes.items()
    word = "up to" if policy.lower_is_better else "from"
    return [*(f"{name} ({word} {gpa_text(cut)})" for name, cut in cuts), last]


def _target_sentence(target: Decimal, share: float | None) -> str:
    if share is None:
        return ""
    goal = f"{gpa_text(target)} or better"
    if share == 0:
        return f"The remaining courses alone cannot bring it to {goal}."
    if share == 1:
        return f"It will be {goal}, whatever the remaining grades."
    return f"The chance of {goal} is {chance(share)}."


def _evidence(forecaster: Forecaster, ledger: StudentLedger) -> str:
    if ledger.graded.any():
        return " and the grades so far"
    if any(ledger.score(name) is not None for name in forecaster.norms.scores.names):
        return " and admission scores, as there are no grades yet"
    return " alone, as there are no grades yet"


def _driver_sentence(driver: Driver) -> str:
    if len(driver.grades) == 1:
        way = "improves the forecast" if driver.effect > 0 else "holds the forecast back"
    else:
        way = "improve the forecast" if driver.effect > 0 else "hold the forecast back"
    return f"The {listed(driver.grades)} in {driver.where} {way} by {abs(driver.effect):.2f}."
