"""Result sheets that print the credits earned, and so 0 beside a fail. The fail weighs what the course does."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core.arrays import Bools
from core.errors import GradepathError
from core.intake import cells
from core.intake.choices import Question, some
from core.intake.labels import component
from core.records.curriculum import with_course_edits
from core.records.policy import Meaning
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts
from core.records.units import from_units, to_units
from core.words import count


def with_stated_credits(program: Program, answers: Mapping[str, str]) -> Program:
    """`answers` are credits by course code, as the admin typed them."""
    spelling = {cells.course_key(course.code): course.code for course in program.courses}
    edits = {}
    for code, text in answers.items():
        try:
            credits = from_units(cells.units(text or "?"))
        except ValueError as problem:
            raise GradepathError(f"The credits of {code}, “{text}”, {problem}.") from None
        if known := spelling.get(cells.course_key(code)):
            edits[known] = {"credits": credits}
    return with_course_edits(program, edits) if edits else program


def with_credits_of_fails(program: Program, new: Attempts, stored: Attempts) -> tuple[Attempts, list[str]]:
    if program.policy.passed_only or not (new.credits == 0).any():
        return new, []
    _passed, failed = _results(program, new)
    rows = np.flatnonzero(failed & (new.credits == 0))
    # Where most fails carry credits, the file prints those attempted, and means its zeros.
    if len(rows) <= np.count_nonzero(failed & (new.credits > 0)):
        return new, []

    usual = _credits_of_passes(program, stored.followed_by(new))
    credits = new.credits.copy()
    unknown = set()
    for row in rows.tolist():
        course = program.courses[new.course[row]]
        if seen := usual.get((int(new.course[row]), component(new.section[row]))):
            credits[row] = max(seen, key=lambda amount: (seen[amount], amount))
        elif "credits" in course.given:
            credits[row] = to_units(course.credits)
        else:
            unknown.add(course.code)
    if unknown:
        raise Question(
            "credits",
            f"Fails are printed with 0 credits, and nobody has passed {some(sorted(unknown))}. "
            "How many credits does each carry?",
            sorted(unknown),
        )
    notes = []
    if mended := int(np.count_nonzero(credits != new.credits)):
        notes.append(f"Weighed by the course's credits: {count(mended, 'fail')} printed with 0.")
    return replace(new, credits=credits), notes


def _results(program: Program, attempts: Attempts) -> tuple[Bools, Bools]:
    """Which attempts at courses were passed, and which failed."""
    policy = program.policy
    meaning, points = program.mark_table[:, attempts.mark]
    graded = (meaning == Meaning.GRADED) & (attempts.course != program.term_result_course)
    enough = policy.merit(points) >= policy.merit(to_units(policy.passing))
    return (graded & enough) | (meaning == Meaning.CREDIT), graded & ~enough


def _credits_of_passes(program: Program, attempts: Attempts) -> dict[tuple[int, str], Counter[int]]:
    """By course and component, how often a pass carries each number of credits."""
    passed, _failed = _results(program, attempts)
    passes = attempts.take(passed & (attempts.credits != NOT_GIVEN))
    each = Counter(zip(passes.course.tolist(), passes.section.tolist(), passes.credits.tolist(), strict=True))
    usual: dict[tuple[int, str], Counter[int]] = defaultdict(Counter)
    for (course, section, credits), times in each.items():
        usual[course, component(section)][credits] += times
    return usual
