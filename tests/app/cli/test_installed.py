import os
import subprocess

from harness.servers import COMMAND
from tests.build import real_file


def test_the_installed_command_turns_a_real_file_into_a_drawing_with_no_other_program(database_url, tmp_path):
    def run(*arguments):
        environment = os.environ | {"PATH": ""}
        return subprocess.run(
            [COMMAND, *arguments], cwd=tmp_path, env=environment, check=True, capture_output=True
        ).stdout

    run("import", real_file("cs-letter-grades.csv"), "--program", "CS")
    assert b"or better" in run("roadmap", "--program", "CS", "--year", "1", "--format", "svg")
