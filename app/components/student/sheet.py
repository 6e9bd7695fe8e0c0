"""The grade sheet, term by term, with menus to pin a grade or move a course."""

from dataclasses import dataclass, replace
from decimal import Decimal

from app.components.html import Action, show_html
from app.components.student.choices import Draft
from core.planning import wording
from core.planning.planner import Planned
from core.planning.sheet import SheetLine
from core.records.policy import Policy

AVERAGE_STEPS = 40  # A menu of term averages divides the scale into so many.


@dataclass(frozen=True)
class _Row:
    id: str
    line: SheetLine
    tags: list[str]
    grades: list[str]  # To choose from. Empty where the grade cannot be changed.
    terms: dict[int, str]  # By number: those that it can be moved to.


def grade_sheet(draft: Draft, planned: Planned) -> None:
    terms = [(term, [_row(planned, line) for line in term.lines]) for term in planned.terms]
    rows = {row.id: row for _, own in terms for row in own}

    def change(action: Action) -> None:
        row = rows.get(action.subject)
        if row is None:
            return
        if action.name == "unpin":
            draft.choices = draft.choices.unpinning(row.line.supposed)
        elif action.name == "pin" and action.value in row.grades:
            draft.choices = draft.choices.pinning(replace(row.line.supposed, grade=action.value))
        elif action.name == "move" and action.value in map(str, row.terms):
            draft.choices = draft.choices.moving(row.line.course, int(action.value))

    show_html(
        "sheet",
        "sheet",
        change,
        terms=[(term.label, wording.term_summary(planned, term), own) for term, own in terms],
        by_averages=all(line.average for line in planned.lines),
        show_credits=not planned.record.records.program.credits_assumed,
        show_usual=any(line.usual for line in planned.lines),
    )


def _row(planned: Planned, line: SheetLine) -> _Row:
    program = planned.record.records.program
    # A pinned fail brings its course round again, and that second line follows from the first.
    follows = not (line.pinned or line.elective) and any(pin.course == line.course for pin in planned.pinned)
    grades = _averages(program.policy, line) if line.average else [g.text for g in reversed(program.ladder)]
    return _Row(
        id=f"{line.course}/{line.number or line.year}" if line.elective or follows else line.course,
        line=line,
        tags=[tag for tag in wording.tags(line) if tag != "pinned"],
        grades=grades if line.grade in grades and not follows else [],
        terms={} if follows else planned.terms_open_to(line),
    )


def _averages(policy: Policy, line: SheetLine) -> list[str]:
    lowest, highest = policy.span
    steps = (lowest + (highest - lowest) * step / AVERAGE_STEPS for step in range(AVERAGE_STEPS + 1))
    texts = {f"{step:.2f}" for step in steps if policy.meets(step, policy.passing)} | {line.grade}
    return sorted(texts, key=lambda text: policy.merit(Decimal(text)), reverse=True)
