import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn.model_selection import GridSearchCV, KFold

from core.records.graduates import FINAL
from core.records.presets import PRESETS
from core.roadmap.growing import cross_validate, regressor, run_study, splitting_values
from core.roadmap.sample import RoadmapSample


@pytest.fixture(scope="module")
def study():
    """On so fine a scale that no two forks tie, which scikit-learn would settle by chance."""
    random = np.random.default_rng(0)
    steps = random.integers(0, 5000, (600, 3))
    final = steps @ [3e-4, 2e-4, 1e-4] + random.normal(0, 0.3, 600)
    return run_study(
        RoadmapSample(
            year=1,
            kind="courses",
            policy=PRESETS["4.0"],
            outcome=FINAL,
            lines=None,
            by_terms=False,
            tracks=None,
            columns=("A", "B", "C"),
            credits=np.ones(3),
            passing=(),
            steps=steps,
            prior_merit=np.full(600, np.nan),
            final_merit=final,
        )
    )


def part(study, index):
    rows = study.sample.parts[index]
    return study.sample.steps[rows].astype(np.float32), study.sample.final_merit[rows]


def test_the_parts_are_70_15_and_15_per_cent(study):
    assert study.sample.parts == (slice(420), slice(510), slice(510, 600))


def test_one_tree_per_fold_gives_the_grid_searchs_curve(study):
    table, final = part(study, 1)
    values = [2, 21, 30, 41, 77, 140]
    search = GridSearchCV(
        regressor(3),
        {"min_samples_split": values},
        scoring="neg_mean_squared_error",
        cv=KFold(10),
        refit=False,
    )
    # The folds are of one size, so the mean over folds is the mean over students.
    errors = np.sqrt(-search.fit(table, final).cv_results_["mean_test_score"])
    assert cross_validate(table, final).curve(np.array(values)) == pytest.approx(errors)


@pytest.mark.parametrize("value", [2, 41, 140])
def test_the_test_curves_are_those_of_a_tree_grown_for_each_value(study, value):
    tree, (table, actual) = regressor(3, min_samples_split=value).fit(*part(study, 0)), part(study, 2)
    predicted, curve = tree.predict(table), study.curve
    assert curve.leaves[value - 2] == tree.get_n_leaves()
    assert curve.test_rmse[value - 2] == pytest.approx(np.sqrt(np.mean((predicted - actual) ** 2)))
    assert curve.test_correlation[value - 2] == pytest.approx(pearsonr(predicted, actual).statistic)


@pytest.mark.parametrize("value", [2, 41])
def test_the_pruning_levels_and_their_costs_are_scikit_learns(study, value):
    path = regressor(3, min_samples_split=value).cost_complexity_pruning_path(*part(study, 0))
    levels, (table, final) = study.levels(value), part(study, 1)
    assert levels.resubstitution == pytest.approx(path.impurities[::-1])
    middles = np.sqrt(path.ccp_alphas[1:] * path.ccp_alphas[:-1])[::-1]
    for level in (1, 4, len(middles)):
        errors = []
        for rows in np.array_split(np.arange(len(final)), 10):
            tree = regressor(3, min_samples_split=value, ccp_alpha=middles[level - 1])
            tree.fit(np.delete(table, rows, axis=0), np.delete(final, rows))
            errors.extend((tree.predict(table[rows]) - final[rows]) ** 2)
        assert levels.cross_validated[level] == pytest.approx(np.mean(errors))


def test_the_automatic_value_is_the_greatest_within_one_per_cent_of_the_best(study):
    errors, index = study.curve.cross_validated_rmse, study.automatic - 2
    assert errors[index] <= 1.01 * errors.min() < errors[index + 1 :].min()


def test_large_data_is_studied_beyond_140():
    assert splitting_values(100).tolist() == list(range(2, 141))
    assert splitting_values(14_000)[-1] > 3000
