"""What one cell means. Each parser's ValueError completes the sentence “the cell” ...."""

import math
import re
from decimal import Decimal

from core.intake.headers import header_key, is_course_code
from core.intake.limits import MOST_CHARACTERS
from core.records.policy import MOST_POINTS, clean_mark
from core.records.program import MOST_YEARS
from core.records.records import NOT_GIVEN, RepeatFlag, Status
from core.records.units import to_units

UNKNOWN_STATUS = "unknown"  # Says that the student exists, and leaves the status to be worked out.


def _meanings(table: dict[int, str]) -> dict[str, int]:
    return {word: int(meaning) for meaning, words in table.items() for word in words.split()}


STATUSES = _meanings(
    {
        Status.ENROLLED: "enrolled active current continuing registered studying ativo matriculado immatrikuliert",
        Status.GRADUATED: "graduated graduate grad alumni alumnus awarded conferred graduado formado",
        Status.LEFT: "left dropout droppedout dropped withdrawn withdrew dismissed discontinued transferredout evadido",
        NOT_GIVEN: UNKNOWN_STATUS,
    }
)
FLAGS = _meanings(
    {
        RepeatFlag.COUNTS: "i include included incl",
        RepeatFlag.IN_GPA: "yes y true t 1 counted",
        RepeatFlag.EXCLUDED: "e exclude excluded excl no n false f 0",
        RepeatFlag.GPA_ONLY: "a gpaonly",
        RepeatFlag.NONE: "none",
    }
)
_YES_NO = _meanings(
    {True: "yes y true t 1 x required core ja sim", False: "no n false f 0 elective optional nein nao"}
)
_MISSING = {"NA", "N/A", "#N/A", "NULL", "NAN", "\\N", "-", "--", "---", "."}
_NUMBER = re.compile(r"[-+]?([0-9]{1,12}([.,][0-9]*)?|[.,][0-9]+)(E[-+]?[0-9]{1,2})?")
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
_CLASSES = ["freshman", "sophomore", "junior", "senior"]


def is_missing(text: str) -> bool:
    """How databases and statistics programs write an empty cell."""
    return len(text) < 5 and clean_mark(text) in _MISSING


def present(text: str) -> str:
    return "" if is_missing(text) else text


def short(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"is longer than {MOST_CHARACTERS} characters")
    return text


def student_id(text: str) -> str:
    if "+" in text and re.fullmatch(r"[0-9]([.,][0-9]+)?[eE]\+[0-9]+", text):
        raise ValueError(
            "is an ID whose digits a spreadsheet has rounded away. Export the IDs again, as text"
        )
    return text.removeprefix("'")


def number(text: str) -> Decimal:
    plain = clean_mark(text)
    if not _NUMBER.fullmatch(plain):
        raise ValueError("is not a number")
    return Decimal(plain.replace(",", "."))


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(clean_mark(text)))


def units(text: str) -> int:
    """Credits or a GPA."""
    if not text:
        return NOT_GIVEN
    if not 0 <= (value := number(text)) <= MOST_POINTS:
        raise ValueError(f"is not a number from 0 to {MOST_POINTS}")
    return to_units(value)


def score(text: str) -> float:
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
        raise ValueError(
            "could have a decimal comma or a thousands separator. Save the column without separators"
        )
    return float(number(text)) if text else math.nan


def whole(text: str) -> int:
    if not text:
        return 0
    if (value := number(text)) % 1 if len(text) < 9 and "e" not in text.lower() else True:
        raise ValueError("is not a whole number")
    return int(value)


def study_year(text: str) -> int:
    """0 where it is blank."""
    key = re.sub(r"^(year|yr|y|level)|(st|nd|rd|th)?(year)?$", "", text.lower().replace(" ", ""))
    named = [
        names.index(word) + 1
        for names in (_ORDINALS, _CLASSES)
        for word in text.lower().split()
        if word in names
    ]
    year = named[0] if named else number(key) if is_number(key) else 0
    if text and year not in range(1, MOST_YEARS + 1):
        raise ValueError(f"is not a year of study from 1 to {MOST_YEARS}")
    return int(year)


def yes_or_no(text: str) -> bool | None:
    if text and header_key(text) not in _YES_NO:
        raise ValueError("is neither yes nor no")
    return bool(_YES_NO[header_key(text)]) if text else None


def course_and_title(text: str) -> tuple[str, str]:
    """Codes are written in capitals. A title may follow one, as in CSC 1350 - Computer Science I."""
    text = " ".join(text.split())
    code, *title = re.split(r" [-–—] |: ", text, maxsplit=1)
    if not is_course_code(code):
        return text, ""
    return code.upper() if len(code.split()) <= 2 and len(code) <= 12 else code, "".join(title)


def course_key(code: str) -> str:
    """MAT 211, mat-211 and MAT211 are one course. MAT211H is another."""
    return re.sub(r"(?<=[^\W\d])[-_*](?=[0-9])", "", "".join(code.casefold().split()))


def is_placeholder(code: str) -> bool:
    """Transfer credit with no equivalent here, such as CS 4--- or MATH 1XX. A student may have several."""
    return bool(re.search(r"[0-9 ][-*X]{2,}$", code))
