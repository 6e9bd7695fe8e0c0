"""The stored grades that a file lacks, within the terms that it covers. A snapshot removes them."""

from collections.abc import Callable

import numpy as np

from core.arrays import Bools, Ints
from core.intake.choices import Question
from core.records.program import Program
from core.records.records import Attempts, Records
from core.words import count

# A dropped course or an expunged grade is rare. More than both of these suggests a file that was cut short.
FEW_REMOVALS = 5
SMALL_SHARE = 0.1


def covered_by(program: Program, new: Attempts, for_everyone: Bools) -> Callable[[Records], Bools]:
    """Gives a test of which stored attempts a file with these would have held.

    `for_everyone` marks the new attempts whose rows are this program's, and so speak for all its students.
    Any other came here with its student, and speaks only for them. A file of courses says nothing of
    term results, nor the other way round.
    """
    width = 2 * (len(program.terms) + 1)

    def periods(attempts: Attempts) -> Ints:
        is_result: Bools = attempts.course == program.term_result_course
        return (attempts.term.astype(np.int64) + 1) * 2 + is_result

    def own_periods(attempts: Attempts) -> Ints:
        return attempts.student.astype(np.int64) * width + periods(attempts)

    def covers(stored: Records) -> Bools:
        whole_terms = np.isin(periods(stored.attempts), periods(new)[for_everyone]) & ~stored.carried
        if for_everyone.all() and not stored.carried.any():
            return whole_terms
        return whole_terms | np.isin(own_periods(stored.attempts), own_periods(new))

    return covers


def check_removals(program: str, removed: int, of: int) -> None:
    if removed > max(FEW_REMOVALS, SMALL_SHARE * of):
        raise Question(
            "removal",
            f"This snapshot would remove {removed:,} of the {count(of, 'grade')} that {program} has in its terms. "
            "Is the file complete?",
        )
