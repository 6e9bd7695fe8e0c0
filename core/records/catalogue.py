"""Reading what a catalogue says of a course: whom it holds for, what comes before it, and when it is given."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import zip_longest

from core.records.program import Course, Program
from core.records.term_numbers import seasons_of
from core.records.terms import UNDATED, term_time
from core.words import listed

SCOPE_FIELDS = ("track", "from_cohort", "to_cohort")
_ANY_YEAR = 2000
_SAME_SEASON = 0.2  # In years. A university's “Winter” may be another's “Spring”, but never its “Fall”.
_LATEST_CODE = 0.04  # The terms of codes such as 2024.1 to 2024.4 lie this early in the year, in no season.
_ACADEMIC_NEW_YEAR = 0.6


@dataclass(frozen=True)
class Scope:
    """Whom one row of a catalogue holds for. A blank is everyone."""

    track: str = ""
    from_cohort: str = ""
    to_cohort: str = ""


def items(text: str | None) -> list[str]:
    """Those of a list such as "MAT101; MAT102"."""
    return [item.strip() for item in re.split("[;,]", text or "") if item.strip()]


def scopes(track: str | None, from_cohort: str | None, to_cohort: str | None) -> list[Scope]:
    """Each field is one value for all, or a list with one value for each scope."""
    columns = [[part.strip() for part in (text or "").split(";")] for text in (track, from_cohort, to_cohort)]
    longest = max(map(len, columns))
    columns = [column * longest if len(column) == 1 else column for column in columns]
    return [Scope(*values) for values in zip_longest(*columns, fillvalue="")]


def scopes_of(course: Course) -> list[Scope]:
    return scopes(course.track, course.from_cohort, course.to_cohort)


def as_fields(found: Iterable[Scope]) -> dict[str, str | None]:
    """The fields of a course that holds in each of these scopes."""
    distinct = sorted(set(found), key=lambda scope: (scope.track, scope.from_cohort, scope.to_cohort))
    if Scope() in distinct:
        return dict.fromkeys(SCOPE_FIELDS)
    fields = {}
    for name in SCOPE_FIELDS:
        values = [getattr(scope, name) for scope in distinct]
        fields[name] = (values[0] or None) if len(set(values)) == 1 else "; ".join(values).strip()
    return fields


def cohort_time(cohort: str) -> float | None:
    """A term or a year, or else the number of an intake, as in “K12”."""
    number = re.search(r"[0-9]{1,4}", cohort)
    return term_time(cohort) or (term_time(number[0]) if number else None)


def holds_for(scope: Scope, track: str, cohort: str, entered: float) -> bool:
    """`entered` is the time of the student's first term, or NaN. With no sign of a cohort, they are the newest."""
    if scope.track and scope.track.casefold() != track.casefold():
        return False
    first = cohort_time(scope.from_cohort)
    last = cohort_time(scope.to_cohort)
    if first is not None and _entry(cohort, entered, like=first) < first:
        return False
    if last is None:
        return True
    entry = _entry(cohort, entered, like=last)
    is_whole_year = last >= UNDATED and last % 1 == 0
    return entry < last + 1 if is_whole_year else entry <= last


def _entry(cohort: str, entered: float, like: float) -> float:
    """On the same clock as `like`: in calendar years, or in numbered intakes."""
    for time in (cohort_time(cohort), entered):
        if time is not None and not math.isnan(time) and (time < UNDATED) == (like < UNDATED):
            return time
    return math.inf


def offered_in(program: Program, course: Course) -> tuple[int, ...]:
    """Positions in `seasons_of`. Empty where nothing is stated, or none of it is a regular term."""
    found = {_season(seasons_of(program), word) for word in items(course.offered)}
    return tuple(sorted(season for season in found if season is not None))


def _season(seasons: tuple[float, ...], word: str) -> int | None:
    time = _time_of_season(word)
    if time is None or not seasons:
        return None
    gaps = [abs(season - time % 1) for season in seasons]
    nearest = gaps.index(min(gaps))
    if not word.isdigit():
        return nearest if gaps[nearest] < _SAME_SEASON and max(seasons) > _LATEST_CODE else None
    if math.isclose(seasons[nearest], time % 1, abs_tol=1e-6):
        return nearest
    if max(seasons) <= _LATEST_CODE:
        return None
    # Where terms are named, term 1 is the first of the academic year.
    opening = _ACADEMIC_NEW_YEAR if 0 not in seasons else 0
    in_order = sorted(range(len(seasons)), key=lambda position: (seasons[position] - opening) % 1)
    return dict(enumerate(in_order, 1)).get(int(word))


def _time_of_season(word: str) -> float | None:
    return term_time(f"{_ANY_YEAR}.{word}" if word.isdigit() else f"{word} {_ANY_YEAR}")


def prerequisites_of(program: Program, course: int) -> list[int]:
    """Under their present codes. A code that is no course of the program is passed over."""
    codes = items(program.courses[course].prerequisites)
    known = (program.course_index[code] for code in codes if code in program.course_index)
    return [int(program.present_course[position]) for position in known]


def unknown_prerequisites(program: Program) -> list[str]:
    named = {code for course in program.courses for code in items(course.prerequisites)}
    return sorted(named - program.course_index.keys())


def course_problem(course: Course) -> str | None:
    for scope in scopes_of(course):
        for cohort in (scope.from_cohort, scope.to_cohort):
            if cohort and cohort_time(cohort) is None:
                return f"its cohort, “{cohort}”, is not a year, a term or the number of an intake"
    for word in items(course.offered):
        if _time_of_season(word) is None:
            return (
                f"it cannot be offered in “{word}”. Name seasons such as Fall; Spring, or terms such as 1; 2"
            )
    if course.choose is not None and course.choose < 1:
        return "at least one course of its group must be chosen"
    if course.choose is not None and not course.choice:
        return "it says how many to choose, but names no group to choose from"
    return None


def circle_problem(program: Program) -> str | None:
    before = {course: prerequisites_of(program, course) for course in range(len(program.courses))}
    try:
        TopologicalSorter(before).prepare()
    except CycleError as error:
        codes = sorted({program.courses[course].code for course in error.args[1]})
        return f"The prerequisites of {listed(codes)} lead in a circle, so nobody could begin."
    return None
