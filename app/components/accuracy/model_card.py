"""How far a program's forecast can be trusted, and who sees it."""

import streamlit as st

from app.components.forecast import card as sections
from app.components.jobs import training_progress
from app.components.text import literal, messages
from app.services.access import Caller
from app.services.forecasts import Audience, get_audience, model_card, set_audience
from core.words import day

AUDIENCES = {Audience.EVERYONE: "Everyone", Audience.STAFF: "Staff only", Audience.NOBODY: "Nobody"}


def model_card_part(caller: Caller, program: str) -> None:
    training_progress(caller, program)

    card = None
    with messages():
        trained, card = model_card(caller, program)
        sections.verdict(card, trained.model.source)
        st.caption(
            literal(f"{program}, trained by {trained.trained_by} on {day(trained.trained_at)}. ")
            + "A forecast means “if this student graduates”. It is for advice, never for deciding about a student."
        )

    # The key holds the stored choice, so that another admin's change shows here and is not undone.
    audience = get_audience(caller, program)
    key = f"audience-{program}-{audience}"
    st.segmented_control(
        "Who sees forecasts and chances",
        list(AUDIENCES),
        default=audience,
        required=True,
        format_func=AUDIENCES.__getitem__,
        key=key,
        on_change=lambda: set_audience(caller, program, st.session_state[key]),
        help="For this program. Plans and roadmaps are shown whatever you choose.",
    )

    if card:
        sections.accuracy_section(card)
        sections.calibration_section(card, trained.model.completion)
        sections.latest_section(card.latest, trained.model.source)
        sections.groups_section(card)
        sections.learning_section(card, trained.model)
