"""The outcomes of one program or of the university. The page and every file are drawn from this alone."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.outcomes import courses
from core.outcomes.advising import Advising
from core.outcomes.cohorts import Entrants, Fared
from core.outcomes.courses import CourseResults
from core.outcomes.digest import Digest
from core.records.program import Basis, Program
from core.words import count

UNIVERSITY = "Whole university"


@dataclass(frozen=True)
class Outcomes:
    name: str
    is_everyone: bool  # The university, or its only program.
    latest_term: str  # Or "", with no terms.
    total: Fared | None  # None where no cohort is large enough to show.
    cohorts: list[Fared]
    programs: list[Fared]  # Empty for one program.
    groups: list[Fared]
    courses: list[CourseResults]
    length: str  # What "on time" means here, as a sentence.
    length_presumed: bool
    leaves_some_out: bool
    advising: Advising | None = None  # It changes with every contact, and so is added last.


def outcomes_of(
    digests: Mapping[int, Digest], programs: Mapping[int, Program], number: int | None
) -> Outcomes:
    """Both are by program number, and cover the university. With no `number`, so do the outcomes."""
    entrants = Entrants({each: digest.paths for each, digest in digests.items()}, programs)
    covered = list(programs.values()) if number is None else [programs[number]]
    is_everyone = len(covered) == len(programs)
    if number is None:
        results = courses.of_university(course for digest in digests.values() for course in digest.courses)
    else:
        results = courses.of_program(digests[number].courses)
    closed = [term for program in covered for term in program.terms if not term.open]
    return Outcomes(
        name=UNIVERSITY if number is None else programs[number].name,
        is_everyone=is_everyone,
        latest_term=max(closed, key=lambda term: term.time).name if closed else "",
        total=entrants.total("All cohorts", number),
        cohorts=entrants.by_cohort(number),
        programs=entrants.by_program() if len(covered) > 1 else [],
        groups=entrants.by_group() if is_everyone else [],
        courses=results,
        length=_length(covered, entrants.usual_years),
        length_presumed=any(program.years_basis != Basis.STATED for program in covered),
        leaves_some_out=entrants.leaves_some_out(number),
    )


def _length(programs: list[Program], usual: int | None) -> str:
    if usual is None:
        return (
            "The length of the degree is not known, so nobody can be called on time. State it in Curriculum."
        )
    years = sorted({program.known_years or usual for program in programs})
    span = count(years[0], "year") if len(years) == 1 else f"{years[0]} to {years[-1]} years, by program"
    presumed = sum(program.years_basis != Basis.STATED for program in programs)
    if not presumed:
        return f"On time is within {span}."
    where = "" if len(programs) == 1 else f" for {count(presumed, 'program')}"
    return f"On time is within {span}. That length is presumed{where}."
