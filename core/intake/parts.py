"""Which of a student's attempts at one course are retakes of each other, and which stand side by side.

A lecture and its lab, two topics, and each term of an ensemble are different parts of a course. Only an attempt
at the same part is a retake. Parts follow from the stored attempts alone, so the order of files cannot matter.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from core.arrays import Ints, run_ends, run_starts
from core.intake import cells
from core.intake.choices import Question, some
from core.intake.courses import positions
from core.intake.labels import LECTURE, Likeness, component, likeness
from core.intake.table import TextTable
from core.records.ledger import Ledger
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts, Records, RepeatFlag
from core.records.units import to_units
from core.words import count

NOT_REPEATABLE = "not repeatable"  # Among what is given about a course, once somebody has said so.

# How far a pass lies from the weakest towards the best mark.
_FAIR = 0.35  # A C. Few retake one twice.
_GOOD = 0.65  # A B. Few retake one at all.
_TOP = 0.9  # An A-. A better grade after it is as likely another term of an ensemble as a retake.
_BEST = 1  # A retake has nothing to gain.
_MANY_PASSES = 3
_A_PATTERN = 2  # Students. One alone may have retaken a good grade to better it.


class _Try(NamedTuple):
    position: int
    course: int
    term: int
    section: str
    title: str
    credits: int  # As the file gave them, or NOT_GIVEN.
    graded: bool
    passed: bool  # And for some credit.
    strength: float  # From 0 for the weakest pass to 1 for the best mark. 0 with no grade.
    flagged: bool  # The registrar has said whether it counts.


@dataclass
class _Findings:
    """By course, how many students' attempts show each thing."""

    apart: Counter[int] = field(default_factory=Counter)  # By section, title or credits.
    again_for_credit: Counter[int] = field(default_factory=Counter)
    good_twice: Counter[int] = field(default_factory=Counter)
    doubtful: Counter[int] = field(default_factory=Counter)

    def in_doubt(self) -> set[int]:
        pattern = self.good_twice + self.again_for_credit
        return set(self.doubtful) | {course for course in self.good_twice if pattern[course] >= _A_PATTERN}


def with_repeatable(program: Program, answers: Mapping[str, bool], tables: list[TextTable]) -> Program:
    """With the admin's answers, by course code. A no, theirs or a table's, is noted so as not to ask again."""
    said = {cells.course_key(code): answer for code, answer in answers.items()}
    refused: set[int] = set()
    for table in tables:
        if {"course", "repeatable"} <= table.columns.keys():
            says_no = table.columns["repeatable"].where(lambda text: cells.yes_or_no(text) is False)
            refused.update(np.unique(positions(program, table.columns["course"])[says_no]).tolist())
    if not said and not refused:
        return program
    courses = []
    for position, course in enumerate(program.courses):
        answer = said.get(cells.course_key(course.code), False if position in refused else None)
        if answer is None:
            courses.append(course)
        else:
            given = course.given - {NOT_REPEATABLE} if answer else course.given | {NOT_REPEATABLE}
            courses.append(replace(course, repeatable=answer, given=given))
    return replace(program, courses=tuple(courses))


def with_parts(records: Records, in_file: Ints) -> tuple[Attempts, list[str]]:
    """The attempts with their parts, and notes for the admin. Only the courses `in_file` are asked about."""
    program = records.program
    findings = _Findings()
    part = np.zeros_like(records.attempts.part)
    side_by_side = _titles_in_one_term(records.attempts)
    for tries in _worth_a_look(Ledger(records)):
        course = tries[0].course
        settled = NOT_REPEATABLE in program.courses[course].given
        threads = _threads(tries, settled=settled, has_topics=course in side_by_side)
        if len(threads) > 1:
            findings.apart[course] += 1
        if not settled:
            threads = [own for thread in threads for own in _by_grades(thread, findings)]
        for number, thread in enumerate(_main_first(threads)):
            for attempt in thread:
                part[attempt.position] = number

    concerned = set(program.present_course[np.flatnonzero(np.bincount(in_file))].tolist())

    def codes(courses: set[int]) -> list[str]:
        return sorted(program.courses[course].code for course in courses & concerned)

    if doubtful := codes(findings.in_doubt()):
        raise Question(
            "repeatable",
            f"Students took {some(doubtful)} again after passing, or under another title. "
            "Does each time count, as with an ensemble or special topics, or is it a retake?",
            doubtful,
        )
    notes = []
    if apart := codes(set(findings.apart)):
        notes.append(
            f"In {count(len(apart), 'course')}, a section, title or credits tell attempts apart, "
            f"so they are no retakes: {some(apart)}."
        )
    if again := codes(set(findings.again_for_credit)):
        notes.append(
            f"Presumed to count each time, for students who kept passing with nothing to better: {some(again)}."
        )
    if bettered := codes(set(findings.good_twice)):
        notes.append(f"Presumed to be retakes, though a student passed well twice: {some(bettered)}.")
    return replace(records.attempts, part=part), notes


def _worth_a_look(ledger: Ledger) -> Iterator[list[_Try]]:
    """Each student's attempts at one course, in order, unless they are plainly one try and its retakes."""
    attempts = ledger.records.attempts
    rows, run = ledger.repeats_of_courses
    term = attempts.term[rows]
    passed = ledger.passed[rows] & (ledger.credits[rows] > 0)
    follows = ~run_starts(run)
    telling = (attempts.section[rows] != "") | (attempts.title[rows] != "")
    telling |= follows & (term == np.roll(term, 1)) & (term != NOT_GIVEN)
    telling |= passed & ~run_ends(run)
    chosen = np.isin(run, run[telling])
    rows = rows[chosen]

    policy = ledger.policy
    weakest = policy.merit(to_units(policy.passing))
    reach = max(policy.merit(to_units(policy.best)) - weakest, 1)
    titles = np.array([course.title for course in ledger.records.program.courses], dtype=object)
    own_title = attempts.title[rows]
    columns = {
        "position": rows,
        "course": ledger.course[rows],
        "term": attempts.term[rows],
        "section": attempts.section[rows],
        "title": np.where(own_title == "", titles[ledger.course[rows]], own_title),
        "credits": attempts.credits[rows],
        "graded": ledger.graded[rows],
        "passed": passed[chosen],
        "strength": np.where(ledger.graded[rows], (ledger.merit[rows] - weakest) / reach, 0),
        "flagged": attempts.flag[rows] != int(RepeatFlag.NONE),
    }
    tries = list(map(_Try._make, zip(*(columns[name].tolist() for name in _Try._fields), strict=True)))
    for start, end in pairwise([*np.flatnonzero(run_starts(run[chosen])).tolist(), len(rows)]):
        yield tries[start:end]


def _titles_in_one_term(attempts: Attempts) -> set[int]:
    """The courses that run under different titles at once, so that another title is no change of name."""
    rows = np.flatnonzero((attempts.title != "") & (attempts.term != NOT_GIVEN))
    offered = defaultdict(set)
    columns = (attempts.course[rows].tolist(), attempts.term[rows].tolist(), attempts.title[rows].tolist())
    for course, term, title in zip(*columns, strict=True):
        offered[course, term].add(title)
    return {
        course
        for (course, _term), titles in offered.items()
        if any(likeness(*pair) != Likeness.SAME for pair in pairwise(sorted(titles)))
    }


def _threads(tries: list[_Try], *, settled: bool, has_topics: bool) -> list[list[_Try]]:
    """Each attempt continues the thread that it fits best, or begins one."""
    threads: list[list[_Try]] = []
    for _term, of_term in groupby(tries, key=attrgetter("term")):
        # Of a lecture and a new lab, the one with the earlier attempt's credits is its retake.
        known = {thread[-1].credits for thread in threads}
        own = list(of_term)
        if own[0].term != NOT_GIVEN:
            own.sort(key=lambda attempt: attempt.credits not in known)
        for attempt in own:
            fitting = [
                thread
                for thread in threads
                if not _apart(thread[-1], attempt, settled=settled, has_topics=has_topics)
            ]
            if fitting:
                _best_fit(fitting, attempt).append(attempt)
            else:
                threads.append([attempt])
    return threads


def _apart(earlier: _Try, later: _Try, *, settled: bool, has_topics: bool) -> bool:
    titles = likeness(earlier.title, later.title)
    if titles == Likeness.OTHER_TOPIC or _differ(component(earlier.section), component(later.section)):
        return True
    if earlier.term == later.term != NOT_GIVEN:
        other_credits = earlier.credits != later.credits and NOT_GIVEN not in (earlier.credits, later.credits)
        return other_credits or _differ(earlier.section, later.section) or titles != Likeness.SAME
    # In a later term another section is what a retake looks like, and another title may be a change of name.
    return titles != Likeness.SAME and not settled and (has_topics or earlier.strength >= _GOOD)


def _differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)


def _best_fit(threads: list[list[_Try]], attempt: _Try) -> list[_Try]:
    """With nothing else to go by, it is the weakest grade that is retaken."""

    def fit(thread: list[_Try]) -> tuple[bool, bool, bool, float]:
        last = thread[-1]
        same_section = last.section == attempt.section and last.term == attempt.term
        return same_section, last.title == attempt.title, last.credits == attempt.credits, -last.strength

    return max(threads, key=fit)


def _by_grades(thread: list[_Try], findings: _Findings) -> list[list[_Try]]:
    """Splits a thread whose grades show that it was taken again for credit, and notes any doubt."""
    marked = [attempt for attempt in thread if attempt.graded or attempt.passed]
    terms = {attempt.term for attempt in marked}
    if len(marked) < 2 or any(attempt.flagged for attempt in marked) or len(terms) == 1:
        return [thread]
    course = thread[0].course
    passes = [attempt for attempt in marked if attempt.passed]
    left_behind = passes[:-1]
    top_twice = sum(attempt.strength >= _TOP for attempt in passes) > 1
    many = len(passes) >= _MANY_PASSES
    went_on_from_the_best = any(attempt.strength >= _BEST for attempt in left_behind)
    never_graded = not any(attempt.graded for attempt in marked)
    if (went_on_from_the_best and (top_twice or many)) or (never_graded and many):
        findings.again_for_credit[course] += 1
        # A pass ends a part. A fail is still replaced by what follows it.
        ends = [place + 1 for place, attempt in enumerate(thread[:-1]) if attempt.passed]
        return [thread[start:end] for start, end in pairwise([0, *ends, len(thread)])]

    retitled = any(likeness(one.title, other.title) == Likeness.UNRELATED for one, other in pairwise(marked))
    bettered_a_top_grade = any(_TOP <= one.strength < other.strength for one, other in pairwise(passes))
    kept_passing = many and all(attempt.strength >= _FAIR or not attempt.graded for attempt in left_behind)
    if retitled or bettered_a_top_grade or kept_passing:
        findings.doubtful[course] += 1
    elif sum(attempt.strength >= _GOOD for attempt in passes) > 1:
        findings.good_twice[course] += 1
    return [thread]


def _main_first(threads: list[list[_Try]]) -> list[list[_Try]]:
    """The main part stands for the course: the lecture and not its lab, or else a topic that was passed."""
    has_topics = any(
        likeness(one[0].title, other[0].title) != Likeness.SAME for one, other in pairwise(threads)
    )

    def claim(thread: list[_Try]) -> tuple[bool, bool, int, bool]:
        last = thread[-1]
        is_lecture = (component(last.section) or component(last.title)) in ("", LECTURE)
        passed = any(attempt.passed for attempt in thread)
        return is_lecture, passed and has_topics, last.credits, passed

    return sorted(threads, key=claim, reverse=True)
