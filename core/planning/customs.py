"""What a program's students really do: which courses each track takes and when, and how much at a time."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints, Texts
from core.planning.renamings import Renaming, likely_renamings
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger, StudentLedger
from core.records.policy import Meaning
from core.records.program import MOST_YEARS
from core.records.records import Status
from core.records.term_numbers import latest_closed, season_of, seasons_of, term_numbers, terms_a_year
from core.records.timeline import entry_times, term_seasons
from core.records.units import UNIT

MODEL = "customs"

USUAL_SHARE = 0.75  # A course is usual once this share of an intake has taken it.
DROPPED_SHARE = 0.5  # It stops being usual when an intake takes it at under this share of the earlier rate.
TELLING_SHARE = 0.3  # Of an intake. A rate lower than this cannot be seen to fall.
ONE_TERM_SHARE = 0.75  # Of its takers. A course has a term of its own where so many take it in the same one.
RETIRED_SHARE = (
    0.15  # It is no longer given when a year's new takers fall under this share of its best year's.
)
STRAY_SHARE = 0.02  # Of the takers of a track's commonest course. So few do not make a course the track's.
SEASON_SHARE = 0.4  # It is given in the seasons that hold this share of its recent first attempts.
SEASON_YEARS = 2  # What "recent" means there.
DUE_SHARE = 0.75  # It is due in the term by which this share of its takers have begun it.
POPULAR_SHARE = 0.15  # Of an intake. A course that so many began in one term is worth naming for electives.
MAX_LOAD_QUANTILE = 0.9
FEWEST_LOADS = 30  # Terms of single students. Fewer say little about what a program allows.


@dataclass(frozen=True)
class Pathway:
    """The courses that one intake of a track has taken, and then those that the intakes before it went on to."""

    intake: int  # The year of entry.
    terms: dict[str, int]  # By course: the term of study in which it is usually taken, from 1.
    loose: frozenset[str] = frozenset()  # Those that have no term of their own, and are fitted in anywhere.


@dataclass(frozen=True)
class Track:
    pathways: tuple[Pathway, ...] = ()  # Oldest first.
    given: frozenset[str] = frozenset()  # The courses that more than a stray few of its students take.
    retired: frozenset[str] = frozenset()
    seasons: dict[str, tuple[int, ...]] = field(default_factory=dict)  # Where they are the track's own.
    # By term of study: what the latest intake to get there began in it, the commonest first.
    popular: dict[int, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Customs:
    """With no history it is empty, and the curriculum alone decides."""

    tracks: dict[str, Track] = field(default_factory=dict)
    terms: dict[str, int] = field(default_factory=dict)  # As a pathway's, over everyone and every course.
    seasons: dict[str, tuple[int, ...]] = field(default_factory=dict)  # Positions in `seasons_of`.
    renamings: tuple[Renaming, ...] = ()  # To propose to the admin.
    usual_load: int | None = None  # In units, as is the next. With no terms they are a year's.
    max_load: int | None = None

    def track_of(self, ledger: StudentLedger) -> Track:
        return self.tracks.get(ledger.records.students.track[0], Track())

    def seasons_for(self, ledger: StudentLedger) -> dict[str, tuple[int, ...]]:
        return self.seasons | self.track_of(ledger).seasons

    @cached_property
    def usual_anywhere(self) -> frozenset[str]:
        """The courses that are usual for any intake of any track."""
        pathways = (pathway for track in self.tracks.values() for pathway in track.pathways)
        return frozenset(code for pathway in pathways for code in pathway.terms)

    def pathway_of(self, ledger: StudentLedger) -> Pathway | None:
        """That of the student's intake, or else of the nearest before it. A newcomer gets the latest."""
        pathways = self.track_of(ledger).pathways
        if not pathways:
            return None
        entered = np.nan_to_num(entry_times(ledger.records), nan=np.inf).item()
        earlier = [pathway for pathway in pathways if pathway.intake <= entered]
        return earlier[-1] if earlier else pathways[0]


@dataclass(frozen=True)
class _Takings:
    """One position per attempt at a real course, in a dated term."""

    student: Ints
    course: Ints
    number: Ints  # Of the term.
    nth: Ints  # Which of the student's terms it was, from 1.
    intake: Ints
    first_try: Bools
    regular: Bools  # Not in a summer session.

    def take(self, which: Bools) -> "_Takings":
        return replace(self, **{name: column[which] for name, column in vars(self).items()})


def learn_customs(ledger: Ledger) -> Customs:
    program = ledger.records.program
    customs = _with_loads(Customs(), ledger)
    closed = latest_closed(program)
    if closed is None:
        return customs
    takings = _takings(ledger)
    codes = np.array([course.code for course in program.courses], dtype=object)
    per_year = terms_a_year(program)
    track_names = ledger.records.students.track
    # A class put on for those who failed is not to be counted on, so only first attempts show the seasons.
    recent = takings.first_try & takings.regular & (takings.number > closed - SEASON_YEARS * per_year)
    if takings.number.min(initial=closed) > closed - per_year + 1:
        recent[:] = False  # Less than a year shows no seasons.
    tracks = {}
    for name in sorted(set(track_names.tolist())):
        on_track = (track_names == name)[takings.student]
        own = takings.take(on_track)
        takers = np.bincount(own.course, minlength=len(codes))
        tracks[name] = Track(
            pathways=_pathways(own.take(own.number <= closed), codes.tolist(), per_year),
            given=frozenset(codes[takers > STRAY_SHARE * takers.max(initial=0)]),
            retired=frozenset(codes[_retired(own, len(codes), closed, per_year)]),
            seasons=_seasons(ledger, takings.take(on_track & recent)),
            popular=_popular(own.take(own.regular & (own.number <= closed)), codes),
        )
    return replace(
        customs,
        tracks=tracks,
        renamings=likely_renamings(ledger),
        terms={codes[course]: nth for course, nth in _usual_terms(takings, len(codes)).items()},
        seasons=_seasons(ledger, takings.take(recent)),
    )


def _takings(ledger: Ledger) -> _Takings:
    """Those who changed major are left out: they take their courses out of step."""
    records = ledger.records
    program = records.program
    attempts = records.attempts
    entered = entry_times(records)
    number = term_numbers(program, program.term_times)[attempts.term]
    nth = number - term_numbers(program, entered)[attempts.student] + 1
    stayed = np.isnan(records.students.moved_after) & (records.students.status != Status.MOVED)
    rows = np.flatnonzero(~np.isnan(nth) & ~records.is_term_result & stayed[attempts.student])
    student = attempts.student[rows]
    return _Takings(
        student=student,
        course=ledger.course[rows],
        number=number[rows].astype(np.int64),
        nth=nth[rows].clip(1, MOST_YEARS * terms_a_year(program)).astype(np.int64),
        intake=entered[student].astype(np.int64),
        first_try=~ledger.retake[rows],
        regular=np.isin(term_seasons(program), seasons_of(program))[attempts.term[rows]],
    )


def _taken_by_term(takings: _Takings, courses: int) -> Ints:
    """Courses by terms of study: how many students had begun the course by then. Column 0 is before entry."""
    width = int(takings.nth.max(initial=0)) + 1
    cell = takings.course[takings.first_try].astype(np.int64) * width + takings.nth[takings.first_try]
    return np.bincount(cell, minlength=courses * width).reshape(courses, width).cumsum(axis=1)


def _due_terms(by_term: Ints | Floats) -> Ints:
    terms: Ints = (by_term < DUE_SHARE * by_term[:, -1:]).sum(axis=1)
    return terms


def _usual_terms(takings: _Takings, courses: int) -> dict[int, int]:
    by_term = _taken_by_term(takings, courses)
    due = _due_terms(by_term)
    return {course: int(due[course]) for course in np.flatnonzero(by_term[:, -1]).tolist()}


def _pathways(takings: _Takings, codes: list[str], per_year: int) -> tuple[Pathway, ...]:
    """Each intake inherits the pathway of the one before, and corrects it as far as it has got."""
    position = {code: index for index, code in enumerate(codes)}
    sources: dict[int, Floats] = {}  # By course: the shares of the latest intake in which it was usual.
    terms: dict[int, int] = {}
    loose: set[int] = set()
    pathways = []
    for intake in np.unique(takings.intake).tolist():
        shares = _shares(takings.take(takings.intake == intake), len(codes), per_year)
        if shares is None:
            continue
        reached = shares.shape[1] - 1
        for course, earlier in list(sources.items()):
            # Whoever no longer takes English 2 will not go on to English 3.
            before = position.get(_numbered_before(codes[course]), course)
            is_begun = shares[course, -1] >= TELLING_SHARE or reached >= terms[course]
            sign = course if is_begun else before
            by_now = earlier[sign, min(reached, earlier.shape[1] - 1)]
            if by_now >= TELLING_SHARE and shares[sign, -1] < DROPPED_SHARE * by_now:
                del sources[course], terms[course]
        due = _due_terms(shares)
        for course in np.flatnonzero(shares[:, -1] >= USUAL_SHARE).tolist():
            sources[course] = shares
            terms[course] = int(due[course])
            loose = loose - {course} if _has_a_term(shares[course]) else loose | {course}
        # What this intake has put off has no sure term either.
        loose |= {c for c, nth in terms.items() if nth <= reached and shares[c, -1] < USUAL_SHARE}
        pathway = Pathway(
            intake,
            terms={codes[course]: nth for course, nth in terms.items()},
            loose=frozenset(codes[course] for course in loose & terms.keys()),
        )
        pathways.append(pathway)
    return tuple(pathways)


def _popular(takings: _Takings, codes: Texts) -> dict[int, tuple[str, ...]]:
    """Later intakes overwrite earlier ones, so each term of study has the latest word on it."""
    popular = {}
    for intake, nth in np.unique(np.column_stack((takings.intake, takings.nth)), axis=0).tolist():
        then = (takings.intake == intake) & (takings.nth == nth)
        students = len(np.unique(takings.student[then]))
        if students >= SMALLEST_GROUP:
            takers = np.bincount(takings.course[then & takings.first_try], minlength=len(codes))
            commonest = np.argsort(-takers, kind="stable")
            popular[nth] = tuple(codes[commonest[takers[commonest] >= POPULAR_SHARE * students]])
    return popular


def _has_a_term(shares: Floats) -> bool:
    return bool(np.diff(shares).max() >= ONE_TERM_SHARE * shares[-1])


def _numbered_before(code: str) -> str:
    """The code with its last number one lower."""
    return re.sub(r"[0-9]{1,9}(?=[^0-9]*$)", lambda found: f"{int(found[0]) - 1:0{len(found[0])}}", code)


def _shares(intake: _Takings, courses: int, per_year: int) -> Floats | None:
    """`_taken_by_term`, as shares of those who stayed. None where they are too few to go by."""
    _, student = np.unique(intake.student, return_inverse=True)
    last = np.zeros(student.max() + 1, dtype=np.int64)
    np.maximum.at(last, student, intake.nth)
    stayed = last > np.median(last) - per_year
    if stayed.sum() < SMALLEST_GROUP:
        return None
    shares: Floats = _taken_by_term(intake.take(stayed[student]), courses) / stayed.sum()
    return shares


def _retired(takings: _Takings, courses: int, closed: int, per_year: int) -> Ints:
    """The courses that last year's students passed by, though they were at the point where it used to be taken."""
    # Year 0 is the last whole year, with any open terms after it.
    years_ago = (closed - takings.number).clip(0) // per_year
    takers = np.zeros((courses, years_ago.max(initial=0) + 1), dtype=np.int64)
    np.add.at(takers, (takings.course[takings.first_try], years_ago[takings.first_try]), 1)
    best = takers.max(axis=1)
    faded = np.flatnonzero(takers[:, 0] < RETIRED_SHARE * best)

    usual = _usual_terms(takings, courses)
    lately = takings.take((years_ago == 0) & (takings.number <= closed))
    passing_by = {nth: len(np.unique(lately.student[lately.nth == nth])) for nth in set(usual.values())}
    # A much smaller intake makes every course fade, so the fall must hold as a share of the intake too.
    skipped = [
        course
        for course in faded.tolist()
        if passing_by[usual[course]] >= max(SMALLEST_GROUP, takers[course, 0] / DROPPED_SHARE)
    ]
    return np.array(skipped, dtype=np.int64)


def _seasons(ledger: Ledger, recent: _Takings) -> dict[str, tuple[int, ...]]:
    program = ledger.records.program
    counts = np.zeros((len(program.courses), terms_a_year(program)), dtype=np.int64)
    np.add.at(counts, (recent.course, season_of(program, recent.number)), 1)
    totals = counts.sum(axis=1)
    given = counts >= min(SEASON_SHARE, 1 / terms_a_year(program)) * totals[:, None]
    return {
        program.courses[course].code: tuple(np.flatnonzero(given[course]).tolist())
        for course in np.flatnonzero(totals >= SMALLEST_GROUP)
    }


def _with_loads(customs: Customs, ledger: Ledger) -> Customs:
    """The credits that students attempt in a closed, regular term, or in a year where there are no terms."""
    records = ledger.records
    program = records.program
    counted = (ledger.meaning != int(Meaning.BLANK)) & ~ledger.superseded
    if program.seasons:
        period = records.attempts.term
        whole = np.isin(term_seasons(program), program.seasons) & [not term.open for term in program.terms]
        counted &= np.append(whole, False)[period]
    else:
        period = ledger.course_year
        counted &= ~ledger.retake
    keys = records.attempts.student[counted].astype(np.int64) * (period.max(initial=0) + 1) + period[counted]
    loads = np.bincount(np.unique(keys, return_inverse=True)[1], ledger.credits[counted])
    loads = loads[loads >= UNIT]
    if len(loads) < FEWEST_LOADS:
        return customs
    usual, most = np.quantile(loads, [0.5, MAX_LOAD_QUANTILE], method="lower").tolist()
    return replace(customs, usual_load=int(usual), max_load=int(most))
