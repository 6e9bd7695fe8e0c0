"""`gradepath transcript` and `gradepath plan`."""

from dataclasses import asdict
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

import click

from app.cli.common import admin, json_option, print_json, print_progress, program_option
from app.services.students import StudentRecord, student_record
from core.records.policy import Policy
from core.records.targets import read_target
from core.records.transcript import status_text, transcript
from core.words import count

if TYPE_CHECKING:
    from core.planning.planner import Planned
    from core.planning.sheet import SheetLine


def _printed(policy: Policy, gpa: Fraction | Decimal | None) -> str | None:
    return None if gpa is None else policy.print_gpa(gpa)


@click.command("transcript")
@click.option("--student", "student_id", required=True, metavar="ID", help="The student's ID.")
@click.option("--program", metavar="NAME", help="Needed only for a student with records in several.")
@json_option
def transcript_command(student_id: str, program: str | None, as_json: bool) -> None:
    """Print a student's grades and GPA, term by term."""
    record = student_record(admin(), student_id, program)
    if as_json:
        print_json(_transcript_json(record))
    else:
        click.echo("\n".join(_transcript_lines(record)))


def _transcript_json(record: StudentRecord) -> dict[str, object]:
    policy = record.ledger.policy
    whole = transcript(record.ledger)
    terms = [
        {
            "term": term.term,
            "label": term.label,
            "gpa": _printed(policy, term.gpa),
            "cumulative_gpa": _printed(policy, term.cumulative_gpa),
            "credits": term.term_credits,
            "earned": term.term_earned,
            "courses": term.lines,
        }
        for term in whole.terms
    ]
    return {
        "student": record.student_id,
        "program": record.program,
        "status": record.status.word,
        "status_stated": record.ledger.status_stated,
        "gpa": _printed(policy, whole.gpa),
        "recorded_gpa": whole.recorded_gpa,
        "gpa_credits": whole.gpa_credits,
        "earned_credits": whole.earned_credits,
        "terms": terms,
    }


def _transcript_lines(record: StudentRecord) -> list[str]:
    policy = record.ledger.policy
    whole = transcript(record.ledger)
    lines = [
        f"{record.name}, {record.program}, {status_text(record.ledger)}",
        f"GPA {_printed(policy, whole.gpa) or 'none yet'}, {count(whole.earned_credits, 'credit')} earned",
    ]
    for term in whole.terms:
        heading = f"{term.label}: GPA {_printed(policy, term.gpa) or 'none'}"
        if not term.lines:
            overall = _printed(policy, term.cumulative_gpa) or "none"
            lines.append(f"{heading}, {term.credits_text}, overall {overall}")
            continue
        lines += ["", heading]
        for line in term.lines:
            row = f"  {line.course:<12} {line.grade:<5} {line.credits:>4}  {line.title}  {line.note}"
            lines.append(row.rstrip())
    return lines


@click.command("plan")
@program_option
@click.option("--target", required=True, metavar="GPA", help="The GPA to graduate with, or a degree class.")
@click.option(
    "--student", "student_id", metavar="ID", help="One student. The default is all who are enrolled."
)
@click.option(
    "--load", type=click.FloatRange(0, min_open=True), help="With --student: the credits to take in a term."
)
@json_option
def plan_command(
    program: str, target: str, student_id: str | None, load: float | None, as_json: bool
) -> None:
    """Work out the grades that reach a target."""
    # Imported here, so that `transcript` does not wait for the planner and its models.
    from app.services.plans import plan_program, plan_student
    from app.services.programs import get_program
    from app.services.training import train_if_stale
    from core.planning.schedule import Pacing
    from core.planning.wording import caveats, program_caveats

    if load is not None and student_id is None:
        raise click.UsageError("A pace is one student's choice. Name them with --student.")
    caller = admin()
    gpa = read_target(get_program(caller, program).program.policy, target)
    train_if_stale(caller, program, print_progress)
    if student_id is None:
        plans = plan_program(caller, program, gpa, print_progress)
    else:
        pacing = Pacing(load=None if load is None else Decimal(f"{load:g}"))
        one = plan_student(caller, student_id, gpa, program, pacing=pacing)
        plans = iter([(one, one.chance)])
    whole = student_id is not None
    if as_json:
        print_json([_plan_json(planned, chance, whole) for planned, chance in plans])
    else:
        lines = []
        notes = [f"Nobody is enrolled in {program}."]
        for planned, chance in plans:
            lines += _plan_lines(planned, chance, whole)
            notes = ["", *caveats(planned)] if whole else program_caveats(planned)
        click.echo("\n".join(lines + notes))


def _plan_json(planned: "Planned", chance: float | None, whole: bool) -> dict[str, object]:
    from core.planning.wording import estimate_reasons

    plan = planned.plan
    policy = planned.ledger.policy
    term_numbers = {
        period: number
        for number, period in enumerate(dict.fromkeys(line.period for line in planned.lines), 1)
    }

    def when(line: "SheetLine") -> dict[str, object]:
        return {"year": line.year, "term": line.term, "term_number": term_numbers[line.period]}

    retakes_when = {line.course: when(line) for line in plan.retake_lines}
    shown: dict[str, object] = {
        "student": planned.ledger.student_id,
        "target": plan.target,
        "verdict": plan.verdict,
        "required_average": plan.required_average,
        "remaining_credits": plan.remaining_credits,
        "best_gpa": _printed(policy, plan.best_gpa),
        "estimate": bool(estimate_reasons(planned)),
        "chance": chance and round(chance, 4),
        "graduation_term": planned.graduation_term,
        "minimums": {line.course: line.minimum for line in planned.key_lines},
        "grades": [
            {
                "course": line.course,
                "credits": line.credits,
                "grade": line.grade,
                **when(line),
                "usual": line.usual,
                "elective": line.elective,
                "retake": line.again,
                "in_progress": line.in_progress,
            }
            for line in plan.sheet
        ],
        "retakes": [
            asdict(retake) | {"gain": round(retake.gain, 4)} | retakes_when.get(retake.course, {})
            for retake in plan.retakes
        ],
    }
    if whole:
        shown["year_ends"] = [
            {"year": stone.year, "gpa": _printed(policy, stone.gpa)} for stone in planned.milestones
        ]
        shown["chance_after_year"] = planned.chance_after_year and round(planned.chance_after_year, 4)
    return shown


def _plan_lines(planned: "Planned", chance: float | None, whole: bool) -> list[str]:
    from core.planning import wording

    student = f"{planned.ledger.student_id}:"
    if not whole:
        return [" ".join([student, wording.answer(planned), *wording.odds(planned, chance)])]
    lines = [
        f"{student} {wording.headline(planned)}",
        *wording.lead(planned),
        wording.standing(planned.record),
    ]
    for term in planned.terms:
        lines += ["", f"{term.label}: {wording.term_summary(planned, term)}"]
        for line in term.lines:
            usual = [f"usually {line.usual}"] if line.usual else []
            notes = ", ".join([*wording.tags(line), *usual])
            lines.append(
                f"  {line.grade:<5} {line.credits:>4}  {line.label}" + (f" ({notes})" if notes else "")
            )
    for sentence in wording.elective_advice(planned):
        lines += ["", sentence]
    if helpful := [retake for retake in planned.plan.retakes if not retake.needed]:
        lines += ["", *(f"Retake {wording.retake_sentence(retake)}" for retake in helpful)]
    return lines
