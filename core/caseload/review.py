"""A program's standings, ready to be listed."""

from collections.abc import Mapping

import numpy as np

from core.caseload.flags import Review
from core.caseload.standing import Standing
from core.records.graduates import final_gpas
from core.records.ledger import Ledger
from core.records.records import Status
from core.words import count


def standings(everyone: Ledger, review: Review, changes: Mapping[str, int]) -> list[Standing]:
    """`review` holds the enrolled among `everyone`, in the same order. `changes` counts new grades by ID."""
    people, policy = everyone.records.students, everyone.policy
    enrolled = people.status == Status.ENROLLED
    gpas = np.where(people.status == Status.GRADUATED, final_gpas(everyone), everyone.gpas)
    worst = float(policy.worst)
    best = float(policy.best)
    weakness = np.nan_to_num((best - gpas) / (best - worst)).tolist()
    printed = everyone.records.program.print_gpas(gpas)
    flags, years, place = review.flags(), review.years.tolist(), (enrolled.cumsum() - 1).tolist()
    columns = (people.id, people.name, people.cohort, people.status, enrolled)
    return [
        Standing(
            everyone.records.program.name,
            student_id,
            name,
            cohort,
            status,
            years[place[i]] if current else 0,
            printed[i],
            weakness[i],
            review.range_text(place[i]) if current else "",
            count(changes[student_id], "new grade") if changes.get(student_id) else "",
            flags[place[i]] if current else (),
        )
        for i, (student_id, name, cohort, status, current) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        )
    ]
