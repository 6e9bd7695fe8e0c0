"""A plan in sentences, the same on the page, in the PDF and in the shell."""

from decimal import Decimal

from core.planning.plan import Plan, SheetLine
from core.planning.planner import Planned
from core.planning.retakes import Retake
from core.records.graduates import final_gpa
from core.records.ledger import StudentLedger
from core.records.program import Program
from core.records.records import Status
from core.records.remaining import current_year
from core.roadmap.wording import or_better, route_text
from core.words import chance, count, gpa_text, listed

_NUMBERS = ["One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]


def amount(program: Program, credits: Decimal) -> str:
    return count(credits, "course" if program.credits_assumed else "credit")


def standing(ledger: StudentLedger) -> str:
    program = ledger.records.program
    parts = []
    # The name stands above this line, and the ID stands there where there is no name.
    if ledger.name and ledger.student_id not in ledger.name:
        parts.append(ledger.student_id)
    parts.append(program.name)
    parts.append(f"year {current_year(ledger)}" if ledger.status == Status.ENROLLED else ledger.status.word)
    gpa = ledger.gpa()
    if gpa is not None and ledger.status != Status.GRADUATED:
        parts.append(f"GPA {program.policy.print_gpa(gpa)}")
    parts.append(f"{amount(program, ledger.earned)} {'passed' if program.credits_assumed else 'earned'}.")
    return " · ".join(parts)


def graduated(ledger: StudentLedger) -> str:
    gpa = final_gpa(ledger)
    return "Graduated." if gpa is None else f"Graduated with {ledger.policy.print_gpa(gpa)}."


def answer(planned: Planned) -> str:
    program, plan = planned.ledger.records.program, planned.plan
    sentence = _verdict(program, plan, f"{_finish(program)} with {gpa_text(plan.target)}", "your remaining")
    if planned.pinned:
        sentence = f"With {count(len(planned.pinned), 'pinned grade')}: {sentence[0].lower()}{sentence[1:]}"
    if keys := len(planned.key_lines):
        number = _NUMBERS[keys - 1] if keys <= len(_NUMBERS) else keys
        sentence += f" {number} {'course matters' if keys == 1 else 'courses matter'} most this year."
    return sentence


def _finish(program: Program) -> str:
    """Where the end of the degree is unknown, nothing may be promised about graduating."""
    return "finish the courses on record" if program.end_assumed and not program.confirmed else "graduate"


def next_term_answer(program: Program, plan: Plan) -> str:
    return _verdict(program, plan, f"end next term with {gpa_text(plan.target)}", "its")


def _verdict(program: Program, plan: Plan, goal: str, whose: str) -> str:
    if plan.best_gpa is None:
        return "No grade counts toward your GPA, and none is left to earn."
    policy, work = program.policy, f"{whose} {amount(program, plan.remaining_credits)}"
    best = policy.print_gpa(plan.best_gpa)
    if plan.verdict == "reachable":
        assert plan.required_average is not None
        better = " or better" if policy.lower_is_better else ""
        return f"To {goal} you need {plan.required_average}{better} over {work}."
    if plan.verdict == "secured":
        work = f"{whose} {amount(program, sum((line.credits for line in plan.sheet), Decimal(0)))}"
        return (
            f"To {goal} you only need to pass {work}." if plan.sheet else f"Your {best} is enough to {goal}."
        )
    alone = (
        f"Top grades over {work} would give {best}"
        if plan.remaining_credits
        else f"Your GPA stands at {best}"
    )
    if plan.verdict == "needs_retakes":
        courses = [retake.course for retake in plan.retakes]
        which = listed(courses) if len(courses) <= 3 else count(len(courses), "course")
        return f"To {goal} you need to retake {which}. {alone}."
    utmost = plan.best_with_retakes
    more = f", or {policy.print_gpa(utmost)} with every retake" if utmost and utmost != plan.best_gpa else ""
    return f"You can no longer {goal}. {alone}{more}."


def caveats(planned: Planned) -> list[str]:
    program, plan = planned.ledger.records.program, planned.plan
    notes = []
    if plan.target != planned.asked:
        notes.append(f"{program.name} needs {gpa_text(plan.target)} to graduate, so the plan aims at that.")
    if reasons := estimate_reasons(program):
        notes.append(f"This is an estimate: {', and '.join(reasons)}.")
    if program.policy.year_weights and plan.required_average is not None:
        notes.append("Averages are weighted by year, as the final mark is.")
    return notes


def estimate_reasons(program: Program) -> list[str]:
    reasons = []
    if program.credits_assumed:
        reasons.append("the records give no credits, so every course counts the same")
    if program.confirmed:
        return reasons
    if program.end_assumed:
        return [
            *reasons,
            "with no graduate and no catalogue, the records do not show what the rest of the degree holds",
        ]
    return [*reasons, "the required courses and credits to graduate have not been confirmed"]


def sheet_summary(planned: Planned) -> str:
    plan, printed = planned.plan, planned.ledger.policy.print_gpa
    if plan.sheet_gpa is None or plan.best_gpa is None:
        return "No sheet reaches the target."
    if plan.verdict == "secured":
        return f"The lowest passes give {printed(plan.sheet_gpa)}. Top grades would give {printed(plan.best_gpa)}."
    best = f" Top grades would give {printed(plan.best_gpa)}." if plan.verdict == "reachable" else ""
    return (
        f"Earn these and you {_finish(planned.ledger.records.program)} with {printed(plan.sheet_gpa)}.{best}"
    )


def key_minimums(planned: Planned) -> list[tuple[SheetLine, str]]:
    """Each key course still to take, with what the route asks of it: "B+ or better"."""
    program, asked = planned.ledger.records.program, planned.route.minimums if planned.route else {}
    return [(line, or_better(asked[line.course], program)) for line in planned.key_lines]


def route_history(planned: Planned) -> str:
    """What became of the past students on the plan's route."""
    assert planned.route and planned.advice, "only a plan with a route has key courses"
    return route_text(planned.route, planned.advice, planned.ledger.records.program).history


def chance_now(plan: Plan, likely: float | None) -> list[str]:
    """One sentence, or none where the forecast has nothing to add."""
    return [f"Your chance of the target is {chance(likely)}."] if likely and plan.verdict != "secured" else []


def chance_after(planned: Planned) -> list[str]:
    """One sentence, or none where there is no such chance."""
    if planned.chance_after_year is None or not chance_now(planned.plan, planned.chance):
        return []
    year, after = planned.milestones[0].year, planned.chance_after_year
    sentence = f"If you earn exactly the sheet's grades for year {year}, the chance becomes {chance(after)}"
    if after < (planned.chance or 0) - 0.01:
        sentence += ": the sheet leaves no margin for later years, so beat it where you can"
    return [f"{sentence}."]


def retake_sentence(retake: Retake) -> str:
    course = f"{retake.course} {retake.title}".strip()
    gain = f"{retake.gain:.{2 if retake.gain >= 0.01 else 3}f}"
    return f"{course}: from {retake.earned} to {retake.grade} improves the final GPA by about {gain}."
