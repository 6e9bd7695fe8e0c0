"""What a student's report says: the page's own sentences and figures, in the page's order."""

from datetime import date
from decimal import Decimal
from itertools import groupby

from core.forecast.outlook import outlook
from core.planning import wording
from core.planning.earned_value import EarnedValue
from core.planning.planner import Planned, Planner
from core.records.ledger import StudentLedger
from core.records.program import Program
from core.records.records import Status
from core.records.transcript import transcript
from core.report.pdf import Part, Report, Row, Section
from core.roadmap import wording as roadmap_wording
from core.roadmap.picture import picture
from core.roadmap.routes import advise
from core.trees.drawing import draw_svg
from core.words import day


def report(
    ledger: StudentLedger,
    planned: Planned,
    planner: Planner,
    value: EarnedValue | None,
    data_date: date,
    simulated: bool,
) -> Report:
    graduated = ledger.status == Status.GRADUATED
    first = [_grades(ledger)] if graduated else _plan(planned)
    if planner.forecaster and ledger.status == Status.ENROLLED:
        sentences = outlook(planner.forecaster, planned.ledger, planned.plan.target, data_date).sentences
        sentences[2:2] = wording.chance_after(planned)
        first.append(Section("Forecast", sentences))
    if value and not graduated:
        first.append(Section("Progress", [value.sentence]))
    return Report(
        ledger.name or ledger.student_id,
        wording.standing(ledger),
        wording.graduated(ledger) if graduated else wording.answer(planned),
        [] if graduated else wording.caveats(planned),
        f"{'Simulated data. ' * simulated}Gradepath, from records as of {day(data_date)}. Not an official transcript.",
        [first, *filter(None, [_roadmaps(planned, planner, graduated)])],
    )


def _row(program: Program, course: str, title: str, credits: Decimal, grade: str, key: bool = False) -> Row:
    return Row(f"{course} {title}".strip(), "" if program.credits_assumed else f"{credits} cr", grade, key)


def _plan(planned: Planned) -> list[Section]:
    program, plan, sections = planned.ledger.records.program, planned.plan, []
    if planned.key_lines:
        minimums = [f"{line.label}: {asks}." for line, asks in wording.key_minimums(planned)]
        sections.append(Section("This year's key courses", [*minimums, wording.route_history(planned)]))
    ends = {
        s.year: f"GPA by its end: {program.policy.print_gpa(s.gpa)}"
        for s in planned.milestones
        if s.gpa is not None
    }
    parts = tuple(
        Part(
            f"Year {year}" if year else "Retakes",
            ends.get(year, ""),
            [
                _row(program, line.course, line.title, line.credits, line.grade, bool(line.minimum))
                for line in lines
            ],
        )
        for year, lines in groupby(planned.lines, key=lambda line: line.year)
    )
    if parts:
        sections.append(Section("Grade sheet", [wording.sheet_summary(planned)], parts))
    if helpful := [wording.retake_sentence(retake) for retake in plan.retakes if not retake.needed]:
        sections.append(Section("Retakes that would help", helpful))
    return sections


def _grades(ledger: StudentLedger) -> Section:
    program = ledger.records.program
    parts = tuple(
        Part(
            term.label,
            "" if term.gpa is None else f"GPA {program.policy.print_gpa(term.gpa)}",
            [_row(program, line.course, line.title, line.credits, line.grade) for line in term.lines],
        )
        for term in transcript(ledger).terms
    )
    return Section("Grades", [], parts)


def _roadmaps(planned: Planned, planner: Planner, graduated: bool) -> list[Section]:
    """The path through each year so far. The latest year is drawn."""
    program, sections = planned.ledger.records.program, []
    years = [year for year in sorted(planner.roadmaps) if year <= planned.year]
    for year in years:
        current = year == planned.year and not graduated
        advice = advise(planner.roadmaps[year], planned.ledger, planned.plan.target if current else None)
        sentences, svg = roadmap_wording.path_sentences(advice, program), None
        if year == years[-1]:
            drawn = picture(advice, program)
            route = advice.roadmap.paths[planned.route.leaf] if current and planned.route else ()
            svg = draw_svg(drawn.nodes, drawn.path, route, drawn.closed)
            sentences.append(roadmap_wording.about(advice))
        sections.append(Section(f"The path through year {year}", sentences, svg=svg))
    return sections
