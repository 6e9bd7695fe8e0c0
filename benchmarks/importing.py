"""`gradepath import` as a whole process, beside a pandas script that checks nothing, and as files grow."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np
import pandas as pd

from benchmarks.cohort import GRADEPATH, PROGRAM
from benchmarks.measure import Options, Row
from benchmarks.university import scratch
from core.records.units import UNIT
from core.simulate import LATEST_FALL, simulate
from harness import postgres

ROWS_PER_STUDENT = 27.3
PEER = """
import sys, pandas, sqlalchemy
engine = sqlalchemy.create_engine(sys.argv[2].replace("postgresql:", "postgresql+psycopg:"))
pandas.read_csv(sys.argv[1], sep=sys.argv[3]).to_sql("grades", engine, index=False, if_exists="replace")
"""
# A child's peak memory starts at its parent's, so the command is measured from a small process in between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def grades(rows: int, seed: int) -> pd.DataFrame:
    records = simulate(PROGRAM, int(rows / ROWS_PER_STUDENT), seed)
    program, attempts = records.program, records.attempts
    columns = {
        "student_id": (records.students.id, attempts.student),
        "course": ([course.code for course in program.courses], attempts.course),
        "grade": (program.marks, attempts.mark),
        "credits": (program.course_credits // UNIT, attempts.course),
        "term": ([term.name for term in program.terms], attempts.term),
        "cohort": (records.students.cohort, attempts.student),
    }
    return pd.DataFrame(
        {name: np.array(values, dtype=object)[codes] for name, (values, codes) in columns.items()}
    )


def timed(command: list[object], url: str) -> tuple[float, str]:
    environment = os.environ | {"GRADEPATH_DATABASE_URL": url}
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, done.stdout


def importing(file: Path, *options: str) -> list[object]:
    return [GRADEPATH, "import", file, "--program", PROGRAM, *options]


def empty_sqlite() -> str:
    return f"sqlite:///{scratch(f'{uuid4()}.db')}"


def against_pandas(
    work: str,
    file: Path,
    options: tuple[str, ...] = (),
    repeats: int = 3,
    empty_database: Callable[[], str] = empty_sqlite,
) -> Row:
    with file.open("rb") as text:
        separator = max(",;\t", key=text.read(1000).decode(errors="ignore").count)
    ours, theirs = [], []
    for _ in range(repeats):
        ours.append(timed(importing(file, *options), empty_database())[0])
        url = empty_database()
        theirs.append(timed([sys.executable, "-c", PEER, file, url, separator], url)[0])
    return Row(work, float(np.median(ours)), "pandas read_csv + to_sql", float(np.median(theirs)), 2.5)


def at_size(rows: int, seed: int, folder: Path) -> tuple[dict[str, float], float]:
    """The seconds of each step of a term's routine, and the import's peak memory in GB."""
    table, whole, earlier = grades(rows, seed), folder / "whole.csv", folder / "earlier.csv"
    table.to_csv(whole, index=False)
    table[table.term != f"Fall {LATEST_FALL}"].to_csv(earlier, index=False)
    first, second = empty_sqlite(), empty_sqlite()
    seconds, peak = timed([sys.executable, "-c", PEAK, *importing(whole)], first)
    timed(importing(earlier), second)
    steps = {
        "Import": seconds,
        "Preview of a file that adds a term": timed(importing(whole, "--dry-run"), second)[0],
        "Import of a file that adds a term": timed(importing(whole), second)[0],
        "Undo of it": timed([GRADEPATH, "undo"], second)[0],
        "Export": timed([GRADEPATH, "export", "--program", PROGRAM, "--out", folder / "export.csv"], first)[
            0
        ],
    }
    return steps, int(peak) / 10**9


def run(options: Options) -> Iterator[Row]:
    if options.file is not None:
        yield against_pandas(
            f"Import {options.file.name}, whole process", options.file, options.import_options
        )
        return
    with tempfile.TemporaryDirectory() as name:
        folder, table = Path(name), grades(1_000_000, options.seed)
        student = pd.factorize(table.student_id)[0]
        shapes = {
            "": table,
            " in 100 programs": table.assign(program=[f"Program {n}" for n in student % 100]),
            " of 2,000 courses": table.assign(course=table.course + (student % 57).astype(str)),
        }
        for shape, rows in shapes.items():
            rows.to_csv(folder / "grades.csv", index=False)
            yield against_pandas(
                f"Import 1M rows{shape}, whole process", folder / "grades.csv", repeats=1 if shape else 3
            )
        table.to_csv(folder / "grades.csv", index=False)
        with postgres.server() as url:
            yield against_pandas(
                "Import 1M rows into PostgreSQL, whole process",
                folder / "grades.csv",
                repeats=1,
                empty_database=partial(postgres.empty_database, url),
            )
        (small, _), (large, peak) = (at_size(rows, options.seed, folder) for rows in (400_000, 4_000_000))
        for step, seconds in large.items():
            note = f"peak memory {peak:.2f} GB, of 2 allowed" if step == "Import" else ""
            yield Row(f"{step}, 4M rows", seconds, "the same at 400,000 rows", small[step], 1 / 12, note)
