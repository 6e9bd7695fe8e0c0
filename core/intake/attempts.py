"""Telling a duplicate, a correction and a retake apart, within a file and against what is stored."""

from dataclasses import dataclass, fields, replace
from itertools import groupby, pairwise

import numpy as np

from core.arrays import Bools, Ints, run_starts
from core.intake.choices import Question, SameTerm
from core.intake.table import Skipped
from core.records.policy import Meaning
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts, RepeatFlag
from core.records.units import to_units
from core.words import count


@dataclass(frozen=True)
class Incoming:
    attempts: Attempts  # In the file's order.
    rows: Ints
    number: Ints  # Of the attempt, or 0.
    sequence: Ints  # Of a grade change, or 0.

    def take(self, which: Ints | Bools) -> "Incoming":
        return Incoming(self.attempts.take(which), self.rows[which], self.number[which], self.sequence[which])


@dataclass(frozen=True)
class Correction:
    was: Attempts
    now: Attempts


def term_ranks(program: Program) -> Ints:
    """From 1, in time order. Ends with the 0 that an attempt with no term (-1) picks."""
    return np.append(np.argsort(np.argsort(program.term_times[:-1])) + 1, 0).astype(np.int32)


def sitting(program: Program, attempts: Attempts, by_term: bool = True) -> Ints:
    """One number for each student, term and course. It sorts attempts as records keep them."""
    key = attempts.student.astype(np.int64)
    if by_term:
        key = key * (len(program.terms) + 1) + term_ranks(program).take(attempts.term)
    course = attempts.course
    if any(c.same_as for c in program.courses):
        course = np.where(attempts.term == NOT_GIVEN, course, program.present_course[course])
    return key * len(program.courses) + course


def without_doubles(
    program: Program, incoming: Incoming, same_term: SameTerm | None, wide: bool
) -> tuple[Incoming, list[Skipped], list[str]]:
    """Sorted, and without the rows that repeat or were corrected by another. Also gives what to tell the admin."""
    key = sitting(program, incoming.attempts)
    order = np.argsort(key, kind="stable")
    starts = run_starts(key[order])
    shared = np.flatnonzero(~(starts & np.roll(starts, -1)))
    keep, skipped, notes = np.ones(len(order), dtype=bool), list[Skipped](), []
    if len(shared):
        judge = _Judge(program, incoming.take(order[shared]), same_term, wide)
        bounds = [*np.flatnonzero(starts[shared]).tolist(), len(shared)]
        kept = [i for start, end in pairwise(bounds) for i in judge.stand(start, end)]
        # Each group's attempts that stand go, in their own order, to the group's first places.
        group = np.cumsum(starts[shared]) - 1
        places = shared[np.array(bounds)[group[kept]] + occurrences(group[kept])[0]]
        keep[shared], keep[places], order[places] = False, True, order[shared[kept]]
        skipped = judge.skipped
        if judge.resits:
            notes.append(
                "A fail and another grade for one course in one term are read as a resit: "
                f"{count(len(judge.resits), 'time')}, first in row {min(judge.resits)}."
            )
    return incoming.take(order[keep]), skipped, notes


class _Judge:
    """Decides among the rows that share a student, a course and a term."""

    def __init__(self, program: Program, incoming: Incoming, same_term: SameTerm | None, wide: bool) -> None:
        attempts, policy = incoming.attempts, program.policy
        meaning, points = program.mark_table[:, attempts.mark]
        graded, merit = meaning == Meaning.GRADED, policy.sign * points
        self.same_term, self.wide, self.skipped = same_term, wide, list[Skipped]()
        self.resits: list[int] = []  # Rows that were taken for resits without being told.
        self.row, self.number, self.sequence = (
            incoming.rows.tolist(),
            incoming.number.tolist(),
            incoming.sequence.tolist(),
        )
        self.content = list(
            zip(attempts.mark.tolist(), attempts.credits.tolist(), attempts.flag.tolist(), strict=True)
        )
        self.blank, self.dated = (meaning == Meaning.BLANK).tolist(), (attempts.term != NOT_GIVEN).tolist()
        self.contends = (
            graded & (attempts.flag != RepeatFlag.EXCLUDED) & (attempts.flag != RepeatFlag.GPA_ONLY)
        ).tolist()
        self.passed = (
            (graded & (merit >= policy.sign * to_units(policy.passing))) | (meaning == Meaning.CREDIT)
        ).tolist()
        self.merit, self.repeatable = merit.tolist(), program.course_repeatable[attempts.course].tolist()

    def stand(self, start: int, end: int) -> list[int]:
        group = sorted(range(start, end), key=self.row.__getitem__)
        group.sort(key=self.number.__getitem__)
        return [i for _, same in groupby(group, self.number.__getitem__) for i in self._one(list(same))]

    def _one(self, group: list[int]) -> list[int]:
        highest = max(group, key=self.sequence.__getitem__)
        latest = [i for i in group if self.sequence[i] == self.sequence[highest]]
        group = self._only(group, latest, "A later grade change, in row {}, stands")
        if self.repeatable[group[0]]:
            return sorted(group, key=self.content.__getitem__)
        if not self.dated[group[0]] and not self.wide:
            # With no terms, the file's order is the order in time, and F, F, B are three attempts.
            return self._distinct(group, {i for i in group if not self.passed[i] and not self.blank[i]})
        if len({self.row[i] for i in group}) == 1:
            return group  # A wide file's second column for a course holds the retake.
        group = self._distinct(group, set())
        group = self._only(
            group, [i for i in group if not self.blank[i]] or group[-1:], "Row {} has this course's grade"
        )
        rivals = [i for i in group if self.contends[i]]
        if len(rivals) > 1 and self.same_term is None:
            # A row is an attempt, and a fail is what a resit follows. Only a second pass is in doubt.
            doubtful = [self.row[i] for i in rivals if self.passed[i] or not self.dated[i]]
            if len(doubtful) > 1:
                first, second = doubtful[:2]
                raise Question(
                    "same-term",
                    f"Rows {first} and {second} give one student two grades for one course in the same term. "
                    "Is the later row a correction, or was there a resit?",
                )
            self.resits.append(self.row[rivals[0]])
        if self.same_term == "correction":
            group = self._only(
                group, [i for i in group if not self.contends[i]] + rivals[-1:], "Corrected by row {}"
            )
        return sorted(group, key=lambda i: (self.contends[i], self.merit[i], self.content[i]))

    def _distinct(self, group: list[int], exempt: set[int]) -> list[int]:
        first: dict[tuple[int, int, int], int] = {}
        kept = []
        for i in group:
            if first.setdefault(self.content[i], i) == i or i in exempt:
                kept.append(i)
            else:
                self.skipped.append(Skipped(self.row[i], f"Repeats row {self.row[first[self.content[i]]]}"))
        return kept

    def _only(self, group: list[int], kept: list[int], reason: str) -> list[int]:
        gone = set(group).difference(kept)
        self.skipped += [Skipped(self.row[i], reason.format(self.row[kept[-1]])) for i in gone]
        return kept


def occurrences(key: Ints) -> tuple[Ints, Ints]:
    """For sorted keys: each one's place among its equals, from 0, and how many those are."""
    starts = np.flatnonzero(run_starts(key))
    sizes = np.diff(starts, append=len(key))
    return np.arange(len(key)) - np.repeat(starts, sizes), np.repeat(sizes, sizes)


def merge_attempts(
    program: Program, stored: Attempts, incoming: Incoming
) -> tuple[Attempts, Ints, Correction]:
    """All attempts in order, the student of each new one, and the corrections. Nothing is ever removed."""
    new = incoming.attempts
    if not len(stored):
        return new, new.student, Correction(stored, stored)
    match = _matches(program, stored, incoming)
    was, said = stored.take(match[match >= 0]), new.take(match >= 0)
    # What the file leaves blank stays as it is, so an older export never wipes out a grade.
    now = replace(
        was,
        mark=np.where(program.mark_table[0][said.mark] == Meaning.BLANK, was.mark, said.mark),
        term=np.where(said.term == NOT_GIVEN, was.term, said.term),
        credits=np.where(said.credits == NOT_GIVEN, was.credits, said.credits),
        flag=np.where(said.flag == NOT_GIVEN, was.flag, said.flag),
    )
    changed = (
        (now.mark != was.mark)
        | (now.term != was.term)
        | (now.credits != was.credits)
        | (now.flag != was.flag)
    )
    added, columns = new.take(match < 0), {}
    for name in (f.name for f in fields(Attempts)):
        columns[name] = np.concatenate((getattr(stored, name), getattr(added, name)))
        columns[name][match[match >= 0]] = getattr(now, name)
    merged = Attempts(**columns)
    order = np.argsort(sitting(program, merged), kind="stable")
    return merged.take(order), added.student, Correction(was.take(changed), now.take(changed))


def _matches(program: Program, stored: Attempts, incoming: Incoming) -> Ints:
    """For each incoming attempt, the stored one that it speaks of, or -1."""
    new = incoming.attempts
    dated = bool((new.term != NOT_GIVEN).any())
    key, old_key = sitting(program, new, dated), sitting(program, stored, dated)
    order = np.argsort(old_key, kind="stable")
    old_key, old_mark = old_key[order], np.append(stored.mark[order], -1)
    first, end = np.searchsorted(old_key, key), np.searchsorted(old_key, key, "right")
    place, size = occurrences(key)
    # A file with fewer attempts at a course than are stored speaks of the latest, unless it repeats the first.
    at = np.maximum(first, end - size) + place
    at = np.where(
        (size == 1) & (old_mark[at.clip(max=len(order))] != new.mark) & (old_mark[first] == new.mark),
        first,
        at,
    )
    further = (not dated) & (incoming.number > end - first) & (old_mark[end - 1] != new.mark)
    match = np.where((at < end) & ~further, order[at.clip(max=len(order) - 1)], -1)
    unclaimed = np.append(dated & (stored.term == NOT_GIVEN), False)
    unclaimed[match] = False
    undated = np.flatnonzero(unclaimed)
    if len(undated):
        # The same grade that once came without a term is no retake when it comes again with one.
        waiting = dict(zip(_identities(stored.take(undated)), undated.tolist(), strict=True))
        open_rows = np.flatnonzero(match < 0)
        blank = program.marks.index("") if "" in program.marks else -1
        for row, (student, course, mark) in zip(
            open_rows.tolist(), _identities(new.take(open_rows)), strict=True
        ):
            same = (student, course, mark)
            match[row] = waiting.pop(same if same in waiting else (student, course, blank), -1)
    return match


def _identities(attempts: Attempts) -> list[tuple[int, int, int]]:
    return list(zip(attempts.student.tolist(), attempts.course.tolist(), attempts.mark.tolist(), strict=True))
