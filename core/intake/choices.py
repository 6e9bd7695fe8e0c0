"""What an admin can say about a file, and the questions that are asked where a guess could be wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from core.errors import GradepathError
from core.records.policy import Policy, Repeats

Topic = Literal[
    "code-page",
    "sheet",
    "columns",
    "scale",
    "marks",
    "status",
    "counted",
    "terms",
    "far-terms",
    "same-term",
    "program",
    "level",
    "removal",
    "dates",
    "term-dates",
    "academic-year",
    "course-status",
    "without-ids",
    "repeatable",
    "credits",
    "weights",
]
SameTerm = Literal["correction", "resit"]
Use = Literal["course", "score", "ignore"]

# Questions about a file's calendar: each answer, and what it says.
CALENDAR_ANSWERS: dict[Topic, dict[str, str]] = {
    "dates": {"day-first": "the day comes first", "month-first": "the month comes first"},
    "term-dates": {"start": "the term's first day", "end": "an exam, or the term's last day"},
    "academic-year": {
        "starts": "starts in the autumn of 2023",
        "ends": "ends in the summer of 2023",
        "calendar": "runs from January to December",
    },
}
# The words that each answer completes.
CALENDAR_LEADS: dict[Topic, str] = {
    "dates": "In dates such as 01/02/2024",
    "term-dates": "A date in place of a term is",
    "academic-year": "An academic year such as 2023",
}
WITHOUT_IDS = {"add": "Other students: add them", "same": "The same students, in the same order"}

CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp932": "Japanese",
    "gbk": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}


class Question(GradepathError):
    """The import cannot go on until the admin answers. Pages offer controls for it, commands name an option."""

    def __init__(self, topic: Topic, text: str, about: Sequence[str] = ()) -> None:
        super().__init__(text)
        self.topic = topic
        self.about = tuple(about)


@dataclass(frozen=True)
class Mapping:
    """It outranks every guess, and is remembered for the next file with the same headers."""

    fields: dict[str, str] = field(default_factory=dict)  # Field: its column, or "" for none.
    uses: dict[str, Use] = field(default_factory=dict)  # For columns that are no field.
    words: dict[str, str] = field(default_factory=dict)  # A status or repeat flag of the file: ours.
    calendar: dict[str, str] = field(default_factory=dict)  # By topic, one of CALENDAR_ANSWERS.

    def over(self, earlier: "Mapping") -> "Mapping":
        named = {header.casefold() for header in (*self.fields.values(), *self.uses)}
        fields = {
            name: header
            for name, header in earlier.fields.items()
            if not header or header.casefold() not in named
        }
        uses = {header: use for header, use in earlier.uses.items() if header.casefold() not in named}
        return Mapping(
            fields | self.fields,
            uses | self.uses,
            earlier.words | self.words,
            calendar=earlier.calendar | self.calendar,
        )


@dataclass(frozen=True)
class ImportChoices:
    program: str = ""  # For rows that name none. Without it they go to each student's program on record.
    mapping: Mapping = field(default_factory=Mapping)
    policy: Policy | None = None  # Default: the program's own, else what the marks leave no doubt about.
    marks: dict[str, str] = field(default_factory=dict)  # Mark: ignored, credit, transfer, points or a grade.
    repeats: Repeats | None = None
    term_order: tuple[str, ...] = ()
    same_term: SameTerm | None = None  # What two grades for one course in one term are.
    repeatable: dict[str, bool] = field(default_factory=dict)  # By course: whether each time counts.
    credits: dict[str, str] = field(default_factory=dict)  # By course, where only fails with 0 name it.
    forget: bool = False  # What is remembered for these headers is not to be used, and goes.
    level: str = ""  # Of every program that the file or `program` names.
    levels: dict[str, str] = field(default_factory=dict)  # Of single programs, by name.
    open_terms: tuple[str, ...] = ()  # Their grades are not all in yet.
    far_terms: tuple[str, ...] = ()  # They lie far from all others, and are no slip.
    without_ids: str | None = None  # One of WITHOUT_IDS, for a second file that has no IDs.
    snapshot: bool = False  # The file is the whole truth for its terms and programs.
    remove_many: bool = False  # The snapshot is complete, however much it removes.


def some(items: Sequence[str], most: int = 8) -> str:
    """“A”, “B” and 12 more."""
    shown = ", ".join(f"“{item[:60]}”" for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
