"""A roadmap in plain sentences, shared by the page, the text format and the printed report."""

import math
from dataclasses import dataclass
from itertools import pairwise

from core.records.ledger import StudentLedger
from core.records.program import Grade, Program
from core.roadmap.model import PRIOR_GPA, GradeSplit, Roadmap, RoadmapKind
from core.roadmap.retakes import lift_prior
from core.roadmap.routes import Advice, Route
from core.trees.tree import ROOT
from core.words import count, gpa_text, listed

KIND_NAMES: dict[RoadmapKind, str] = {
    "personal": "Personal",
    "prior-gpa": "With prior GPA",
    "courses": "Courses only",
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
    index = program.course_index.get(on)
    return on if index is None else program.courses[program.present_course[index]].label


def or_better(grade: Grade, program: Program) -> str:
    return grade.text if grade == program.ladder[-1] else f"{grade.text} or better"


def fork_text(split: GradeSplit, program: Program) -> str:
    return f"{name_of(split.on, program)}: {or_better(split.at_least, program)}"


def title(roadmap: Roadmap, program: Program) -> str:
    return f"{program.name}, year {roadmap.year} roadmap ({KIND_NAMES[roadmap.kind].lower()})"


def about(advice: Advice) -> str:
    """What the numbers in the leaves are."""
    roadmap = advice.roadmap
    past = count(roadmap.nodes[ROOT].students, "past graduate")
    if roadmap.kind != "personal":
        return f"Each leaf shows the average final GPA of those among {past} who went that way."
    return f"Each leaf shows the final GPA to expect with {_whose_prior(advice)}, learned from {past}."


def overview(advice: Advice, program: Program) -> str:
    """The roadmap in a sentence, for when there is no target."""
    roadmap = advice.roadmap
    worst = advice.gpas[roadmap.leaves[0]]
    best = advice.gpas[roadmap.leaves[-1]]
    split = roadmap.splits[ROOT]
    return (
        f"The first turning point of year {roadmap.year} is {fork_text(split, program)}. "
        f"The paths end at final GPAs from {worst:.2f} to {best:.2f}."
    )


def answer(advice: Advice, program: Program, ledger: StudentLedger | None) -> str:
    """What matters most, in a line or two."""
    if not advice.routes:
        return whereabouts(advice, program) if advice.position.of_student else overview(advice, program)
    route = advice.routes[0]
    if route.meets_target and route.open:
        asked = advice.roadmap.minimums[route.leaf]
        grades = listed(
            [
                f"{asked[on].text} in {name_of(on, program)}"
                if on != PRIOR_GPA
                else f"a prior GPA of {asked[on].text}"
                for on in route.open
            ]
        )
        return f"The easiest route to {gpa_text(route.target)} asks for at least {grades}."
    lifted = [route_text(r, advice, program, ledger) for r in advice.retake_routes[:1] if r.meets_target]
    return " ".join(
        [_headline(route, advice), *(line for text in lifted for line in (text.headline, *text.retakes))]
    )


def path_sentences(advice: Advice, program: Program) -> list[str]:
    """Each fork that the student has passed, then where that leaves them."""
    sentences = []
    for fork, child in pairwise(advice.path):
        split = advice.roadmap.splits[fork]
        answer = "Yes" if child == split.meets else "No"
        sentences.append(f"{fork_text(split, program)}? {answer}, with {_earned(split.on, advice, program)}.")
    return [*sentences, whereabouts(advice, program)]


def whereabouts(advice: Advice, program: Program) -> str:
    node = advice.roadmap.nodes[advice.path[-1]]
    if node.split is None:
        gpa = advice.gpas[node.id]
        students = count(node.students, "past student")
        if advice.roadmap.kind == "personal":
            return f"Past students with this prior GPA and this path graduated with about {gpa:.2f}."
        return f"The path so far ends with {students} who graduated with {gpa:.2f} on average."
    worst = advice.gpas[advice.possible[0]]
    best = advice.gpas[advice.possible[-1]]
    name = name_of(node.split.on, program)
    why = (
        "was credited with no grade, so the path stops there"
        if node.split.on in advice.position.waived
        else "is still open"
    )
    ends = f"{best:.2f}" if worst == best else f"{worst:.2f} to {best:.2f}"
    return f"{name} {why}. The paths that remain end at {ends}."


def route_text(
    route: Route, advice: Advice, program: Program, ledger: StudentLedger | None = None
) -> RouteText:
    """The ledger is needed only to name the retakes that would lift a prior GPA."""
    asked = advice.roadmap.minimums[route.leaf]
    return RouteText(
        _headline(route, advice),
        tuple(_minimum(on, grade, route, advice, program) for on, grade in asked.items()),
        tuple(_retake(on, asked[on], advice, program, ledger) for on in route.blocked),
        _history(route, advice),
    )


def _headline(route: Route, advice: Advice) -> str:
    roadmap = advice.roadmap
    target = gpa_text(route.target)
    gpa = f"{route.gpa:.2f}"
    if not route.meets_target and route.leaf == roadmap.leaves[-1]:
        best = "The best route needs retakes and" if route.blocked else "The best route"
        return f"{best} leads to {gpa} on average, so {target} means doing better than most on it."
    if route.blocked:
        return f"With retakes, a route leads to {gpa}."
    if route.leaf not in advice.possible:
        return f"This route leads to {gpa}. A grade already earned is better than it needs."
    if not route.meets_target and route.leaf == advice.possible[-1]:
        return f"With the grades earned so far, the best route leads to {gpa}, short of {target}."
    if not roadmap.minimums[route.leaf]:
        return f"This route leads to {gpa} and asks for no minimum grade."
    if not route.open:
        return f"The route to {gpa} asks for nothing more."
    more = " more" if len(route.open) < len(roadmap.minimums[route.leaf]) else ""
    grades = count(len(route.open), f"{more} minimum".strip())
    return f"The route to {gpa} asks for {grades}."


def _minimum(on: str, grade: Grade, route: Route, advice: Advice, program: Program) -> Minimum:
    if on in advice.position.earned:
        note = f"{'not met' if on in route.blocked else 'met'}, with {_earned(on, advice, program)}"
    elif on in advice.position.waived:
        note = "credited with no grade"
    elif on == PRIOR_GPA:
        note = f"at the end of year {advice.roadmap.year - 1}"
    else:
        merit = program.policy.merit
        higher = next((step for step in program.ladder if merit(step.units) > merit(grade.units)), None)
        note = f"next step up: {higher.text}" if higher else "the top grade"
    return Minimum(name_of(on, program), or_better(grade, program), note)


def _earned(on: str, advice: Advice, program: Program) -> str:
    if on == PRIOR_GPA:
        # Cut toward the worse end, so that a GPA just short of a fork never prints as the fork itself.
        hundredths = math.floor(round(advice.position.merits[on] * 100, 7))
        return f"{advice.roadmap.gpa_of(hundredths / 100):.2f}"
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
    reached = f"graduated with {gpa_text(route.target)} or better"
    allowing = f"Adjusted to {_whose_prior(advice)}, " if advice.roadmap.kind == "personal" else ""
    # Many who met the minimums went far beyond them, which flatters a student who only just does. So the
    # leaf's own count follows, and stands alone where the leaf falls short or has no minimums.
    if not advice.roadmap.minimums[route.leaf] or (not route.meets_target and tally.landed < tally.met):
        return f"{allowing}{tally.landed_reached:,} of {tally.landed:,} past students who took this route {reached}."
    text = f"{allowing}{tally.reached:,} of {tally.met:,} past students who met these {reached}."
    if tally.landed < tally.met:
        text += f" Of the {tally.landed:,} who took this very route, not a higher one, {tally.landed_reached:,} did."
    return text


def _whose_prior(advice: Advice) -> str:
    if advice.position.prior_merit is None:
        return f"a typical prior GPA of {advice.roadmap.typical_prior_gpa:.2f}"
    return "this prior GPA"


def fork_sentences(advice: Advice, fork: int, program: Program) -> list[str]:
    """The two sides of a fork, and how far it can be relied on."""
    roadmap = advice.roadmap
    split = roadmap.splits[fork]
    yes = roadmap.nodes[split.meets].students
    no = roadmap.nodes[split.below].students
    yes_gpa = roadmap.mean_final(split.meets)
    no_gpa = roadmap.mean_final(split.below)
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
        f"graduated with {yes_gpa:.2f} on average, and the other {no:,} with {no_gpa:.2f}.",
        f"{verdict} turning point: it is a fork in {stability.anywhere} of {stability.resamples} trees grown "
        f"on resampled graduates, and the first fork in {stability.first or 'none'}.",
    ]


def outline(advice: Advice, program: Program) -> list[str]:
    """The whole tree as indented lines, the better side first."""
    roadmap = advice.roadmap
    lines = []

    def write(node_id: int, answer: str) -> None:
        node = roadmap.nodes[node_id]
        leaf = f"final GPA {advice.gpas[node_id]:.2f}, {count(node.students, 'student')}"
        here = "  <- here" if advice.position.of_student and node_id == advice.path[-1] else ""
        indent = "    " * (len(roadmap.paths[node_id]) - 1)
        text = f"{fork_text(node.split, program)}?" if node.split else leaf
        lines.append(f"{indent}{answer}{text}{here}")
        if node.split:
            write(node.split.meets, "yes: ")
            write(node.split.below, "no: ")

    write(ROOT, "")
    return lines
