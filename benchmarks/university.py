"""Simulated universities of a given shape, stored and trained the way an admin's would be."""

from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.cohort import PROGRAM, cohort, run_command
from benchmarks.measure import Options
from core.records.inference import settle
from core.records.program import Course
from core.records.records import Records
from core.simulate import simulate
from db.database import Database
from db.records import add

# With current students part of the way through, 52 courses come to 40 grades a student.
COURSES = tuple(
    Course(
        f"C{1 + n // 13}{n % 13:02}",
        f"Course {n}",
        1 + n // 13,
        Decimal(3),
        True,
        frozenset({"year", "credits"}),
    )
    for n in range(52)
)
STUDENTS_PER_ADVISOR = 800  # About 300 of them are enrolled.


def large_program(size: int, seed: int, name: str = PROGRAM, prefix: str = "S") -> Records:
    return simulate(name, size, seed, COURSES, advisors=max(size // STUDENTS_PER_ADVISOR, 1), prefix=prefix)


def with_electives(records: Records, courses: int, seed: int) -> Records:
    """Every fourth course becomes a free choice among so many, which each student keeps on a retake."""
    program, attempts = records.program, records.attempts
    slots = np.arange(0, len(program.courses), 4)
    choices = (courses - len(program.courses)) // len(slots)
    electives = [Course(f"E{s}-{c}", year=program.courses[s].year) for s in slots for c in range(choices)]
    chosen = np.random.default_rng(seed).integers(choices, size=len(records))[attempts.student]
    elective = len(program.courses) + attempts.course // 4 * choices + chosen
    course = np.where(attempts.course % 4, attempts.course, elective).astype(np.int32)
    program = replace(program, courses=(*program.courses, *electives))
    return settle(Records(program, records.students, replace(attempts, course=course)))


def store(url: str, *each: Records) -> None:
    with closing(Database(url)) as db, db.write() as connection:
        for records in each:
            add(connection, records, "admin")


@cache
def _folder() -> TemporaryDirectory:
    return TemporaryDirectory()


def scratch(name: str) -> Path:
    """A file that is gone when the run ends."""
    return Path(_folder().name) / name


@cache
def trained_university(options: Options, url: str) -> tuple[str, Records]:
    """The file's records or 100,000 simulated students, shared by the benchmarks of one run.

    An empty `url` stands for a SQLite file.
    """
    url = url or f"sqlite:///{scratch('university.db')}"
    records = cohort(options, 0) if options.file else large_program(100_000, options.seed)
    store(url, records)
    run_command(url, "train")
    return url, records
