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
from core.records.units import UNIT

MOST_PROGRESSIONS = 6


def _subject(code: str) -> str:
    """CS of CS-105, and 1411 of 1411169."""
    return letters[0] if (letters := re.match(r"[^\W\d]+", code)) else code[:-3]


def _core(courses: list[Course]) -> tuple[list[bool], str]:
    if stated := {course.core for course in courses} - {None}:
        return [
            stated == {False} if c.core is None else c.core for c in courses
        ], "as the catalogue marks them"
    main = Counter(_subject(course.code) for course in courses).most_common(1)[0][0]
    return [
        _subject(c.code) == main for c in courses
    ], f"taken to be the {main} courses, as the catalogue marks none"


def core_correlations(sample: LabSample) -> Iterator[ResultTable]:
    program, predictors = sample.whole.records.program, sample.predictors.columns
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
    records, credits, averages = ledger.records, ledger.credits * ledger.counted, {}
    for year in range(1, records.program.years + 1):
        own = credits * (ledger.course_year == year)
        if np.count_nonzero(total := records.per_student(own)) > len(records) / 2:
            averages[year] = records.per_student(own.astype(np.int64) * ledger.points) / np.where(
                total, total * UNIT, np.nan
            )
    table = pd.DataFrame(averages).dropna()
    groups = min(MOST_PROGRESSIONS, len(table.drop_duplicates()) // (4 * SMALLEST_GROUP))
    if len(averages) < 2 or groups < 2:
        return
    grouped = table.groupby(KMeans(groups, n_init=4, random_state=seed).fit_predict(table))
    means, sizes = grouped.mean(), grouped.size()
    order = (-ledger.policy.sign * means.mean(axis=1))[sizes >= SMALLEST_GROUP].sort_values().index
    names = [f"Group {place}: {sizes[group]:,} students" for place, group in enumerate(order, 1)]
    yield ResultTable(
        "Indicators",
        "Typical progressions",
        "Graduates grouped by their average in each year's courses (k-means), strongest group first.",
        {"Year": "count"} | dict.fromkeys(names, "number"),
        plain_rows((year, *means.loc[order, year]) for year in averages),
        chart="lines",
    )
