"""Roadmaps, and the study behind each. They name no student, so anyone in a program may see its roadmaps."""

from sqlalchemy import Connection

from app.services.access import ADMIN, ANYONE, Caller, open_program, service
from core.errors import GradepathError, NotEnoughHistory
from core.records.program import Program
from core.roadmap.model import Roadmap, RoadmapKind, kinds_of, roadmap_name, roadmap_years, study_name
from core.roadmap.publishing import publish
from core.roadmap.study import Study
from db import audit, models, settings

SPLITTING = "splitting"  # The setting that holds an admin's own splitting values, by roadmap name.


def stored_roadmap(
    connection: Connection, program: str, year: int, kind: RoadmapKind | None = None
) -> Roadmap:
    """With no kind: the year's default, or the next kind where there is too little history for that one."""
    *preferred, last = (kind,) if kind else kinds_of(year)
    for choice in preferred:
        try:
            return models.load(connection, program, roadmap_name(year, choice), Roadmap).model
        except NotEnoughHistory:
            continue
    return models.load(connection, program, roadmap_name(year, last), Roadmap).model


def stored_splitting(connection: Connection, program: str) -> dict[str, int]:
    return settings.of_program.load(connection, program, SPLITTING, dict[str, int]) or {}


@service(ANYONE)
def get_roadmap(
    caller: Caller, program: str, year: int, kind: RoadmapKind | None = None
) -> tuple[Program, Roadmap]:
    with caller.db.read() as connection:
        return _open(connection, caller, program, year, kind), stored_roadmap(connection, program, year, kind)


@service(ADMIN)
def get_study(caller: Caller, program: str, year: int, kind: RoadmapKind) -> tuple[Study, int | None]:
    """With the splitting value that an admin chose, if one did."""
    with caller.db.read() as connection:
        _open(connection, caller, program, year, kind)
        study = models.load(connection, program, study_name(year, kind), Study).model
        return study, stored_splitting(connection, program).get(roadmap_name(year, kind))


@service(ADMIN)
def choose_splitting(caller: Caller, program: str, year: int, kind: RoadmapKind, value: int | None) -> None:
    """Publish the tree of this splitting value, now and after each training. None is the automatic choice."""
    if value is not None and value < 2:
        raise GradepathError("A splitting value is a whole number from 2 up.")
    name = roadmap_name(year, kind)
    with caller.db.write() as connection:
        _open(connection, caller, program, year, kind)
        study = models.load(connection, program, study_name(year, kind), Study)
        roadmap, _ = publish(study.model, value)
        others = {other: v for other, v in stored_splitting(connection, program).items() if other != name}
        settings.of_program.save(connection, program, SPLITTING, others | ({name: value} if value else {}))
        models.save(connection, program, study.revision, caller.user.username, {name: roadmap})
        # The caseload's flags follow the roadmaps.
        models.ask_retraining(connection, program, caller.user.username)
        audit.log(connection, caller.user.username, "chose a splitting value", program)


def _open(connection: Connection, caller: Caller, name: str, year: int, kind: RoadmapKind | None) -> Program:
    program = open_program(connection, caller.user, name).program
    years = roadmap_years(program)
    if not years:
        raise NotEnoughHistory(
            f"A roadmap is for a year before the last, and {name} has only one year of courses. "
            "An admin can give the courses their years under Curriculum."
        )
    if year not in years:
        which = f"years 1 to {years[-1]}" if len(years) > 1 else "year 1"
        raise GradepathError(f"{name} has roadmaps for {which}: every year but its last.")
    if kind and kind not in kinds_of(year):
        raise GradepathError("There is no prior GPA in year 1, so its only roadmap is of the kind “courses”.")
    return program
