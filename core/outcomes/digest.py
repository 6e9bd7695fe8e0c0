"""What is kept of each program's records, so that outcomes never have to read the attempts again."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.outcomes.courses import CourseResults, course_results
from core.outcomes.first_grades import FirstGrades, first_grades
from core.outcomes.paths import EarlierStay, Paths, paths_of
from core.records.ledger import Ledger

MODEL = "outcomes"


@dataclass(frozen=True)
class Digest:
    paths: Paths
    courses: tuple[CourseResults, ...]
    first_grades: dict[str, FirstGrades]


def digest_of(ledger: Ledger, program_no: int, earlier: Mapping[str, list[EarlierStay]]) -> Digest:
    return Digest(paths_of(ledger, program_no, earlier), course_results(ledger), first_grades(ledger))
