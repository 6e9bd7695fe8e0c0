"""Which columns of a file with one row per student hold a course's grades."""

import re
from typing import Literal

from core.intake import cells
from core.intake.choices import Question, some
from core.intake.headers import is_course_code, is_identifying, is_measure, is_personal, words
from core.intake.table import TextColumn
from core.records.policy import clean_mark

LETTER = re.compile(r"[A-F][+-]?|AB|BC")
_COURSEWORK = re.compile(r"(?i)\b(project|thesis|dissertation|capstone)$")
_NO_COURSE = re.compile(
    r"column \d+|unnamed.*|(overall|average|total|degree) .*|overall|section|class|group|division|mi|middle.*"
)
_SEXES = {"F", "M", "FEMALE"}  # A column of nothing else is no course that half the class failed.
_UNGRADED_MARKS = {"P", "S", "CR", "W", "TR"}
_LONGEST_MARK = 6  # Characters. A thesis column may hold its title instead.

# Shares of a column's cells.
_MOSTLY = 0.5
_NEARLY_ALL = 0.75  # Asked of marks such as P and S, which abbreviate much else.
# Where this share of the open columns hold numbers under plain names, those are the courses.
_NUMBERS_THROUGHOUT = 0.6
_FEWEST_NAMED_COURSES = 2
_HEADROOM = 2  # A number over so many times the best mark in any other course is no mark.

_Verdict = Literal["course", "doubtful", "numbers", "other"]


def course_columns(columns: dict[str, TextColumn], *, identified: bool, roster_like: bool) -> list[str]:
    """A course has a code for a header or letters for cells. A named column of numbers may be a score."""
    verdicts = {name: _judge(name, column) for name, column in columns.items()}
    sure = [name for name in columns if verdicts[name] == "course"]
    doubtful = [name for name in columns if verdicts[name] == "doubtful"]
    numbers = [name for name in columns if verdicts[name] == "numbers" and identified]

    graded_in_numbers = [name for name in sure if columns[name].share(cells.is_number) >= _MOSTLY]
    if not sure and len(numbers) >= max(_FEWEST_NAMED_COURSES, _NUMBERS_THROUGHOUT * len(columns)):
        sure = numbers
    elif len(graded_in_numbers) > len(sure) / 2:
        doubtful += numbers  # They look just like the courses.
    elif len(sure) == 1 and not is_course_code(sure[0]) and roster_like:
        doubtful += sure  # One column of letters in a roster may be a house or a stream.
    if doubtful and sure:
        raise _question(doubtful)
    return sure


def mistaken_for_fields(columns: dict[str, TextColumn], courses: list[TextColumn]) -> list[str]:
    """Of a wide file's columns that are headed like a field, such as CP or Media, those that hold grades."""
    sure = [name for name, column in columns.items() if column.share(_is_letter) >= _MOSTLY]
    marks = [cells.number(text) for column in courses for text in column.texts if cells.is_number(text)]
    highest = max(marks, default=None)

    def like_the_marks(text: str) -> bool:
        return highest is not None and cells.is_number(text) and cells.number(text) <= _HEADROOM * highest

    if doubtful := [name for name, column in columns.items() if column.share(like_the_marks) >= _MOSTLY]:
        raise _question(doubtful)
    return sure


def _is_letter(text: str) -> bool:
    return LETTER.fullmatch(clean_mark(text)) is not None


def _question(doubtful: list[str]) -> Question:
    return Question("columns", f"Is {some(doubtful)} a course's grades, a score, or to be ignored?", doubtful)


def _judge(name: str, column: TextColumn) -> _Verdict:
    """By this column alone."""
    if is_identifying(name) or _NO_COURSE.fullmatch(words(name)):
        return "other"
    if is_course_code(name) and not is_measure(name):
        return "course"
    if cells.UNCALCULATED in column.values and not is_measure(name):
        return "doubtful"
    marks = column.cleaned(lambda text: clean_mark(cells.present(text)))
    if _COURSEWORK.search(name) and marks.share(lambda text: len(text) <= _LONGEST_MARK) >= _MOSTLY:
        return "course"
    letters = marks.share(LETTER.fullmatch) >= _MOSTLY and not _SEXES.issuperset(marks.texts)
    if is_personal(name):
        # Gender Studies is a course, and Ethnic Group may be coded A to F.
        return "doubtful" if letters else "other"
    if letters or marks.share(lambda text: text in _UNGRADED_MARKS) >= _NEARLY_ALL:
        return "course"
    if not is_measure(name) and marks.share(cells.is_number) >= _MOSTLY:
        return "numbers"
    return "other"
