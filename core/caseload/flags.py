"""The reasons to talk to enrolled students, for a whole program at once. None of them decides anything."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.caseload.lines import Lines
from core.caseload.standing import Flag, Reason
from core.forecast.model import Forecasts
from core.lab.results import IndicatorRule
from core.planning.agreed import AgreedPlan, compare
from core.planning.earned_value import ON_PLAN, earned_value
from core.planning.pace import Pace, term_load, terms_finished, terms_since_entry
from core.planning.wording import amount
from core.records.ledger import Ledger
from core.records.policy import Meaning
from core.records.remaining import current_years
from core.records.timeline import rewind
from core.records.units import UNIT
from core.roadmap.model import Roadmap
from core.roadmap.position import positions
from core.roadmap.routes import advise_from
from core.words import gpa_text, listed

Found = Iterator[tuple[int, Flag]]  # Each with its student's position.


@dataclass(frozen=True)
class Review:
    ledger: Ledger  # Of enrolled students.
    lines: Lines
    forecasts: Forecasts | None = None
    roadmaps: Mapping[int, Roadmap] = field(default_factory=dict)
    plans: Mapping[str, AgreedPlan] = field(default_factory=dict)  # By student ID.
    indicators: Sequence[IndicatorRule] = ()

    def flags(self) -> list[tuple[Flag, ...]]:
        """Per student, the most urgent first."""
        flags: list[list[Flag]] = [[] for _ in range(len(self.ledger.records))]
        for found in (
            self._by_lines(),
            self._drops(),
            self._by_plans(),
            self._by_pace(),
            self._by_key_courses(),
        ):
            for student, flag in found:
                flags[student].append(flag)
        for rule in self.indicators:
            reason = Reason.HONOURS if rule.kind == "honours" else Reason.INDICATOR
            for student in np.flatnonzero(rule.catches(self.ledger)).tolist():
                flags[student].append(Flag(reason, f"Adopted rule: {rule.text}.", rule.text))
        return [tuple(sorted(own, key=lambda flag: flag.reason)) for own in flags]

    @cached_property
    def years(self) -> Ints:
        return current_years(self.ledger)

    def range_text(self, student: int) -> str:
        forecasts = self.forecasts
        if forecasts is None or not forecasts.comparable[student]:
            return ""
        return f"{forecasts.low[student]:.2f}–{forecasts.high[student]:.2f}"

    @cached_property
    def _grades_so_far(self) -> list[str]:
        """Changes whenever a grade is added or corrected."""
        ledger = self.ledger
        counts = ledger.records.per_student(ledger.meaning != int(Meaning.BLANK)).tolist()
        points = ledger.records.per_student(ledger.quality_points).tolist()
        return [f"{count}:{total}" for count, total in zip(counts, points, strict=True)]

    def _each(self, reason: Reason, among: Bools, text: Callable[[int], str]) -> Found:
        return ((s, Flag(reason, text(s), self._grades_so_far[s])) for s in np.flatnonzero(among).tolist())

    def _short(self, gpas: Floats, line: Decimal | None) -> Bools:
        if line is None:
            return np.zeros(len(gpas), dtype=bool)
        policy = self.ledger.policy
        return policy.merit(gpas) < policy.merit(float(line))

    def _by_lines(self) -> Found:
        now, lines, policy = self.ledger.gpas, self.lines, self.ledger.policy
        # A forecast from admission scores alone is no reason to call anyone in.
        ahead = np.where(np.isnan(now), np.nan, np.nan if self.forecasts is None else self.forecasts.gpa)

        printed = self.ledger.records.program.print_gpas(now)

        def under(reason: Reason, line: Decimal | None, today: Bools, coming: Bools, purpose: str) -> Found:
            tail = f"short of the {gpa_text(line or Decimal(0))} {purpose}."
            yield from self._each(reason, today, lambda s: f"GPA {printed[s]} is {tail}")
            yield from self._each(
                reason, coming & ~today, lambda s: f"Forecast {ahead[s]:.2f} ({self.range_text(s)}) is {tail}"
            )

        line = policy.graduation_gpa
        graduation = self._short(np.where(np.isnan(ahead), now, ahead), line)
        yield from under(
            Reason.GRADUATION, line, graduation & np.isnan(ahead), graduation, "needed to graduate"
        )
        line = lines.probation
        # A forecast that is short of the graduation line has been named already.
        yield from under(
            Reason.PROBATION,
            line,
            self._short(now, line),
            self._short(ahead, line) & ~graduation,
            "probation line",
        )
        # The records do not say who holds a scholarship, so only those about to cross the line are flagged.
        line = lines.scholarship
        crossed = self._short(now, line) & ~self._short(self._before_last_term, line) & (self._last_terms > 1)
        crossing = self._short(ahead, line) & ~self._short(now, line)
        yield from under(Reason.SCHOLARSHIP, line, crossed, crossing, "scholarship line")
        if self.forecasts is not None:
            unlike = "No past graduate had grades like these at this point."
            yield from self._each(Reason.UNLIKE_GRADUATES, ~self.forecasts.comparable, lambda _: unlike)
        if lines.honours is not None:
            expected = np.where(np.isnan(ahead), now, ahead)
            honours = ~self._short(expected, lines.honours) & ~np.isnan(now) & (self.years > 1)
            text = f"On course for the {gpa_text(lines.honours)} honours line."
            yield from (
                (s, Flag(Reason.HONOURS, text, str(self.years[s]))) for s in np.flatnonzero(honours).tolist()
            )

    @cached_property
    def _terms(self) -> Ints:
        """An open term is not finished, however many of its grades are in."""
        return np.where(self.ledger.in_open_term, 0, terms_since_entry(self.ledger))

    @cached_property
    def _last_terms(self) -> Ints:
        return terms_finished(self.ledger, self._terms)

    @cached_property
    def _in_last_term(self) -> Bools:
        return np.equal(self._terms, self._last_terms[self.ledger.records.attempts.student]).astype(bool)

    @cached_property
    def _before_last_term(self) -> Floats:
        return rewind(self.ledger, ~self._in_last_term & ~self.ledger.in_open_term).gpas

    def _drops(self) -> Found:
        if self.lines.drop is None:
            return
        ledger = self.ledger
        last = self._in_last_term & ledger.counted_in_term
        credits = ledger.records.per_student(ledger.credits * last)
        gpas = ledger.gpas_over(last)
        fall = ledger.policy.merit(self._before_last_term - gpas).round(9)
        # One bad course in a light term is not a trend.
        full = (credits > 0) & (credits >= float(term_load(ledger.records.program)) * UNIT / 2)
        term, before = map(ledger.records.program.print_gpas, (gpas, self._before_last_term))
        dropped = full & (fall >= float(self.lines.drop))
        yield from self._each(
            Reason.DROP, dropped, lambda s: f"Latest term {term[s]}, after a GPA of {before[s]}."
        )

    @cached_property
    def _planned(self) -> Bools:
        return np.array(
            [student_id in self.plans for student_id in self.ledger.records.students.id], dtype=bool
        )

    def _by_plans(self) -> Found:
        for student in np.flatnonzero(self._planned).tolist():
            ledger = self.ledger.student(student)
            agreed = self.plans[ledger.student_id]
            since = compare(ledger, agreed)
            missed = [
                f"{c.actual} in {c.line.course}, where the plan's route needs {c.line.minimum}"
                for c in since
                if c.missed_minimum
            ]
            if missed:
                yield student, Flag(Reason.KEY_COURSE, f"{'; '.join(missed)}.", "; ".join(missed))
            closed = rewind(ledger, ~ledger.in_open_term)
            value = earned_value(closed, agreed, agreed.target) if compare(closed, agreed) else None
            if value and (value.terms_late > 0 or value.terms[-1].performance_index < 1 - ON_PLAN):
                text = f"Against the agreed {gpa_text(agreed.target)}: {value.summary.lower()}."
                yield student, Flag(Reason.BEHIND, text, self._grades_so_far[student])

    def _by_pace(self) -> Found:
        program = self.ledger.records.program
        load = float(term_load(program))
        ledger = self.ledger
        overdue = (
            ledger.in_progress & ~ledger.in_open_term
        )  # Their term has closed, and the grade is still to come.
        credits = ledger.earned_credits + ledger.records.per_student(np.where(overdue, ledger.credits, 0))
        behind = Pace.of(program).credits_after(self._last_terms) - credits / UNIT
        yield from self._each(
            Reason.BEHIND,
            (behind >= load) & (load > 0) & ~self._planned,
            lambda s: f"{amount(program, Decimal(round(behind[s])))} behind the curriculum's pace.",
        )

    def _by_key_courses(self) -> Found:
        """Students whose grades of this year, or of the one just ended, close every route to the key target."""
        ledger, target = self.ledger, self.lines.key_target
        latest = ledger.furthest_years(ledger.graded)
        for year, roadmap in self.roadmaps.items() if target is not None else ():
            chosen = np.flatnonzero((np.minimum(latest, self.years) == year) & ~self._planned)
            group = Ledger(ledger.records.take(chosen))
            for student, position in zip(chosen.tolist(), positions(roadmap, group), strict=True):
                for route in advise_from(roadmap, position, target).retake_routes[:1]:
                    missed = [
                        f"{g.text} in {code}" for code, g in route.minimums.items() if code in route.blocked
                    ]
                    if missed and route.meets_target:
                        text = f"Short of the {listed(missed)} that the route to {gpa_text(route.target)} asks for."
                        earned = sorted((c, p) for c, p in position.earned.items() if c in roadmap.courses)
                        yield student, Flag(Reason.KEY_COURSE, text, str(earned))
