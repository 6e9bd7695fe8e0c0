"""Reads a large upload in a process of its own, so that it stalls no click and gives its memory back.

The bytes go through a pipe, and so reach neither the disk nor the database.
"""

import pickle
import subprocess
import sys

from core.errors import GradepathError
from core.intake.choices import Question, Topic
from core.intake.reading import read_table
from core.intake.table import TextTable

LARGE = 2 * 10**6  # A smaller file is read sooner than a process starts.


def read_upload(data: bytes, sheet: str | None, code_page: str) -> TextTable:
    if len(data) < LARGE:
        return read_table(data, sheet, code_page)
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        try:
            with process.stdin:
                pickle.dump((data, sheet, code_page), process.stdin)
            answer: TextTable | GradepathError | tuple[Topic, str, tuple[str, ...]] = pickle.load(
                process.stdout
            )
        except (OSError, EOFError, pickle.UnpicklingError):
            raise GradepathError(
                "The file could not be read, perhaps for lack of memory. Split it, and import the parts."
            ) from None
    if isinstance(answer, TextTable):
        return answer
    raise Question(*answer) if isinstance(answer, tuple) else answer


def _answer() -> object:
    try:
        return read_table(*pickle.load(sys.stdin.buffer))
    except Question as question:
        return question.topic, str(question), question.about
    except GradepathError as refusal:
        return refusal


if __name__ == "__main__":
    pickle.dump(_answer(), sys.stdout.buffer)
