"""The records that a benchmark works on: simulated, or a file read by the real command."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Options
from core.records.records import Records
from core.simulate import simulate
from db import programs, students
from db.database import Database

GRADEPATH = str(Path(sys.executable).with_name("gradepath"))
PROGRAM = "Benchmark"


def run_command(url: str, *arguments: object) -> None:
    environment = os.environ | {"GRADEPATH_DATABASE_URL": url}
    done = subprocess.run([GRADEPATH, *map(str, arguments)], env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)


def cohort(options: Options, size: int) -> Records:
    """The file's records if one was given, else this many simulated students."""
    if options.file is None:
        return simulate(PROGRAM, size, options.seed)
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/benchmark.db"
        run_command(url, "import", options.file, "--program", PROGRAM, *options.import_options)
        with Database(url).read() as connection:
            # The options may give the program another name.
            (name,) = programs.names(connection)
            return students.load(connection, programs.get(connection, name).program)
