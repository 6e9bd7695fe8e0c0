"""Roadmaps, and the study behind each. They hold no student's record, so anyone in a program may see them."""

from sqlalchemy import Connection

from app.services.access import ANYONE, Caller, open_program, service
from core.errors import GradepathError, NotEnoughHistory
from core.records.program import Program
from core.roadmap.model import Kind, Roadmap, kinds_of, roadmap_name, roadmap_years
from db import models


def stored_roadmap(connection: Connection, program: str, year: int, kind: Kind | None = None) -> Roadmap:
    """With no kind: the year's default, or the next kind where there is too little history for that one."""
    *preferred, last = (kind,) if kind else kinds_of(year)
    for choice in preferred:
        try:
            return models.load(connection, program, roadmap_name(year, choice), Roadmap).model
        except NotEnoughHistory:
            continue
    return models.load(connection, program, roadmap_name(year, last), Roadmap).model
