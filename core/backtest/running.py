"""A whole backtest: rewind, advise, and score."""

from collections.abc import Mapping, Sequence

from core.backtest import scoring
from core.backtest.advice import advise
from core.backtest.record import Advised, TrackRecord
from core.backtest.rewinding import as_it_stood
from core.caseload.lines import Lines
from core.leaving.outcome import who_left
from core.progress import Progress, part_of, unreported
from core.records.ledger import Ledger
from core.records.terms import Term


def backtest(
    today: Sequence[Ledger],
    term: Term,
    rules: Mapping[str, Lines],
    program: str | None = None,
    progress: Progress = unreported,
) -> TrackRecord:
    """`today` is the whole university, since a student's record may have moved to another program since."""
    progress(0, f"Rewinding the records to {term.name}")
    then = [Ledger(records) for records in as_it_stood([ledger.records for ledger in today], term.time)]
    advice = advise(then, term.time, rules, program, part_of(progress, 0.05, 0.95))

    progress(0.95, "Setting the advice against what followed")
    advised = Advised(
        enrolled=advice.enrolled,
        leaving=len(advice.weakness),
        forecast=len(advice.forecasts),
        line=sum(len(each.students) for each in advice.lines),
        courses=len(advice.courses),
    )
    return TrackRecord(
        term=term.name,
        program=program,
        advised=advised,
        leaving=scoring.score_leaving(advice, who_left(today, term.time)),
        forecast=scoring.score_forecasts(advice.forecasts, scoring.final_gpas_today(today)),
        line=scoring.score_lines(advice.lines, today),
        courses=scoring.score_courses(advice.courses, scoring.courses_taken_after(today, term.time)),
    )
