"""A target GPA, as people type it."""

from decimal import Decimal, InvalidOperation

from core.errors import GradepathError
from core.records.policy import Policy

MOST_DECIMALS = 12


def read_target(policy: Policy, text: str) -> Decimal:
    """A number on the policy's scale, or the name of one of its degree classes in any case."""
    classes = policy.degree_classes
    for name, gpa in classes.items():
        if name.casefold() == text.strip().casefold():
            return gpa
    try:
        target = Decimal(text.replace(",", "."))
    except InvalidOperation:
        raise GradepathError(
            f"“{text}” is not a number such as 3.3, nor one of {', '.join(classes)}."
        ) from None
    policy.check_target(target)
    if target != round(target, MOST_DECIMALS):
        raise GradepathError(f"A target can have at most {MOST_DECIMALS} decimals.")
    return target if target else Decimal(0)  # Zero can be written with any exponent.
