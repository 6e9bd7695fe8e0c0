"""How entering students fared: by cohort, by the program that they entered, and by audit group."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.outcomes.paths import NO_COHORT, Paths
from core.outcomes.privacy import LEFT_OUT, POOLED, shown_groups, shown_programs
from core.records.graduates import SMALLEST_GROUP
from core.records.program import Basis, Program
from core.records.records import Status

EXTENDED = 1.5  # Times a degree's length: the second mark at which graduation rates are commonly taken.
NEARLY_ALL = 0.98  # Of a cohort must have had the time, so that a stray late starter does not blank it.
BEYOND_CHANCE = 3  # Standard errors. Many differences are looked at, so two would often be met by luck.
_A_TERM = 0.25  # In years: less than lies between any two regular terms.
SMALL_PROGRAMS = "Smaller intakes together"
MEASURES = ("returned", "on_time", "extended", "graduated", "moved", "left")


@dataclass(frozen=True)
class Rate:
    count: int
    of: int

    @property
    def share(self) -> float:
        return self.count / self.of

    def differs_from(self, other: "Rate") -> bool:
        """By more than chance would give."""
        share = (self.count + other.count) / (self.of + other.of)
        error = math.sqrt(share * (1 - share) * (1 / self.of + 1 / other.of))
        return abs(self.share - other.share) > BEYOND_CHANCE * error


@dataclass(frozen=True)
class Fared:
    """One row of a table. A measure for which it is too early has no rate."""

    name: str
    students: int
    rates: dict[str, Rate]  # By measure.
    presumed_graduated: int  # Of those in the rate.
    presumed_left: int
    final_gpa: float | None  # The median, which unlike a mean gives nothing away by subtraction.
    still_returning: bool  # Some who count in Returned have not come to the end of their second year.
    years: int | None = None  # In a program's row, the length that is on time.
    years_presumed: bool = False


class Entrants:
    """Everyone who entered the university, once. It is built from every program's paths."""

    def __init__(self, paths: Mapping[int, Paths], programs: Mapping[int, Program]) -> None:
        """Both are by program number."""
        self._programs = programs
        parts = list(paths.values())

        def joined(column: str) -> np.ndarray:
            return np.concatenate([getattr(part, column) for part in parts])

        self._cohorts, self._cohort = _relabelled([(part.cohorts, part.cohort) for part in parts])
        self._groups, self._group = _relabelled([(part.groups, part.group) for part in parts])
        holder = np.repeat(list(paths), [len(part.cohort) for part in parts])
        entered = joined("entered")
        self._program = shown_programs(entered, self._cohort)
        self._entered = entered
        self._began: Floats = joined("began")
        self._presumed: Bools = joined("presumed")
        self._final_gpa: Floats = joined("final_gpa")
        self._holder = holder

        status = joined("status")
        length = self._lengths()
        seen = joined("years_seen")
        took = joined("years_to_degree")
        dated = ~np.isnan(seen)
        timed = dated & ~np.isnan(length)
        ended = status != Status.ENROLLED
        # Those in no known cohort can never come of age, so they are counted as they stand.
        no_cohort = np.array([name == NO_COHORT for name in self._cohorts], dtype=bool)[self._cohort]
        # With no change of major on record, the files may only give each student's present program.
        moves_known = bool(joined("moved").any())
        self._second_year_over: Bools = ended | (seen > 1 + _A_TERM)
        self._happened: dict[str, Bools] = {
            "returned": joined("returned"),
            "on_time": took < length,
            "extended": took < EXTENDED * length,
            "graduated": status == Status.GRADUATED,
            "moved": joined("moved"),
            "left": status == Status.LEFT,
        }
        self._can_tell: dict[str, Bools] = {
            "returned": dated & (ended | (seen >= 1)),
            "on_time": timed & (ended | (seen >= length)),
            "extended": timed & (ended | (seen >= EXTENDED * length)),
            "graduated": no_cohort | ended | (seen >= length),
            "moved": dated & (ended | (seen >= 1)) & moves_known,
            # Nobody is presumed to have left until they have been away for over a year.
            "left": no_cohort | self._second_year_over,
        }

    @cached_property
    def usual_years(self) -> int | None:
        """The length that most entrants' programs have. It stands in for one that is unknown."""
        students = Counter[int]()
        for number, count in zip(*np.unique(self._entered, return_counts=True), strict=True):
            if years := self._programs[int(number)].known_years:
                students[years] += int(count)
        return students.most_common(1)[0][0] if students else None

    def leaves_some_out(self, program_no: int | None) -> bool:
        if program_no is None:
            return bool((self._program == LEFT_OUT).any())
        return bool(((self._entered == program_no) & (self._program != program_no)).any())

    def by_cohort(self, program_no: int | None) -> list[Fared]:
        """The earliest first."""
        among = self._program != LEFT_OUT if program_no is None else self._program == program_no
        cohorts = self._split(np.flatnonzero(among))
        cohorts.sort(key=lambda rows: _median(self._began[rows], fewest=1) or np.inf)
        return [self._fared(self._cohorts[self._cohort[rows[0]]], [rows]) for rows in cohorts]

    def total(self, name: str, program_no: int | None) -> Fared | None:
        among = self._program != LEFT_OUT if program_no is None else self._program == program_no
        return self._fared(name, self._split(np.flatnonzero(among))) if among.any() else None

    def by_program(self) -> list[Fared]:
        """The largest first, and then the cohorts that are too small to be shown under their program."""
        found = [self._program_row(number) for number in self._programs]
        rows = sorted(filter(None, found), key=lambda row: (-row.students, row.name))
        return [*rows, *filter(None, [self.total(SMALL_PROGRAMS, POOLED)])]

    def by_group(self) -> list[Fared]:
        """Cohorts are taken together where they are old enough for the same measures."""
        alike: dict[tuple[str, ...], list[Ints]] = defaultdict(list)
        for rows in self._split(np.flatnonzero(self._program != LEFT_OUT)):
            alike[self._measures(rows)].append(rows)
        named = np.array([name != "" for name in self._groups], dtype=bool)

        pieces: dict[int, list[tuple[Ints, tuple[str, ...]]]] = defaultdict(list)
        for measures, cohorts in alike.items():
            rows = np.concatenate(cohorts)
            pair = self._program[rows].astype(np.int64) * len(self._cohorts) + self._cohort[rows]
            cell = np.unique(pair, return_inverse=True)[1]
            for group in shown_groups(self._group[rows], cell, named):
                pieces[group].append((rows[self._group[rows] == group], measures))
        found = [self._added_up(self._groups[group], own) for group, own in pieces.items()]
        return sorted(found, key=lambda row: (-row.students, row.name))

    def _program_row(self, number: int) -> Fared | None:
        program = self._programs[number]
        row = self.total(program.name, number)
        if row is None:
            return None
        return replace(
            row,
            years=program.known_years or self.usual_years,
            years_presumed=program.years_basis != Basis.STATED,
        )

    def _lengths(self) -> Floats:
        years = np.full(max(self._programs) + 1, np.nan)
        for number, program in self._programs.items():
            years[number] = program.known_years or self.usual_years or np.nan
        return years.take(self._entered)

    def _split(self, rows: Ints) -> list[Ints]:
        """By cohort."""
        rows = rows[np.argsort(self._cohort[rows], kind="stable")]
        return np.split(rows, np.flatnonzero(np.diff(self._cohort[rows])) + 1) if len(rows) else []

    def _measures(self, cohort: Ints) -> tuple[str, ...]:
        """Those for which it is old enough."""
        needed = NEARLY_ALL * len(cohort)
        return tuple(m for m in MEASURES if np.count_nonzero(self._can_tell[m][cohort]) >= needed)

    def _fared(self, name: str, cohorts: list[Ints]) -> Fared:
        return self._added_up(name, [(rows, self._measures(rows)) for rows in cohorts])

    def _added_up(self, name: str, pieces: list[tuple[Ints, tuple[str, ...]]]) -> Fared:
        """Each piece is some students, and the measures that they count in."""
        rates = {}
        those: dict[str, Ints] = defaultdict(lambda: np.zeros(0, dtype=np.int64))
        for measure in MEASURES:
            if judged := [rows for rows, measures in pieces if measure in measures]:
                rows = np.concatenate(judged)
                those[measure] = rows[self._happened[measure][rows]]
                rates[measure] = Rate(count=len(those[measure]), of=len(rows))
        # GPAs on different scales have no median.
        holders = np.unique(self._holder[those["graduated"]]).tolist()
        scales = {self._scales[number] for number in holders}
        return Fared(
            name=name,
            students=sum(len(rows) for rows, _measures in pieces),
            rates=rates,
            presumed_graduated=int(self._presumed[those["graduated"]].sum()),
            presumed_left=int(self._presumed[those["left"]].sum()),
            final_gpa=median_gpa(self._final_gpa[those["graduated"]]) if len(scales) == 1 else None,
            still_returning=any(
                self._second_year_over[rows].mean() < NEARLY_ALL
                for rows, measures in pieces
                if "returned" in measures
            ),
        )

    @cached_property
    def _scales(self) -> dict[int, object]:
        return {number: (each.policy.worst, each.policy.best) for number, each in self._programs.items()}


def median_gpa(gpas: Floats) -> float | None:
    """Of ten or more, to two decimals."""
    median = _median(gpas, fewest=SMALLEST_GROUP)
    return None if median is None else round(median, 2)


def _median(values: Floats, fewest: int) -> float | None:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) >= fewest else None


def _relabelled(parts: Sequence[tuple[tuple[str, ...], Ints]]) -> tuple[list[str], Ints]:
    """Columns that each point into names of their own, as one column that points into all the names."""
    names = sorted({name for own, _column in parts for name in own})
    position = {name: index for index, name in enumerate(names)}
    columns = [np.array([position[name] for name in own], dtype=np.int32)[column] for own, column in parts]
    return names, np.concatenate(columns)
