"""Rows of one file that share a student, a term and a course: duplicates, corrections and resits."""

from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from core.arrays import Ints, run_starts
from core.intake.attempts import Incoming, sitting
from core.intake.choices import Question, SameTerm
from core.intake.labels import Likeness, likeness
from core.intake.table import Skipped
from core.records.policy import Meaning
from core.records.program import Program
from core.records.records import NOT_GIVEN, RepeatFlag
from core.records.units import to_units
from core.words import count


class _Double(NamedTuple):
    """One attempt that shares its sitting with another."""

    position: int  # Among the incoming attempts.
    row: int
    number: int
    sequence: int
    content: tuple[int, int, int]  # Mark, credits and flag. Rows with the same content say the same.
    section: str
    title: str
    merit: int
    blank: bool
    passed: bool
    dated: bool
    repeatable: bool
    contends: bool  # It has a grade, and no flag says that another attempt replaced it.


def without_doubles(
    program: Program, incoming: Incoming, *, same_term: SameTerm | None, wide: bool
) -> tuple[Incoming, list[Skipped], list[str]]:
    """Sorted, and without the rows that repeat or were corrected by another. Also gives what to tell the admin."""
    key = sitting(program, incoming.attempts)
    order = np.argsort(key, kind="stable")
    is_first = run_starts(key[order])
    is_last = np.roll(is_first, -1)
    # Nearly every attempt is alone in its sitting. Only the others are looked at one by one.
    shared = np.flatnonzero(~(is_first & is_last))
    if not len(shared):
        return incoming.take(order), [], []

    doubles = _describe(program, incoming, order[shared])
    bounds = [*np.flatnonzero(is_first[shared]).tolist(), len(shared)]
    judge = _Judge(same_term=same_term, wide=wide)
    slots: list[int] = []
    positions: list[int] = []
    for start, end in pairwise(bounds):
        # Those that stand take the first of their sitting's places, in the order that the judge gives.
        for slot, double in enumerate(judge.standing(doubles[start:end]), start):
            slots.append(slot)
            positions.append(double.position)

    places = shared[slots]
    order[places] = positions
    keep = np.ones(len(order), dtype=bool)
    keep[shared] = False
    keep[places] = True
    return incoming.take(order[keep]), judge.skipped, judge.notes()


def _describe(program: Program, incoming: Incoming, positions: Ints) -> list[_Double]:
    chosen = incoming.take(positions)
    attempts = chosen.attempts
    policy = program.policy
    meaning, points = program.mark_table[:, attempts.mark]
    merit = policy.merit(points)
    graded = meaning == Meaning.GRADED
    good_enough = merit >= policy.merit(to_units(policy.passing))
    replaced = np.isin(attempts.flag, (RepeatFlag.EXCLUDED, RepeatFlag.GPA_ONLY))
    is_result = attempts.course == program.term_result_course  # A term has one, and it is never resat.
    columns = {
        "position": positions.tolist(),
        "row": chosen.rows.tolist(),
        "number": chosen.number.tolist(),
        "sequence": chosen.sequence.tolist(),
        "content": zip(
            attempts.mark.tolist(), attempts.credits.tolist(), attempts.flag.tolist(), strict=True
        ),
        "section": attempts.section.tolist(),
        "title": attempts.title.tolist(),
        "merit": merit.tolist(),
        "blank": (meaning == Meaning.BLANK).tolist(),
        "passed": ((graded & (good_enough | is_result)) | (meaning == Meaning.CREDIT)).tolist(),
        "dated": (attempts.term != NOT_GIVEN).tolist(),
        "repeatable": (program.course_repeatable[attempts.course] & ~is_result).tolist(),
        "contends": (graded & ~replaced).tolist(),
    }
    rows = zip(*(columns[name] for name in _Double._fields), strict=True)
    return list(map(_Double._make, rows))


@dataclass
class _Judge:
    """Decides which attempts of a sitting stand, and notes why the others do not."""

    same_term: SameTerm | None
    wide: bool
    skipped: list[Skipped] = field(default_factory=list)
    resits: list[int] = field(default_factory=list)  # Rows that were taken for resits without being told.

    def notes(self) -> list[str]:
        if not self.resits:
            return []
        return [
            "A fail and another grade for one course in one term are read as a resit: "
            f"{count(len(self.resits), 'time')}, first in row {min(self.resits)}."
        ]

    def standing(self, group: list[_Double]) -> list[_Double]:
        """In the order in which they were sat. Attempts that the file numbers apart are never doubles."""
        in_order = sorted(group, key=attrgetter("number", "row"))
        kept = []
        for _, same_number in groupby(in_order, key=attrgetter("number")):
            for alike in self._told_apart(list(same_number)):
                kept += self._standing_of_one_number(alike)
        return kept if group[0].dated or self.wide else sorted(kept, key=attrgetter("number", "row"))

    def _told_apart(self, group: list[_Double]) -> list[list[_Double]]:
        """Rows with another section, topic or credits are no doubles. The order of rows leaves no trace."""
        changes_grades = self.same_term == "correction" or len({double.sequence for double in group}) > 1
        # A row that only holds the place of a grade often has no credits yet.
        amounts = {double.content[1] for double in group if not double.blank or double.content[1]}
        by_credits = group[0].dated and not changes_grades and len(amounts) > 1 and NOT_GIVEN not in amounts
        by_section = all(double.section for double in group)
        titles = sorted({double.title for double in group if double.title})
        by_title = any(likeness(*pair) != Likeness.SAME for pair in pairwise(titles))

        def identity(double: _Double) -> tuple[str, str, int]:
            section = double.section if by_section else ""
            title = double.title if by_title else ""
            return section, title, double.content[1] if by_credits else 0

        return [list(alike) for _, alike in groupby(sorted(group, key=identity), key=identity)]

    def _standing_of_one_number(self, group: list[_Double]) -> list[_Double]:
        if len(group) == 1:
            return group
        group = self._latest_changes(group)
        first = group[0]
        if first.repeatable:
            return sorted(group, key=attrgetter("content"))
        if not first.dated and not self.wide:
            # With no terms, the file's order is the order in time, and F, F, B are three attempts.
            return self._without_copies(group, keep_fails=True)
        if all(double.row == first.row for double in group):
            return group  # A wide file's second column for a course holds the retake.

        group = self._without_copies(group, keep_fails=False)
        group = self._without_blanks(group)
        rivals = [double for double in group if double.contends]
        if self.same_term == "correction":
            others = [double for double in group if not double.contends]
            group = self._keep(group, others + rivals[-1:], reason="Corrected by row {}")
        elif self.same_term is None and len(rivals) > 1:
            _ask_unless_resit(rivals)
            self.resits.append(rivals[0].row)
        # The best grade comes last, as a resit does, whatever the order of the rows.
        return sorted(group, key=attrgetter("contends", "merit", "content"))

    def _latest_changes(self, group: list[_Double]) -> list[_Double]:
        highest = max(double.sequence for double in group)
        latest = [double for double in group if double.sequence == highest]
        return self._keep(group, latest, reason="A later grade change, in row {}, stands")

    def _without_copies(self, group: list[_Double], *, keep_fails: bool) -> list[_Double]:
        originals: dict[tuple[int, int, int], _Double] = {}
        kept = []
        for double in group:
            original = originals.setdefault(double.content, double)
            failed = not double.passed and not double.blank
            if original is double or (keep_fails and failed):
                kept.append(double)
            else:
                self.skipped.append(Skipped(double.row, f"Repeats row {original.row}"))
        return kept

    def _without_blanks(self, group: list[_Double]) -> list[_Double]:
        """Where all are blank, the last stands for the course in progress."""
        marked = [double for double in group if not double.blank]
        return self._keep(group, marked or group[-1:], reason="Row {} has this course's grade")

    def _keep(self, group: list[_Double], kept: list[_Double], *, reason: str) -> list[_Double]:
        """Skips the rest of the group. The reason names the row of the last one kept."""
        if len(kept) < len(group):
            staying = {double.position for double in kept}
            why = reason.format(kept[-1].row)
            self.skipped += [Skipped(double.row, why) for double in group if double.position not in staying]
        return kept


def _ask_unless_resit(rivals: list[_Double]) -> None:
    """A row is an attempt, and a fail is what a resit follows. Only a second pass is in doubt."""
    doubtful = [double.row for double in rivals if double.passed or not double.dated]
    if len(doubtful) > 1:
        raise Question(
            "same-term",
            f"Rows {doubtful[0]} and {doubtful[1]} give one student two grades for one course in the same term. "
            "Is the later row a correction, or was there a resit?",
        )
