"""The programs that an import works on: as they are stored, and with the policy and level that it gives them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from core.arrays import Floats
from core.intake.levels import UNDERGRADUATE
from core.intake.stays import Stay, same_scale
from core.records.policy import Policy
from core.records.presets import PRESETS
from core.records.program import Program
from core.records.records import Attempts, Records, Status, Students


class Shelf:
    """Records are read when they are first asked for, so that a small file touches few programs."""

    def __init__(
        self,
        programs: Mapping[str, Program],
        load: Callable[[str], Records],
        levels: Mapping[str, str],
        policy_for: Callable[[str], Policy | None],
    ) -> None:
        """`levels` are those that the import states. `policy_for` gives None where nothing decides the scale."""
        self._programs = programs
        self._load = cache(load)
        self._levels = levels
        self._policy_for = cache(policy_for)
        self._adopted: dict[str, Policy] = {}
        self._positions: dict[str, dict[str, int]] = {}
        self._last_attempts: dict[str, Floats] = {}

    def stored(self, name: str) -> Records | None:
        return self._load(name) if name in self._programs else None

    def start(self, name: str, *, with_policy: bool) -> Records:
        """What the import begins from. Grades that move need their policy settled beforehand."""
        new = Records(Program(name, PRESETS["4.0"]), Students.named([]), Attempts.none())
        records = self.stored(name)
        records = new if records is None else records
        program = replace(records.program, level=self._levels.get(name, records.program.level))
        if with_policy:
            program = replace(program, policy=self._policy(name) or program.policy)
        return records if program == records.program else replace(records, program=program)

    def level_stated(self, name: str) -> str:
        return self._levels.get(name) or (self._programs[name].level if name in self._programs else "")

    def level(self, name: str) -> str:
        return self.level_stated(name) or UNDERGRADUATE

    def can_join(self, name: str, earlier: str) -> bool:
        """Whether a record can move here. A program with no scale yet takes that of the first that does."""
        own = self._policy(name)
        theirs = self._policy(earlier)
        if theirs is None:
            return True
        if own is None:
            self._adopted[name] = theirs
            return True
        return same_scale(own, theirs)

    def stay(self, student: str, name: str) -> Stay:
        records, position = self._find(student, name)
        people = records.students
        has_attempts = records.offsets[position] < records.offsets[position + 1]
        said_at = people.said_at_of("program")[position]
        return Stay(
            program=name,
            first_term=float(people.first_term[position]),
            last_term=float(people.last_term[position]),
            # Where no file has said when, their grades tell.
            said_at=self.last_attempt(student, name) if np.isnan(said_at) else float(said_at),
            stored_record=bool(has_attempts or people.status[position] != Status.MOVED),
        )

    def status(self, student: str, name: str) -> Status:
        records, position = self._find(student, name)
        return Status(records.students.status[position])

    def last_attempt(self, student: str, name: str) -> float:
        """The time of their latest stored term there, or NaN."""
        records, position = self._find(student, name)
        if name not in self._last_attempts:
            self._last_attempts[name] = last_attempts(records)
        return float(self._last_attempts[name][position])

    def _policy(self, name: str) -> Policy | None:
        return self._adopted.get(name) or self._policy_for(name)

    def _find(self, student: str, name: str) -> tuple[Records, int]:
        records = self._load(name)
        if name not in self._positions:
            self._positions[name] = {known: index for index, known in enumerate(records.students.id.tolist())}
        return records, self._positions[name][student]


def last_attempts(records: Records) -> Floats:
    """Per student, the time of their latest term, or NaN."""
    last = np.full(len(records), np.nan)
    np.fmax.at(last, records.attempts.student, records.program.term_times[records.attempts.term])
    return last
