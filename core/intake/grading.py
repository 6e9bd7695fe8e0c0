"""Which policy a file is read with, and what each of its marks means under it."""

import re
from dataclasses import replace
from decimal import Decimal

import numpy as np

from core.errors import GradepathError
from core.intake import cells
from core.intake.choices import ImportChoices, Question, some
from core.intake.table import TextColumn
from core.records.policy import TERM_GPA, Meaning, Policy, clean_mark
from core.records.policy_changes import policy_changes
from core.records.presets import PRESETS
from core.records.program import Program
from core.records.records import Records
from core.records.units import UNIT, from_units
from core.words import listed

DEFAULT = PRESETS["4.0"]
_TOP_GPA = 4  # Of the default scale.
_SURELY_REACHED = 3.5  # With GPAs alone to go by, the best must pass this for the scale to end at 4.
_FOREIGN_MARKS = ("E", "O", "HD", "AB", "BC")  # Each tells of a scale on which A may not be 4.0.
_OUTSIDE_THE_GPA = ("ignored", "credit", "transfer", "in progress")
_ABOVE_THE_TOP = Decimal("1.125")  # The best mark may be given more, as an A+ is 4.3 or 4.5 on a scale of 4.
_LETTER_GRADE = re.compile("[A-D][+-]?")


def choose_policy(
    program: Program | None, choices: ImportChoices, *, marks: list[str], gpas: list[int]
) -> Policy:
    """`marks` are the file's, and `gpas` its recorded GPAs, in units."""
    established = _established_policy(program)
    if established and _keeps(established, chosen=choices.policy):
        policy = established
    elif choices.policy:
        policy = choices.policy
    else:
        explained = set(map(clean_mark, choices.marks))
        policy = _evident_scale([mark for mark in marks if mark and mark not in explained], gpas)

    for mark, meaning in choices.marks.items():
        _check_points(policy, mark, meaning)
        policy = with_mark(policy, mark, meaning)
    if choices.repeats:
        policy = replace(policy, repeats=choices.repeats)
    return policy


def policy_notes(
    stored: Program | None, policy: Policy, choices: ImportChoices, *, by_marks: bool
) -> list[str]:
    """`by_marks` says that the file has marks or GPAs to judge its scale by."""
    established = _established_policy(stored)
    if established and policy != established:
        changes = "; ".join(policy_changes(established, policy))
        return [f"The grading policy changes, also for the grades that are stored: {changes}."]
    if by_marks and not established and not choices.policy and policy.name == DEFAULT.name:
        return ["No scale was named. The file fits 4.0 (A = 4.0, A- = 3.7), so that is used."]
    return []


def decided_policy(
    program: Program | None, choices: ImportChoices, *, marks: list[str], gpas: list[int]
) -> Policy | None:
    """None where nothing speaks for any scale, as for a program that only a roster names."""
    if _established_policy(program) or choices.policy or any(marks) or gpas:
        return choose_policy(program, choices, marks=marks, gpas=gpas)
    return None


def with_marks_of(policy: Policy, travellers: Records) -> Policy:
    """A mark that only their old program knows keeps the meaning that it had there."""
    old = travellers.program
    for position in np.unique(travellers.attempts.mark).tolist():
        mark = old.marks[position]
        if meaning_in_words(policy, mark) == "unknown":
            meaning = meaning_in_words(old.policy, mark)
            if meaning != "in progress":
                meaning = meaning.split()[0]  # The points, or the kind of mark.
            policy = with_mark(policy, mark, meaning)
    return policy


def _established_policy(program: Program | None) -> Policy | None:
    """A program that began with a catalogue or a roster has the default only for want of any mark to judge by."""
    if program is None or (not program.marks and program.policy == DEFAULT):
        return None
    return program.policy


def _keeps(established: Policy, chosen: Policy | None) -> bool:
    """Naming the preset that a program began with does not undo what was adjusted since."""
    if chosen is None:
        return True
    return chosen in PRESETS.values() and chosen.name == established.name


def _evident_scale(marks: list[str], gpas: list[int]) -> Policy:
    marks = [mark for mark in marks if not cells.is_missing(mark)]
    if _fits_default(marks, gpas):
        return DEFAULT
    numbers = [cells.number(mark) for mark in marks if cells.is_number(mark)]
    others = [mark for mark in marks if not cells.is_number(mark)]
    seen = []
    if numbers:
        seen.append(f"marks from {min(numbers):f} to {max(numbers):f}")
    if others:
        seen.append(some(others))
    if gpas:
        seen.append(f"GPAs up to {from_units(max(gpas))}")
    raise Question("scale", f"Which grading scale is this? The file has {listed(seen)}.")


def _fits_default(marks: list[str], gpas: list[int]) -> bool:
    highest = max(gpas, default=0) / UNIT
    if highest > _TOP_GPA:
        return False
    if not marks:
        return not gpas or highest > _SURELY_REACHED
    if any(mark in _FOREIGN_MARKS or cells.is_number(mark) for mark in marks):
        return False
    # Where no letter has a plus or a minus, S may be the top grade, as it is in India.
    if "S" in marks and not any(mark.endswith(("+", "-")) for mark in marks):
        return False
    return any(meaning == Meaning.GRADED for meaning, _points in DEFAULT.read(tuple(marks)))


def _check_points(policy: Policy, mark: str, meaning: str) -> None:
    """Points off the scale would stretch it for everyone, and are nearly always a slip."""
    if not cells.is_number(meaning):
        return
    lowest, highest = policy.span
    is_top = clean_mark(mark) == "A+" or _points_of(policy, mark) == highest
    if not lowest <= cells.number(meaning) <= (highest * _ABOVE_THE_TOP if is_top else highest):
        raise GradepathError(
            f"“{mark}” cannot be worth {meaning}: the {policy.name} scale runs from {lowest} to {highest}."
        )


def with_mark(policy: Policy, mark: str, meaning: str) -> Policy:
    """`meaning` is ignored, credit, transfer, in progress, a number of points, or another grade that it counts as."""
    clean = clean_mark(mark)
    meaning = meaning.strip().lower().replace("in-progress", "in progress")
    points = _points_of(policy, meaning)
    if not clean or (points is None and meaning not in _OUTSIDE_THE_GPA):
        raise GradepathError(
            f"“{mark}” cannot mean “{meaning}”. Give ignored, credit, transfer, in-progress, its points or a grade."
        )

    def listing(marks: tuple[str, ...], meant: str) -> tuple[str, ...]:
        others = tuple(other for other in marks if clean_mark(other) != clean)
        return (*others, clean) if meaning == meant else others

    grades = {other: worth for other, worth in policy.grades.items() if clean_mark(other) != clean}
    if points is not None and meaning not in _OUTSIDE_THE_GPA:
        grades[clean] = points
    changed = replace(
        policy,
        grades=grades,
        ignored=listing(policy.ignored, "ignored"),
        credit_only=listing(policy.credit_only, "credit"),
        transfer=listing(policy.transfer, "transfer"),
        in_progress=listing(policy.in_progress, "in progress"),
    )
    # Saying what the policy says already must not count as a change to it.
    if meaning_in_words(changed, clean) == meaning_in_words(policy, clean):
        return policy
    return changed


def _points_of(policy: Policy, text: str) -> Decimal | None:
    """Of a number, or of one of the policy's grades."""
    if cells.is_number(text):
        return cells.number(text)
    ((meaning, points),) = policy.read((clean_mark(text),))
    return from_units(points) if meaning == Meaning.GRADED else None


def meaning_in_words(policy: Policy, mark: str) -> str:
    ((meaning, points),) = policy.read((mark,))
    if meaning == Meaning.GRADED:
        return f"{from_units(points)} points"
    if mark in map(clean_mark, policy.in_progress):
        return "in progress"
    if mark in map(clean_mark, policy.transfer):
        return "transfer credit"
    return {Meaning.CREDIT: "credit only", Meaning.BLANK: "no grade"}.get(meaning, meaning.name.lower())


def read_marks(grades: TextColumn, policy: Policy, choices: ImportChoices) -> tuple[TextColumn, list[str]]:
    """The column with NA and its like made blank, and how each mark outside the GPA was read."""
    said = {mark: meaning_in_words(policy, mark) for mark in grades.texts}
    missing = {mark for mark, words in said.items() if words == "unknown" and cells.is_missing(mark)}
    said |= dict.fromkeys(missing, "no grade")
    if unknown := [mark for mark, words in said.items() if words == "unknown"]:
        raise Question(
            "marks",
            f"The {policy.name} scale has no mark {some(unknown)}; see {grades.place(unknown[0])}. "
            "Say what each means, or choose another scale.",
            unknown,
        )
    chosen = set(map(clean_mark, choices.marks))
    _ask_about_a_lone_a(said, chosen)
    by_meaning: dict[str, list[str]] = {}
    for mark, count in zip(said, grades.counts[1:].tolist(), strict=True):
        if mark.startswith(TERM_GPA):
            continue
        if mark in chosen or not said[mark].endswith(" points"):
            by_meaning.setdefault(said[mark], []).append(f"{mark} ({count:,})")
    notes = [f"{listed(marks)}: {words}." for words, marks in by_meaning.items()]
    return grades.cleaned(lambda mark: "" if mark in missing else mark), notes


def _ask_about_a_lone_a(said: dict[str, str], chosen: set[str]) -> None:
    """`said` is each mark's meaning in words, and `chosen` the marks that the admin explained."""
    letters = [mark for mark in said if _LETTER_GRADE.fullmatch(mark)]
    if letters != ["A"] or "A" in chosen or said["A"] == "ignored":
        return
    if any(map(cells.is_number, chosen)):
        raise Question("marks", "“A” is the only letter among numbers. Is it a grade, or an audit?", letters)


def check_gpas(column: TextColumn, policy: Policy) -> None:
    """Zero passes on any scale: it is what systems print before the first grade."""
    lowest, highest = policy.span

    def on_scale(text: str) -> None:
        gpa = cells.number(text or "0")
        if gpa != 0 and not lowest <= gpa <= highest:
            raise ValueError(
                f"is not a GPA on the {policy.name} scale, which runs from {lowest} to {highest}"
            )

    column.parsed(on_scale)


def check_marks(program: Program) -> None:
    """After a change of policy, every stored mark must still mean something."""
    if unknown := program.unknown_marks():
        raise Question(
            "marks",
            f"{program.name} has the marks {some(unknown)}, which the {program.policy.name} scale lacks. "
            "Say what each means, or choose another scale.",
            unknown,
        )
