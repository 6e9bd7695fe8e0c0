"""Who is asking."""

from dataclasses import dataclass
from enum import StrEnum

from core.errors import GradepathError

COMMAND_LINE = "command line"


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
    linked: bool = True  # False until an admin has said whose advisor a newcomer from single sign-on is.


def check_username(text: str) -> str:
    """Gives it trimmed. The log keeps "command line" and names in brackets for itself."""
    name = text.strip()
    if not 0 < len(name) <= 200 or not name.isprintable():
        raise GradepathError("A username needs 1 to 200 printable characters.")
    if name.casefold() == COMMAND_LINE or name.startswith("("):
        raise GradepathError(f"The username “{name}” is reserved. Choose another.")
    return name
