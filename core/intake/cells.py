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
UNCALCULATED = "=(a formula with no stored value)"  # Stands for such a cell of a workbook.


def _meanings(table: dict[int, str]) -> dict[str, int]:
    """From each meaning's words, with spaces between them, to each word's meaning."""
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
_LONGEST_MISSING = max(map(len, _MISSING))

_NUMBER = re.compile(r"[-+]?([0-9]{1,12}([.,][0-9]*)?|[.,][0-9]+)(E[-+]?[0-9]{1,2})?")
_SCIENTIFIC = re.compile(r"[0-9]([.,][0-9]+)?[eE][-+]0[0-9]")  # 7.5E+00
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")  # #REF!
_WHOLE_FLOAT = re.compile(r"[0-9]+[.,]0+")
_ROUNDED_ID = re.compile(r"[0-9]([.,][0-9]+)?[eE]\+[0-9]+")  # 2.02401E+11
_AMBIGUOUS_COMMA = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")  # 1,250
_MOST_DIGITS = 8  # Of a whole number, so that it fits a 32-bit column.

_NAMED_YEARS = {
    "first": 1,
    "second": 2,
    "third": 3,
    "fourth": 4,
    "fifth": 5,
    "sixth": 6,
    "freshman": 1,
    "sophomore": 2,
    "junior": 3,
    "senior": 4,
}
_AROUND_A_YEAR = re.compile(r"^(year|yr|y|level)|(st|nd|rd|th)?(year)?$")  # As in Year 2 and 2nd year.

_BEFORE_A_TITLE = re.compile(r" [-–—] |: ")
_INSIDE_A_CODE = re.compile(r"(?<=[^\W\d])[-_*](?=[0-9])")  # The dash of MAT-211.
_PLACEHOLDER = re.compile(r"[0-9 ][-*X]{2,}$")
# Anything longer is a name with a number, such as Organic Chemistry 101, and keeps its small letters.
_MOST_CODE_WORDS = 2
_MOST_CODE_CHARACTERS = 12


def is_missing(text: str) -> bool:
    """How databases and statistics programs write an empty cell."""
    return len(text) <= _LONGEST_MISSING and clean_mark(text) in _MISSING


def present(text: str) -> str:
    return "" if is_missing(text) else text


def mark(text: str) -> str:
    """One spelling for each mark, also where a spreadsheet shows it as 7.5E+00."""
    return clean_mark(f"{number(text):f}" if _SCIENTIFIC.fullmatch(text) else text)


def without_zero_decimals(text: str) -> str:
    """Beside blanks, pandas writes 1001 as 1001.0."""
    return text.rstrip("0")[:-1] if text.endswith("0") and _WHOLE_FLOAT.fullmatch(text) else text


def calculated(text: str) -> None:
    if text == UNCALCULATED:
        raise ValueError("was never worked out. Open the workbook in a spreadsheet, and save it again")


def short(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"is longer than {MOST_CHARACTERS} characters")
    return text


def student_id(text: str) -> str:
    if "+" in text and _ROUNDED_ID.fullmatch(text):
        raise ValueError(
            "is an ID whose digits a spreadsheet has rounded away. Export the IDs again, as text"
        )
    return "" if _SPREADSHEET_ERROR.fullmatch(text) else text.removeprefix("'")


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
    value = number(text)
    if not 0 <= value <= MOST_POINTS:
        raise ValueError(f"is not a number from 0 to {MOST_POINTS}")
    return to_units(value)


def score(text: str) -> float:
    if not text:
        return math.nan
    if _AMBIGUOUS_COMMA.fullmatch(text):
        raise ValueError(
            "could have a decimal comma or a thousands separator. Save the column without separators"
        )
    return float(number(text))


def whole(text: str) -> int:
    """0 where it is blank."""
    if not text:
        return 0
    plainly_written = len(text) <= _MOST_DIGITS and "e" not in text.lower()
    if not plainly_written or number(text) % 1 != 0:
        raise ValueError("is not a whole number")
    return int(number(text))


def study_year(text: str) -> int:
    """From 2, Y2, 2nd year, Second or Sophomore. 0 where it is blank."""
    if not text:
        return 0
    words = text.lower().split()
    for name, year in _NAMED_YEARS.items():
        if name in words:
            return year
    digits = _AROUND_A_YEAR.sub("", "".join(words))
    if not is_number(digits) or number(digits) not in range(1, MOST_YEARS + 1):
        raise ValueError(f"is not a year of study from 1 to {MOST_YEARS}")
    return int(number(digits))


def yes_or_no(text: str) -> bool | None:
    if not text:
        return None
    word = header_key(text)
    if word not in _YES_NO:
        raise ValueError("is neither yes nor no")
    return bool(_YES_NO[word])


def course_and_title(text: str) -> tuple[str, str]:
    """Codes are written in capitals. A title may follow one, as in CSC 1350 - Computer Science I."""
    text = " ".join(text.split())
    code, *title = _BEFORE_A_TITLE.split(text, maxsplit=1)
    if not is_course_code(code):
        return text, ""
    if len(code.split()) <= _MOST_CODE_WORDS and len(code) <= _MOST_CODE_CHARACTERS:
        code = code.upper()
    return code, "".join(title)


def course_key(code: str) -> str:
    """MAT 211, mat-211 and MAT211 are one course. MAT211H is another."""
    without_spaces = "".join(code.casefold().split())
    return _INSIDE_A_CODE.sub("", without_spaces)


def is_placeholder(code: str) -> bool:
    """Transfer credit with no equivalent here, such as CS 4--- or MATH 1XX. A student may have several."""
    return bool(_PLACEHOLDER.search(code))
