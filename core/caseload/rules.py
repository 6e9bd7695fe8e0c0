"""The university's standing rules, applied to each student's latest closed regular terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.caseload.lines import Measure, StandingRule
from core.leaving.attended import ratio
from core.records.ledger import Ledger
from core.records.policy import Meaning
from core.records.records import NOT_GIVEN
from core.records.term_numbers import term_numbers
from core.records.timeline import rewind, term_seasons
from core.words import listed


@dataclass(frozen=True)
class _Term:
    """One term for each student, as masks over the attempts."""

    own: Bools
    up_to: Bools
    exists: Bools  # Per student.


def broken_rules(ledger: Ledger, rules: Sequence[StandingRule]) -> dict[int, str]:
    """By student's position, a sentence for each measure on which a rule holds."""
    terms = _latest_terms(ledger, max((rule.terms for rule in rules), default=0))
    found: dict[int, dict[Measure, str]] = {}
    # Of two rules on one measure, the longer says more.
    for rule in sorted(rules, key=lambda rule: rule.terms):
        oldest_first = [_measured(ledger, rule.measure, term) for term in reversed(terms[: rule.terms])]
        holds = np.all([_short(ledger, rule, values) for values in oldest_first], axis=0)
        for student in np.flatnonzero(holds).tolist():
            figures = _printed(ledger, rule.measure, np.array([values[student] for values in oldest_first]))
            found.setdefault(student, {})[rule.measure] = f"{rule.text}: {listed(figures)}."
    return {student: " ".join(sentences.values()) for student, sentences in found.items()}


def _latest_terms(ledger: Ledger, most: int) -> list[_Term]:
    """The latest first. A summer is no term of its own, and counts only toward what is cumulative."""
    records = ledger.records
    program = records.program
    student = records.attempts.student
    is_regular = np.append(np.isin(term_seasons(program), program.seasons), False)[records.attempts.term]
    numbers = term_numbers(program, program.term_times)[records.attempts.term]
    closed = ~ledger.in_open_term & (ledger.meaning != int(Meaning.BLANK)) & ~ledger.superseded
    unused = is_regular & closed
    terms: list[_Term] = []
    for _ in range(most):
        latest = np.full(len(records), -np.inf)
        np.maximum.at(latest, student[unused], numbers[unused])
        own = unused & (numbers == latest[student])
        # The present standing includes whatever has closed since the latest regular term.
        up_to = closed & ~(numbers > latest[student]) if terms else closed
        terms.append(_Term(own, up_to, exists=np.isfinite(latest)))
        unused = unused & ~own
    return terms


def _measured(ledger: Ledger, measure: Measure, term: _Term) -> Floats:
    """Per student, or NaN. A share is in percent."""
    match measure:
        case Measure.TERM_GPA:
            return ledger.gpas_over(term.own & ledger.counted_in_term)
        case Measure.TERM_SHARE:
            return _share_earned(ledger, term.own)
        case Measure.GPA:
            so_far = rewind(ledger, term.up_to).gpas
        case Measure.SHARE:
            so_far = _share_earned(ledger, term.up_to)
    return np.where(term.exists, so_far, np.nan)


def earned_and_attempted(ledger: Ledger, among: Bools) -> tuple[Ints, Ints]:
    """Per student, in units. A course that was passed counts even if a retake has replaced it since."""
    stated = ledger.records.attempts.earned
    earnings = np.where(stated == NOT_GIVEN, ledger.credits, stated)
    earned = ledger.records.per_student(np.where(among & ledger.passed, earnings, 0))
    attempted = ledger.records.per_student(np.where(among, ledger.credits, 0))
    return earned, attempted


def _share_earned(ledger: Ledger, among: Bools) -> Floats:
    earned, attempted = earned_and_attempted(ledger, among)
    return ratio((100 * earned).astype(float), attempted.astype(float))


def _short(ledger: Ledger, rule: StandingRule, values: Floats) -> Bools:
    if rule.measure.is_share:
        return values < float(rule.line)
    return ledger.policy.merit(values) < ledger.policy.merit(float(rule.line))


def _printed(ledger: Ledger, measure: Measure, values: Floats) -> list[str]:
    if measure.is_share:
        return [f"{int(value)}%" for value in values]
    return ledger.records.program.print_gpas(values)
