"""A few made-up grades under a policy, by way of the real importer, to show what the policy does."""

from collections.abc import Sequence

import numpy as np

from core.intake.choices import ImportChoices
from core.intake.merge import merge
from core.intake.rows import Rows
from core.intake.table import TextColumn, TextTable
from core.records.ledger import StudentLedger
from core.records.policy import Policy, clean_mark
from core.records.program import Program
from core.records.transcript import Transcript, transcript

ExampleRow = tuple[str, str, str, str]  # Year, course, credits, grade.


def example_lines(policy: Policy) -> list[ExampleRow]:
    """A good grade, a fail and its retake, and each kind of mark outside the GPA."""
    ladder = [grade.text for grade in Program("", policy).ladder]
    good = ladder[-2]
    fair = ladder[len(ladder) * 2 // 3]
    lines = [("1", "Writing", "3", good), ("1", "Calculus", "4", ladder[0]), ("2", "Calculus", "4", fair)]
    lines += [("2", "Statistics", "3", ladder[-1])]
    lines += [("2", "Internship", "2", mark) for mark in policy.credit_only[:1]]
    return lines + [("2", "Physics", "3", mark) for mark in policy.ignored[:1]]


def try_policy(policy: Policy, lines: Sequence[ExampleRow]) -> Transcript:
    rows = np.arange(1, len(lines) + 1)
    years, courses, credits, grades = zip(*lines, strict=True)
    texts = {
        "student_id": ["Example"] * len(lines),
        "term": [f"Year {year}" for year in years],
        "year": years,
        "course": courses,
        "credits": credits,
        "grade": list(map(clean_mark, grades)),
    }
    table = TextTable(
        {name: TextColumn.of(name, cells, rows - 1, rows) for name, cells in texts.items()}, rows
    )
    retakes = dict.fromkeys(courses, False)
    choices = ImportChoices(policy=policy, same_term="resit", repeatable=retakes)
    merged = merge(None, Rows("Example", table, table), choices)
    return transcript(StudentLedger(merged.after))
