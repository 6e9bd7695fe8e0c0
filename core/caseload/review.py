"""A program's standings, ready to be listed."""

from collections.abc import Mapping

import numpy as np

from core.caseload.flags import Review
from core.caseload.standing import Standing
from core.leaving.model import Leaving
from core.records.graduates import final_gpas
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.units import to_units
from core.words import count


def standings(
    everyone: Ledger, review: Review, changes: Mapping[str, int], leaving: Mapping[str, Leaving]
) -> list[Standing]:
    """`review` holds the enrolled among `everyone`, in the same order. `changes` counts new grades by ID."""
    program = everyone.records.program
    people = everyone.records.students
    enrolled = people.status == Status.ENROLLED
    gpas = np.where(people.status == Status.GRADUATED, final_gpas(everyone), everyone.gpas)
    worst = float(program.policy.worst)
    best = float(program.policy.best)
    weakness = np.nan_to_num((best - gpas) / (best - worst)).tolist()
    printed = program.print_gpas(gpas)
    is_stated = (people.status_given | (people.status == Status.MOVED)).tolist()
    degree = to_units(program.known_credits) if program.known_credits else np.inf
    room = (1 - everyone.earned_credits / degree).clip(0, 1).tolist()
    flags = review.flags()
    forecast_note = review.forecasts.source.note if review.forecasts else ""
    years = review.years.tolist()
    place = (enrolled.cumsum() - 1).tolist()
    columns = (people.id, people.name, people.cohort, people.status, enrolled)
    return [
        Standing(
            program=program.name,
            student_id=student_id,
            name=name,
            cohort=cohort,
            status=status,
            year=years[place[i]] if current else 0,
            gpa=printed[i],
            weakness=weakness[i],
            forecast=review.range_text(place[i]) if current else "",
            news=count(changes[student_id], "new grade") if changes.get(student_id) else "",
            flags=flags[place[i]] if current else (),
            status_stated=is_stated[i],
            evidence=review.evidence[place[i]] if current else "",
            room=room[i],
            leaving=leaving.get(student_id),
            forecast_note=forecast_note if current else "",
        )
        for i, (student_id, name, cohort, status, current) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        )
    ]
