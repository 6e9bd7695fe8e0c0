"""How one state of a program's records differs from another."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from core.arrays import Bools, Ints
from core.records.joining import restated
from core.records.records import NOT_GIVEN, Attempts, Records, Students

_TIMES = ("said_at", "first_term", "last_term")


@dataclass(frozen=True)
class Changes:
    """Arrays have one position for each student of `after`. A new student counts as changed in every way."""

    before: Records | None
    after: Records
    was_at: Ints  # The student's position before, or NOT_GIVEN.
    redescribed: Bools  # Their details, status or scores differ.
    redated: Bools  # The times for which their details were stated differ. That alone is no news.
    regraded: Bools  # Their attempts differ.
    gone: list[str]  # The IDs of those who are no longer there.

    @property
    def touched(self) -> Bools:
        return self.redescribed | self.redated | self.regraded

    @property
    def anything(self) -> bool:
        if self.before is None or self.gone or self.redescribed.any() or self.regraded.any():
            return True
        # A mark that was seen and that no attempt has is not worth storing.
        return self.before.program != replace(self.after.program, marks=self.before.program.marks)

    @property
    def rescaled(self) -> bool:
        """The scale, or what a mark is worth on it, has changed."""
        if self.before is None:
            return False
        was = self.before.program.policy
        now = self.after.program.policy
        marks = self.before.program.marks
        return (was.worst, was.best, was.read(marks)) != (now.worst, now.best, now.read(marks))


def changes_between(before: Records | None, after: Records) -> Changes:
    old_ids = [] if before is None else before.students.id.tolist()
    position = {student: index for index, student in enumerate(old_ids)}
    was_at = np.array([position.pop(student, NOT_GIVEN) for student in after.students.id.tolist()], dtype=int)
    stayed = np.flatnonzero(was_at != NOT_GIVEN)
    redescribed = np.ones(len(after), dtype=bool)
    redated = np.ones(len(after), dtype=bool)
    regraded = np.ones(len(after), dtype=bool)
    if before is not None:
        was = restated(before.take(was_at[stayed]), after.program)
        now = after.take(stayed)
        redescribed[stayed] = _details_differ(was.students, now.students)
        redated[stayed] = _differ(
            [(getattr(was.students, name), getattr(now.students, name)) for name in _TIMES]
        )
        regraded[stayed] = _attempts_differ(was, now)
    return Changes(before, after, was_at, redescribed, redated, regraded, gone=list(position))


def _details_differ(was: Students, now: Students) -> Bools:
    pairs = [
        (getattr(was, f.name), getattr(now, f.name))
        for f in fields(Students)
        if f.name not in (*_TIMES, "scores")
    ]
    no_score = np.full(len(now), np.nan)
    pairs += [
        (was.scores.get(name, no_score), now.scores.get(name, no_score)) for name in was.scores | now.scores
    ]
    return _differ(pairs)


def _differ(pairs: list[tuple[Any, Any]]) -> Bools:
    """Per student: whether any of these columns is not as it was."""
    differ = np.zeros(len(pairs[0][0]), dtype=bool)
    for old, new in pairs:
        both_missing = np.isnan(old) & np.isnan(new) if old.dtype == float else np.False_
        unlike = (old != new) & ~both_missing
        differ |= unlike if unlike.ndim == 1 else unlike.any(axis=1)
    return differ


def _attempts_differ(was: Records, now: Records) -> Bools:
    differ: Bools = np.diff(was.offsets) != np.diff(now.offsets)
    # The attempts of those who have as many as before stand side by side.
    old = was.attempts.take(~differ[was.attempts.student])
    new = now.attempts.take(~differ[now.attempts.student])
    for field in fields(Attempts):
        differ[new.student[getattr(old, field.name) != getattr(new, field.name)]] = True
    return differ
