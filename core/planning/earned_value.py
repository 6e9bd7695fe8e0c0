"""A degree as a project: term by term, what was planned against what was earned."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from core.planning.agreed import AgreedPlan
from core.planning.pace import Pace, student_terms_finished, term_name, terms_since_entry
from core.records.ledger import StudentLedger
from core.records.policy import Meaning, Policy
from core.records.records import NOT_GIVEN
from core.records.remaining import student_remaining
from core.records.timeline import rewind
from core.records.units import UNIT
from core.words import count

ON_PLAN = 0.02  # Grades this close to the plan, as a share of the planned GPA, count as on it.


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
class EarnedValue:
    terms: tuple[TermValue, ...]
    against_plan: bool  # Otherwise against the curriculum's pace.
    terms_late: int
    graduation_term: str
    graduation_gpa: float

    @property
    def summary(self) -> str:
        now = self.terms[-1]
        gap = Decimal(round(abs(now.schedule_variance)))
        pace = (
            f"{count(gap, 'credit')} {'behind' if now.schedule_variance < 0 else 'ahead'}"
            if gap
            else "On pace"
        )
        index = now.performance_index
        grades = "on" if abs(index - 1) <= ON_PLAN else "above" if index > 1 else "below"
        return f"{pace}, grades {grades} plan" if self.against_plan else pace

    @property
    def sentence(self) -> str:
        terms = "one term" if abs(self.terms_late) == 1 else f"{abs(self.terms_late)} terms"
        finish = f"{terms} {'late' if self.terms_late > 0 else 'early'}" if self.terms_late else "on time"
        return f"{self.summary}; at this pace you finish {finish}."


def earned_value(ledger: StudentLedger, agreed: AgreedPlan | None, usual_gpa: Decimal) -> EarnedValue | None:
    """None until the student has earned graded credit in a closed term, and where the degree's length is unknown.

    With no agreed plan, the baseline is the curriculum's pace at `usual_gpa`. With one, it starts afresh from
    where the student stood when it was agreed.
    """
    program = ledger.records.program
    terms = terms_since_entry(ledger)
    finished = student_terms_finished(ledger)
    pace = Pace.of(program)
    if not (finished and program.known_credits and ledger.earned) or ledger.gpa() is None:
        return None
    start, credits, gpas = _baseline(agreed, float(program.credits_to_graduate), float(usual_gpa))
    # The plan goes on from the point of the curriculum that the student had reached.
    head_start = pace.terms_for(credits[0]) - start
    undated = ledger.records.attempts.term == NOT_GIVEN
    done = (ledger.meaning != int(Meaning.BLANK)) & (undated | (terms > 0))
    values = []
    for term in range(max(start, 1), finished + 1):
        so_far = done & (terms <= term)
        then = rewind(ledger, so_far)
        planned = max(float(pace.credits_after(np.array(term + head_start))), credits[0])
        planned_gpa = (
            float(np.interp(planned, credits, np.multiply(credits, gpas)) / planned) if planned else gpas[0]
        )
        gpa = float(then.gpa() or 0)
        attempted = int(ledger.credits[so_far].sum()) / UNIT
        earned = float(then.earned)
        index = _performance_index(program.policy, gpa, planned_gpa)
        values.append(TermValue(term_name(ledger, term), planned, attempted, earned, planned_gpa, gpa, index))
    if not values:
        return None
    now = values[-1]
    work = student_remaining(rewind(ledger, done))
    whole, reached = pace.terms[-1], pace.terms_for(pace.credits[-1] - int(work.credits.sum()) / UNIT)
    due = start + _whole_terms(whole - start - head_start)
    last = finished + _whole_terms((whole - reached) * finished / pace.terms_for(now.earned_credits))
    projected = gpas[-1] * now.gpa / now.planned_gpa if now.planned_gpa else now.gpa
    final = work.within_reach(projected)
    return EarnedValue(tuple(values), agreed is not None, last - due, term_name(ledger, last), final)


def _performance_index(policy: Policy, gpa: float, planned_gpa: float) -> float:
    """A ratio does not turn with its merits, so it is inverted where lower is better."""
    if policy.lower_is_better:
        return planned_gpa / gpa if gpa else 1.0
    return gpa / planned_gpa if planned_gpa else 1.0


def _baseline(agreed: AgreedPlan | None, full: float, usual: float) -> tuple[int, list[float], list[float]]:
    """The term it starts after, and the credits and cumulative GPA at each of its milestones."""
    if agreed is None:
        return 0, [0, full], [usual, usual]
    stones = agreed.milestones
    gpas = [float(agreed.target if stone.gpa is None else stone.gpa) for stone in stones]
    return agreed.terms_finished, [float(stone.credits) for stone in stones], gpas


def _whole_terms(terms: float) -> int:
    """Up to a quarter of a term's load is taken as an extra course, not as an extra term."""
    return max(math.ceil(terms - 0.25), int(terms > 1e-6))
