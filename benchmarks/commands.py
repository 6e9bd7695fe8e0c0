"""One student from the shell, on the large database, against the time that the libraries take to load."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.cohort import PROGRAM, run_command
from benchmarks.measure import Options, Row, seconds
from benchmarks.university import trained_university
from core.records.records import Status


def run(options: Options) -> Iterator[Row]:
    url, records = trained_university(options, "")
    enrolled = records.students.id[records.students.status == Status.ENROLLED]
    student, target = enrolled[len(enrolled) // 2], list(records.program.policy.degree_classes.values())[1]
    peer = seconds(partial(subprocess.run, [sys.executable, "-c", "import pandas, sqlalchemy"], check=True))
    for command, *more in (("transcript",), ("plan", "--program", PROGRAM, "--target", target)):
        ours = seconds(partial(run_command, url, command, "--student", student, "--json", *more))
        yield Row(
            f"`gradepath {command}` for one student", ours, "importing pandas and SQLAlchemy", peer, 1 / 2
        )
