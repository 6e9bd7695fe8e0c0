"""A track record in sentences, for the page and the command."""

from dataclasses import dataclass

from core.backtest.record import TrackRecord, Winner
from core.records.graduates import SMALLEST_GROUP
from core.words import listed

FEW_GRADUATED = (
    0.5  # Of those advised. While fewer have, they are the seniors, whose GPA had little room to move.
)

VERDICTS: dict[Winner, str] = {
    "gradepath": "Gradepath did better",
    "baseline": "The baseline did better",
    "neither": "No clear difference",
}
TOO_EARLY = "Too early to tell"
NO_ADVICE = "No advice then"


@dataclass(frozen=True)
class Bars:
    """Gradepath's figure beside the baseline's."""

    measure: str
    baseline_name: str
    ours: float
    baseline: float
    style: str  # A format specification.


@dataclass(frozen=True)
class Part:
    title: str
    verdict: str
    answer: str
    detail: str = ""
    winner: Winner | None = None
    bars: Bars | None = None


def parts(record: TrackRecord) -> list[Part]:
    return [_leaving(record), _forecast(record), _line(record), _courses(record)]


def headline(record: TrackRecord) -> str:
    judged = [part for part in parts(record) if part.winner]
    if not judged:
        return f"Nothing can be told yet about the advice after {record.term}."
    phrases = {
        "gradepath": "beat the plain baseline on",
        "neither": "was level with {} on",
        "baseline": "lost to {} on",
    }
    clauses: list[str] = []
    for winner, phrase in phrases.items():
        if titles := [part.title.lower() for part in judged if part.winner == winner]:
            clauses.append(f"{phrase.format('it' if clauses else 'the plain baseline')} {listed(titles)}")
    return f"After {record.term}, Gradepath {'; it '.join(clauses)}."


def _leaving(record: TrackRecord) -> Part:
    title = "The queue"
    score = record.leaving
    if record.advised.leaving < SMALLEST_GROUP:
        return Part(title, NO_ADVICE, "Fewer than ten students were attending.")
    if score is None:
        return Part(title, TOO_EARLY, "Who left is known once the two regular terms after it have closed.")
    detail = f"In all, {score.left:,} of {score.students:,} took no course in the next two terms and had no degree."
    if score.auc is None or score.auc_by_gpa is None:
        detail += (
            " The chance of leaving could not be learned or judged, so the queue went by its other reasons."
        )
    else:
        detail += (
            f" Of a student who left and one who stayed, the chance of leaving picked the right one {score.auc:.0%} "
            f"of the time, and the GPA {score.auc_by_gpa:.0%}."
        )
    if score.queued < SMALLEST_GROUP:
        return Part(title, "Too few to tell", "We would have queued fewer than ten students.", detail)
    answer = (
        f"Of the {score.queued:,} whom we would have queued after {record.term}, {score.queued_left:,} left. "
        f"A list by GPA would have found {score.by_gpa_left:,}."
    )
    bars = Bars("Leavers found", "List by GPA", ours=score.queued_left, baseline=score.by_gpa_left, style=",")
    return Part(title, VERDICTS[score.winner], answer, detail, score.winner, bars)


def _forecast(record: TrackRecord) -> Part:
    title = "The forecast"
    score = record.forecast
    advised = record.advised.forecast
    if not advised:
        return Part(title, NO_ADVICE, "There was too little history for a forecast.")
    if score is None:
        return Part(title, TOO_EARLY, "Fewer than ten of those who would have had a forecast have graduated.")
    answer = (
        f"For the {score.students:,} who have graduated since, the forecast missed the final GPA by {score.miss:.3f} "
        f"on average. Their GPA as it stood missed by {score.baseline_miss:.3f}."
    )
    detail = f"The 80% range held for {score.in_range / score.students:.0%}."
    if score.students < FEW_GRADUATED * advised:
        detail += f" They are the first of {advised:,} to finish, and the others will be harder to foresee."
    bars = Bars(
        "Average miss (less is better)",
        "GPA as it stood",
        ours=score.miss,
        baseline=score.baseline_miss,
        style=".3f",
    )
    return Part(title, VERDICTS[score.winner], answer, detail, score.winner, bars)


def _line(record: TrackRecord) -> Part:
    title = "The year's line"
    score = record.line
    if not record.advised.line:
        return Part(title, NO_ADVICE, "There was too little history for a roadmap of these students' years.")
    if score is None:
        return Part(title, TOO_EARLY, "Fewer than ten of those who would have had a line have graduated.")
    ours = score.right / score.students
    baseline = score.baseline_right / score.students
    answer = (
        f"The line told who would reach the target for {ours:.0%} of {score.students:,} graduates. "
        f"Asking for the target itself as the year's average did so for {baseline:.0%}."
    )
    detail = "The target is each program's median GPA then."
    if score.met >= SMALLEST_GROUP:
        detail += (
            f" Of the {score.met:,} who met the line, {score.reached / score.met:.0%} reached it. "
            "The line is drawn so that at least 80% should."
        )
    bars = Bars("Told rightly", "The target itself", ours=ours, baseline=baseline, style=".1%")
    return Part(title, VERDICTS[score.winner], answer, detail, score.winner, bars)


def _courses(record: TrackRecord) -> Part:
    title = "The next term's courses"
    score = record.courses
    if not record.advised.courses:
        return Part(title, NO_ADVICE, "No plan would have named a course. Term results have none to name.")
    if score is None:
        return Part(title, TOO_EARLY, "The next term is on record for fewer than ten of the students.")
    ours = score.taken / score.named
    baseline = score.baseline_taken / score.named
    answer = (
        f"Students took {ours:.0%} of the {score.named:,} courses that their plans would have named. "
        f"Of the commonest courses for their term of study, they took {baseline:.0%}."
    )
    detail = f"This counts {score.students:,} students who came back. What they took need not have been best."
    bars = Bars("Named and taken", "Commonest courses", ours=ours, baseline=baseline, style=".1%")
    return Part(title, VERDICTS[score.winner], answer, detail, score.winner, bars)
