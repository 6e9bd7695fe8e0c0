"""Plans: making them, agreeing them, and following them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

from sqlalchemy import Connection

from app.services.access import ADMIN, ANYONE, Caller, log_access, open_program, open_student, service
from app.services.forecasts import stored_forecaster
from app.services.lines import stored_lines
from app.services.roadmaps import stored_roadmap
from app.services.students import read_record
from core.caseload.standing import Reason
from core.errors import GradepathError, NotEnoughHistory
from core.planning import customs, peers, prospects
from core.planning.agreed import Comparison, SavedPlan, compare
from core.planning.customs import Customs
from core.planning.earned_value import EarnedValue, earned_value
from core.planning.plan import Plan
from core.planning.planner import Planned, Planner
from core.planning.prospects import Prospects
from core.planning.schedule import Pacing
from core.planning.targets import default_target
from core.progress import Progress, unreported
from core.records.ledger import Ledger, StudentLedger
from core.records.records import Status
from core.records.remaining import current_years
from core.records.suppose import Supposed
from core.roadmap.model import roadmap_years
from core.users import User
from core.words import day, gpa_text
from db import audit, models, plans, standings, students, waivers


@dataclass(frozen=True)
class Following:
    """How a student is doing against the latest agreed plan, or else against the curriculum's pace."""

    versions: list[SavedPlan]
    comparisons: dict[int, list[Comparison]]  # By version: the grades that came after it was agreed.
    value: EarnedValue | None


@service(ANYONE)
def plan_student(
    caller: Caller,
    student_id: str,
    target: Decimal,
    program: str | None = None,
    pins: Sequence[Supposed] = (),
    after_year: int | None = None,
    pacing: Pacing | None = None,
) -> Planned:
    """Asking for what the agreed plan asked for gives its saved sheet, until new grades outdate that."""
    with caller.db.read() as connection:
        ledger = read_record(connection, caller, student_id, program, after_year).ledger
        planner = stored_planner(connection, caller.user, ledger)
        saved = plans.versions(connection, ledger.records.program.name, student_id)
    log_access(caller, "viewed record", ledger.records.program.name, (student_id,))
    planned = planner.plan(ledger, target, pins, pacing)
    return planned.or_agreed(saved[0].plan) if saved and after_year is None else planned


@service(ANYONE)
def first_target(caller: Caller, student_id: str, program: str) -> Decimal:
    """The one to offer a student who has agreed no plan."""
    with caller.db.read() as connection:
        ledger = open_student(connection, caller.user, student_id, program)
        return default_target(stored_planner(connection, caller.user, ledger), ledger)


@service(ADMIN)
def plan_program(
    caller: Caller, program: str, target: Decimal, progress: Progress = unreported
) -> Iterator[tuple[Planned, float | None]]:
    """For every enrolled student, one at a time, with their chance."""
    with caller.db.read() as connection:
        definition = open_program(connection, caller.user, program).program
        ledger = Ledger(students.load(connection, definition, status=Status.ENROLLED))
        planner = stored_planner(connection, caller.user, ledger)
    log_access(caller, "exported plans", program)
    return planner.plan_each(ledger, target, progress)


@service(ANYONE)
def plan_next_term(
    caller: Caller, student_id: str, target: Decimal, program: str | None = None, pacing: Pacing | None = None
) -> Plan:
    with caller.db.read() as connection:
        ledger = open_student(connection, caller.user, student_id, program)
        return stored_planner(connection, caller.user, ledger).next_term(ledger, target, pacing)


@service(ANYONE)
def agree_plan(
    caller: Caller,
    student_id: str,
    target: Decimal,
    program: str,
    pins: Sequence[Supposed],
    seen_version: int,
    pacing: Pacing | None = None,
) -> None:
    """`seen_version` is the one that the draft began from, or 0. A newer one is never silently replaced."""
    with caller.db.write() as connection:
        ledger = open_student(connection, caller.user, student_id, program)
        latest = plans.versions(connection, program, student_id)[:1]
        if latest and latest[0].version != seen_version:
            raise GradepathError(
                f"{latest[0].saved_by} saved a plan for {gpa_text(latest[0].plan.target)} while you were working. "
                "Yours was not saved."
            )
        planned = stored_planner(connection, caller.user, ledger).plan(ledger, target, pins, pacing)
        if planned.plan.sheet_gpa is None:
            raise GradepathError("No sheet of grades reaches this target, so there is no plan to save.")
        version = latest[0].version + 1 if latest else 1
        plans.add(connection, program, student_id, version, caller.user.username, planned.to_agree())
        standings.drop_flags(connection, program, student_id, Reason.BEHIND | Reason.KEY_COURSE)
        audit.log(connection, caller.user.username, "agreed plan", program, (student_id,))


@service(ANYONE)
def agreed_plans(caller: Caller, student_id: str, program: str) -> list[SavedPlan]:
    """The latest first."""
    with caller.db.read() as connection:
        open_student(connection, caller.user, student_id, program)
        return plans.versions(connection, program, student_id)


@service(ANYONE)
def follow_plan(caller: Caller, student_id: str, program: str) -> Following:
    with caller.db.read() as connection:
        return following(connection, open_student(connection, caller.user, student_id, program))


def following(connection: Connection, ledger: StudentLedger) -> Following:
    program = ledger.records.program
    versions = plans.versions(connection, program.name, ledger.student_id)
    lines = stored_lines(connection, program)
    agreed = versions[0].plan if versions else None
    usual = ledger.policy.graduation_gpa or lines.probation or ledger.policy.passing
    others = None
    with suppress(NotEnoughHistory):
        others = models.load(connection, program.name, peers.MODEL, peers.Peers).model
    comparisons = {saved.version: compare(ledger, saved.plan) for saved in versions}
    return Following(versions, comparisons, earned_value(ledger, agreed, usual, others))


def plan_state(planned: Planned, saved: SavedPlan | None) -> str:
    """Whether this sheet is the agreed one or a draft, for the page and the PDF alike."""
    if saved is None:
        return "Draft: no plan is agreed yet."
    when = f"saved by {saved.saved_by} on {day(saved.saved_at)}"
    if planned.is_agreed:
        return f"Agreed plan: {gpa_text(saved.plan.target)}, {when}."
    if planned.asks_as(saved.plan):
        return f"Draft: the plan {when}, brought up to date with the records since."
    return f"Draft, not saved. The agreed plan is for {gpa_text(saved.plan.target)}, {when}."


def stored_planner(connection: Connection, user: User, ledger: Ledger, years: Iterable[int] = ()) -> Planner:
    """With the models that the program has: of roadmaps, these years' or else the students' own."""
    program = ledger.records.program
    only = ledger.student_id if isinstance(ledger, StudentLedger) else None
    planner = Planner(
        waivers=waivers.load(connection, program.name, only),
        probation=stored_lines(connection, program).probation,
    )
    for year in set(years or current_years(ledger).tolist()) & set(roadmap_years(program)):
        with suppress(NotEnoughHistory):
            planner.roadmaps[year] = stored_roadmap(connection, program.name, year)
    with suppress(NotEnoughHistory):
        planner = replace(
            planner,
            prospects=models.load(connection, program.name, prospects.MODEL, Prospects).model,
            customs=models.load(connection, program.name, customs.MODEL, Customs).model,
        )
        if trained := stored_forecaster(connection, user, program.name):
            planner = replace(planner, forecaster=trained.model)
    return planner
