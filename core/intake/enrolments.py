"""A status that is about one course: dropped, on a waiting list, passed or failed."""

from dataclasses import replace

from core.intake import cells
from core.intake.choices import ImportChoices, Question, some
from core.intake.headers import header_key
from core.intake.table import TextColumn, TextTable

NOT_TAKEN = "Dropped or waitlisted, with no grade"
PASSED = "PASSED"  # The mark of a pass that has no grade.
_FAILED = "FAILED"  # No scale has it, so the admin is asked what it is worth.
_GERMAN_MARKS = {"bestanden": "BE", "nichtbestanden": "NB"}  # The German scale has marks for these.

# E, D and W are PeopleSoft's; RE, RW, DD, DW and WL Banner's; AN, BE, NB, EN and RT those of HIS.
_WORDS = {
    "taken": "taken e enrolled registered inprogress re rw an angemeldet zugelassen",
    "dropped": "dropped drop d w waitlisted waitlist waiting withdrawn cancelled canceled dd dw wl rt abgemeldet "
    "rucktritt zuruckgetreten",
    "passed": "passed pass bestanden be anerkannt aprovado aprobado",
    "failed": "failed fail notpassed nichtbestanden endgultignichtbestanden nb en reprovado suspenso",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_MOSTLY = 0.5


def is_about_courses(column: TextColumn) -> bool:
    """Enrolled and Dropped are said of students too. Passed and Waitlisted are not."""
    words = set(map(header_key, column.texts))
    only_of_courses = (words & _MEANINGS.keys()) - cells.STATUSES.keys()
    return bool(only_of_courses) and column.share(lambda text: header_key(text) in _MEANINGS) > _MOSTLY


def with_enrolments_read(table: TextTable, choices: ImportChoices) -> tuple[TextTable, ImportChoices]:
    """A grade speaks for itself, so only a row without one goes by its status."""
    if "course_status" not in table.columns:
        return table, choices
    columns = dict(table.columns)
    graded = columns["grade"].cleaned(cells.present).filled
    statuses = columns.pop("course_status").replaced(graded, TextColumn.blank(table.rows))
    answers = {header_key(theirs): header_key(ours) for theirs, ours in choices.mapping.words.items()}
    meanings = _MEANINGS | {theirs: ours for theirs, ours in answers.items() if ours in _WORDS}
    if unknown := [text for text in statuses.texts if header_key(text) not in meanings]:
        raise Question(
            "course-status",
            f"What does {some(unknown)} say of a course with no grade? See {statuses.place(unknown[0])}.",
            unknown,
        )

    def mark(status: str) -> str:
        word = header_key(status)
        return _GERMAN_MARKS.get(word) or {"passed": PASSED, "failed": _FAILED}.get(
            meanings.get(word, ""), ""
        )

    marks = statuses.cleaned(mark)
    columns["grade"] = columns["grade"].replaced(marks.filled, marks)
    if PASSED in marks.values:
        choices = replace(choices, marks={PASSED: "credit"} | choices.marks)
    dropped = statuses.where(lambda status: meanings.get(header_key(status)) == "dropped")
    return replace(table, columns=columns).without({NOT_TAKEN: dropped}), choices
