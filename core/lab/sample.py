"""From a program's records to the students, predictors and classes of one study."""

from dataclasses import dataclass, replace
from decimal import Decimal
from string import ascii_uppercase
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints, Texts
from core.errors import GradepathError, NotEnoughHistory
from core.forecast.completion import with_known_outcome
from core.lab.predictors import Predictor, Predictors
from core.lab.setup import WITHOUT_CUTS, Setup
from core.leaving.outcome import left_after_year
from core.records.graduates import SMALLEST_GROUP, graduates
from core.records.ledger import Ledger
from core.records.policy import Policy
from core.records.records import Status
from core.records.timeline import as_of, calendar_years, rewind, study_years
from core.words import count

FEWEST_STUDENTS = 40
MOST_COURSES = 100


@dataclass(frozen=True)
class LabSample:
    """Arrays have one position per student. Class 0 is the best, and a greater `value` is better."""

    predictors: Predictors
    classes: tuple[str, ...]
    bounds: Floats  # The least value of each class but the last.
    x: Floats
    value: Floats  # The merit of the final GPA; or else 0 for a leaver and 1 for anyone else.
    rows: Ints  # Positions in the two ledgers.
    whole: Ledger
    so_far: Ledger  # As it stood at the end of the chosen year.
    hide_gaps: bool  # Leavers have more gaps, and a tree would know them by a row of exact medians.

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def y(self) -> Ints:
        return self.classify(self.value)

    @property
    def counts(self) -> Ints:
        return np.bincount(self.y, minlength=len(self.classes))

    @property
    def cohort(self) -> Texts:
        return self.whole.records.students.cohort[self.rows]

    def classify(self, values: Floats) -> Ints:
        """A GPA and a cut are each the float nearest to an exact number, so equal ones compare equal."""
        return np.searchsorted(-self.bounds, -values)

    def take(self, which: Ints | Bools) -> Self:
        return replace(self, x=self.x[which], value=self.value[which], rows=self.rows[which])

    def narrow(self, columns: Ints) -> Self:
        return replace(self, x=self.x[:, columns], predictors=self.predictors.take(columns))

    def filled_from(self, training: "LabSample") -> Self:
        """Each gap takes a real value from the training part: its median, or else one at random."""
        x = self.x.copy()
        random = np.random.default_rng(len(self))
        for values, column in zip(x.T, training.x.T, strict=True):
            gaps = np.isnan(values)
            seen = np.sort(column[~np.isnan(column)])
            picks = random.integers(max(len(seen), 1), size=gaps.sum()) if self.hide_gaps else len(seen) // 2
            values[gaps] = seen[picks] if len(seen) else 0
        return replace(self, x=x)


def draw_sample(ledger: Ledger, setup: Setup) -> tuple[LabSample, list[str]]:
    """The sample, and the sentences that say who and what is in it."""
    program = ledger.records.program
    random = np.random.default_rng(setup.seed)
    if len(ledger.records.attempts) and setup.year > program.years:
        raise GradepathError(f"{program.name} has {count(program.years, 'year')}. Choose a year up to that.")
    about_leavers = setup.outcome in WITHOUT_CUTS
    if setup.outcome == "leaving":
        who = f"students who finished year {max(setup.year, 1)}, with two later terms on record"
        whole, value, notes = _stayed(ledger, setup.year)
    elif setup.outcome == "completion":
        who = "students who graduated or left"
        whole, value, notes = _finished(ledger, setup.year)
    else:
        who = "graduates with a final GPA"
        whole, value, notes = _graduated(ledger)
    if len(value) < FEWEST_STUDENTS:
        missing = f"The lab needs {FEWEST_STUDENTS} {who}, and {program.name} has {len(value)}."
        raise NotEnoughHistory(f"{missing} {_other_outcome(ledger, setup)}".strip())
    if len(value) > setup.most_students:
        chosen = np.sort(random.choice(len(value), setup.most_students, replace=False))
        notes.append(
            f"A random {len(chosen):,} of the {len(value):,} {who} were studied (seed {setup.seed})."
        )
        whole = Ledger(whole.records.take(chosen))
        value = value[chosen]
    if setup.shuffle:
        notes.append("The outcomes were shuffled among the students, so no model should beat the baseline.")
        value = random.permutation(value)

    if setup.predictors:  # The forecast reads the ledger, and must not see a score that was left out.
        people = whole.records.students
        scores = {name: values for name, values in people.scores.items() if name in setup.predictors}
        whole = Ledger(replace(whole.records, students=replace(people, scores=scores)))
    so_far = _known_at(whole, setup.year) if about_leavers else as_of(whole, setup.year)
    predictors = _predictors(so_far, setup, notes)
    classes: tuple[str, ...]
    if about_leavers:
        classes = ("Stayed" if setup.outcome == "leaving" else "Graduated", "Left")
        bounds = np.array([0.5])  # Between a leaver's value and anyone else's.
    else:
        classes, bounds = _classes(program.policy, setup, value, notes)
    sample = LabSample(
        predictors=predictors,
        classes=classes,
        bounds=bounds,
        x=predictors.table(so_far),
        value=value,
        rows=np.arange(len(value)),
        whole=whole,
        so_far=so_far,
        hide_gaps=about_leavers,
    )
    if np.sort(sample.counts)[-2] < SMALLEST_GROUP:
        sizes = ", ".join(f"{name} has {size:,}" for name, size in zip(classes, sample.counts, strict=True))
        raise NotEnoughHistory(f"Two outcomes need at least {SMALLEST_GROUP} students each, but {sizes}.")
    if gaps := np.isnan(sample.x).mean():
        filling = "a random value from its training part" if about_leavers else "its training part's median"
        notes.append(f"{gaps:.1%} of the values are gaps, each filled with {filling}.")
    return sample, notes


def _other_outcome(ledger: Ledger, setup: Setup) -> str:
    """One that these records could support."""
    if setup.outcome != "leaving" and len(left_after_year(ledger, year=1)[0]) >= FEWEST_STUDENTS:
        return "Try predicting leaving, which needs no graduates."
    leavers = (ledger.records.students.status == Status.LEFT).sum()
    return (
        "Try predicting completion."
        if setup.outcome not in WITHOUT_CUTS and leavers >= FEWEST_STUDENTS
        else ""
    )


def _stayed(ledger: Ledger, year: int) -> tuple[Ledger, Floats, list[str]]:
    """Those who took the year's last term, in order of ID. From scores alone, the year is the first."""
    year = max(year, 1)
    rows, left = left_after_year(ledger, year)
    order = np.argsort(ledger.records.students.id[rows], kind="stable")
    note = (
        f"Of those who took the last term of year {year}, a student left if they took no course in the next "
        "two regular terms and had no degree."
    )
    return Ledger(ledger.records.take(rows[order])), (~left[order]).astype(float), [note]


def _graduated(ledger: Ledger) -> tuple[Ledger, Floats, list[str]]:
    past = graduates(ledger)
    notes = [] if past.outcome.is_final else [past.outcome.sentence]
    return past.ledger, ledger.policy.merit(past.final_gpa), notes


def _finished(ledger: Ledger, year: int) -> tuple[Ledger, Floats, list[str]]:
    """Graduates and leavers whose end was still open in the chosen year, in order of ID."""
    records = ledger.records
    students = records.students
    notes = []
    chosen = np.isin(np.arange(len(records)), with_known_outcome(ledger))
    # That goes by terms. Without them, a cohort still shows that it is unfinished by who is enrolled.
    _, cohort = np.unique(students.cohort.astype(str), return_inverse=True)
    enrolled, graduated = (
        np.bincount(cohort, students.status == s) for s in (Status.ENROLLED, Status.GRADUATED)
    )
    if len(enrolled) > 1:
        chosen &= (enrolled <= graduated)[cohort]
    if early := (students.status != Status.ENROLLED).sum() - chosen.sum():
        notes.append(f"Left out: {count(early, 'student')} of unfinished cohorts, or whose end is unclear.")
    if year and len(records.attempts):
        # That someone had already gone is no prediction. Their empty transcript would give the answer away.
        gone = chosen & (records.per_student(_known_years(ledger) == year) == 0)
        if gone.any():
            notes.append(f"Left out: {count(gone.sum(), 'student')} who took no course in year {year}.")
        chosen &= ~gone
    rows = np.flatnonzero(chosen)
    rows = rows[np.argsort(students.id[rows], kind="stable")]
    return Ledger(records.take(rows)), (students.status[rows] == Status.GRADUATED).astype(float), notes


def _known_years(ledger: Ledger) -> Floats:
    """Per attempt: the year of study in which its grade became known."""
    taken = calendar_years(ledger.records)
    return np.where(np.isnan(taken), study_years(ledger), taken)


def _known_at(ledger: Ledger, year: int) -> Ledger:
    """Stricter than `as_of`: an early course that was taken late shows that the student stayed."""
    return rewind(ledger, _known_years(ledger) <= year)


def _predictors(so_far: Ledger, setup: Setup, notes: list[str]) -> Predictors:
    program = so_far.records.program
    takers = np.bincount(so_far.course[so_far.stands], minlength=len(program.courses))
    courses = [i for year in range(1, setup.year + 1) for i in program.courses_of(year)]
    courses.sort(key=lambda i: (-takers[i], program.courses[i].code))
    scores = so_far.records.students.scores
    known = [Predictor(name, name) for name in sorted(scores)]
    known += [Predictor((c := program.courses[i]).code, c.label, c.year) for i in courses]
    if unknown := set(setup.predictors) - {predictor.key for predictor in known}:
        raise GradepathError(f"“{min(unknown)}” is neither a score nor a course up to year {setup.year}.")
    known = [p for p in known if p.key in setup.predictors or not setup.predictors]
    most_taken = known[: len(scores) + MOST_COURSES]
    most_taken.sort(key=lambda predictor: (predictor.year or 0, predictor.key))
    marks = {grade.units: grade.text for grade in program.ladder} if program.policy.grades else {}
    predictors = Predictors(tuple(most_taken), lower_is_better=program.policy.lower_is_better, marks=marks)
    x = predictors.table(so_far)
    varies = np.fmax.reduce(x, axis=0) > np.fmin.reduce(x, axis=0)
    predictors = predictors.take(np.flatnonzero(varies & ((~np.isnan(x)).sum(axis=0) >= SMALLEST_GROUP)))
    if not predictors:
        raise NotEnoughHistory(
            f"No score, and no course up to year {setup.year}, has differing values for "
            f"{SMALLEST_GROUP} of these students. Choose a later year, or upload scores."
        )
    if dropped := len(known) - len(predictors):
        notes.append(f"Left out: {count(dropped, 'predictor')} that few students have, or that never vary.")
    return predictors


def _classes(policy: Policy, setup: Setup, value: Floats, notes: list[str]) -> tuple[tuple[str, ...], Floats]:
    for cut in setup.cuts:
        if not policy.span[0] <= cut <= policy.span[1]:
            raise GradepathError("A cut of {} is off the scale. Choose {} to {}.".format(cut, *policy.span))
    cuts = sorted(setup.cuts, key=policy.merit, reverse=True)
    names: tuple[str, ...]
    if setup.outcome == "high-low":
        names = ("High", "Low")
        median = policy.from_merit(Decimal(float(np.median(value))))
        cuts = cuts or [round(median, policy.decimals)]
    elif cuts:
        names = tuple(ascii_uppercase[: len(cuts) + 1])
    else:
        names = tuple(policy.degree_classes)
        cuts = list(policy.degree_classes.values())[:-1]
        if not cuts:
            raise GradepathError("The grading policy has only one degree class. Give cuts of your own.")
    limits = ", ".join(f"{name} from {cut:f}" for name, cut in zip(names, cuts, strict=False))
    notes.insert(0, f"By exact final GPA: {limits}, and {names[-1]} for the rest.")
    return names, np.array([policy.merit(float(cut)) for cut in cuts])
