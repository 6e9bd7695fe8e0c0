"""Patterns in the transcripts themselves: how courses go together, and how students move through the years."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from core.lab.results import ResultTable, plain_rows
from core.lab.sample import LabSample
from core.lab.splits import pooled_cohorts
from core.records.graduates import SMALLEST_GROUP, graduates
from core.records.program import Course

MOST_PROGRESSIONS = 6
STUDENTS_PER_PROGRESSION = (
    4 * SMALLEST_GROUP
)  # So that even the smaller groups are mostly large enough to show.


def _subject(code: str) -> str:
    """CS of CS-105, and 1411 of 1411169."""
    return letters[0] if (letters := re.match(r"[^\W\d]+", code)) else code[:-3]


def _core(courses: list[Course]) -> tuple[list[bool], str]:
    """Whether each course is core, and how that was decided."""
    if stated := {course.core for course in courses} - {None}:
        # A catalogue that marks only the non-core courses means that the rest are core.
        unmarked = stated == {False}
        is_core = [unmarked if course.core is None else course.core for course in courses]
        return is_core, "as the catalogue marks them"
    main = Counter(_subject(course.code) for course in courses).most_common(1)[0][0]
    is_core = [_subject(course.code) == main for course in courses]
    return is_core, f"taken to be the {main} courses, as the catalogue marks none"


def core_correlations(sample: LabSample) -> Iterator[ResultTable]:
    program = sample.whole.records.program
    predictors = sample.predictors.columns
    columns = [column for column, predictor in enumerate(predictors) if predictor.year]
    if not columns:
        return
    is_core, how = _core(list(program.courses))
    core = [c for c in columns if is_core[program.course_index[predictors[c].key]]]
    pairs = [(other, c) for other in columns if other not in core for c in core]
    if not pairs:
        return
    pools = pooled_cohorts(sample.cohort) or {"All students": np.arange(len(sample))}
    matrices = [
        pd.DataFrame(sample.x[rows]).corr(min_periods=SMALLEST_GROUP).to_numpy() for rows in pools.values()
    ]
    found = pd.DataFrame([[matrix[pair] for matrix in matrices] for pair in pairs], columns=list(pools))
    if len(pools) > 1:
        found.insert(0, "Mean", found.mean(axis=1))
    names = [f"{predictors[other].label} with {predictors[c].label}" for other, c in pairs]
    yield ResultTable(
        "Indicators",
        "Non-core with core courses",
        f"Pearson's correlation in each cohort, small cohorts pooled. Core courses are {how}.",
        {"Courses": "text"} | dict.fromkeys(found.columns, "number"),
        plain_rows((name, *row) for name, row in zip(names, found.to_numpy(), strict=True)),
    )


def progressions(sample: LabSample, seed: int) -> Iterator[ResultTable]:
    ledger = graduates(sample.whole).ledger
    averages = {}
    for year in range(1, ledger.records.program.years + 1):
        gpas = ledger.gpas_over(ledger.counted & (ledger.course_year == year))
        if np.count_nonzero(~np.isnan(gpas)) > len(gpas) / 2:
            averages[year] = gpas
    table = pd.DataFrame(averages).dropna()
    groups = min(MOST_PROGRESSIONS, len(table.drop_duplicates()) // STUDENTS_PER_PROGRESSION)
    if len(averages) < 2 or groups < 2:
        return
    grouped = table.groupby(KMeans(groups, n_init=4, random_state=seed).fit_predict(table))
    means = grouped.mean()
    sizes = grouped.size()
    overall = means.mean(axis=1)[sizes >= SMALLEST_GROUP]
    order = overall.map(ledger.policy.merit).sort_values(ascending=False).index
    names = [f"Group {place}: {sizes[group]:,} students" for place, group in enumerate(order, 1)]
    yield ResultTable(
        "Indicators",
        "Typical progressions",
        "Graduates grouped by their average in each year's courses (k-means), strongest group first.",
        {"Year": "count"} | dict.fromkeys(names, "number"),
        plain_rows((year, *means.loc[order, year]) for year in averages),
        chart="lines",
    )
