"""A degree as a project: term by term, what was planned against what was earned."""

import math
from dataclasses import dataclass
from decimal import Decimal

from core.planning.agreed import AgreedPlan
from core.planning.baseline import Baseline, of_sheet, of_usual_pace
from core.planning.pace import term_name, terms_closed, terms_since_entry
from core.planning.peers import Peers
from core.records.ledger import StudentLedger
from core.records.policy import Meaning, Policy
from core.records.remaining import student_remaining
from core.records.timeline import rewind
from core.records.units import UNIT
from core.words import count

ON_PLAN = 0.02  # Grades this close to the plan, as a share of the planned GPA, count as on it.
EXTRA_COURSE = 0.25  # Of a term's load. So much can be made up without another term.


@dataclass(frozen=True)
class TermValue:
    """Totals up to the end of a term."""

    term: str
    planned_credits: float
    attempted_credits: float
    earned_credits: float
    planned_gpa: float
    gpa: float
    performance_index: float  # Above 1 is better than planned, on any scale.

    @property
    def planned_value(self) -> float:
        return self.planned_credits * self.planned_gpa

    @property
    def earned_value(self) -> float:
        return self.earned_credits * self.gpa

    @property
    def schedule_variance(self) -> float:
        return self.earned_credits - self.planned_credits

    @property
    def schedule_index(self) -> float:
        return self.earned_credits / self.planned_credits if self.planned_credits else 1.0

    @property
    def credit_variance(self) -> float:
        return self.earned_credits - self.attempted_credits


@dataclass(frozen=True)
class Projection:
    """Where the degree ends if both indices stay as they are."""

    term: str
    gpa: float


@dataclass(frozen=True)
class EarnedValue:
    terms: tuple[TermValue, ...]  # Empty until the first term of the baseline has closed.
    against_plan: bool  # Otherwise against the usual pace.
    first_term: str
    terms_late: int  # If what is missing is made up at the planned load.
    graduation_term: str
    projection: Projection | None = None  # Only of a plan, and once there is a credit and a GPA to carry on.

    @property
    def is_behind(self) -> bool:
        return bool(self.terms) and (self.terms_late > 0 or self.terms[-1].performance_index < 1 - ON_PLAN)

    @property
    def summary(self) -> str:
        if not self.terms:
            return "Nothing new since this plan was agreed"
        now = self.terms[-1]
        gap = round(now.schedule_variance)
        pace = "On pace"
        if gap:
            pace = f"{count(abs(gap), 'credit')} {'behind' if gap < 0 else 'ahead'}"
        if not self.against_plan:
            return pace
        if abs(now.performance_index - 1) <= ON_PLAN:
            return f"{pace}, with grades as planned"
        return f"{pace}, with grades {'above' if now.performance_index > 1 else 'below'} the plan"

    @property
    def outlook(self) -> str:
        if not self.terms:
            return f"Its first grades count when {self.first_term} has closed."
        if not self.against_plan:
            # With no plan there is no date to be late for.
            now = self.terms[-1]
            earned = f"By the end of {now.term} you had earned {now.earned_credits:g}"
            return f"{earned}, where {now.planned_credits:.0f} is usual."
        late = f", {count(self.terms_late, 'term')} late" if self.terms_late > 0 else ""
        return f"If the rest goes as planned, you finish in {self.graduation_term}{late}."

    @property
    def sentence(self) -> str:
        return f"{self.summary}. {self.outlook}"


def earned_value(
    ledger: StudentLedger, agreed: AgreedPlan | None, usual_gpa: Decimal, peers: Peers | None = None
) -> EarnedValue | None:
    """Against the agreed sheet, or with none against the usual pace at `usual_gpa`.

    None for records with no terms. With no plan, also until a term has closed and the degree's length is known.
    """
    now = terms_closed(ledger)
    if now is None:
        return None
    baseline = (
        of_sheet(ledger, agreed, now) if agreed else of_usual_pace(ledger, usual_gpa, peers or Peers(), now)
    )
    if baseline is None:
        return None
    values = tuple(_term_value(ledger, baseline, term) for term in range(baseline.first, now + 1))
    finish = _finish(baseline, values[-1], now) if values else baseline.last
    return EarnedValue(
        terms=values,
        against_plan=agreed is not None,
        first_term=term_name(ledger, baseline.first),
        terms_late=finish - baseline.last,
        graduation_term=term_name(ledger, finish),
        projection=_projection(ledger, baseline, values[-1], now) if values and agreed else None,
    )


def _actual(ledger: StudentLedger, baseline: Baseline, term: int) -> StudentLedger:
    terms = terms_since_entry(ledger)
    return rewind(ledger, baseline.known | ((terms > 0) & (terms <= term)))


def _term_value(ledger: StudentLedger, baseline: Baseline, term: int) -> TermValue:
    actual = _actual(ledger, baseline, term)
    planned = baseline.planned[term]
    gpa = actual.gpa()
    # With no grade on one side there is nothing to compare.
    index = 1.0
    if gpa is not None and planned.gpa is not None:
        index = _performance_index(ledger.policy, float(gpa), planned.gpa)
    attempted = actual.credits[(actual.meaning != int(Meaning.BLANK)) & ~actual.superseded]
    return TermValue(
        term=term_name(ledger, term),
        planned_credits=planned.credits,
        attempted_credits=int(attempted.sum()) / UNIT,
        earned_credits=float(actual.earned),
        planned_gpa=planned.gpa or 0,
        gpa=float(gpa or 0),
        performance_index=index,
    )


def _finish(baseline: Baseline, value: TermValue, now: int) -> int:
    """The student's last term. Being ahead promises nothing, since courses have their seasons."""
    missing = -value.schedule_variance / baseline.load
    if now < baseline.last:
        return baseline.last + max(_whole_terms(missing), 0)
    return now + max(_whole_terms(missing), 1) if missing > 0 else baseline.last


def _projection(ledger: StudentLedger, baseline: Baseline, value: TermValue, now: int) -> Projection | None:
    terms_of_work = max(baseline.last - now, 0) - value.schedule_variance / baseline.load
    if not (value.earned_credits and value.gpa and value.planned_gpa and terms_of_work > 0):
        return None
    last = now + max(_whole_terms(terms_of_work / value.schedule_index), 1)
    gpa = baseline.final_gpa * value.gpa / value.planned_gpa
    return Projection(
        term_name(ledger, last), student_remaining(_actual(ledger, baseline, now)).within_reach(gpa)
    )


def _performance_index(policy: Policy, gpa: float, planned_gpa: float) -> float:
    """A ratio does not turn with its merits, so it is inverted where lower is better."""
    if policy.lower_is_better:
        return planned_gpa / gpa if gpa else 1.0
    return gpa / planned_gpa if planned_gpa else 1.0


def _whole_terms(terms: float) -> int:
    return math.ceil(round(terms - EXTRA_COURSE, 6))
