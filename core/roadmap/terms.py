"""Term GPAs as forks, for records with no courses and for tracks with too few past students."""

import re

import numpy as np

from core.arrays import Floats, run_starts
from core.records.ledger import Ledger
from core.records.program import Program
from core.records.records import NOT_GIVEN
from core.records.timeline import study_years, term_seasons

_KEY = re.compile(r"term_gpa_([0-9]+)")


def term_keys(program: Program, year: int) -> list[str]:
    """What stands in place of a course code for each regular term of a year. Terms count from entry."""
    per_year = max(len(program.seasons), 1)
    return [f"term_gpa_{(year - 1) * per_year + place}" for place in range(1, per_year + 1)]


def term_name(on: str, program: Program) -> str | None:
    """Such as "term 1 of year 2", or "year 2" with one result a year. None for anything but a term's key."""
    key = _KEY.fullmatch(on)
    if key is None:
        return None
    if len(program.seasons) <= 1:
        return f"year {key[1]}"
    # Counted from entry, the number would be wrong for everyone who sat a summer out.
    years_before, terms_before = divmod(int(key[1]) - 1, len(program.seasons))
    term = f"term {terms_before + 1}"
    return f"{term} of year {years_before + 1}" if years_before else term


def term_merits(ledger: Ledger, year: int) -> Floats:
    """Students by `term_keys`: the merit of each term's GPA, or NaN until all its grades are in."""
    records = ledger.records
    attempts = records.attempts
    regular_terms = np.flatnonzero(np.isin(term_seasons(records.program), records.program.seasons))
    rows = np.flatnonzero(np.isin(attempts.term, regular_terms) & (study_years(ledger) == year))

    # Attempts are in order of time, so a term's place is the number of the student's terms before it.
    new_student = run_starts(attempts.student[rows])
    terms_so_far = np.cumsum(new_student | run_starts(attempts.term[rows]))
    places = np.full(len(attempts), NOT_GIVEN)
    places[rows] = terms_so_far - np.maximum.accumulate(np.where(new_student, terms_so_far, 0))

    columns = []
    for place in range(len(term_keys(records.program, year))):
        gpas = ledger.gpas_over(ledger.counted_in_term & (places == place))
        unfinished = records.per_student(ledger.in_progress & (places == place)) > 0
        columns.append(np.where(unfinished, np.nan, ledger.policy.merit(gpas)))
    return np.column_stack(columns)
