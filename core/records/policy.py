"""A grading policy as data: what each mark means, which attempts count, and how a GPA is printed."""

import math
import re
import unicodedata
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from typing import Literal, TypeVar, get_args

from core.arrays import Floats, Ints
from core.errors import GradepathError
from core.records.units import to_units

Number = TypeVar("Number", int, float, Decimal, Fraction, Ints, Floats)

Repeats = Literal["latest", "best", "all", "drop-first"]
REPEAT_RULES: tuple[Repeats, ...] = get_args(Repeats)
REPEAT_WORDS: dict[Repeats, str] = {
    "latest": "The latest attempt counts",
    "best": "The best attempt counts",
    "all": "Every attempt counts",
    "drop-first": "Only the first is dropped",
}
MOST_POINTS = 1000
TERM_GPA = "GPA="  # Begins the mark of a term result, which is a number even on a scale of letters.
MOST_MARKS = 2000  # A plan weighs every mark of the scale in every course.
MOST_DECIMALS = 4  # Points are held as whole ten-thousandths.

_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_NUMBER = re.compile(r"[0-9]{1,4}(\.[0-9]{0,20})?|\.[0-9]{1,20}")


class Meaning(IntEnum):
    GRADED = 0
    CREDIT = 1
    IGNORED = 2
    BLANK = 3
    UNKNOWN = 4


def clean_mark(text: str) -> str:
    """One spelling per mark: upper case, no spaces, a plain minus, and numbers such as 7,50 as 7.5."""
    mark = "".join(unicodedata.normalize("NFKC", text).translate(_DASHES).upper().split())
    number = mark.replace(",", ".").removesuffix("%")
    return f"{Decimal(number).normalize():f}" if _NUMBER.fullmatch(number) else mark


def term_gpa_mark(gpa: Decimal | None) -> str:
    """None for a term that is over and has no GPA, as when all its courses were pass or fail."""
    return TERM_GPA if gpa is None else f"{TERM_GPA}{gpa.normalize():f}"


@dataclass(frozen=True)
class NumericScale:
    """Marks that are their own points. With no `step`, plans use only the marks in `Policy.grades`."""

    lowest: Decimal
    highest: Decimal
    step: Decimal | None = None


@dataclass(frozen=True)
class Policy:
    passing: Decimal
    grades: dict[str, Decimal] = field(default_factory=dict)
    numeric: NumericScale | None = None
    lower_is_better: bool = False
    credit_only: tuple[str, ...] = ()
    transfer: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    in_progress: tuple[str, ...] = ()  # Read as a blank is: the grade is yet to come.
    repeats: Repeats = "latest"
    replacement_cap: Decimal | None = None  # The most credits that retakes may replace, in time order.
    passed_only: bool = False
    start_afresh: bool = False  # After a change of major, only courses that the new program has too count.
    year_weights: tuple[Decimal, ...] = ()  # Empty: by credits. Later years take the last weight.
    cap: Decimal | None = None  # The highest GPA that is reported.
    decimals: int = 2
    rounding: Literal["truncate", "round"] = "truncate"
    classes: dict[str, Decimal] = field(default_factory=dict)  # Name: the weakest GPA that earns it.
    graduation_gpa: Decimal | None = None
    name: str = "custom"

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise GradepathError(f"The grading policy cannot be used: {problem}.")

    def _problem(self) -> str | None:
        if not self.grades and not (self.numeric and self.numeric.step):
            return "it needs a table of grades, or a numeric range with a step"
        if not all(
            Decimal(number).is_finite() and 0 <= number <= MOST_POINTS for number in self._all_numbers()
        ):
            return f"points, weights and limits must be numbers from 0 to {MOST_POINTS}"
        lowest, highest = self.span
        if lowest == highest:
            return "it needs at least two different grades"
        if self.numeric and self.numeric.step and (highest - lowest) / self.numeric.step > MOST_MARKS:
            return f"the step is so small that the scale has over {MOST_MARKS:,} marks"
        if not self.meets(self.best, self.passing):
            return f"passing is {self.passing}, which no mark from {lowest} to {highest} reaches"
        if self.year_weights and not any(self.year_weights):
            return "at least one year needs a weight above zero"
        if not 0 <= self.decimals <= MOST_DECIMALS:
            return f"decimals must be from 0 to {MOST_DECIMALS}"
        named = (*self.grades, *self.credit_only, *self.transfer, *self.ignored, *self.in_progress)
        marks = [clean_mark(mark) for mark in named]
        if twice := sorted({mark for mark in marks if marks.count(mark) > 1}):
            return f"{', '.join(twice)} has more than one meaning"
        return None

    def _all_points(self) -> list[Decimal]:
        points = list(self.grades.values())
        if self.numeric:
            points += [self.numeric.lowest, self.numeric.highest]
        return points

    def _all_numbers(self) -> list[Decimal]:
        numbers = [*self._all_points(), self.passing, *self.year_weights, *self.classes.values()]
        optional = [self.cap, self.graduation_gpa, self.replacement_cap]
        if self.numeric:
            optional.append(self.numeric.step)
        return numbers + [number for number in optional if number is not None]

    def merit(self, points: Number) -> Number:
        """Points or a GPA, turned so that greater is better on every scale."""
        return -points if self.lower_is_better else points

    def from_merit(self, merit: Number) -> Number:
        """Back to the scale's own direction, to be shown or stored."""
        return self.merit(merit)

    @property
    def worst(self) -> Decimal:
        """The points of the worst mark."""
        return min(self._all_points(), key=self.merit)

    @property
    def best(self) -> Decimal:
        """The points of the best mark."""
        return max(self._all_points(), key=self.merit)

    @property
    def span(self) -> tuple[Decimal, Decimal]:
        """The smallest and the greatest points, whichever of them is the better."""
        return min(self._all_points()), max(self._all_points())

    @property
    def degree_classes(self) -> dict[str, Decimal]:
        """Best first. By default A to E, in five equal bands from the best mark down to a pass."""
        if self.classes:
            best_first = sorted(self.classes, key=lambda name: self.merit(self.classes[name]), reverse=True)
            return {name: self.classes[name] for name in best_first}
        band = (self.best - self.passing) / 5
        classes = {name: self.best - band * steps for steps, name in enumerate("ABCD", 1)}
        classes["E"] = self.worst
        return classes

    def read(self, marks: tuple[str, ...]) -> list[tuple[Meaning, int]]:
        """The meaning and the points, in units, of each clean mark."""
        table = {"": (Meaning.BLANK, 0)}
        table |= {clean_mark(m): (Meaning.GRADED, to_units(points)) for m, points in self.grades.items()}
        table |= {clean_mark(m): (Meaning.CREDIT, 0) for m in (*self.credit_only, *self.transfer)}
        table |= {clean_mark(m): (Meaning.IGNORED, 0) for m in self.ignored}
        table |= {clean_mark(m): (Meaning.BLANK, 0) for m in self.in_progress}
        return [table.get(mark) or self._read_number(mark) for mark in marks]

    def _read_number(self, mark: str) -> tuple[Meaning, int]:
        if mark == TERM_GPA:
            return Meaning.CREDIT, 0
        scale = self.numeric
        if mark.startswith(TERM_GPA):
            mark = mark.removeprefix(TERM_GPA)
            scale = NumericScale(*self.span)
        if scale and _NUMBER.fullmatch(mark) and scale.lowest <= Decimal(mark) <= scale.highest:
            return Meaning.GRADED, to_units(Decimal(mark))
        return Meaning.UNKNOWN, 0

    def meets(self, gpa: Fraction | Decimal, target: Fraction | Decimal) -> bool:
        """Whether the exact, unrounded GPA reaches the target."""
        return self.merit(Fraction(gpa)) >= self.merit(Fraction(target))

    def check_target(self, target: Decimal) -> None:
        lowest, highest = self.span
        if not (target.is_finite() and lowest <= target <= highest):
            raise GradepathError(f"A target of {target} is off the scale. Choose {lowest} to {highest}.")

    def check_on_scale(self) -> None:
        """For a policy that is being entered. One that is stored must open, whatever it says."""
        lowest, highest = self.span
        if self.numeric:
            lowest = self.numeric.lowest
            highest = self.numeric.highest
        numbers = {f"{mark} is worth": points for mark, points in self.grades.items()}
        if self.graduation_gpa is not None:
            numbers["the GPA needed to graduate is"] = self.graduation_gpa
        for what, number in numbers.items():
            if not lowest <= number <= highest:
                raise GradepathError(
                    f"The grading policy cannot be used: {what} {number}, "
                    f"which is off its scale of {lowest} to {highest}."
                )

    def print_gpa(self, gpa: Fraction | Decimal) -> str:
        """The GPA as the registrar prints it."""
        scaled = Fraction(gpa) * 10**self.decimals
        if self.rounding == "round":
            scaled += Fraction(1, 2)
        return f"{Decimal(math.floor(scaled)).scaleb(-self.decimals):f}"
