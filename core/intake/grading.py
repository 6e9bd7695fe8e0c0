"""Which policy a file is read with, and what each of its marks means under it."""

import re
from dataclasses import replace
from decimal import Decimal

from core.errors import GradepathError
from core.intake import cells
from core.intake.choices import ImportChoices, Question, some
from core.intake.table import Column
from core.records.policy import Meaning, Policy, clean_mark
from core.records.presets import PRESETS
from core.records.program import Program
from core.records.units import UNIT, from_units
from core.words import listed

DEFAULT = PRESETS["4.0"]


def choose_policy(
    program: Program | None, choices: ImportChoices, marks: list[str], gpas: list[int]
) -> tuple[Policy, list[str]]:
    """`marks` are the file's, and `gpas` its recorded GPAs, in units. Also gives what to tell the admin."""
    policy, notes = choices.policy, []
    # A program that began with a catalogue or a roster has the default for want of any mark to judge by.
    decided = program is not None and (bool(program.marks) or program.policy != DEFAULT)
    if (
        program
        and decided
        and (policy is None or (policy in PRESETS.values() and policy.name == program.policy.name))
    ):
        policy = program.policy
    elif policy is None:
        policy = _evident_scale([m for m in marks if m and m not in map(clean_mark, choices.marks)], gpas)
        notes = (
            ["No scale was named. The file fits 4.0 (A = 4.0, A- = 3.7), so that is used."]
            if any(marks) or gpas
            else []
        )
    for mark, meaning in choices.marks.items():
        policy = with_mark(policy, mark, meaning)
    policy = replace(policy, repeats=choices.repeats or policy.repeats)
    if program and decided and policy != program.policy:
        notes.append(
            f"The grading policy of {program.name} changes, also for the grades that it already has."
        )
    return policy, notes


def _evident_scale(marks: list[str], gpas: list[int]) -> Policy:
    marks = [mark for mark in marks if not cells.is_missing(mark)]
    graded = Meaning.GRADED in (meaning for meaning, _ in DEFAULT.read(tuple(marks)))
    foreign = any(mark in ("E", "O", "HD", "AB", "BC") or cells.is_number(mark) for mark in marks)
    # Where no letter has a plus or a minus, S may be the top grade, as it is in India.
    foreign |= "S" in marks and not any(mark.endswith(("+", "-")) for mark in marks)
    highest = max(gpas, default=0) / UNIT
    fits = (graded and not foreign) if marks else (not gpas or highest > 3.5)
    if fits and highest <= 4:
        return DEFAULT
    numbers = [cells.number(mark) for mark in marks if cells.is_number(mark)]
    seen = [f"marks from {min(numbers):f} to {max(numbers):f}"] if numbers else []
    seen += [some(others)] if (others := [mark for mark in marks if not cells.is_number(mark)]) else []
    seen += [f"GPAs up to {from_units(max(gpas))}"] if gpas else []
    raise Question("scale", f"Which grading scale is this? The file has {listed(seen)}.")


def with_mark(policy: Policy, mark: str, meaning: str) -> Policy:
    """`meaning` is ignored, credit, transfer, a number of points, or another grade that it counts as."""
    clean, meaning = clean_mark(mark), meaning.strip().lower()
    grades = {m: points for m, points in policy.grades.items() if clean_mark(m) != clean}
    lists = {"ignored": policy.ignored, "credit": policy.credit_only, "transfer": policy.transfer}
    lists = {name: tuple(m for m in marks if clean_mark(m) != clean) for name, marks in lists.items()}
    ((like, points),) = policy.read((clean_mark(meaning),))
    if clean and meaning in lists:
        lists[meaning] += (clean,)
    elif clean and (cells.is_number(meaning) or like == Meaning.GRADED):
        grades[clean] = cells.number(meaning) if cells.is_number(meaning) else from_units(points)
    else:
        raise GradepathError(
            f"“{mark}” cannot mean “{meaning}”. Give ignored, credit, transfer, its points or a grade."
        )
    changed = replace(
        policy,
        grades=grades,
        ignored=lists["ignored"],
        credit_only=lists["credit"],
        transfer=lists["transfer"],
    )
    same = meaning_in_words(changed, clean) == meaning_in_words(policy, clean)
    return policy if same else changed


def meaning_in_words(policy: Policy, mark: str) -> str:
    ((meaning, points),) = policy.read((mark,))
    if meaning == Meaning.GRADED:
        return f"{from_units(points)} points"
    if mark in map(clean_mark, policy.transfer):
        return "transfer credit"
    return {Meaning.CREDIT: "credit only", Meaning.BLANK: "no grade"}.get(meaning, meaning.name.lower())


def read_marks(grades: Column, policy: Policy, choices: ImportChoices) -> tuple[Column, list[str]]:
    """The column with NA and its like made blank, and how each mark outside the GPA was read."""
    said = {mark: meaning_in_words(policy, mark) for mark in grades.values[1:]}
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
    letters = [mark for mark in said if re.fullmatch("[A-D][+-]?", mark)]
    if (
        letters == ["A"]
        and "A" not in chosen
        and any(map(cells.is_number, chosen))
        and said["A"] != "ignored"
    ):
        raise Question("marks", "“A” is the only letter among numbers. Is it a grade, or an audit?", letters)
    by_meaning: dict[str, list[str]] = {}
    for mark, count in zip(said, grades.counts[1:].tolist(), strict=True):
        if mark in chosen or not said[mark].endswith(" points"):
            by_meaning.setdefault(said[mark], []).append(f"{mark} ({count:,})")
    notes = [f"{listed(marks)}: {words}." for words, marks in by_meaning.items()]
    return grades.cleaned(lambda mark: "" if mark in missing else mark), notes


def check_gpas(column: Column, policy: Policy) -> None:
    """Zero passes on any scale: it is what systems print before the first grade."""
    lowest, highest = policy.span

    def on_scale(text: str) -> None:
        if text and (gpa := cells.number(text)) != Decimal(0) and not lowest <= gpa <= highest:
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
