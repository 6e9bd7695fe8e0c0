"""The high group against the low one, predictor by predictor, and how all the columns go together."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats
from scipy.stats.contingency import association, crosstab

from core.arrays import Bools, Floats, Ints
from core.lab.measures import ALPHA, common_language, effect_size, holm
from core.lab.results import ResultTable, plain_rows
from core.lab.sample import LabSample
from core.lab.setup import WITHOUT_CUTS
from core.records.graduates import SMALLEST_GROUP

SHAPIRO_LIMIT = 5000  # SciPy's p-value holds up to here.


def two_groups(high: Floats, low: Floats) -> tuple[float, str, float, float]:
    """The smaller Shapiro-Wilk p-value of the two groups, then the test that it allows, its statistic and p."""
    normal = min(
        stats.shapiro(group[:SHAPIRO_LIMIT]).pvalue if np.ptp(group) else 0.0 for group in (high, low)
    )
    result = stats.ttest_ind(high, low, equal_var=False) if normal >= ALPHA else stats.mannwhitneyu(high, low)
    return normal, "t" if normal >= ALPHA else "Wilcoxon", result.statistic, result.pvalue


def _high_group(sample: LabSample) -> tuple[Bools, str]:
    """Of many classes, those above the boundary that parts the students most evenly."""
    above = int(np.abs(sample.counts.cumsum()[:-1] - len(sample) / 2).argmin()) + 1
    return (
        sample.y < above,
        f"{', '.join(sample.classes[:above])} against {', '.join(sample.classes[above:])}",
    )


def group_tables(sample: LabSample) -> Iterator[ResultTable]:
    is_high, groups = _high_group(sample)
    written = sample.predictors.as_written(sample.x, sample.whole.policy)
    tests = []
    p_values = []
    effects = []
    for label, values, shown in zip(sample.predictors.labels, sample.x.T, written.T, strict=True):
        in_high = is_high & ~np.isnan(values)
        in_low = ~is_high & ~np.isnan(values)
        high = values[in_high]
        low = values[in_low]
        if min(len(high), len(low)) >= SMALLEST_GROUP:
            *test, p = two_groups(high, low)
            tests.append((label, len(high) + len(low), shown[in_high].mean(), shown[in_low].mean(), *test))
            p_values.append(p)
            effects.append((label, *effect_size(high, low)))
    effects.sort(key=lambda row: -np.nan_to_num(abs(row[1])))
    yield ResultTable(
        "Statistics",
        "Effect sizes",
        f"{groups}. Cohen's d, with its 95% interval, is positive where the first group has the better grades or "
        "the greater scores. “Common language” is the chance of that for two students picked at random.",
        {"Predictor": "text", "d": "number", "From": "number", "To": "number", "Common language": "share"},
        plain_rows((*row, common_language(row[1])) for row in effects),
        chart="ranges",
    )
    yield ResultTable(
        "Statistics",
        "High against low",
        "Welch's t where Shapiro-Wilk finds both groups normal, else Wilcoxon's rank sum. "
        "The p-values are adjusted for the number of predictors by Holm's method.",
        {"Predictor": "text", "Students": "count", "High mean": "number", "Low mean": "number"}
        | {"Shapiro-Wilk p": "p", "Test": "text", "Statistic": "number", "p": "p"},
        plain_rows((*row, p) for row, p in zip(tests, holm(p_values), strict=True)),
    )


def correlation_ratio(values: Floats, groups: Ints) -> float:
    sizes = np.bincount(groups)
    between = (np.bincount(groups, values - values.mean()) ** 2 / np.maximum(sizes, 1)).sum()
    return float(np.sqrt(between / (values.var() * len(values))))


def correlations(numeric: Floats, categorical: Ints) -> Floats:
    """Pearson's r for two numbers, the correlation ratio for a number and a category, Cramér's V for two
    categories. Each pair uses the students who have both; a missing category is -1."""
    first = numeric.shape[1]
    columns = [*numeric.T, *categorical.T]
    known = [*~np.isnan(numeric.T), *(categorical.T >= 0)]
    matrix = np.full((len(columns), len(columns)), np.nan)
    matrix[:first, :first] = pd.DataFrame(numeric).corr(min_periods=SMALLEST_GROUP)
    for i in range(first, len(columns)):
        for j in range(i + 1):
            groups, other = (columns[column][known[i] & known[j]] for column in (i, j))
            if len(groups) >= SMALLEST_GROUP and np.ptp(groups) and np.ptp(other):
                value = (
                    correlation_ratio(other, groups)
                    if j < first
                    else association(crosstab(groups, other).count)
                )
                matrix[i, j] = matrix[j, i] = value
    return matrix


def correlation_table(sample: LabSample, outcome: str) -> ResultTable:
    policy = sample.whole.policy
    numeric = sample.predictors.as_written(sample.x, policy)
    names = [predictor.key for predictor in sample.predictors.columns]
    if outcome not in WITHOUT_CUTS:
        numeric = np.column_stack([numeric, policy.from_merit(sample.value)])
        names.append("Final GPA (outcome)")
    categorical = {"Outcome (category)": sample.y}
    if len(set(sample.cohort) - {""}) > 1:
        cohorts, _ = pd.factorize(pd.Series(sample.cohort).where(sample.cohort != ""))
        categorical["Cohort (category)"] = cohorts
    names += categorical
    matrix = correlations(numeric, np.column_stack([*categorical.values()]))
    # A score may be named like a course, and each column needs a heading of its own.
    names = [name + "′" * ["With", *names[:index]].count(name) for index, name in enumerate(names)]
    return ResultTable(
        "Statistics",
        "Correlations",
        "Pearson's r between numbers, the correlation ratio between a number and a category, and Cramér's V between "
        "categories. The last two have no sign.",
        {"With": "text"} | dict.fromkeys(names, "number"),
        plain_rows((name, *row) for name, row in zip(names, matrix, strict=True)),
        chart="grid",
    )
