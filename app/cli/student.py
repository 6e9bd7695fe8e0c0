"""`gradepath transcript` and `gradepath plan`."""

from dataclasses import asdict
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

import click

from app.cli.common import admin, json_option, print_json, print_progress, program_option
from app.services.students import student_record
from core.records.policy import Policy
from core.records.targets import read_target
from core.records.transcript import transcript
from core.words import count

if TYPE_CHECKING:
    from core.planning.planner import Planned


def _printed(policy: Policy, gpa: Fraction | Decimal | None) -> str | None:
    return None if gpa is None else policy.print_gpa(gpa)


@click.command("transcript")
@click.option("--student", "student_id", required=True, metavar="ID", help="The student's ID.")
@click.option("--program", metavar="NAME", help="Needed only for a student with records in several.")
@json_option
def transcript_command(student_id: str, program: str | None, as_json: bool) -> None:
    """Print a student's grades and GPA, term by term."""
    record = student_record(admin(), student_id, program)
    policy, whole = record.ledger.policy, transcript(record.ledger)
    if as_json:
        terms = [
            {
                "term": term.term,
                "label": term.label,
                "gpa": _printed(policy, term.gpa),
                "cumulative_gpa": _printed(policy, term.cumulative_gpa),
                "courses": term.lines,
            }
            for term in whole.terms
        ]
        about = {"student": student_id, "program": record.program, "status": record.status.word}
        gpas = {"gpa": _printed(policy, whole.gpa), "recorded_gpa": whole.recorded_gpa}
        print_json(
            about
            | gpas
            | {"gpa_credits": whole.gpa_credits, "earned_credits": whole.earned_credits, "terms": terms}
        )
        return
    click.echo(f"{record.name}, {record.program}, {record.status.word}")
    click.echo(
        f"GPA {_printed(policy, whole.gpa) or 'none yet'}, {count(whole.earned_credits, 'credit')} earned"
    )
    for term in whole.terms:
        click.echo(f"\n{term.label}: GPA {_printed(policy, term.gpa) or 'none'}")
        for line in term.lines:
            click.echo(
                f"  {line.course:<12} {line.grade:<5} {line.credits:>4}  {line.title}  {line.note}".rstrip()
            )


@click.command("plan")
@program_option
@click.option("--target", required=True, metavar="GPA", help="The GPA to graduate with, or a degree class.")
@click.option(
    "--student", "student_id", metavar="ID", help="One student. The default is all who are enrolled."
)
@json_option
def plan_command(program: str, target: str, student_id: str | None, as_json: bool) -> None:
    """Work out the grades that reach a target."""
    # Imported here, so that `transcript` does not wait for the planner and its models.
    from app.services.plans import plan_program, plan_student
    from app.services.programs import get_program
    from app.services.training import train_if_stale
    from core.planning.wording import caveats

    caller = admin()
    gpa = read_target(get_program(caller, program).program.policy, target)
    train_if_stale(caller, program, print_progress)
    if student_id is None:
        plans = plan_program(caller, program, gpa, print_progress)
    else:
        one = plan_student(caller, student_id, gpa, program)
        plans = iter([(one, one.chance)])
    whole = student_id is not None
    if as_json:
        print_json([_plan_json(planned, chance, whole) for planned, chance in plans])
    else:
        lines, notes = [], [f"Nobody is enrolled in {program}."]
        for planned, chance in plans:
            lines += _plan_lines(planned, chance, whole)
            notes = caveats(planned)
        click.echo("\n".join(lines + notes))


def _plan_json(planned: "Planned", chance: float | None, whole: bool) -> dict[str, object]:
    from core.planning.wording import estimate_reasons

    plan, policy, route = planned.plan, planned.ledger.policy, planned.route
    shown: dict[str, object] = {
        "student": planned.ledger.student_id,
        "target": plan.target,
        "verdict": plan.verdict,
        "required_average": plan.required_average,
        "remaining_credits": plan.remaining_credits,
        "best_gpa": _printed(policy, plan.best_gpa),
        "estimate": bool(estimate_reasons(planned.ledger.records.program)),
        "chance": chance and round(chance, 4),
        "minimums": {code: grade.text for code, grade in route.minimums.items()} if route else {},
        "grades": [
            {"course": g.course, "credits": g.credits, "grade": g.grade, "year": g.year} for g in plan.sheet
        ],
        "retakes": [asdict(retake) | {"gain": round(retake.gain, 4)} for retake in plan.retakes],
    }
    if whole:
        shown["year_ends"] = [
            {"year": stone.year, "gpa": _printed(policy, stone.gpa)} for stone in planned.milestones
        ]
        shown["chance_after_year"] = planned.chance_after_year and round(planned.chance_after_year, 4)
    return shown


def _plan_lines(planned: "Planned", chance: float | None, whole: bool) -> list[str]:
    from core.planning import wording

    student, policy = planned.ledger.student_id, planned.ledger.policy
    lines = [" ".join([f"{student}:", wording.answer(planned), *wording.chance_now(planned.plan, chance)])]
    if whole:
        lines += wording.chance_after(planned)
        for stone in planned.milestones:
            lines.append(f"\nYear {stone.year}, ending with a GPA of {_printed(policy, stone.gpa)}")
            for line in (line for line in planned.plan.sheet if line.year == stone.year):
                key = f"(key course: {line.minimum} or better)" if line.minimum else ""
                lines.append(f"  {line.grade:<5} {line.label} {key}".rstrip())
        lines += [f"Retake {wording.retake_sentence(retake)}" for retake in planned.plan.retakes]
    return lines
