"""No sum or difference of published figures may single out under ten students.

Every student here has a mark of their own in the data, so a published count can be traced to the very students
in it: each is made to return in turn, and the counts that move are theirs.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from core.outcomes import courses, tables
from core.outcomes.digest import Digest
from core.outcomes.paths import Paths
from core.outcomes.summary import outcomes_of
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.program import Program
from core.records.records import Status
from tests.build import records_of

PROGRAMS = {number: Program(f"P{number}", PRESETS["4.0"]) for number in (1, 2, 3)}


def smallest_derivable(rows):
    """The fewest students in any non-zero linear combination of these rows, each a set of students.

    Students who are in the same rows cannot be told apart. A combination confined to some such kinds exists
    exactly if taking those kinds away lowers the rank, and every set of under ten students is tried.
    """
    kinds, sizes = np.unique(np.array(rows, dtype=float), axis=1, return_counts=True)
    rank = np.linalg.matrix_rank(kinds)
    small = np.flatnonzero(sizes < 10)
    for count in range(1, 10):
        if np.sort(sizes[small])[:count].sum() >= 10:
            break
        for chosen in map(list, combinations(small, count)):
            if sizes[chosen].sum() < 10 and np.linalg.matrix_rank(np.delete(kinds, chosen, axis=1)) < rank:
                return sizes[chosen].sum()
    return 10


def test_the_search_finds_a_group_that_subtraction_gives_away():
    everyone = [1] * 23
    assert smallest_derivable([everyone, [1] * 10 + [0] * 13, [0] * 13 + [1] * 10]) == 3


def entrants(seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([0, 2, 4, 7, 10, 13, 24], size=(3, 2))
    program, cohort = (np.repeat(column.ravel(), sizes.ravel()) for column in np.indices(sizes.shape))
    count = len(cohort)
    # Groups that nearly follow the programs are the ones that subtraction would give away.
    mixed = random.random(count) < random.choice([0.1, 0.5, 1])
    group = np.where(mixed, random.choice(4, count, p=[0.05, 0.5, 0.35, 0.1]), program + 1)
    return Paths(
        cohorts=("2010", "2011"),
        groups=("", "x", "y", "z"),
        cohort=cohort,
        group=group,
        entered=program + 1,
        moved=np.zeros(count, dtype=bool),
        began=2010.0 + cohort,
        status=np.full(count, Status.ENROLLED),
        presumed=np.zeros(count, dtype=bool),
        returned=np.zeros(count, dtype=bool),
        years_seen=np.where(cohort == 0, 3.0, random.choice([1.0, 3.0])),
        years_to_degree=np.full(count, np.nan),
        final_gpa=np.full(count, np.nan),
    )


def published(paths):
    """Every count of those who returned, in every scope's CSV. The JSON must hold the same ones."""
    nobody = replace(paths, **{k: v[:0] for k, v in vars(paths).items() if isinstance(v, np.ndarray)})
    digests = {number: Digest(paths if number == 1 else nobody, (), {}) for number in PROGRAMS}
    counts = []
    for number in (None, *PROGRAMS):
        found = outcomes_of(digests, PROGRAMS, number)
        in_csv = [
            value for _table, _name, measure, value, _of in tables.csv_rows(found) if measure == "returned"
        ]
        document = tables.as_json(found)
        assert in_csv == [
            row["returned"] for key in ("cohorts", "programs", "groups") for row in document[key]
        ]
        counts += in_csv
        if found.total:
            counts.append(found.total.rates["returned"].count)
    return counts


@pytest.mark.parametrize("seed", range(25))
def test_no_cohorts_programs_and_groups_add_up_to_under_ten_students(seed):
    paths = entrants(seed)
    each = np.eye(len(paths.cohort), dtype=bool)
    rows = np.array([published(replace(paths, returned=only)) for only in each]).T
    assert len(rows)
    assert smallest_derivable(rows) == 10


@pytest.mark.parametrize("seed", range(5))
def test_no_courses_and_years_add_up_to_under_ten_students(seed):
    sizes = np.random.default_rng(seed).choice([1, 3, 6, 10, 12], size=(3, 3))
    everyone = [(program, year, n) for (program, year), size in np.ndenumerate(sizes) for n in range(size)]

    def results(program, failing=None):
        own = [student for student in everyone if student[0] == program]
        rows = [(str(s), "CALC", "F" if s == failing else "A", 3, f"Fall {2020 + s[1]}") for s in own]
        return courses.course_results(Ledger(records_of([*rows, ("last", "OTHER", "A", 3, "Fall 2030")])))

    passing = [results(program) for program in range(3)]

    def fails(failing):
        parts = [results(p, failing) if p == failing[0] else passing[p] for p in range(3)]
        scopes = [*map(courses.of_program, parts), courses.of_university(c for part in parts for c in part)]
        return [
            c.failed for scope in scopes for course in scope for c in (course.total, *course.by_year.values())
        ]

    assert smallest_derivable(np.array(list(map(fails, everyone))).T) == 10
