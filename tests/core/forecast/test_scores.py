import numpy as np
import pytest

from core.forecast.scores import fit_score_norms
from core.records.records import Students


def students_with(**scores):
    return Students.named(range(len(next(iter(scores.values())))), scores=scores)


def test_a_gap_is_filled_as_gaussian_conditioning_says():
    random = np.random.default_rng(0)
    table = random.normal(size=(300, 1)) + random.normal(size=(300, 3))
    table[random.random(table.shape) < 0.3] = np.nan
    students = students_with(a=table[:, 0], b=table[:, 1], c=table[:, 2])
    norms = fit_score_norms(students)
    values, unknown = norms.read(students)
    standard = (np.column_stack([students.scores[name] for name in norms.names]) - norms.mean) / norms.spread
    for row, own in enumerate(standard):
        seen, gap, matrix = ~np.isnan(own), np.isnan(own), norms.correlation
        slope = matrix[np.ix_(gap, seen)] @ np.linalg.inv(matrix[np.ix_(seen, seen)])
        assert values[row, seen] == pytest.approx(own[seen])
        assert values[row, gap] == pytest.approx(slope @ own[seen])
        assert unknown[row, gap] == pytest.approx(1 - np.diag(slope @ matrix[np.ix_(seen, gap)]))


def test_a_score_that_few_have_or_all_share_is_not_used():
    rare = np.where(np.arange(50) < 5, np.arange(50), np.nan)
    assert fit_score_norms(students_with(rare=rare, same=np.ones(50), exam=np.arange(50.0))).names == (
        "exam",
    )
