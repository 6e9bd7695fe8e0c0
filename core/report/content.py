"""What a student's report says: the page's own sentences and figures, in the page's order."""

from datetime import date
from decimal import Decimal
from fractions import Fraction

from core.forecast.outlook import outlook
from core.planning import wording
from core.planning.earned_value import EarnedValue
from core.planning.planner import Planned, Planner
from core.planning.sheet import SheetLine
from core.records.ledger import StudentLedger
from core.records.program import Program
from core.records.records import Status
from core.records.requirements import by_averages
from core.records.transcript import transcript
from core.report.pdf import Part, Report, Row, Section
from core.roadmap import wording as roadmap_wording
from core.roadmap.picture import picture
from core.roadmap.routes import advise
from core.trees.drawing import draw_svg
from core.words import day


def report(
    planned: Planned, *, state: str, value: EarnedValue | None, data_date: date, simulated: bool
) -> Report:
    """`state` says whether the plan is the agreed one or a draft."""
    ledger = planned.record
    ended = wording.ended(ledger) is not None
    first = [_grades(ledger)] if ended else _plan(planned, state)
    forecaster = planned.planner.forecaster
    if forecaster and ledger.status == Status.ENROLLED:
        # The lead has given the one chance, so this gives only the range.
        ahead = outlook(forecaster, ledger, None, data_date)
        first.append(Section("Forecast", [said for said in (ahead.headline, ahead.basis) if said]))
    if value and not ended:
        first.append(Section("Progress", [value.sentence]))
    if not ended and by_averages(ledger).item() and len(ledger.records.attempts):
        first.append(_grades(ledger))
    footer = (
        f"{ledger.student_id}. Gradepath, from records as of {day(data_date)}. Not an official transcript."
    )
    return Report(
        name=ledger.name or ledger.student_id,
        standing=wording.standing(ledger),
        answer=wording.headline(planned),
        lead=[] if ended else wording.lead(planned),
        caveats=wording.caveats(planned),
        footer=f"Simulated data. {footer}" if simulated else footer,
        pages=[page for page in (first, _roadmaps(planned, planned.planner, ended)) if page],
    )


def _credits(program: Program, credits: Decimal) -> str:
    return "" if program.credits_assumed else f"{credits} cr"


def _sheet_row(program: Program, line: SheetLine) -> Row:
    return Row(
        line.label,
        credits=_credits(program, line.credits),
        grade=line.grade,
        note=", ".join(wording.tags(line)),
        aside=f"usual {line.usual}" if line.usual else "",
        key=line.minimum is not None,
    )


def _plan(planned: Planned, state: str) -> list[Section]:
    program = planned.record.records.program
    sections = []
    if planned.key_lines:
        minimums = [f"{line.label}: {asks}." for line, asks in wording.key_minimums(planned)]
        sections.append(Section("This year's key courses", minimums))
    parts = tuple(
        Part(
            term.label,
            wording.term_summary(planned, term),
            [_sheet_row(program, line) for line in term.lines],
        )
        for term in planned.terms
    )
    if parts:
        sentences = [state, wording.sheet_summary(planned), *wording.elective_advice(planned)]
        sections.append(Section("Grade sheet", sentences, parts))
    if helpful := [wording.retake_sentence(retake) for retake in planned.plan.retakes if not retake.needed]:
        sections.append(Section("Retakes that would help", helpful))
    return sections


def _grades(ledger: StudentLedger) -> Section:
    program = ledger.records.program
    whole = transcript(ledger)

    def printed(gpa: Fraction | None) -> str:
        return "" if gpa is None else program.policy.print_gpa(gpa)

    parts = []
    for term in whole.terms:
        rows = [
            Row(f"{line.course} {line.title}".strip(), _credits(program, line.credits), line.grade, line.note)
            for line in term.lines
        ]
        if rows:
            parts.append(Part(term.label, "" if term.gpa is None else f"GPA {printed(term.gpa)}", rows))
    if results := [Row(term.label, term.credits_text, printed(term.gpa)) for term in whole.term_results]:
        parts.append(Part("Term results", "GPA", results))
    return Section("Grades", [], tuple(parts))


def _roadmaps(planned: Planned, planner: Planner, graduated: bool) -> list[Section]:
    """The path through each year so far. The latest year is drawn."""
    program, sections = planned.record.records.program, []
    years = [year for year in sorted(planner.roadmaps) if year <= planned.year]
    for year in years:
        current = year == planned.year and not graduated
        advice = advise(planner.roadmaps[year], planned.record, planned.plan.target if current else None)
        sentences, svg = roadmap_wording.path_sentences(advice, program), None
        if year == years[-1]:
            drawn = picture(advice, program)
            route = advice.roadmap.paths[planned.route.leaf] if current and planned.route else ()
            svg = draw_svg(drawn.nodes, drawn.path, route, drawn.closed)
            sentences.append(roadmap_wording.about(advice))
        sections.append(Section(f"The path through year {year}", sentences, svg=svg))
    return sections
