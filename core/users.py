"""Who is asking."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    ADMIN = "admin"
    ADVISOR = "advisor"
    STUDENT = "student"


@dataclass(frozen=True)
class User:
    username: str
    role: Role
    student_id: str | None = None  # A student's own record.
    advises_as: str | None = None  # How the records' advisor column names an advisor, if not by username.
    programs: frozenset[str] = frozenset()  # Programs whose every student an advisor may see.
