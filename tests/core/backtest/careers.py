"""Invented careers, as the rows of a registrar's files, with a future that can be drawn again."""

import numpy as np

from core.records.terms import term_time
from tests.files import University

TERMS = [
    f"{season} {year + (season == 'Spring')}" for year in range(2010, 2020) for season in ("Fall", "Spring")
]
PROGRAMS = ("Art", "Law", "Music")
GRADES = ("F", "D", "C", "B", "A")
DEGREE_TERMS = 6
HEADER = "student_id,program,course,grade,credits,term,final_gpa"


def careers(students, cut, future):
    """Grades and degrees. Up to the term numbered `cut` they are the same for every `future`.

    The future holds other grades, leavers, degrees, moves and running GPAs, new courses and a new program.
    """
    grades = []
    degrees = []
    for student in range(students):
        random = np.random.default_rng(student)
        ability = random.normal()
        program = random.integers(2)
        first = 2 * random.integers(8)
        moves = 0
        failed = []
        for term in range(first, len(TERMS)):
            if term == max(first, cut + 1):
                random = np.random.default_rng([student, future])
                ability += random.normal()
            nth = term - first
            if nth and random.random() < (0.15 if ability < -0.3 else 0.04):
                break
            if nth == DEGREE_TERMS:
                # It is conferred a term late, so some who had finished at the cut did not have it yet.
                degrees.append((term, f"s{student},{TERMS[term]}"))
                break
            if nth and moves < 1 + (term > cut) and random.random() < 0.06:
                program = (program + 1) % (3 if term > cut else 2)
                moves += 1
            elective = f"E{random.integers(4) + 4 * (term > cut)}{nth}"
            courses = [*failed, *(f"{PROGRAMS[program]}{nth}{n}" for n in range(3)), elective]
            marks = (2.8 + ability + random.normal(0, 0.7, len(courses))).round().clip(0, 4).astype(int)
            failed = [course for course, mark in zip(courses, marks, strict=True) if not mark][:1]
            running_gpa = f"{np.clip(2.8 + 0.6 * ability + random.normal(0, 0.2), 1, 4):.2f}"
            for course, mark in zip(courses, marks, strict=True):
                row = f"s{student},{PROGRAMS[program]},{course},{GRADES[mark]},3,{TERMS[term]},{running_gpa}"
                grades.append((term, row))
    return grades, degrees


def imported(grades, degrees, until=None, recorded_gpas=True):
    """The university's records, from the rows up to the term numbered `until`."""

    def table(header, rows):
        return [header, *(row for term, row in rows if until is None or term <= until)]

    lines = table(HEADER, grades)
    university = University()
    university.take_in("\n".join(lines if recorded_gpas else [line.rpartition(",")[0] for line in lines]))
    if len(conferred := table("student_id,graduated_on", degrees)) > 1:
        university.take_in("\n".join(conferred))
    return [university.by_name[name] for name in sorted(university.by_name)]


def time_of(cut):
    return term_time(TERMS[cut])
