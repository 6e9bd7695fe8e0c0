"""A plan in sentences, the same on the page, in the PDF and in the shell."""

from collections.abc import Sequence
from decimal import Decimal

from core.planning.courses import Waiver, has_catalogue
from core.planning.electives import elective_ideas
from core.planning.plan import Plan
from core.planning.planner import Planned, SheetTerm
from core.planning.retakes import Retake
from core.planning.schedule import has_failed_much
from core.planning.sheet import SheetLine
from core.planning.targets import even_odds_target
from core.records.graduates import final_gpa
from core.records.ledger import StudentLedger
from core.records.program import Basis, Program
from core.records.records import Status
from core.records.remaining import current_year
from core.records.requirements import by_averages
from core.records.transcript import status_text
from core.roadmap.wording import or_better
from core.words import chance, count, gpa_text, listed

COMFORTABLE = 0.8  # The least chance that is called so.
REALISTIC = 0.5  # Under this chance a target is a stretch.
STRETCH = 0.25  # Under this chance a target is unlikely.
NEAR_EVEN = 0.1  # A chance this near to a half has even odds, and no other target is offered.
STEEP = 0.15  # Of the scale: an average this far above the usual one is pointed out, even with no forecast.
_MOST_NAMED = 4  # Courses in one sentence. More are counted.
_NUMBERS = ["One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]


def amount(program: Program, credits: Decimal) -> str:
    return count(credits, "course" if program.credits_assumed else "credit")


def standing(ledger: StudentLedger) -> str:
    program = ledger.records.program
    parts = []
    # The name stands above this line, and the ID stands there where there is no name.
    if ledger.name and ledger.student_id not in ledger.name:
        parts.append(ledger.student_id)
    parts.append(program.name)
    if track := ledger.records.students.track[0]:
        parts.append(f"{track} track")
    parts.append(f"year {current_year(ledger)}" if ledger.status == Status.ENROLLED else status_text(ledger))
    gpa = ledger.gpa()
    if gpa is not None and ledger.status != Status.GRADUATED:
        parts.append(f"GPA {program.policy.print_gpa(gpa)}")
    parts.append(f"{amount(program, ledger.earned)} {'passed' if program.credits_assumed else 'earned'}.")
    return " · ".join(parts)


def ended(ledger: StudentLedger) -> str | None:
    """The headline of a student for whom there is nothing to plan in this program."""
    if ledger.status == Status.MOVED:
        return "Moved to another program."
    if ledger.status != Status.GRADUATED:
        return None
    gpa = final_gpa(ledger)
    start = "Graduated" if ledger.status_stated else "Presumed to have graduated"
    return f"{start}." if gpa is None else f"{start} with {ledger.policy.print_gpa(gpa)}."


def headline(planned: Planned) -> str:
    """For a student who is short of the probation line, next term comes before the degree."""
    if planned.way_back:
        return next_term_answer(planned.record, planned.way_back)
    return answer(planned)


def lead(planned: Planned) -> list[str]:
    """The short paragraphs under the headline."""
    paragraphs = []
    toward_target = [*odds(planned, planned.chance), *_even_odds(planned), *_finishing(planned)]
    if planned.way_back:
        steep = _steepness(planned.record, planned.way_back)
        paragraphs.append(" ".join([*steep, *next_term_details(planned.way_back), *_way_back_first(planned)]))
        toward_target.insert(0, answer(planned))
    paragraphs.append(" ".join(toward_target))
    return [paragraph for paragraph in paragraphs if paragraph]


def answer(planned: Planned) -> str:
    if sentence := ended(planned.record):
        return sentence
    goal = _goal(planned.record.records.program, gpa_text(planned.plan.target))
    sentence = _verdict(planned.record, planned.plan, goal, "your remaining")
    if planned.pinned:
        sentence = f"With {count(len(planned.pinned), 'pinned grade')}: {sentence[0].lower()}{sentence[1:]}"
    if keys := len(planned.key_lines):
        number = _NUMBERS[keys - 1] if keys <= len(_NUMBERS) else keys
        sentence += f" {number} {'course matters' if keys == 1 else 'courses matter'} most this year."
    return sentence


def _goal(program: Program, gpa: str) -> str:
    """Where the degree's length is unknown, nothing may be promised about graduating."""
    return f"end this plan with {gpa}" if program.known_credits is None else f"graduate with {gpa}"


def next_term_answer(record: StudentLedger, plan: Plan) -> str:
    when = "this term" if record.in_progress.any() else "next term"
    if not record.records.program.seasons:
        when = "this year"
    if plan.verdict == "out_of_reach" and plan.best_gpa is not None and plan.remaining_credits:
        best = record.policy.print_gpa(plan.best_gpa)
        return (
            f"Reaching {gpa_text(plan.target)} takes longer than {when}: top grades in it would give {best}."
        )
    return _verdict(record, plan, f"end {when} with {gpa_text(plan.target)}", "its")


def next_term_details(plan: Plan) -> list[str]:
    sentences = []
    if again := [line.course for line in plan.lines if line.again]:
        sentences.append(f"It counts on retaking {listed(again)}.")
    if grades := [f"{line.grade} in {_short_name(line)}" for line in plan.lines if not line.average]:
        sentences.append(f"For example: {', '.join(grades)}.")
    return sentences


def _short_name(line: SheetLine) -> str:
    return "electives" if line.elective else line.course


def _way_back_first(planned: Planned) -> list[str]:
    """The sheet spreads its effort over the whole degree, so its first term may ask for less than this."""
    near = planned.way_back
    if not (near and near.lines and planned.terms and (gpa := planned.terms[0].gpa) is not None):
        return []
    if planned.record.policy.meets(gpa, near.target):
        return []
    return ["The grade sheet alone would get there later, so aim for this first."]


def _verdict(record: StudentLedger, plan: Plan, goal: str, whose: str) -> str:
    if plan.best_gpa is None:
        return "No grade counts toward your GPA, and none is left to earn."
    program = record.records.program
    policy = program.policy
    work = f"{whose} {amount(program, plan.remaining_credits)}"
    best = policy.print_gpa(plan.best_gpa)
    better = " or better" if policy.lower_is_better else ""
    if plan.verdict == "reachable":
        return f"To {goal} you need {plan.required_average}{better} over {work}."
    if plan.verdict == "secured":
        if not plan.sheet:
            return f"Your {best} is enough to {goal}."
        work = f"{whose} {amount(program, _credits(plan.sheet))}"
        if has_failed_much(record):
            return f"To {goal} you must pass every one of {work}."
        return f"To {goal} you only need to pass {work}."
    alone = (
        f"Top grades over {work} would give {best}"
        if plan.remaining_credits
        else f"Your GPA stands at {best}"
    )
    if plan.verdict == "needs_retakes":
        return (
            f"To {goal} you need to retake {_courses([retake.course for retake in plan.retakes])}. {alone}."
        )
    utmost = plan.best_with_retakes
    more = ""
    if utmost and utmost != plan.best_gpa:
        more = f", or {policy.print_gpa(utmost)} with one retake of each weaker grade"
    return f"You can no longer {goal}. {alone}{more}."


def _courses(codes: Sequence[str]) -> str:
    return listed(codes) if len(codes) <= _MOST_NAMED else count(len(codes), "course")


def _credits(lines: Sequence[SheetLine]) -> Decimal:
    return sum((line.credits for line in lines), Decimal(0))


def odds(planned: Planned, likely: float | None) -> list[str]:
    """The one chance that a plan gives, or none where the forecast has nothing to add."""
    if planned.plan.verdict != "reachable":
        return []
    if likely is None:
        return _steepness(planned.record, planned.plan)
    # A forecast is of those who finish. For a student who has failed much, that is the greater doubt.
    in_doubt = has_failed_much(planned.record)
    word = verdict_on(likely, in_doubt=in_doubt)
    proviso = ", if you complete the degree" if in_doubt else ""
    sentence = f"That is {word}: your chance is {chance(likely)}{proviso}."
    if planned.pinned:
        sentence = f"If the pinned grades come true, that is {word}: your chance is {chance(likely)}."
    return [sentence, *_beyond_the_sheet(planned)]


def verdict_on(likely: float, *, in_doubt: bool) -> str:
    if likely < STRETCH:
        return "unlikely"
    if likely < REALISTIC:
        return "a stretch"
    return "comfortable" if likely >= COMFORTABLE and not in_doubt else "realistic"


def _beyond_the_sheet(planned: Planned) -> list[str]:
    """With no graduates to go by, the forecast takes every fail as made good. The sheet counts on no such thing."""
    forecaster = planned.planner.forecaster
    if not (forecaster and forecaster.norms.clears_fails and (failed := planned.failures_left_out)):
        return []
    return [
        f"That chance supposes that you also make up {_courses(failed)}, which this sheet leaves as failed."
    ]


def _steepness(record: StudentLedger, plan: Plan) -> list[str]:
    """A sentence for a need that is far beyond the student's usual grades."""
    policy = record.policy
    lines = [line for line in plan.sheet if line.usual and line.credits]
    points = {grade.text: grade.points for grade in record.records.program.ladder}
    usual = [points[line.usual] for line in lines if line.usual in points]
    if not usual or plan.required_average is None:
        return []
    lowest, highest = policy.span
    above = policy.merit(float(plan.required_average) - sum(usual) / len(usual))
    if above <= STEEP * float(highest - lowest):
        return []
    return ["That is well above what students at your level usually earn."]


def offered_target(planned: Planned) -> Decimal | None:
    """The target that has even odds, unless the present one has them too."""
    if planned.chance is None or abs(planned.chance - 1 / 2) <= NEAR_EVEN:
        return None
    even = even_odds_target(planned.ledger.policy, planned.forecast)
    return None if even == planned.plan.target else even


def _even_odds(planned: Planned) -> list[str]:
    even = offered_target(planned)
    return [] if even is None else [f"A target of {gpa_text(even)} has even odds."]


def _finishing(planned: Planned) -> list[str]:
    if planned.last_period is None:
        return []
    when = _in_words(planned.lines[-1].term or f"year {planned.lines[-1].year}")
    if planned.record.records.program.known_credits is None:
        return [f"The plan runs to {when}."]
    return [f"At this pace you finish in {when}."]


def _in_words(term: str) -> str:
    """A name such as “2016 2” does not say that it is a term."""
    return f"term {term}" if term[0].isdigit() else term


def caveats(planned: Planned) -> list[str]:
    record = planned.record
    if ended(record):
        return []
    notes = []
    if record.status == Status.LEFT:
        notes.append("The plan supposes a return next term.")
    if record.records.carried.any():
        notes.append("Work from before the change of major is included, as far as the policy allows.")
    notes += map(waiver_sentence, planned.waivers)
    if retired := planned.retired_failures:
        notes.append(f"No longer given, so not planned again: {listed(retired)}. Ask what takes its place.")
    return [*notes, *program_caveats(planned)]


def waiver_sentence(waiver: Waiver) -> str:
    return (
        f"{waiver.instead} takes the place of {waiver.course}."
        if waiver.instead
        else f"{waiver.course} is waived."
    )


def program_caveats(planned: Planned) -> list[str]:
    """Those that hold for every student of the program."""
    program = planned.record.records.program
    plan = planned.plan
    notes = []
    if plan.target != planned.choices.target:
        notes.append(f"{program.name} needs {gpa_text(plan.target)} to graduate, so the plan aims at that.")
    if reasons := estimate_reasons(planned):
        notes.append(f"This is an estimate: {', and '.join(reasons)}.")
    if program.known_credits is None:
        notes.append(
            "It goes only as far as the records do, and says nothing about graduating. An admin can state "
            "the credits to graduate on the Curriculum page, or with “gradepath program”."
        )
    if program.policy.year_weights and plan.required_average is not None:
        notes.append("Averages are weighted by year, as the final mark is.")
    forecaster = planned.planner.forecaster
    if forecaster and forecaster.source.note:
        notes.append(forecaster.source.note)
    return notes


def estimate_reasons(planned: Planned) -> list[str]:
    record = planned.record
    program = record.records.program
    reasons = []
    if program.credits_assumed:
        reasons.append("the records give no credits, so every course counts the same")
    if not by_averages(record).item():
        if planned.courses_learned:
            reasons.append("its courses are those that recent students of the same track took")
        elif not (program.confirmed or has_catalogue(program)):
            reasons.append("the required courses have not been confirmed")
    if program.credits_basis == Basis.UNKNOWN:
        reasons.append("the degree's length is not known")
    elif program.credits_basis == Basis.PRESUMED and not program.confirmed:
        reasons.append(f"the degree's {amount(program, program.credits_to_graduate)} are presumed")
    return reasons


def sheet_summary(planned: Planned) -> str:
    plan = planned.plan
    printed = planned.ledger.policy.print_gpa
    if plan.sheet_gpa is None or plan.best_gpa is None:
        return "No sheet reaches the target."
    goal = _goal(planned.record.records.program, printed(plan.sheet_gpa))
    sentences = [f"Earn at least these and you {goal}."]
    if plan.verdict != "needs_retakes":
        sentences.append(f"Top grades would give {printed(plan.best_gpa)}.")
    if any(line.usual for line in plan.sheet):
        sentences.append("“Usual” is what students at your level earn there: where it is better, aim for it.")
    return " ".join(sentences)


def term_summary(planned: Planned, term: SheetTerm) -> str:
    program = planned.record.records.program
    load = amount(program, term.credits)
    if planned.scheduler.graded_in_open_terms[term.lines[0].number or 0]:
        load += " still to be graded"
    return load if term.gpa is None else f"{load}, GPA by its end {program.policy.print_gpa(term.gpa)}"


def elective_advice(planned: Planned) -> list[str]:
    ideas = elective_ideas(planned)
    if ideas is None:
        return []
    electives = f"the electives of {_in_words(ideas.period)}"
    sentences = []
    if courses := listed([course.label for course in ideas.courses]):
        sentences.append(f"For {electives}, earlier students most often chose {courses}.")
    if sooner := listed([course.label for course in ideas.sooner]):
        sentences.append(f"You could bring {sooner} forward in place of {electives}, as many did.")
    return sentences


def tags(line: SheetLine) -> list[str]:
    """What must be said of a line wherever it appears."""
    said = {
        "retake": line.again,
        "in progress": line.in_progress,
        "key course": line.minimum is not None,
        f"or another of {line.choice}": line.choice is not None and not line.in_progress,
        "pinned": line.pinned,
    }
    return [tag for tag, holds in said.items() if holds]


def key_minimums(planned: Planned) -> list[tuple[SheetLine, str]]:
    """Each key course still to take, with what the route asks of it: "B+ or better"."""
    program = planned.ledger.records.program
    grades = {grade.text: grade for grade in program.ladder}
    return [
        (line, or_better(grades[line.minimum], program) if line.minimum in grades else f"{line.minimum}")
        for line in planned.key_lines
    ]


def retake_sentence(retake: Retake) -> str:
    course = f"{retake.course} {retake.title}".strip()
    gain = f"{retake.gain:.{2 if retake.gain >= 0.01 else 3}f}"
    return f"{course}: from {retake.earned} to {retake.grade} improves the final GPA by about {gain}."
