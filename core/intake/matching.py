"""A file's attempts against the stored ones: which are known, which are corrected, and which are new."""

from dataclasses import dataclass, fields, replace
from operator import itemgetter

import numpy as np

from core.arrays import Bools, Ints
from core.intake.attempts import Correction, Incoming, meanings_of, occurrences, sitting
from core.intake.choices import Question, SameTerm
from core.intake.labels import Likeness, component, likeness
from core.records.policy import Meaning
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts

_MOST_TELLING_FIRST = ("section", "title", "credits", "mark")
_NO_MATCH = -1
_NO_MARK = -1  # Equal to no real mark's position.


@dataclass(frozen=True)
class Matched:
    attempts: Attempts  # Stored and new together, in order.
    added: Attempts
    corrections: Correction
    unmentioned: Bools  # Per attempt: it was stored, and the file does not have it.


def merge_attempts(
    program: Program,
    stored: Attempts,
    incoming: Incoming,
    *,
    blanks_erase: bool = False,
    same_term: SameTerm | None = "correction",
) -> Matched:
    """`incoming` is sorted by sitting. No attempt is removed.

    `same_term` says what a new grade is that comes without the rest of its term. With None, that is asked.
    """
    new = incoming.attempts
    if not len(stored):
        return Matched(
            attempts=new,
            added=new,
            corrections=Correction(was=stored, now=stored),
            unmentioned=np.zeros(len(new), dtype=bool),
        )

    match = _matches(program, stored, incoming)
    if same_term != "correction":
        match[_lone_resits(program, stored, incoming, match, same_term)] = _NO_MATCH
    is_known = match != _NO_MATCH
    known = match[is_known]
    was = stored.take(known)
    now = _updated(program, was, said=new.take(is_known))
    if blanks_erase:
        now = replace(now, mark=new.mark[is_known])
    added = new.take(~is_known)

    merged = stored.followed_by(added)
    for field in fields(Attempts):
        getattr(merged, field.name)[known] = getattr(now, field.name)
    unmentioned = np.arange(len(merged)) < len(stored)
    unmentioned[known] = False
    order = np.argsort(sitting(program, merged), kind="stable")

    changed = _differ(was, now)
    corrections = Correction(was=was.take(changed), now=now.take(changed))
    return Matched(
        attempts=merged.take(order),
        added=added,
        corrections=corrections,
        unmentioned=unmentioned[order],
    )


def _lone_resits(
    program: Program, stored: Attempts, incoming: Incoming, match: Ints, same_term: SameTerm | None
) -> Bools:
    """A file that sends a student's term again corrects it. A new grade sent by itself may be a resit."""
    new = incoming.attempts
    partner = match.clip(min=0)
    known = match != _NO_MATCH
    unchanged = known & (new.mark == stored.mark[partner])
    doubtful: Bools = known & ~unchanged & (new.term != NOT_GIVEN) & (new.term == stored.term[partner])
    doubtful &= meanings_of(program, new.mark) == Meaning.GRADED
    doubtful &= meanings_of(program, stored.mark[partner]) == Meaning.GRADED
    doubtful &= (new.course != program.term_result_course) & (incoming.sequence == 0)
    if not doubtful.any():
        return doubtful
    students_term = new.student.astype(np.int64) * (len(program.terms) + 1) + new.term + 1
    doubtful &= ~np.isin(students_term, students_term[unchanged])
    if doubtful.any() and same_term is None:
        first = np.argmax(doubtful)
        raise Question(
            "same-term",
            f"Row {incoming.rows[first]} gives {program.marks[new.mark[first]]} for "
            f"{program.courses[new.course[first]].code} in {program.terms[new.term[first]].name}, where "
            f"{program.marks[stored.mark[partner[first]]]} is stored. Is that a correction, or was there a resit?",
        )
    return doubtful


def _updated(program: Program, was: Attempts, said: Attempts) -> Attempts:
    """What the file leaves blank stays as it is, so an older export never wipes out a grade."""
    return replace(
        was,
        mark=np.where(meanings_of(program, said.mark) == Meaning.BLANK, was.mark, said.mark),
        term=np.where(said.term == NOT_GIVEN, was.term, said.term),
        credits=np.where(said.credits == NOT_GIVEN, was.credits, said.credits),
        flag=np.where(said.flag == NOT_GIVEN, was.flag, said.flag),
        earned=np.where(said.earned == NOT_GIVEN, was.earned, said.earned),
        section=np.where(said.section == "", was.section, said.section),
        title=np.where(said.title == "", was.title, said.title),
    )


def _differ(was: Attempts, now: Attempts) -> Bools:
    differs: Bools = now.mark != was.mark
    differs |= now.term != was.term
    differs |= now.credits != was.credits
    differs |= now.flag != was.flag
    differs |= now.earned != was.earned
    differs |= now.section != was.section
    differs |= now.title != was.title
    return differs


def _matches(program: Program, stored: Attempts, incoming: Incoming) -> Ints:
    """For each incoming attempt, the position of the stored one that it speaks of, or _NO_MATCH."""
    file_has_terms = bool((incoming.attempts.term != NOT_GIVEN).any())
    match = _by_sitting(program, stored, incoming, by_term=file_has_terms)
    if file_has_terms:
        _match_undated(program, stored, incoming.attempts, match)
    return match


def _by_sitting(program: Program, stored: Attempts, incoming: Incoming, *, by_term: bool) -> Ints:
    """Pairs off, in order, the stored and incoming attempts of each sitting."""
    new = incoming.attempts
    key = sitting(program, new, by_term=by_term)
    stored_key = sitting(program, stored, by_term=by_term)
    order = np.argsort(stored_key, kind="stable")
    stored_key = stored_key[order]
    # One more at the end, for positions that fall outside the stored attempts.
    stored_mark = np.append(stored.mark[order], _NO_MARK)

    # In that order, an incoming attempt's sitting is stored at first:end.
    first = np.searchsorted(stored_key, key, side="left")
    end = np.searchsorted(stored_key, key, side="right")

    # A file with fewer attempts at a course than are stored speaks of the latest ones.
    place, in_file = occurrences(key)
    partner = np.maximum(first, end - in_file) + place

    # But a lone attempt that has the mark of the first, and not of the latest, speaks of the first.
    like_partner = stored_mark[partner.clip(max=len(stored))] == new.mark
    like_first = stored_mark[first] == new.mark
    partner = np.where((in_file == 1) & like_first & ~like_partner, first, partner)

    found = partner < end
    if not by_term:
        # Attempt 2 with a new mark, where only one is stored, is a retake and no correction.
        numbered_beyond = incoming.number > end - first
        like_latest = stored_mark[end - 1] == new.mark
        found &= like_latest | ~numbered_beyond
    match = np.where(found, order[partner.clip(max=len(stored) - 1)], _NO_MATCH)

    # Order is no guide where a sitting holds a lecture and its lab, or two sections.
    partner = match.clip(min=0)
    unlike = (new.section != stored.section[partner]) | (new.title != stored.title[partner])
    several = (in_file > 1) | (end - first > 1)
    unlike |= new.credits != stored.credits[partner]
    unlike &= several | (new.section != "") | (new.title != "")
    unsure = (first < end) & (unlike | (~found & (in_file > 1)))
    for start in np.unique((np.arange(len(new)) - place)[unsure]).tolist():
        rows = list(range(start, start + in_file[start]))
        candidates = order[first[start] : end[start]].tolist()
        if by_term or _has_labels(stored, candidates) or _has_labels(new, rows):
            match[rows] = _by_likeness(program, stored, candidates, new, rows, by_order=match[rows].tolist())
    return match


def _has_labels(attempts: Attempts, rows: list[int]) -> bool:
    return any(attempts.section[row] or attempts.title[row] for row in rows)


def _by_likeness(
    program: Program,
    stored: Attempts,
    candidates: list[int],
    new: Attempts,
    rows: list[int],
    by_order: list[int],
) -> list[int]:
    """The partner of each of one sitting's rows. The most alike pair off first."""
    pairs = []
    for row, suggested in zip(rows, by_order, strict=True):
        for old in candidates:
            if not _is_another(program, stored, old, new, row):
                same = [getattr(stored, name)[old] == getattr(new, name)[row] for name in _MOST_TELLING_FIRST]
                pairs.append(((*same, old == suggested), row, old))
    partner: dict[int, int] = {}
    for _likeness, row, old in sorted(pairs, key=itemgetter(0), reverse=True):
        if row not in partner and old not in partner.values():
            partner[row] = old
    return [partner.get(row, _NO_MATCH) for row in rows]


def _is_another(program: Program, stored: Attempts, old: int, new: Attempts, row: int) -> bool:
    """Until there is a grade, another section or topic is a change of timetable. A lab is never its lecture."""
    sections = (stored.section[old], new.section[row])
    components = {component(section) for section in sections} - {""}
    if len(components) > 1:
        return True
    if program.mark_table[0][stored.mark[old]] == Meaning.BLANK:
        return False
    # A section alone, without its component, is the same section.
    words = [set(section.split()) for section in sections]
    other_section = not (words[0] <= words[1] or words[1] <= words[0])
    return other_section or likeness(stored.title[old], new.title[row]) == Likeness.OTHER_TOPIC


def _match_undated(program: Program, stored: Attempts, new: Attempts, match: Ints) -> None:
    """Fills `match` in. A grade that once came without a term is no retake when it comes again with one."""
    unclaimed = stored.term == NOT_GIVEN
    unclaimed[match[match != _NO_MATCH]] = False
    undated = np.flatnonzero(unclaimed)
    if not len(undated):
        return
    waiting: dict[tuple[int, int, int], list[int]] = {}  # A course may have been failed twice.
    for identity, position in zip(_identities(stored.take(undated)), undated.tolist(), strict=True):
        waiting.setdefault(identity, []).append(position)
    blank = program.marks.index("") if "" in program.marks else _NO_MARK
    unmatched = np.flatnonzero(match == _NO_MATCH)
    for position, identity in zip(unmatched.tolist(), _identities(new.take(unmatched)), strict=True):
        student, course, _mark = identity
        # Failing the same mark, it may be the grade of a course that was in progress.
        if alike := waiting.get(identity) or waiting.get((student, course, blank)):
            match[position] = alike.pop(0)


def _identities(attempts: Attempts) -> list[tuple[int, int, int]]:
    return list(zip(attempts.student.tolist(), attempts.course.tolist(), attempts.mark.tolist(), strict=True))
