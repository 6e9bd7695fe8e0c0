"""The year's line in plain sentences."""

import math

from core.roadmap.line import Line
from core.roadmap.model import Roadmap
from core.roadmap.phrases import cut_gpa, ended_with, others_without, whose_prior
from core.roadmap.routes import Advice
from core.words import gpa_text

NEARLY_ALL = 0.95  # From this share on, "10 in 10" would read as a promise.


def line_sentences(advice: Advice) -> list[str]:
    """The year's line, then how true it is both ways, and where the student stands. Empty with no target."""
    if advice.target is None:
        return []
    roadmap = advice.roadmap
    position = advice.position
    got_there = ended_with(roadmap.outcome, gpa_text(advice.target))
    reached = ended_with(roadmap.outcome, f"{gpa_text(advice.target)} or better")
    when = f"in year {roadmap.year}" if position.year_over else "this year"
    allows = position.prior_merit is not None and roadmap.lines.prior_slope > 0
    after = f", after {whose_prior(advice)}" if allows else ""

    if line := advice.line:
        share = line.reached / line.met
        most = "nearly all" if share >= NEARLY_ALL else f"{math.floor(10 * share + 0.5)} in 10"
        allowing = "Adjusted to that prior GPA: " if allows else ""
        met = "met it"
        margin = _margin(line, roadmap)
        if roadmap.lines.flatters(line):
            lead = f"Average better than {line.even:.2f} {when}{after}: near it, about half {got_there}."
            met = f"averaged {line.at_least:.2f} or better"
            margin = ["Most who met that average were well clear of it."]
        elif roadmap.lines.is_a_pass(line):
            lead = f"Keep a passing average of {line.at_least:.2f} or better {when}{after}: {most} who did {got_there}."
        else:
            lead = f"Average {line.at_least:.2f} {when}{after}: {most} who did {got_there}."
        sentences = [
            lead,
            f"{allowing}{line.reached:,} of {line.met:,} past students who {met} {reached}"
            f"{others_without(line.reached_without, 'it')}.",
            *margin,
        ]
    else:
        sentences = [
            f"There is no average {when}{after}{',' if after else ''} with which 8 in 10 past students {got_there}."
        ]
    if position.average_merit is not None:
        average = cut_gpa(position.average_merit, roadmap)
        sentences.append(f"The year's average {'was' if position.year_over else 'so far is'} {average}.")
    return sentences


def _margin(line: Line, roadmap: Roadmap) -> list[str]:
    """Most who met a line went well beyond it, which flatters a student who only just does."""
    caution = "Most who met it were well clear of it"
    if roadmap.lines.nobody_fell_short(line):
        return []
    if line.even is None:
        return [f"{caution}, and those who only just met it seldom got there."]
    if roadmap.policy.merit(line.even) > roadmap.policy.merit(line.at_least):
        return [f"{caution}, so aim beyond it: near {line.even:.2f}, about half got there."]
    return []
