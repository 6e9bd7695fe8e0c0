"""What a change of policy changes, in the policy and in students' printed GPAs."""

from dataclasses import fields

from core.records.ledger import Ledger
from core.records.policy import NumericScale, Policy
from core.records.records import Records

_MOST_MARKS = 6  # With more, it is another scale, and its name says the rest.
_OUTSIDE_THE_GPA = {
    "credit_only": "credit only",
    "transfer": "transfer credit",
    "ignored": "ignored",
    "in_progress": "in progress",
}
_LABELS = {"name": "scale", "numeric": "range", "graduation_gpa": "GPA to graduate"}


def policy_changes(was: Policy, now: Policy) -> list[str]:
    """Such as “repeats from best to latest”. Settings come first, then marks."""
    changes = []
    for name in (field.name for field in fields(Policy)):
        old = getattr(was, name)
        new = getattr(now, name)
        if old != new and name not in ("grades", *_OUTSIDE_THE_GPA):
            changes.append(f"{_LABELS.get(name, name.replace('_', ' '))} from {_text(old)} to {_text(new)}")
    before = _meanings(was)
    after = _meanings(now)
    marks = [
        f"{mark} from {before.get(mark, 'unknown')} to {after.get(mark, 'unknown')}"
        for mark in before | after
        if before.get(mark) != after.get(mark)
    ]
    if was.name != now.name and len(marks) > _MOST_MARKS:
        marks[_MOST_MARKS:] = [f"{len(marks) - _MOST_MARKS} more marks"]
    return changes + marks


def printed_gpas(records: Records) -> dict[str, str]:
    """By student ID, with "" for none."""
    printed = records.program.print_gpas(Ledger(records).gpas)
    return dict(zip(records.students.id.tolist(), printed, strict=True))


def changed_gpas(before: Records, after: Records) -> list[tuple[str, str, str]]:
    """The ID, and the GPA as it was printed and as it will be, of each student in both for whom those differ."""
    was = printed_gpas(before)
    return [(who, was[who], now) for who, now in printed_gpas(after).items() if was.get(who, now) != now]


def _meanings(policy: Policy) -> dict[str, object]:
    meanings: dict[str, object] = dict(policy.grades)
    for name, meaning in _OUTSIDE_THE_GPA.items():
        meanings |= dict.fromkeys(getattr(policy, name), meaning)
    return meanings


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, NumericScale):
        return f"{value.lowest}–{value.highest}" + (f" in steps of {value.step}" if value.step else "")
    if isinstance(value, dict):
        value = tuple(f"{name} {gpa}" for name, gpa in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else str(value)
