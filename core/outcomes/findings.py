"""The few things that a dean should read first, as sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.outcomes.cohorts import SMALL_PROGRAMS, Fared, Rate
from core.outcomes.paths import NO_COHORT
from core.outcomes.summary import Outcomes

MOST_FINDINGS = 3
RECENT_COHORTS = 3  # The latest cohort is set against so many before it.

DID = {
    "extended": "graduated within one and a half times the degree's length",
    "on_time": "graduated on time",
    "returned": "returned for a second year",
    "graduated": "graduated",
}


@dataclass(frozen=True)
class _Finding:
    students: float  # How many it concerns, in a year's intake where that can be told. It ranks the findings.
    sentence: str


def findings(outcomes: Outcomes) -> list[str]:
    """How students fare in all, then the differences that concern the most students."""
    if outcomes.total is None:
        return [finding.sentence for finding in _hardest_course(outcomes)]
    measure = main_measure(outcomes)
    first = [] if measure is None else [_overall(outcomes, outcomes.total, measure)]
    others = [*_latest_return(outcomes), *_hardest_course(outcomes)]
    if measure:
        others += _gap(outcomes, outcomes.programs, measure, who="who entered {}", rest="of the others")
        others += _gap(
            outcomes, outcomes.groups, measure, who="who are in the group {}", rest="in the other groups"
        )
    others += _moves_and_leavers(outcomes.total)
    others.sort(key=lambda finding: -finding.students)
    return [*first, *(finding.sentence for finding in others)][:MOST_FINDINGS]


def main_measure(outcomes: Outcomes) -> str | None:
    """The one that looks furthest, among those that any cohort is old enough for."""
    rates = outcomes.total.rates if outcomes.total else {}
    return next((measure for measure in DID if measure in rates), None)


def _overall(outcomes: Outcomes, total: Fared, measure: str) -> str:
    rate = total.rates[measure]
    has_cohorts = any(cohort.name != NO_COHORT for cohort in outcomes.cohorts)
    which = "in cohorts old enough to tell" if has_cohorts else "on record, current ones included"
    sentence = f"Of {rate.of:,} students {which}, {rate.share:.0%} {DID[measure]}."
    if measure != "returned" and total.presumed_graduated:
        every = total.presumed_graduated == total.rates["graduated"].count
        sentence += f" {'The' if every else 'Some'} degrees are presumed from the records."
    if measure in ("on_time", "extended") and outcomes.length_presumed:
        sentence += " Lengths that nobody has stated are presumed."
    return sentence


def _latest_return(outcomes: Outcomes) -> Iterator[_Finding]:
    judged = [cohort for cohort in outcomes.cohorts if "returned" in cohort.rates]
    if len(judged) < 2:
        return
    latest = judged[-1].rates["returned"]
    earlier = [cohort.rates["returned"] for cohort in judged[-1 - RECENT_COHORTS : -1]]
    before = Rate(count=sum(rate.count for rate in earlier), of=sum(rate.of for rate in earlier))
    cohorts = "cohort" if len(earlier) == 1 else f"{len(earlier)} cohorts"
    if judged[-1].still_returning and latest.share < before.share and latest.differs_from(before):
        # Those who sat out a term may yet come back, so this is no fall.
        yield _Finding(
            0,
            f"Of cohort {judged[-1].name}, {latest.share:.0%} have returned so far, and their second year is not "
            f"over. Of the {cohorts} before, {before.share:.0%} did by its end.",
        )
        return
    if latest.differs_from(before):
        change = "up from" if latest.share > before.share else "down from"
        students = abs(latest.share - before.share) * latest.of
    else:
        change = "much like the"
        students = 0
    yield _Finding(
        students,
        f"Of cohort {judged[-1].name}, {latest.share:.0%} returned for a second year, "
        f"{change} {before.share:.0%} of the {cohorts} before.",
    )


def _hardest_course(outcomes: Outcomes) -> Iterator[_Finding]:
    if not outcomes.courses or not outcomes.courses[0].total.not_passed:
        return
    course = outcomes.courses[0]
    counts = course.total
    ending = "a fail or a withdrawal" if counts.withdrawn else "a fail"
    yield _Finding(
        counts.not_passed / max(len(outcomes.cohorts), 1),
        f"{course.label} stops the most students: {counts.not_passed:,} of {counts.attempts:,} attempts "
        f"({counts.not_passed / counts.attempts:.0%}) ended in {ending}.",
    )


def _gap(outcomes: Outcomes, rows: list[Fared], measure: str, who: str, rest: str) -> Iterator[_Finding]:
    """The row that falls short of the other rows by the most students."""
    rates = {row.name: row.rates[measure] for row in rows if measure in row.rates}
    if len(rates) < 2:
        return
    count = sum(rate.count for rate in rates.values())
    of = sum(rate.of for rate in rates.values())
    others = {name: Rate(count - rate.count, of - rate.of) for name, rate in rates.items()}
    short = {name: (others[name].share - rate.share) * rate.of for name, rate in rates.items()}
    name = max((name for name in short if name != SMALL_PROGRAMS), key=short.__getitem__)
    if short[name] > 0 and rates[name].differs_from(others[name]):
        entered = next(row.students for row in rows if row.name == name)
        which = " and are far enough along to tell" if rates[name].of < entered else ""
        yield _Finding(
            short[name] / max(sum(measure in cohort.rates for cohort in outcomes.cohorts), 1),
            f"Of the {rates[name].of:,} students {who.format(name)}{which}, "
            f"{rates[name].share:.0%} {DID[measure]}, against {others[name].share:.0%} {rest}.",
        )


def _moves_and_leavers(total: Fared) -> Iterator[_Finding]:
    """These fill the list where no difference stands out."""
    if (left := total.rates.get("left")) and left.count:
        presumed = "are presumed to have left" if total.presumed_left == left.count else "have left"
        some = " Some of that is presumed." if 0 < total.presumed_left < left.count else ""
        yield _Finding(0, f"{left.count:,} of {left.of:,} students ({left.share:.0%}) {presumed}.{some}")
    if (moved := total.rates.get("moved")) and moved.count:
        yield _Finding(
            0, f"{moved.count:,} of {moved.of:,} students ({moved.share:.0%}) moved to another program."
        )
