"""The reasons to talk to enrolled students, for a whole program at once. None of them decides anything."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.caseload.lines import Lines
from core.caseload.reasons import IN_ORDER, Flag, Reason
from core.caseload.rules import broken_rules, earned_and_attempted
from core.forecast.model import Forecasts
from core.lab.results import IndicatorRule
from core.planning.agreed import AgreedPlan, compare
from core.planning.earned_value import earned_value
from core.planning.pace import term_load, terms_finished, terms_since_entry
from core.planning.peers import learn_peers
from core.planning.wording import amount
from core.records.attendance import attendance
from core.records.ledger import Ledger
from core.records.policy import Meaning
from core.records.remaining import current_years
from core.records.timeline import rewind
from core.records.units import UNIT
from core.roadmap.model import Roadmap
from core.roadmap.position import positions
from core.roadmap.routes import advise_from
from core.words import count, gpa_text, listed

Found = Iterator[tuple[int, Flag]]  # Each with its student's position.


@dataclass(frozen=True)
class Review:
    ledger: Ledger  # Of enrolled students.
    lines: Lines
    forecasts: Forecasts | None = None
    roadmaps: Mapping[int, Roadmap] = field(default_factory=dict)
    plans: Mapping[str, AgreedPlan] = field(default_factory=dict)  # By student ID.
    indicators: Sequence[IndicatorRule] = ()
    everyone: Ledger | None = None  # The whole program, past students too. By default the enrolled are all.

    def flags(self) -> list[tuple[Flag, ...]]:
        """Per student, the most urgent first."""
        flags: list[list[Flag]] = [[] for _ in range(len(self.ledger.records))]
        for found in (
            self._stopped(),
            self._by_graduation_line(),
            self._by_probation_line(),
            self._by_scholarship_line(),
            self._by_rules(),
            self._unlike_graduates(),
            self._honours(),
            self._lost_credits(),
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
        return [tuple(sorted(own, key=lambda flag: IN_ORDER.index(Reason(flag.reason)))) for own in flags]

    @cached_property
    def years(self) -> Ints:
        return current_years(self.ledger)

    def range_text(self, student: int) -> str:
        forecasts = self.forecasts
        if forecasts is None or not forecasts.comparable[student]:
            return ""
        return f"{forecasts.low[student]:.2f}–{forecasts.high[student]:.2f}"

    @cached_property
    def evidence(self) -> list[str]:
        """Changes whenever a grade is added or corrected."""
        ledger = self.ledger
        counts = ledger.records.per_student(ledger.meaning != int(Meaning.BLANK)).tolist()
        points = ledger.records.per_student(ledger.quality_points).tolist()
        return [f"{count}:{total}" for count, total in zip(counts, points, strict=True)]

    def _each(
        self, reason: Reason, among: Bools, text: Callable[[int], str], *, from_forecast: bool = False
    ) -> Found:
        for student in np.flatnonzero(among).tolist():
            yield student, Flag(reason, text(student), self.evidence[student], from_forecast)

    @property
    def _everyone(self) -> Ledger:
        return self.ledger if self.everyone is None else self.everyone

    def _short(self, gpas: Floats, line: Decimal | None) -> Bools:
        if line is None:
            return np.zeros(len(gpas), dtype=bool)
        policy = self.ledger.policy
        return policy.merit(gpas) < policy.merit(float(line))

    def _stopped(self) -> Found:
        """Those who missed the latest term, and those who earned nothing in it and have not begun the next."""
        ledger = self.ledger
        records = ledger.records
        everyone = self._everyone.records
        absent_ids = set(everyone.students.id[attendance(everyone).stopped].tolist())
        absent = np.array([each in absent_ids for each in records.students.id], dtype=bool)

        has_begun = records.per_student(ledger.in_open_term) > 0
        most_have_begun = 2 * has_begun.sum() > len(records)
        earned_nothing = records.per_student(self._in_last_term & (ledger.earnings > 0)) == 0
        walked_out = earned_nothing & (self._last_terms > 0) & ~has_begun & most_have_begun

        for student in np.flatnonzero(absent | walked_out).tolist():
            own = records.attempts.term[records.offsets[student] : records.offsets[student + 1]]
            last = records.program.terms[own[np.nanargmax(records.program.term_times[own])]].name
            text = (
                f"No course since {last}."
                if absent[student]
                else f"No credit in {last}, and no course since."
            )
            # Its evidence differs from the grades', so that an earlier contact about those does not hide it.
            yield student, Flag(Reason.STOPPED, text, f"stopped at {self.evidence[student]}")

    @cached_property
    def _forecast_gpas(self) -> Floats:
        """NaN with no grades: a forecast from admission scores alone is no reason to call anyone in."""
        ahead = np.nan if self.forecasts is None else self.forecasts.gpa
        return np.where(np.isnan(self.ledger.gpas), np.nan, ahead)

    @cached_property
    def _printed_gpas(self) -> list[str]:
        return self.ledger.records.program.print_gpas(self.ledger.gpas)

    def _under(self, reason: Reason, line: Decimal, purpose: str, *, today: Bools, coming: Bools) -> Found:
        short = f"is short of the {gpa_text(line)} {purpose}."
        yield from self._each(reason, today, lambda s: f"GPA {self._printed_gpas[s]} {short}")
        yield from self._each(
            reason,
            coming & ~today,
            lambda s: f"Forecast {self._forecast_gpas[s]:.2f} ({self.range_text(s)}) {short}",
            from_forecast=True,
        )

    def _by_graduation_line(self) -> Found:
        if (line := self.ledger.policy.graduation_gpa) is not None:
            coming = self._short(self._forecast_gpas, line)
            today = self._short(self.ledger.gpas, line) & (coming | np.isnan(self._forecast_gpas))
            yield from self._under(Reason.GRADUATION, line, "needed to graduate", today=today, coming=coming)

    def _by_probation_line(self) -> Found:
        if (line := self.lines.probation) is not None:
            today = self._short(self.ledger.gpas, line)
            coming = self._short(self._forecast_gpas, line)
            yield from self._under(Reason.PROBATION, line, "probation line", today=today, coming=coming)

    def _by_scholarship_line(self) -> Found:
        """The records do not say who holds a scholarship, so only those who cross the line are flagged."""
        if (line := self.lines.scholarship) is not None:
            is_short = self._short(self.ledger.gpas, line)
            crossed = is_short & ~self._short(self._before_last_term, line) & (self._last_terms > 1)
            crossing = self._short(self._forecast_gpas, line) & ~is_short
            yield from self._under(
                Reason.SCHOLARSHIP, line, "scholarship line", today=crossed, coming=crossing
            )

    def _by_rules(self) -> Found:
        for student, text in broken_rules(self.ledger, self.lines.rules).items():
            yield student, Flag(Reason.RULE, text, self.evidence[student])

    def _unlike_graduates(self) -> Found:
        if self.forecasts is not None:
            unlike = ~self.forecasts.comparable & ~np.isnan(self.ledger.gpas)
            text = f"No {self.forecasts.source.noun} had grades like these at this point."
            yield from self._each(Reason.UNLIKE_GRADUATES, unlike, lambda _: text, from_forecast=True)

    def _honours(self) -> Found:
        if (line := self.lines.honours) is None:
            return
        has_forecast = ~np.isnan(self._forecast_gpas)
        expected = np.where(has_forecast, self._forecast_gpas, self.ledger.gpas)
        on_course = ~self._short(expected, line) & ~np.isnan(expected) & (self.years > 1)
        text = f"On course for the {gpa_text(line)} honours line."
        for student in np.flatnonzero(on_course).tolist():
            yield student, Flag(Reason.HONOURS, text, str(self.years[student]), bool(has_forecast[student]))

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

    def _lost_credits(self) -> Found:
        """It needs no line and no earlier term, so it finds a failing first-year on any scale."""
        ledger = self.ledger
        program = ledger.records.program
        finished = self._in_last_term & (ledger.meaning != int(Meaning.BLANK)) & ~ledger.superseded
        earned, attempted = earned_and_attempted(ledger, finished)
        lost = self._is_half_a_load(attempted) & (2 * earned <= attempted)

        def text(student: int) -> str:
            of = amount(program, Decimal(f"{attempted[student] / UNIT:g}"))
            return f"Earned {earned[student] / UNIT:g} of {of} in the latest term."

        return self._each(Reason.LOST_CREDITS, lost, text)

    def _is_half_a_load(self, credits: Ints) -> Bools:
        """One bad course in a light term is not a trend."""
        return (credits > 0) & (credits >= float(term_load(self.ledger.records.program)) * UNIT / 2)

    def _drops(self) -> Found:
        if self.lines.drop is None:
            return
        ledger = self.ledger
        last = self._in_last_term & ledger.counted_in_term
        credits = ledger.records.per_student(ledger.credits * last)
        gpas = ledger.gpas_over(last)
        fall = ledger.policy.merit(self._before_last_term - gpas).round(9)
        term, before = map(ledger.records.program.print_gpas, (gpas, self._before_last_term))
        dropped = self._is_half_a_load(credits) & (fall >= float(self.lines.drop))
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
            value = earned_value(ledger, agreed, agreed.target)
            if value and value.is_behind:
                text = f"Against the agreed {gpa_text(agreed.target)}: {value.summary.lower()}."
                yield student, Flag(Reason.BEHIND, text, self.evidence[student])

    def _by_pace(self) -> Found:
        """Those who are a whole term behind what the program's students really have by then."""
        ledger = self.ledger
        program = ledger.records.program
        terms = self._last_terms
        awaited = ledger.in_progress & ~ledger.in_open_term  # Their term has closed, with the grade to come.
        units = ledger.earned_credits + ledger.records.per_student(np.where(awaited, ledger.credits, 0))
        credits = units / UNIT
        peers = learn_peers(self._everyone)
        usual = np.array(list(map(peers.credits_after, ledger.records.students.track, terms)), dtype=float)
        usual_term = usual / np.maximum(terms, 1)
        behind = (usual - credits >= usual_term) & (usual > 0) & ~self._planned

        def text(student: int) -> str:
            own = amount(program, Decimal(f"{credits[student]:g}"))
            return (
                f"{own} after {count(int(terms[student]), 'term')}, where {usual[student]:.0f} is usual here."
            )

        return self._each(Reason.BEHIND, behind, text)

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
