"""How long work reports on itself."""

from collections.abc import Callable
from typing import TypeAlias

# Takes the share done, from 0 to 1, and what is happening. It may raise to cancel the work.
Progress: TypeAlias = Callable[[float, str], None]


def unreported(_done: float, _doing: str) -> None:
    """The progress of work that nobody watches."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one step, which fills this stretch of the whole."""
    return lambda done, doing: progress(start + done * (end - start), doing)
