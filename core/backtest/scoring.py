"""Advice against what followed, each kind beside its plain baseline on the same students."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

import numpy as np
from sklearn.metrics import roc_auc_score

from core.arrays import Bools, Floats, Ints
from core.backtest.advice import Advice, Forecast, LineAdvice
from core.backtest.courses import CourseAdvice
from core.backtest.record import CourseScore, ForecastScore, LeavingScore, LineScore, Winner
from core.records.graduates import SMALLEST_GROUP, Graduates, final_gpas
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.term_numbers import term_number, term_numbers
from core.roadmap.line import Score, YearResults, score_line, year_results

BEYOND_CHANCE = 2  # Standard errors.
MOST_KNOWN = 0.9  # Of the students must have an outcome, or those who have are not like the rest.

Scale = tuple[Decimal, Decimal]


def winner(leads: Floats | Ints) -> Winner:
    """`leads` has, for each student, how much better Gradepath did than the baseline."""
    error = np.sqrt((leads**2).sum())  # Of their sum, were each as likely to have gone the other way.
    if abs(leads.sum()) <= BEYOND_CHANCE * error:
        return "neither"
    return "gradepath" if leads.mean() > 0 else "baseline"


def score_leaving(advice: Advice, outcomes: Mapping[str, bool]) -> LeavingScore | None:
    """`outcomes` says by ID who left."""
    students = [student for student in advice.weakness if student in outcomes]
    if len(students) < max(SMALLEST_GROUP, MOST_KNOWN * len(advice.weakness)):
        return None
    left = np.array([outcomes[student] for student in students])
    queued = [student for student in advice.queued if student in outcomes]
    weakest = [student for student in advice.weakest if student in outcomes]
    on_ours = np.isin(students, queued)
    on_theirs = np.isin(students, weakest)
    with_chance = [student for student in students if student in advice.leaving]
    of_those = np.array([outcomes[student] for student in with_chance], dtype=bool)
    return LeavingScore(
        students=len(students),
        left=int(left.sum()),
        auc=_auc(of_those, [advice.leaving[student] for student in with_chance]),
        auc_by_gpa=_auc(of_those, [advice.weakness[student] for student in with_chance]),
        queued=len(queued),
        queued_left=int((on_ours & left).sum()),
        by_gpa_left=int((on_theirs & left).sum()),
        winner=winner((on_ours & left).astype(int) - (on_theirs & left)),
    )


def _auc(left: Bools, scores: list[float]) -> float | None:
    return float(roc_auc_score(left, scores)) if left.any() and not left.all() else None


def final_gpas_today(university: Sequence[Ledger]) -> dict[tuple[Scale, str], float]:
    """By scale and ID, for graduates."""
    found = {}
    for ledger in university:
        scale = (ledger.policy.worst, ledger.policy.best)
        past = _graduates(ledger)
        for student, gpa in zip(past.ledger.records.students.id, past.final_gpa.tolist(), strict=True):
            found[scale, student] = gpa
    return found


def score_forecasts(
    forecasts: Mapping[str, Forecast], finals: Mapping[tuple[Scale, str], float]
) -> ForecastScore | None:
    """Misses on different scales have no mean, so only the scale of most students is scored."""
    known = {student: each for student, each in forecasts.items() if (each.scale, student) in finals}
    commonest = [scale for scale, _count in Counter(each.scale for each in known.values()).most_common(1)]
    rows = [
        (finals[each.scale, student], each.gpa, each.low, each.high, each.so_far)
        for student, each in known.items()
        if each.scale in commonest
    ]
    if len(rows) < SMALLEST_GROUP:
        return None
    final, gpa, low, high, so_far = np.array(rows).T
    misses = np.abs(final - gpa)
    baseline_misses = np.abs(final - so_far)
    return ForecastScore(
        students=len(rows),
        miss=float(misses.mean()),
        baseline_miss=float(baseline_misses.mean()),
        rmse=float(np.sqrt((misses**2).mean())),
        in_range=int(((low <= final) & (final <= high)).sum()),
        winner=winner(baseline_misses - misses),
    )


def score_lines(advised: Sequence[LineAdvice], university: Sequence[Ledger]) -> LineScore | None:
    """The baseline is to average the target itself in that year."""
    results = _year_results(university, {each.year for each in advised})
    rows = []
    for each in advised:
        policy = each.lines.policy
        needed = policy.merit(float(each.target))
        known = results[(policy.worst, policy.best), each.year]
        for prior, average, final in (known[student] for student in each.students if student in known):
            own = YearResults(prior=np.array([prior]), average=np.array([average]), final=np.array([final]))
            has_met = score_line(each.lines, own, each.target).met == 1
            rows.append((has_met, average >= needed, final >= needed))
    if len(rows) < SMALLEST_GROUP:
        return None
    met, met_baseline, reached = np.array(rows).T
    score = Score.of(met=met, reached=reached)
    return LineScore(
        students=len(met),
        met=score.met,
        reached=score.reached,
        right=int((met == reached).sum()),
        baseline_right=int((met_baseline == reached).sum()),
        winner=winner((met == reached).astype(int) - (met_baseline == reached)),
    )


def _year_results(
    university: Sequence[Ledger], years: set[int]
) -> dict[tuple[Scale, int], dict[str, tuple[float, float, float]]]:
    """By scale, year and ID: a graduate's prior GPA, average in that year and final GPA."""
    found: dict[tuple[Scale, int], dict[str, tuple[float, float, float]]] = defaultdict(dict)
    for ledger in university:
        past = _graduates(ledger)
        for year in years if len(past) else ():
            results = year_results(past, year)
            own = found[(ledger.policy.worst, ledger.policy.best), year]
            for row in np.flatnonzero(~np.isnan(results.average)):
                student = past.ledger.records.students.id[row]
                own[student] = (results.prior[row], results.average[row], results.final[row])
    return found


def _graduates(ledger: Ledger) -> Graduates:
    """All of them, and nobody who only stands in for one."""
    finals = final_gpas(ledger)
    return Graduates(ledger, finals).take(
        (ledger.records.students.status == Status.GRADUATED) & ~np.isnan(finals)
    )


def courses_taken_after(university: Sequence[Ledger], time: float) -> dict[str, set[str]]:
    """By ID: the courses of the next regular term, under their old codes and their present ones."""
    taken: dict[str, set[str]] = defaultdict(set)
    for ledger in university:
        records = ledger.records
        program = records.program
        if not program.seasons:
            continue
        numbers = term_numbers(program, program.term_times)[records.attempts.term]
        for row in np.flatnonzero((numbers == term_number(program, time) + 1) & ~records.is_term_result):
            course = program.courses[records.attempts.course[row]]
            taken[records.students.id[records.attempts.student[row]]] |= {
                course.code,
                course.same_as or course.code,
            }
    return dict(taken)


def score_courses(advised: Mapping[str, CourseAdvice], taken: Mapping[str, set[str]]) -> CourseScore | None:
    """Of the students who came back."""
    rows = [
        (len(each.named), len(taken[student] & set(each.named)), len(taken[student] & set(each.usual)))
        for student, each in advised.items()
        if student in taken
    ]
    if len(rows) < SMALLEST_GROUP:
        return None
    named, ours, baseline = np.array(rows).T
    return CourseScore(
        students=len(rows),
        named=int(named.sum()),
        taken=int(ours.sum()),
        baseline_taken=int(baseline.sum()),
        winner=winner(ours - baseline),
    )
