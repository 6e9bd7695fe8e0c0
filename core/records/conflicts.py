"""Where two people's edits of one program collide. Each conflict is a phrase about the other's change."""

from typing import Any

from core.errors import GradepathError
from core.records.curriculum import statements
from core.records.policy import Policy
from core.records.policy_changes import policy_changes
from core.records.program import Course, Program


def curriculum_conflicts(
    seen: Program, now: Program, courses: dict[str, dict[str, Any]], settings: dict[str, Any]
) -> list[str]:
    """For edits made while `seen` was on the screen. Only the same cell, stated another way, is a conflict."""
    found = _restated(seen, now, settings)
    for code, values in courses.items():
        if code in now.course_index:
            was = seen.courses[seen.course_index[code]] if code in seen.course_index else Course(code)
            found += [
                f"{code}: {text}" for text in _restated(was, now.courses[now.course_index[code]], values)
            ]
    return found


def policy_conflicts(seen: Program, now: Program, edited: Policy) -> list[str]:
    """A policy is saved whole, so any change since would be lost."""
    return (
        [] if now.policy in (seen.policy, edited) else policy_changes(seen.policy, now.policy) or ["its name"]
    )


def refuse(conflicts: list[str]) -> None:
    if conflicts:
        raise GradepathError(
            f"Somebody else has just changed this ({'; '.join(conflicts)}). Nothing was saved."
        )


def _restated(seen: Course | Program, now: Course | Program, edits: dict[str, Any]) -> list[str]:
    before = statements(seen)
    after = statements(now)
    return [
        f"{name.replace('_', ' ')} is now {'not stated' if after[name] is None else after[name]}"
        for name, value in edits.items()
        if name in after and after[name] not in (before[name], value)
    ]
