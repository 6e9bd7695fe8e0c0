"""The result of a backtest. It holds counts and means, and no student.

It is stored, so a new field needs a default. A part is None where it is too early to tell.
"""

from dataclasses import dataclass
from typing import Literal

# Who did better, Gradepath or the baseline, by more than chance would give.
Winner = Literal["gradepath", "baseline", "neither"]


@dataclass(frozen=True)
class LeavingScore:
    students: int  # Who were attending, and of whom the later records can tell.
    left: int
    auc: float | None  # None with no chances then, and where nobody left or everybody.
    auc_by_gpa: float | None
    queued: int
    queued_left: int
    by_gpa_left: int  # In a list as long, of the weakest GPAs.
    winner: Winner


@dataclass(frozen=True)
class ForecastScore:
    students: int  # Who have graduated since.
    miss: float  # The mean absolute one.
    baseline_miss: float
    rmse: float
    in_range: int
    winner: Winner


@dataclass(frozen=True)
class LineScore:
    students: int  # Who have graduated since.
    met: int
    reached: int
    right: int  # Those who met it and reached the target, or did neither.
    baseline_right: int
    winner: Winner


@dataclass(frozen=True)
class CourseScore:
    students: int  # Who came back the next term.
    named: int
    taken: int
    baseline_taken: int
    winner: Winner


@dataclass(frozen=True)
class Advised:
    """How many students would have had each kind of advice."""

    enrolled: int
    leaving: int
    forecast: int
    line: int
    courses: int


@dataclass(frozen=True)
class TrackRecord:
    term: str
    program: str | None
    advised: Advised
    leaving: LeavingScore | None
    forecast: ForecastScore | None
    line: LineScore | None
    courses: CourseScore | None
