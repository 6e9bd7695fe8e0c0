"""Outcomes as tables of text for people, and as plain rows for spreadsheets and scripts."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from statistics import median
from typing import Any

from core.outcomes.advising import NO_EFFECT
from core.outcomes.cohorts import MEASURES, Fared
from core.outcomes.courses import Counts, CourseResults
from core.outcomes.findings import findings
from core.outcomes.summary import Outcomes
from core.words import listed

HEADINGS = {
    "returned": "Returned",
    "on_time": "On time",
    "extended": "Within 1.5×",
    "graduated": "Graduated so far",
    "moved": "Moved",
    "left": "Left so far",
}
FAR_SMALLER = 0.1  # Of the median cohort. The dip of such a one in a chart would be taken for a bad year.
CSV_HEADER = ("table", "name", "measure", "value", "of")


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str]

    def without_empty_columns(self) -> "Table":
        kept = [index for index in range(len(self.header)) if any(row[index] for row in self.rows)]
        header, *rows = ([row[index] for index in kept] for row in (self.header, *self.rows))
        return replace(self, header=header, rows=rows)


def tables(outcomes: Outcomes) -> list[Table]:
    """Those that have rows."""
    every = (cohort_table(outcomes), program_table(outcomes), group_table(outcomes), course_table(outcomes))
    return [table for table in (*every, advising_table(outcomes)) if table.rows]


def cohort_table(outcomes: Outcomes) -> Table:
    notes = [
        "Each student counts once, from their first term, under the program that they entered. "
        "A blank means that it is too early to tell, or that the records cannot.",
        "Returned: took a course in their second year, in any program. Within 1.5×: graduated within one and a half "
        "times the degree's length. The shares who graduated, moved and left grow as a cohort ages, and overlap: "
        "someone who moved may then have graduated or left. "
        "The final GPA is the graduates' median.",
        outcomes.length,
    ]
    if young := [f"cohort {cohort.name}" for cohort in outcomes.cohorts if cohort.still_returning]:
        notes.append(f"The second year is not over for {listed(young)}, so more may yet return.")
    if small := _far_smaller(outcomes.cohorts):
        notes.append(f"With so few students, chance alone can move the shares of {listed(small)} a long way.")
    total = outcomes.total
    if total and total.presumed_graduated:
        notes.append(f"Of the graduates, {total.presumed_graduated:,} are presumed so from their records.")
    if total and total.presumed_left:
        notes.append(f"Of those who left, {total.presumed_left:,} are presumed so from their records.")
    if outcomes.leaves_some_out:
        notes.append("Some students are in no row, because they would make a group of under ten.")
    return _fared_table("By entering cohort", "Cohort", [*outcomes.cohorts, *filter(None, [total])], notes)


def _far_smaller(cohorts: list[Fared]) -> list[str]:
    usual = median(cohort.students for cohort in cohorts) if cohorts else 0
    return [f"cohort {cohort.name}" for cohort in cohorts if cohort.students < FAR_SMALLER * usual]


def program_table(outcomes: Outcomes) -> Table:
    notes = [
        "Each share is of the entrants in cohorts old enough to tell. A program's row holds its cohorts of ten "
        "or more. Programs admit different students, so a difference is no verdict on teaching."
    ]
    if any(row.years for row in outcomes.programs):
        notes.append("Years is the length that counts as on time, so compare programs of the same length.")
    if any(row.years and row.years_presumed for row in outcomes.programs):
        notes.append("One marked * is presumed from the records. State it in Curriculum.")
    if not any("moved" in row.rates for row in outcomes.programs):
        notes.append("Where the records show no change of major, students are under their present program.")
    return _fared_table("Programs side by side", "Program entered", outcomes.programs, notes)


def group_table(outcomes: Outcomes) -> Table:
    note = (
        "Each share is of the group's entrants in cohorts old enough to tell. Students are left out where they "
        "would make a group of under ten, here or by subtraction."
    )
    return _fared_table("By audit group", "Group", outcomes.groups, [note])


def course_table(outcomes: Outcomes) -> Table:
    note = (
        "The most fails and withdrawals first. Shares are of the attempts that ended in a closed term. The trend "
        "is the latest year's share of fails and withdrawals, less that of the other years, in points."
    )
    header = ["Course", "Attempts", "Failed", "Withdrew", "Repeats", "Trend"]
    any_withdrew = any(course.total.withdrawn for course in outcomes.courses)
    rows = [_course_row(course, any_withdrew) for course in outcomes.courses]
    return Table("Courses", header, rows, [note]).without_empty_columns()


def advising_table(outcomes: Outcomes) -> Table:
    header = ["Students", "Queued", "Contacted", "Within a week", "Median wait, days"]
    rows = []
    if found := outcomes.advising:
        counts = (f"{count:,}" for count in (found.queued, found.contacted, found.within_a_week))
        rows.append(
            ["In the last year", *counts, "" if found.median_days is None else str(found.median_days)]
        )
    return Table("Advising", header, rows, [NO_EFFECT]).without_empty_columns()


def _fared_table(title: str, heading: str, fared: list[Fared], notes: list[str]) -> Table:
    def row(each: Fared) -> list[str]:
        shares = [f"{each.rates[m].share:.0%}" if m in each.rates else "" for m in MEASURES]
        gpa = "" if each.final_gpa is None else f"{each.final_gpa:.2f}"
        mark = "*" if each.years_presumed else ""
        years = f"{each.years}{mark}" if each.years else ""
        return [each.name, f"{each.students:,}", years, *shares, gpa]

    header = [heading, "Entered", "Years", *(HEADINGS[measure] for measure in MEASURES), "Final GPA"]
    return Table(title, header, list(map(row, fared)), notes).without_empty_columns()


def _course_row(course: CourseResults, any_withdrew: bool) -> list[str]:
    counts = course.total
    parts = (counts.failed, counts.withdrawn, counts.repeats)
    failed, withdrew, repeats = (f"{part / counts.attempts:.0%}" for part in parts)
    points = None if course.trend is None else round(100 * course.trend)
    trend = "" if points is None else f"{points:+}".replace("-", "−").replace("+0", "0")
    return [course.label, f"{counts.attempts:,}", failed, withdrew if any_withdrew else "", repeats, trend]


def as_json(outcomes: Outcomes) -> dict[str, Any]:
    def fared(key: str, each: Fared) -> dict[str, Any]:
        rates = each.rates
        return {
            key: each.name,
            "students": each.students,
            **{measure: rates[measure].count if measure in rates else None for measure in MEASURES},
            "of": {measure: rate.of for measure, rate in rates.items()},
            "presumed_graduated": each.presumed_graduated,
            "presumed_left": each.presumed_left,
            "final_gpa": each.final_gpa,
        }

    def program(each: Fared) -> dict[str, Any]:
        return fared("program", each) | {"years": each.years, "years_presumed": each.years_presumed}

    def course(each: CourseResults) -> dict[str, Any]:
        years = [{"year": year, **asdict(counts)} for year, counts in each.by_year.items()]
        return {"course": each.code, "title": each.title, **asdict(each.total), "years": years}

    return {
        "findings": findings(outcomes),
        "cohorts": [fared("cohort", each) for each in outcomes.cohorts],
        "programs": [program(each) for each in outcomes.programs],
        "groups": [fared("group", each) for each in outcomes.groups],
        "courses": [course(each) for each in outcomes.courses],
        "advising": outcomes.advising,
    }


def csv_rows(outcomes: Outcomes) -> Iterator[tuple[object, ...]]:
    """One figure to a line, with its denominator."""
    kinds = {"cohort": outcomes.cohorts, "program": outcomes.programs, "group": outcomes.groups}
    for table, rows in kinds.items():
        for row in rows:
            yield table, row.name, "students", row.students, ""
            if row.years:
                yield table, row.name, "presumed_years" if row.years_presumed else "years", row.years, ""
            for measure, rate in row.rates.items():
                yield table, row.name, measure, rate.count, rate.of
            for measure, presumed in (("graduated", row.presumed_graduated), ("left", row.presumed_left)):
                if presumed:
                    yield table, row.name, f"presumed_{measure}", presumed, row.rates[measure].count
            if row.final_gpa is not None:
                yield table, row.name, "final_gpa", row.final_gpa, ""
    for course in outcomes.courses:
        yield from _count_rows("course", course.code, course.total)
        for year, counts in course.by_year.items():
            yield from _count_rows(f"course in {year}", course.code, counts)
    if advising := outcomes.advising:
        yield "advising", outcomes.name, "contacted", advising.contacted, advising.queued
        yield "advising", outcomes.name, "within_a_week", advising.within_a_week, advising.queued
        if advising.median_days is not None:
            yield "advising", outcomes.name, "median_days", advising.median_days, ""


def _count_rows(table: str, code: str, counts: Counts) -> Iterator[tuple[object, ...]]:
    for measure in ("failed", "withdrawn", "repeats"):
        yield table, code, measure, getattr(counts, measure), counts.attempts
