"""The model card's part on who may leave. One model serves the whole university."""

import streamlit as st

from app.components.html import show_html
from app.components.text import messages
from app.services.access import Caller
from app.services.leaving import leaving_card
from core.leaving.card import LeavingTrial
from core.records.graduates import SMALLEST_GROUP
from core.words import count


def leaving_section(caller: Caller) -> None:
    st.subheader("Who may leave", anchor=False)
    with messages():
        card = leaving_card(caller)
        if card.trial:
            _trial(card.trial)
        else:
            st.write("Too few students have left to test it on some that it has not seen.")
        st.caption(
            f"It learned from {card.cases:,} terms that students took, in all programs. After {card.left:,} of "
            "them the student took no course for two regular terms, and had no degree. Students never see it."
        )


def _trial(trial: LeavingTrial) -> None:
    ours = trial.everyone
    where = "In the latest year that can be judged"
    how = "The model was fitted on earlier years only."
    if not trial.is_of_later_year:
        where = "Among students that it had not seen"
        how = "There are too few years to test it on a later one, where it may do worse."
    verdict = " The GPA did better." if trial.by_gpa.found > ours.found else ""
    st.write(
        f"{where}, the tenth with the highest chances held {ours.found:,} of the "
        f"{ours.left:,} who left. The weakest tenth by GPA held {trial.by_gpa.found:,}.{verdict}"
    )
    show_html("leaving_errors", "leaving-errors", groups=[("Everyone", ours), *trial.groups.items()])
    notes = [how, "A student counts once for each term."]
    if trial.small_groups:
        hidden = count(trial.small_groups, "group")
        notes.append(
            f"Not shown: {hidden}, so that none of under {SMALLEST_GROUP} students can be worked out."
        )
    elif not trial.groups:
        notes.append("For errors by group, upload a roster with a `group` column. It is never a predictor.")
    st.caption(" ".join(notes))
