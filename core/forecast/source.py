"""Whom a forecast learned from, in the words that go wherever it is shown."""

from dataclasses import dataclass

from core.records.graduates import Outcome
from core.words import count


@dataclass(frozen=True)
class Source:
    students: int
    outcome: Outcome
    programs: int = 0  # That the students came from, where the forecast is borrowed from the university.
    clears_fails: bool = False  # Failed grades were left out of the GPA that stands in.
    length_known: bool = True  # The credits to graduate are stated or presumed.

    @property
    def borrowed(self) -> bool:
        return self.programs > 0

    @property
    def noun(self) -> str:
        """For one of them."""
        return "graduate" if self.outcome.is_final else "senior student"

    @property
    def who(self) -> str:
        if self.outcome.is_final:
            return count(self.students, "past graduate")
        return f"{count(self.students, 'student')} with {self.outcome.credits} credits or more"

    @property
    def note(self) -> str:
        """The caveats in a sentence, for beside a lone chance or range. "" where there are none."""
        said = []
        if self.borrowed:
            said.append("is borrowed from the rest of the university")
        if not self.outcome.is_final:
            said.append(f"learns from the {self.outcome.noun}, as too few have graduated")
        return f"The forecast {' and '.join(said)}." if said else ""

    @property
    def caveats(self) -> list[str]:
        said = []
        if self.borrowed:
            said.append(
                "This program has little history of its own, so the forecast is borrowed from "
                f"{count(self.programs, 'program')} of the university on the same scale."
            )
        if not self.outcome.is_final:
            said.append(
                f"Too few have graduated yet, so the {self.outcome.noun} stands in for the final one, "
                "and the range is widened for the rest of the degree."
            )
            if self.clears_fails:
                said.append("Every failed course is presumed to be passed in the end.")
            if not self.length_known:
                said.append("The credits to graduate are not known, so the range may still be too narrow.")
        return said
