"""One student's record, term by term, as a registrar would print it."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from core.arrays import Bools, run_starts
from core.records.ledger import Ledger
from core.records.policy import clean_mark
from core.records.records import NOT_GIVEN, RepeatFlag
from core.records.timeline import rewind
from core.records.units import UNIT, from_units


@dataclass(frozen=True)
class TranscriptLine:
    course: str
    title: str
    grade: str
    credits: Decimal
    counted: bool
    note: str  # Why it is outside the GPA, or "".


@dataclass(frozen=True)
class TranscriptTerm:
    term: str | None  # None where the file has no terms: the lines are then one year's courses.
    label: str
    gpa: Fraction | None
    cumulative_gpa: Fraction | None
    earned_credits: Decimal  # Up to and including this term.
    lines: tuple[TranscriptLine, ...]


@dataclass(frozen=True)
class Transcript:
    gpa: Fraction | None
    gpa_credits: Decimal
    earned_credits: Decimal
    terms: tuple[TranscriptTerm, ...]
    recorded_gpa: Decimal | None  # The registrar's own figure, where the file gave one.


def transcript(ledger: Ledger) -> Transcript:
    """For a ledger of one student."""
    program, attempts = ledger.records.program, ledger.records.attempts
    times = program.term_times[attempts.term]
    # Attempts with no term come first, grouped by their course's year.
    undated = attempts.term == NOT_GIVEN
    period = np.where(undated, -ledger.course_year, attempts.term)
    order = np.lexsort((period, np.where(undated, ledger.course_year - 1e6, times)))
    in_term, notes = counted_in_term(ledger), _notes(ledger)
    so_far, terms = np.zeros(len(attempts), dtype=bool), []
    for rows in np.split(order, np.flatnonzero(run_starts(period[order])))[1:]:
        so_far[rows] = True
        then = rewind(ledger, so_far)
        name = None if undated[rows[0]] else program.terms[attempts.term[rows[0]]].name
        credits = ledger.credits[rows].astype(np.int64) * in_term[rows]
        gpa = (
            Fraction(int(credits @ ledger.points[rows]), int(credits.sum()) * UNIT) if credits.any() else None
        )
        if gpa is not None and program.policy.cap is not None:
            gpa = min(gpa, Fraction(program.policy.cap))
        lines = sorted((_line(ledger, row, notes[row]) for row in rows), key=lambda line: line.course)
        label = name or f"Year {ledger.course_year[rows[0]]}"
        terms.append(
            TranscriptTerm(name, label, gpa, then.gpa(), from_units(then.earned_credits[0]), tuple(lines))
        )
    gpa_credits, earned = from_units(ledger.pool_credits.sum()), from_units(ledger.earned_credits[0])
    recorded = ledger.records.students.recorded_gpa[0]
    official = None if recorded == NOT_GIVEN else from_units(recorded)
    return Transcript(ledger.gpa(), gpa_credits, earned, tuple(terms), official)


def counted_in_term(ledger: Ledger) -> Bools:
    """Attempts in their own term's GPA, which a later retake does not change."""
    struck: Bools = (ledger.records.attempts.flag == int(RepeatFlag.EXCLUDED)) & ~ledger.before_another(
        ledger.graded
    )
    return ledger.counted | (ledger.graded & ~struck & (ledger.passed | (not ledger.policy.passed_only)))


def _notes(ledger: Ledger) -> list[str]:
    marks, transfer = ledger.records.program.marks, set(map(clean_mark, ledger.policy.transfer))
    notes = {
        "": ledger.counted,
        "in progress": ledger.in_progress,
        "replaced": ledger.graded & ledger.replaced,
        "transfer": np.array([marks[mark] in transfer for mark in ledger.records.attempts.mark], dtype=bool),
        "credit only": ledger.earns,
    }
    return list(np.select(list(notes.values()), list(notes), "not counted").tolist())


def _line(ledger: Ledger, row: int, note: str) -> TranscriptLine:
    program, attempts = ledger.records.program, ledger.records.attempts
    course, grade = program.courses[attempts.course[row]], program.mark_text(attempts.mark[row])
    return TranscriptLine(
        course.code, course.title, grade, from_units(ledger.credits[row]), bool(ledger.counted[row]), note
    )
