"""The lines of a grade sheet."""

from dataclasses import dataclass
from decimal import Decimal

from core.records.suppose import Supposed


@dataclass(frozen=True)
class SheetLine:
    """It is stored in agreed plans, so a new field needs a default."""

    course: str
    title: str
    year: int  # The year of study in which to take it.
    credits: Decimal
    grade: str
    step_up: str | None = None  # The next better grade.
    minimum: str | None = None  # The route's minimum, where this is a key course.
    again: bool = False  # It has been taken before.
    usual: str | None = None  # What students at this level usually earn there.
    elective: bool = False  # Credits with no course named.
    average: bool = False  # The grade is a whole term's GPA.
    choice: str | None = None  # Its group, where another course of that would do as well.
    term: str | None = None  # None where the records have no terms.
    number: int | None = None  # The term's, as `Calendar` counts. None on a sheet that was agreed by year.
    in_progress: bool = False
    pinned: bool = False  # The student chose the grade.

    @property
    def label(self) -> str:
        if self.elective:
            return "Term average" if self.average else "Electives"
        return f"{self.course} {self.title}".strip()

    @property
    def period(self) -> str:
        return self.term or f"Year {self.year}"

    @property
    def supposed(self) -> Supposed:
        return Supposed(self.course, self.grade, self.credits, term=self.number if self.elective else None)
