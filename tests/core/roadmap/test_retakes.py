from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from core.records.policy import REPEAT_RULES
from core.records.presets import PRESETS
from core.records.program import Grade
from core.records.suppose import Supposed, suppose
from core.records.units import from_units
from core.roadmap.retakes import lift_prior
from tests.core.roadmap.trained import student

CODES = ("A1", "B1", "C1", "A2", "B2")


def lifts(ledger, courses, grade, needed):
    credits = dict(zip(CODES, map(from_units, ledger.credits), strict=True))
    after = suppose(ledger, [Supposed(code, grade.text, credits[code]) for code in courses])
    return ledger.policy.meets(after.gpa(), Fraction(needed.units, 10_000))


@pytest.mark.parametrize("scale", ["4.0", "german"])
@pytest.mark.parametrize("repeats", REPEAT_RULES)
def test_the_retakes_are_the_fewest_and_their_grade_the_weakest_that_lift_the_prior_gpa(scale, repeats):
    random, policy = np.random.default_rng(0), PRESETS[scale]
    marks = list(policy.grades)[2:-1]
    for _ in range(6):
        grades = [(code, random.choice(marks), random.integers(1, 6)) for code in CODES]
        ledger = student(*grades, policy=policy, repeats=repeats)
        ladder = ledger.records.program.ladder
        needed = Grade(
            "", round((float(ledger.gpa()) + policy.from_merit(random.uniform(0.05, 1.2))) * 100) * 100
        )
        sizes = [
            n
            for n in range(1, 6)
            for some in combinations(CODES, n)
            if lifts(ledger, some, ladder[-1], needed)
        ]
        lift = lift_prior(ledger, 3, needed)
        assert (lift and len(lift.courses)) == min(sizes, default=None)
        if lift:
            assert lifts(ledger, lift.courses, lift.grade, needed)
            weaker = ladder[ladder.index(lift.grade) - 1]
            assert not policy.meets(from_units(weaker.units), policy.passing) or not lifts(
                ledger, lift.courses, weaker, needed
            )


def test_this_years_courses_are_no_part_of_the_prior_gpa():
    lift = lift_prior(student(("A1", "B"), ("B1", "C"), ("A2", "F")), 2, Grade("3.00", 30_000))
    assert (lift.courses, lift.grade.text) == (("B1",), "B")
