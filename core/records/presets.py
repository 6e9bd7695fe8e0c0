"""The grading policies that `--scale` names."""

from dataclasses import replace
from decimal import Decimal

from core.records.policy import NumericScale, Policy

_LETTERS = "A+ A A- B+ B B- C+ C C- D+ D D- F"
_LEAST_D_MINUS = Decimal("0.66")  # It is 0.7, 0.67 or 0.66, by the university.
_GERMAN = "1.0 1.3 1.7 2.0 2.3 2.7 3.0 3.3 3.7 4.0 5.0"


def _table(marks: str, points: str) -> dict[str, Decimal]:
    return dict(zip(marks.split(), map(Decimal, points.split()), strict=True))


def _letters(name: str, marks: str, points: str, cuts: str) -> Policy:
    grades = _table(marks, points)
    return Policy(
        name=name,
        grades=grades,
        passing=min(filter(None, grades.values())),
        credit_only=("P", "S", "CR", "S/P"),
        transfer=("TR",),
        ignored=("W", "WU", "I", "NG", "AU", "AUD", "U/F"),
        classes=_table("A B C D E", cuts),
    )


def _numbers(highest: int, step: str) -> Policy:
    scale = NumericScale(Decimal(0), Decimal(highest), Decimal(step))
    return Policy(name=f"0-{highest}", numeric=scale, passing=scale.highest / 2)


_FOUR = _letters("4.0", _LETTERS, "4.0 4.0 3.7 3.3 3.0 2.7 2.3 2.0 1.7 1.3 1.0 0.7 0.0", "3.5 3.0 2.5 2.0 0")

PRESETS: dict[str, Policy] = {
    policy.name: policy
    for policy in (
        _FOUR,
        _letters("4.0-thirds", _LETTERS, "4 4 3.67 3.33 3 2.67 2.33 2 1.67 1.33 1 0.67 0", "3.5 3 2.5 2 0"),
        replace(_FOUR, name="4.3", grades=_FOUR.grades | {"A+": Decimal("4.3")}),
        _letters("5.0", "A B C D E F", "5 4 3 2 1 0", "4.5 3.5 2.4 1.5 0"),
        # For files that give points in place of letters, as the National Student Clearinghouse's do.
        replace(
            _FOUR,
            name="0-4",
            grades={},
            numeric=NumericScale(Decimal(0), Decimal(4), Decimal("0.1")),
            passing=_LEAST_D_MINUS,
        ),
        _numbers(10, "0.1"),
        _numbers(20, "1"),
        _numbers(100, "1"),
        Policy(
            name="german",
            grades=_table(_GERMAN, _GERMAN),
            numeric=NumericScale(Decimal("1.0"), Decimal("5.0")),
            lower_is_better=True,
            passing=Decimal("4.0"),
            credit_only=("BE",),
            ignored=("NB",),
            passed_only=True,
            decimals=1,
            classes={
                "Sehr gut": Decimal("1.5"),
                "Gut": Decimal("2.5"),
                "Befriedigend": Decimal("3.5"),
                "Ausreichend": Decimal("4.0"),
            },
        ),
    )
}
