"""One student's record, term by term, as a registrar would print it."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from core.arrays import Bools
from core.records.ledger import StudentLedger
from core.records.policy import clean_mark
from core.records.records import NOT_GIVEN, Status
from core.records.timeline import rewind
from core.records.units import from_units
from core.words import count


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
    lines: tuple[TranscriptLine, ...]  # Empty for a term result.
    term_credits: Decimal  # Attempted in this term.
    term_earned: Decimal
    is_open: bool  # Its grades are not all in.

    @property
    def credits_text(self) -> str:
        if self.is_open:
            return f"{count(self.term_credits, 'credit')} in progress"
        if self.term_earned >= self.term_credits:
            return f"{count(self.term_earned, 'credit')} earned"
        return f"{self.term_earned} of {count(self.term_credits, 'credit')} earned"


@dataclass(frozen=True)
class Transcript:
    gpa: Fraction | None
    gpa_credits: Decimal
    earned_credits: Decimal
    terms: tuple[TranscriptTerm, ...]
    recorded_gpa: Decimal | None  # The registrar's own figure, where the file gave one.

    @property
    def term_results(self) -> list[TranscriptTerm]:
        """The terms of which only the GPA and the credits are on record."""
        return [term for term in self.terms if not term.lines]


def status_text(ledger: StudentLedger) -> str:
    """To be enrolled needs no proof, but an ending that nobody has stated is only presumed."""
    if ledger.status == Status.MOVED:
        return "moved to another program"
    if ledger.status_stated or ledger.status == Status.ENROLLED:
        return ledger.status.word
    return f"presumed to have {ledger.status.word}"


def transcript(ledger: StudentLedger) -> Transcript:
    notes = _notes(ledger)
    so_far = np.zeros(len(ledger.records.attempts), dtype=bool)
    terms = []
    for name, label, own in _periods(ledger):
        so_far |= own
        then = rewind(ledger, so_far)
        courses = np.flatnonzero(own & ~ledger.records.is_term_result).tolist()
        lines = [_line(ledger, row, notes[row]) for row in courses]
        term = TranscriptTerm(
            term=name,
            label=label,
            gpa=ledger.gpa_over(own & ledger.counted_in_term),
            cumulative_gpa=then.gpa(),
            earned_credits=then.earned,
            lines=tuple(sorted(lines, key=lambda line: line.course)),
            term_credits=from_units(ledger.credits[own & ~ledger.superseded].sum()),
            term_earned=from_units(ledger.earnings[own].sum()),
            is_open=bool(ledger.in_progress[own].any()),
        )
        terms.append(term)
    return Transcript(
        gpa=ledger.gpa(),
        gpa_credits=ledger.gpa_credits,
        earned_credits=ledger.earned,
        terms=tuple(terms),
        recorded_gpa=ledger.recorded_gpa,
    )


def _periods(ledger: StudentLedger) -> Iterator[tuple[str | None, str, Bools]]:
    """Each term's name, label and attempts, in order. Attempts with no term come first, by their course's year."""
    terms = ledger.records.program.terms
    term_of = ledger.records.attempts.term
    undated = term_of == NOT_GIVEN
    for year in np.unique(ledger.course_year[undated]).tolist():
        yield None, f"Year {year}", undated & (ledger.course_year == year)
    attended = np.unique(term_of[~undated]).tolist()
    for term in sorted(attended, key=lambda position: terms[position].time):
        yield terms[term].name, terms[term].name, term_of == term


def _notes(ledger: StudentLedger) -> list[str]:
    marks = ledger.records.program.marks
    transfer = {clean_mark(mark) for mark in ledger.policy.transfer}
    # The first that applies is the note.
    notes = {
        "": ledger.counted,
        "in progress": ledger.in_progress,
        "not carried over": ledger.left_behind,
        "replaced": ledger.graded & ledger.replaced,
        "transfer": np.array([marks[mark] in transfer for mark in ledger.records.attempts.mark], dtype=bool),
        "credit only": ledger.earns,
    }
    return list(np.select(list(notes.values()), list(notes), "not counted").tolist())


def _line(ledger: StudentLedger, row: int, note: str) -> TranscriptLine:
    program = ledger.records.program
    attempts = ledger.records.attempts
    course = program.courses[attempts.course[row]]
    return TranscriptLine(
        course=course.code,
        title=ledger.records.title_of(row),
        grade=program.mark_text(attempts.mark[row]),
        credits=from_units(ledger.credits[row]),
        counted=bool(ledger.counted[row]),
        note=note,
    )
