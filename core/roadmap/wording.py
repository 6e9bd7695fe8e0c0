"""A roadmap in plain sentences, shared by the page, the text format and the printed report."""

from dataclasses import dataclass
from itertools import pairwise

from core.records.graduates import Outcome
from core.records.ledger import StudentLedger
from core.records.program import Grade, Program
from core.roadmap.line_wording import line_sentences
from core.roadmap.model import PRIOR_GPA, GradeSplit, RoadmapKind, kinds_of
from core.roadmap.phrases import cut_gpa, ended_with, gpa_named, others_without, whose_prior
from core.roadmap.retakes import lift_prior
from core.roadmap.routes import Advice, Route
from core.roadmap.terms import term_name
from core.trees.tree import ROOT
from core.words import count, gpa_text, listed

KIND_NAMES: dict[RoadmapKind, str] = {
    "personal": "Personal",
    "prior-gpa": "With prior GPA",
    "courses": "This year only",
}
# A turning point is steady, or fairly so, when this share of the resampled trees fork on it.
STEADY = 0.8
FAIRLY_STEADY = 0.5


@dataclass(frozen=True)
class Minimum:
    """One line of a route."""

    name: str
    asks: str  # "B+ or better"
    note: str  # The next step up, or what the student has earned.

    @property
    def sentence(self) -> str:
        return f"{self.name}: {self.asks}" + (f" ({self.note})" if self.note else "")


@dataclass(frozen=True)
class RouteText:
    headline: str
    minimums: tuple[Minimum, ...]
    retakes: tuple[str, ...]
    history: str

    @property
    def sentences(self) -> list[str]:
        return [self.headline, *(minimum.sentence for minimum in self.minimums), *self.retakes, self.history]


def name_of(on: str, program: Program) -> str:
    """By the course's present code and title, which may be newer than the roadmap."""
    if on == PRIOR_GPA:
        return "Prior GPA"
    if term := term_name(on, program):
        return f"GPA in {term}"
    index = program.course_index.get(on)
    return on if index is None else program.courses[program.present_course[index]].label


def or_better(grade: Grade, program: Program) -> str:
    return grade.text if grade == program.ladder[-1] else f"{grade.text} or better"


def fork_text(split: GradeSplit, program: Program) -> str:
    asks = or_better(split.at_least, program)
    if term := term_name(split.on, program):
        return f"{asks} in {term}"
    return f"{name_of(split.on, program)}: {asks}"


def title(advice: Advice, program: Program) -> str:
    roadmap = advice.roadmap
    kind = KIND_NAMES[roadmap.kind]
    if roadmap.kind == "personal" and advice.position.prior_merit is None:
        kind = "For a typical prior GPA"
    stand_in = "" if roadmap.outcome.is_final else f" to the {roadmap.outcome.noun}"
    named = f"{program.name}, year {roadmap.year} roadmap{stand_in}"
    return named if len(kinds_of(roadmap.year)) == 1 else f"{named} ({kind[0].lower()}{kind[1:]})"


def about(advice: Advice) -> str:
    """What the numbers in the leaves are, and for whom they hold."""
    roadmap = advice.roadmap
    outcome = roadmap.outcome
    past = count(roadmap.nodes[ROOT].students, "past graduate" if outcome.is_final else "student")
    if roadmap.kind == "personal":
        leaves = (
            f"Each leaf shows the {outcome.noun} to expect with {whose_prior(advice)}, learned from {past}."
        )
    else:
        leaves = f"Each leaf shows the average {outcome.noun} of those among {past} who went that way."
    tracks = ""
    if named := sorted(filter(None, roadmap.tracks or ())):
        tracks = f"Its courses are those of the {listed(named)} track{'s' if len(named) > 1 else ''}."
    return " ".join(filter(None, (leaves, tracks, outcome.sentence)))


def overview(advice: Advice, program: Program) -> str:
    """The roadmap in a sentence, for when there is no target."""
    roadmap = advice.roadmap
    split = roadmap.splits[ROOT]
    return (
        f"The first turning point of year {roadmap.year} is {fork_text(split, program)}. "
        f"The paths end at {_ends(advice, roadmap.leaves)}."
    )


def _ends(advice: Advice, leaves: tuple[int, ...]) -> str:
    worst = advice.gpas[min(leaves, key=advice.merits.__getitem__)]
    best = advice.gpas[max(leaves, key=advice.merits.__getitem__)]
    return gpa_named(advice.roadmap.outcome, f"{best:.2f}" if worst == best else f"{worst:.2f} to {best:.2f}")


def answer(advice: Advice, program: Program) -> str:
    """What to read first: with a target, the year's line."""
    if advice.target is not None:
        return line_sentences(advice)[0]
    return whereabouts(advice, program) if advice.position.of_student else overview(advice, program)


def route_answer(advice: Advice, program: Program, ledger: StudentLedger | None) -> str:
    """The turning points on the way to the target, in a line or two. Empty with no target."""
    if not advice.routes:
        return whereabouts(advice, program) if advice.target is not None else ""
    route = advice.routes[0]
    if route.meets_target and route.open:
        asked = advice.roadmap.minimums[route.leaf]
        grades = listed([_asked(on, asked[on], program) for on in route.open])
        goal = _goal(advice.roadmap.outcome, gpa_text(route.target))
        return f"The easiest route to {goal} asks for at least {grades}."
    lifted = [route_text(r, advice, program, ledger) for r in advice.retake_routes[:1] if r.meets_target]
    return " ".join(
        [_headline(route, advice), *(line for text in lifted for line in (text.headline, *text.retakes))]
    )


def _goal(outcome: Outcome, gpa: str) -> str:
    """A GPA needs its name only where it is not the final one."""
    return gpa if outcome.is_final else gpa_named(outcome, gpa)


def _asked(on: str, grade: Grade, program: Program) -> str:
    if on == PRIOR_GPA:
        return f"a prior GPA of {grade.text}"
    return f"{grade.text} in {term_name(on, program) or name_of(on, program)}"


def path_sentences(advice: Advice, program: Program) -> list[str]:
    """The year's line if there is a target, each fork that the student has passed, and where that leaves them."""
    sentences = line_sentences(advice)
    for fork, child in pairwise(advice.path):
        split = advice.roadmap.splits[fork]
        answer = "Yes" if child == split.meets else "No"
        sentences.append(f"{fork_text(split, program)}? {answer}, with {_earned(split.on, advice, program)}.")
    return [*sentences, whereabouts(advice, program)]


def whereabouts(advice: Advice, program: Program) -> str:
    roadmap = advice.roadmap
    if advice.position.other_track:
        return "This track takes other courses than the roadmap's, so it has no path or route here."
    node = roadmap.nodes[advice.path[-1]]
    if node.split is None:
        gpa = f"{advice.gpas[node.id]:.2f}"
        if roadmap.kind == "personal":
            ended = ended_with(roadmap.outcome, f"about {gpa}")
            return f"Past students with {whose_prior(advice)} and this path {ended}."
        students = count(node.students, "past student")
        return f"The path so far ends with {students} who {ended_with(roadmap.outcome, gpa)} on average."
    why = "is still open"
    if node.split.on in advice.position.waived:
        why = f"{'is missing' if roadmap.by_terms else 'was credited with no grade'}, so the path stops there"
    name = name_of(node.split.on, program)
    return f"{name} {why}. The paths that remain end at {_ends(advice, advice.possible)}."


def route_text(
    route: Route, advice: Advice, program: Program, ledger: StudentLedger | None = None
) -> RouteText:
    """The ledger is needed only to name the retakes that would lift a prior GPA."""
    asked = advice.roadmap.minimums[route.leaf]
    retakable = () if advice.roadmap.by_terms else route.blocked
    return RouteText(
        _headline(route, advice),
        tuple(_minimum(on, grade, route, advice, program) for on, grade in asked.items()),
        tuple(_retake(on, asked[on], advice, program, ledger) for on in retakable),
        _history(route, advice),
    )


def _headline(route: Route, advice: Advice) -> str:
    roadmap = advice.roadmap
    target = gpa_text(route.target)
    gpa = _goal(roadmap.outcome, f"{route.gpa:.2f}")
    if route.blocked and roadmap.by_terms:
        return f"This route ends at {gpa}. An earlier GPA has closed it."
    if not route.meets_target and route.blocked:
        return f"With retakes, a route ends at {gpa}, still short of {target}."
    if route.blocked:
        return f"With retakes, a route ends at {gpa}."
    if route.leaf not in advice.possible:
        return f"This route ends at {gpa}. A grade already earned is better than it needs."
    if not route.meets_target and route in advice.routes:
        left = "that is still open " if len(advice.possible) < len(roadmap.leaves) else ""
        return f"No route {left}usually reached {target}. The best ends at {gpa} on average."
    if route.meets_target and roadmap.policy.merit(route.gpa) < roadmap.merit_of(route.target):
        gpa += f", within reach of {target},"
    if not roadmap.minimums[route.leaf]:
        return f"The route to {gpa} asks for no minimum grade."
    if not route.open:
        return f"The route to {gpa} asks for nothing more."
    more = " more" if len(route.open) < len(roadmap.minimums[route.leaf]) else ""
    grades = count(len(route.open), f"{more} minimum".strip())
    return f"The route to {gpa} asks for {grades}."


def _minimum(on: str, grade: Grade, route: Route, advice: Advice, program: Program) -> Minimum:
    if on in advice.position.earned:
        note = f"{'not met' if on in route.blocked else 'met'}, with {_earned(on, advice, program)}"
    elif on in advice.position.waived:
        note = "none on record" if advice.roadmap.by_terms else "credited with no grade"
    elif on == PRIOR_GPA:
        note = f"at the end of year {advice.roadmap.year - 1}"
    elif advice.roadmap.by_terms:
        note = ""
    else:
        merit = program.policy.merit
        higher = next((step for step in program.ladder if merit(step.units) > merit(grade.units)), None)
        note = f"next step up: {higher.text}" if higher else "the top grade"
    return Minimum(name_of(on, program), or_better(grade, program), note)


def _earned(on: str, advice: Advice, program: Program) -> str:
    if on not in advice.roadmap.courses:
        return cut_gpa(advice.position.merits[on], advice.roadmap)
    points = advice.position.earned[on]
    return next((grade.text for grade in program.ladder if grade.points == points), f"{points:g}")


def _retake(on: str, grade: Grade, advice: Advice, program: Program, ledger: StudentLedger | None) -> str:
    if on != PRIOR_GPA:
        both = " Both attempts count in the GPA." if program.policy.repeats == "all" else ""
        return f"Retake {name_of(on, program)} and earn {or_better(grade, program)}.{both}"
    lift = None if ledger is None else lift_prior(ledger, advice.roadmap.year, grade)
    if lift is None:
        return f"Retakes alone cannot bring the prior GPA to {grade.text}."
    courses = listed([name_of(code, program) for code in lift.courses])
    each = " in each" if len(lift.courses) > 1 else ""
    return f"To bring the prior GPA to {grade.text}, retake {courses} and earn {or_better(lift.grade, program)}{each}."


def _history(route: Route, advice: Advice) -> str:
    tally = route.tally
    reached = ended_with(advice.roadmap.outcome, f"{gpa_text(route.target)} or better")
    allowing = f"Adjusted to {whose_prior(advice)}: " if advice.roadmap.kind == "personal" else ""
    # Many who met the minimums went far beyond them, which flatters a student who only just does. So the
    # leaf's own count follows, and stands alone where the leaf falls short or has no minimums.
    if not advice.roadmap.minimums[route.leaf] or not route.meets_target:
        some = f"{tally.landed_reached:,}" if tally.landed_reached else "none"
        others = tally.reached + tally.reached_without - tally.landed_reached
        elsewhere = f"; {count(others, 'other')} got there by other routes" if others else ""
        opening = f"{allowing}of" if allowing else "Of"
        return (
            f"{opening} the {tally.landed:,} past students who took this route, {some} {reached}{elsewhere}."
        )
    text = f"{allowing}{tally.reached:,} of {tally.met:,} past students who met these {reached}"
    text += f"{others_without(tally.reached_without, 'them')}."
    if tally.landed < tally.met:
        text += f" Of the {tally.landed:,} who took this very route, not a better one, {tally.landed_reached:,} did."
    return text


def fork_sentences(advice: Advice, fork: int, program: Program) -> list[str]:
    """The two sides of a fork, and how far it can be relied on."""
    roadmap = advice.roadmap
    split = roadmap.splits[fork]
    yes = roadmap.nodes[split.meets].students
    no = roadmap.nodes[split.below].students
    yes_ended = ended_with(roadmap.outcome, f"{advice.gpas[split.meets]:.2f}")
    allowing = (
        f" Both are adjusted to {whose_prior(advice)}, as the leaves are."
        if roadmap.kind == "personal"
        else ""
    )
    stability = roadmap.stability[split.on]
    share = stability.anywhere / stability.resamples
    if share >= STEADY:
        verdict = "A steady"
    elif share >= FAIRLY_STEADY:
        verdict = "A fairly steady"
    else:
        verdict = "An unsteady"
    return [
        f"Of the past students who came to this fork, the {yes:,} with {or_better(split.at_least, program)} "
        f"{yes_ended} on average, and the other {no:,} averaged {advice.gpas[split.below]:.2f}.{allowing}",
        f"{verdict} turning point: it is a fork in {stability.anywhere} of {stability.resamples} trees grown "
        f"on resampled students, and the first fork in {stability.first or 'none'}. It tells students apart; "
        "it does not show that the grade made the difference.",
    ]


def outline(advice: Advice, program: Program) -> list[str]:
    """The whole tree as indented lines, the better side first."""
    roadmap = advice.roadmap
    colon = "" if roadmap.outcome.is_final else ":"
    lines = []

    def write(node_id: int, answer: str) -> None:
        node = roadmap.nodes[node_id]
        leaf = f"{roadmap.outcome.noun}{colon} {advice.gpas[node_id]:.2f}, {count(node.students, 'student')}"
        here = "  <- here" if advice.on_the_tree and node_id == advice.path[-1] else ""
        indent = "    " * (len(roadmap.paths[node_id]) - 1)
        text = f"{fork_text(node.split, program)}?" if node.split else leaf
        lines.append(f"{indent}{answer}{text}{here}")
        if node.split:
            write(node.split.meets, "yes: ")
            write(node.split.below, "no: ")

    write(ROOT, "")
    return lines
