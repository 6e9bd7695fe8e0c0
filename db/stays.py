"""Where students were before a change of major."""

import math
from collections import defaultdict

from sqlalchemy import Connection, select

from core.intake.levels import level_of
from core.outcomes.paths import EarlierStay
from core.records.program import Program
from core.records.records import Status
from db import programs
from db.students import students


def earlier_stays(connection: Connection, program: Program) -> dict[str, list[EarlierStay]]:
    """By ID, for this program's students. A stay at another level belongs to another record."""
    here = students.alias("here")
    query = (
        select(*students.c["id", "program", "program_no", "first_term", "last_term"])
        .join(here, here.c.id == students.c.id)
        .where(here.c.program == program.name, here.c.status != int(Status.MOVED))
        .where(students.c.status == int(Status.MOVED))
        .order_by(students.c.program_no)
    )
    rows = connection.execute(query).all()
    others = [programs.get(connection, name).program for name in {row.program for row in rows}]
    alike = {other.name for other in others if level_of(other) == level_of(program)}
    stays = defaultdict(list)
    for row in rows:
        if row.program in alike:
            stay = EarlierStay(row.program_no, row.first_term or math.nan, row.last_term or math.nan)
            stays[row.id].append(stay)
    return stays
