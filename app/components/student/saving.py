"""Saving a draft as the agreed plan. Someone else's newer plan is replaced only knowingly."""

import streamlit as st

from app.components.student.choices import PlanInputs
from app.components.text import literal
from app.services.plans import agree_plan
from core.errors import GradepathError
from core.planning.planner import Planned
from core.words import gpa_text


def save_controls(inputs: PlanInputs, planned: Planned) -> None:
    draft = inputs.draft
    saved = inputs.saved
    # Bound now, so that a click saves what was on the screen, against the version that was there.
    choices = draft.choices

    def save(seen_version: int) -> None:
        if draft.version > seen_version:
            return  # The first of a double click has saved it.
        record = inputs.record
        try:
            agree_plan(
                inputs.caller,
                record.student_id,
                choices.target,
                record.program,
                pins=choices.pins_in_order,
                seen_version=seen_version,
                pacing=choices.pacing,
            )
        except GradepathError as refusal:
            draft.refusal = str(refusal)
        else:
            draft.start = choices
            draft.version = seen_version + 1
        draft.outdated = True

    refusal = draft.refusal
    draft.refusal = None
    if refusal:
        st.error(literal(refusal))
    overtaken = saved is not None and saved.version != draft.version
    if saved and overtaken and not refusal:
        newer = f"{saved.saved_by} saved a plan for {gpa_text(saved.plan.target)} after you began this draft."
        st.warning(literal(newer))
    with st.container(horizontal=True, vertical_alignment="center"):
        if planned.plan.sheet_gpa is not None and not planned.is_agreed:
            st.button(
                "Save as the agreed plan",
                type="primary",
                icon=":material/handshake:",
                on_click=save,
                args=(draft.version,),
            )
            if saved and overtaken:
                st.button("Replace theirs with mine", on_click=save, args=(saved.version,))
        if saved and draft.choices != draft.start:
            st.button("Back to the agreed plan", on_click=draft.discard)
