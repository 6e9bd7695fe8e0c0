"""What the visitor has chosen on a student's page: a target, a moment in time, and pinned grades."""

from dataclasses import dataclass
from decimal import Decimal

import streamlit as st

from app.services.access import Caller
from app.services.plans import agreed_plans
from app.services.students import StudentRecord, student_record
from core.planning.agreed import open_pins
from core.planning.planner import suggested_target
from core.records.policy import Policy
from core.records.records import Status
from core.records.remaining import current_year
from core.records.suppose import Supposed
from core.words import gpa_text


@dataclass(frozen=True)
class PlanInputs:
    caller: Caller
    record: StudentRecord  # As of the chosen moment.
    after_year: int | None
    target: Decimal
    pins: dict[str, Supposed]  # By course. It is the session's own, so changing it changes the next drawing.
    key: str  # Sets this student's widgets apart from the next one's.


def choose(caller: Caller, record: StudentRecord) -> PlanInputs:
    key, program = f"{record.program}/{record.student_id}", record.ledger.records.program
    agreed = agreed_plans(caller, record.student_id, record.program)
    first = agreed[0].plan.target if agreed else suggested_target(record.ledger)
    target = gpa_input("Target GPA", program.policy, first, f"target/{key}")
    classes = {
        name: cut
        for name, cut in program.policy.degree_classes.items()
        if program.policy.meets(cut, program.policy.passing)
    }
    st.session_state[f"class/{key}"] = next((name for name, cut in classes.items() if cut == target), None)
    st.selectbox(
        "or degree class",
        classes,
        index=None,
        format_func=lambda name: f"{name} ({gpa_text(classes[name])})",
        key=f"class/{key}",
        on_change=_aim_at_class,
        args=(key, classes),
        placeholder="Choose",
        width=170,
    )
    over = program.years if record.status == Status.GRADUATED else current_year(record.ledger)
    moments = {"Now": None, "Before year 1": 0} | {f"End of year {year}": year for year in range(1, over)}
    after_year = moments[st.selectbox("As of", moments, key=f"moment/{key}", width=170)]
    if after_year is not None:
        record = student_record(caller, record.student_id, record.program, after_year)
    # Pins belong to one state of the record: a new upload may have turned one into a real grade.
    pins_key = f"pins/{key}/{after_year}/{record.data_date}"
    if pins_key not in st.session_state:
        kept = open_pins(record.ledger, agreed[0].plan) if agreed and after_year is None else []
        st.session_state[pins_key] = {pin.course: pin for pin in kept}
    pins = st.session_state[pins_key]
    return PlanInputs(caller, record, after_year, target, pins, f"{key}/{after_year}")


def gpa_input(label: str, policy: Policy, first: Decimal, key: str) -> Decimal:
    lowest, highest = map(float, policy.span)
    st.session_state[key] = min(max(st.session_state.get(key, float(first)), lowest), highest)
    step = 0.05 if highest <= 5 else 0.1 if highest <= 20 else 1.0
    return Decimal(
        f"{st.number_input(label, lowest, highest, step=step, format='%.2f', key=key, width=170):.2f}"
    )


def _aim_at_class(key: str, classes: dict[str, Decimal]) -> None:
    if name := st.session_state[f"class/{key}"]:
        st.session_state[f"target/{key}"] = float(classes[name])
