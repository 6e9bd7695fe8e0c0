"""What a file's flags say of each attempt: whether it is in the GPA, and whether it earns credit."""

import numpy as np

from core.arrays import Bools, Ints
from core.intake import cells
from core.intake.choices import Question
from core.intake.headers import header_key
from core.intake.people import meanings
from core.intake.table import TextColumn, TextTable
from core.records.policy import Meaning
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts, RepeatFlag
from core.records.units import to_units

BLANK = "blank"  # Stands for an empty cell among the admin's words.

_YES = ("yes", "y", "true", "t", "1")
_NO = ("no", "n", "false", "f", "0")
# Parts of a header, which say what a yes means.
_OF_EXCLUSION = ("exclu", "forgiv", "replaced")
_OF_COUNTING = ("gpa", "count", "includ")
_OF_REPEATING = ("repeat", "retake", "resit")
_BANNER = "repeatcourseind"
_OURS = {"creditonly": int(RepeatFlag.CREDIT_ONLY), "nocredit": int(RepeatFlag.NO_CREDIT)}


def read_flags(program: Program, table: TextTable, attempts: Attempts, words: dict[str, str]) -> Ints:
    """NOT_GIVEN says that the file has no such column, so that a stored flag stays."""
    counted = table.columns.get("counted")
    earns = table.columns.get("earns_credit")
    if not counted and not earns:
        return np.full(len(table), NOT_GIVEN, dtype=np.int8)
    meaning, points = program.mark_table[:, attempts.mark]
    graded = meaning == Meaning.GRADED
    flags: Ints = np.full(len(table), RepeatFlag.NONE, dtype=np.int8)
    if counted:
        said = meanings(counted, "counted", _vocabulary(counted, words), words)
        flags = counted.per_row((RepeatFlag.NONE if flag is None else flag for flag in said), np.int8)
        # A pass that is “not in the GPA” still earns its credit. Only an exclusion takes that away.
        flags[counted.where(lambda text: header_key(text) in _NO) & ~graded] = RepeatFlag.NONE
        if _BANNER in header_key(counted.header) and BLANK not in map(header_key, words):
            # Banner leaves blank what no repeat rule has touched, and counts it like any other grade.
            flags[~counted.filled & _repeated(program, attempts, among=graded)] = RepeatFlag.COUNTS
    if earns:
        policy = program.policy
        enough = policy.merit(points) >= policy.merit(to_units(policy.passing))
        passed = (graded & enough) | (meaning == Meaning.CREDIT)
        flags = _with_credit(flags, earns, passed=passed, again=_repeated(program, attempts, among=passed))
    return flags


def _vocabulary(column: TextColumn, words: dict[str, str]) -> dict[str, int]:
    """Yes and no mean what the header asks. “Repeat: N” is a first attempt, and leaves counting to the policy."""
    header = header_key(column.header)
    known = cells.FLAGS | _OURS
    if any(part in header for part in _OF_EXCLUSION):
        return (
            known | dict.fromkeys(_YES, int(RepeatFlag.EXCLUDED)) | dict.fromkeys(_NO, int(RepeatFlag.NONE))
        )
    if _BANNER in header:
        return known | dict.fromkeys(_NO, int(RepeatFlag.NONE))  # Queries often print its blank as N.
    if any(part in header for part in _OF_COUNTING):
        return known
    if any(part in header for part in _OF_REPEATING):
        return known | dict.fromkeys((*_YES, *_NO), int(RepeatFlag.NONE))
    answered = set(map(header_key, words))
    unanswered = [text for text in column.texts if header_key(text) in {*_YES, *_NO} - answered]
    if unanswered:
        raise Question(
            "counted", f"“{column.header}” holds yes and no. Which attempts count in the GPA?", unanswered
        )
    return known


def _repeated(program: Program, attempts: Attempts, among: Bools) -> Bools:
    """Those of these attempts whose student has another of them at the course.

    A flag is stored only on these. On a lone attempt it would outlive a retake that comes in a later file.
    """
    keys = program.course_keys(attempts.student, program.present_course[attempts.course])
    distinct, counts = np.unique(keys[among], return_counts=True)
    return among & np.isin(keys, distinct[counts > 1])


def _with_credit(flags: Ints, column: TextColumn, *, passed: Bools, again: Bools) -> Ints:
    answers = column.parsed(cells.yes_or_no)
    earns = passed & np.array([answer is True for answer in answers])[column.codes]
    earns_nothing = passed & np.array([answer is False for answer in answers])[column.codes]
    excluded = flags == RepeatFlag.EXCLUDED
    in_gpa = np.isin(flags, (RepeatFlag.IN_GPA, RepeatFlag.COUNTS))
    # The first that applies is the flag.
    cases = {
        RepeatFlag.CREDIT_ONLY: earns & excluded,
        RepeatFlag.COUNTS: earns & again & (flags != RepeatFlag.GPA_ONLY),
        RepeatFlag.GPA_ONLY: earns_nothing & in_gpa,
        RepeatFlag.NO_CREDIT: earns_nothing & (flags == RepeatFlag.NONE),
    }
    return np.select(list(cases.values()), list(map(int, cases)), flags).astype(np.int8)
