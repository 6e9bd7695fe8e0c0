from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from core.lab.patterns import core_correlations, progressions
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from tests.core.lab.samples import filled, scored, simulated


def test_non_core_courses_are_correlated_with_the_catalogues_core_in_each_cohort():
    records = simulated(1000).records
    courses = tuple(replace(c, core=True) if c.code == "MAT211" else c for c in records.program.courses)
    sample = filled(Ledger(replace(records, program=replace(records.program, courses=courses))), 1)
    found, keys = next(core_correlations(sample)).by_column(), [c.key for c in sample.predictors.columns]
    assert len(found["Courses"]) == 7 and all(" with MAT211" in pair for pair in found["Courses"])
    own = sample.x[sample.cohort == "Fall 2018"]
    assert found["Fall 2018"][0] == pytest.approx(
        np.corrcoef(own[:, keys.index("CHM211")], own[:, keys.index("MAT211")])[0, 1]
    )


def test_without_a_catalogue_the_commonest_subject_is_core():
    assert "the EEN courses" in next(core_correlations(filled(simulated()))).note


@pytest.mark.parametrize("scale", ["4.0", "german"])
def test_progressions_cover_each_year_with_the_strongest_group_first(scale):
    years, *groups = next(progressions(filled(simulated(scale=scale)), 0)).by_column().values()
    means = [PRESETS[scale].merit(np.mean(group)) for group in groups]
    assert years == [1, 2, 3, 4]
    assert len(means) > 2 and means == sorted(means, reverse=True)


def test_a_progression_never_passes_the_policys_cap():
    records = simulated().records
    policy = replace(records.program.policy, cap=Decimal("3.3"))
    capped = Ledger(replace(records, program=replace(records.program, policy=policy)))
    _, *groups = next(progressions(filled(capped, outcome="high-low"), 0)).by_column().values()
    assert 3.2 < np.max(groups) <= 3.3 + 1e-9


def test_scores_alone_have_no_patterns():
    sample = filled(scored([2, 3] * 50, exam=range(100)))
    assert not [*core_correlations(sample), *progressions(sample, 0)]
