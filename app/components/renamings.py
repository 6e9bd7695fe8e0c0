"""Courses that look renamed, for the admin to accept or dismiss."""

import streamlit as st

from app.components.text import literal
from app.services.access import Caller
from app.services.curriculum import edit_curriculum
from app.services.renamings import dismiss, proposed_renamings
from core.words import count


def show_proposed_renamings(caller: Caller, program: str) -> None:
    for proposal in proposed_renamings(caller, program):
        old = proposal.old
        new = proposal.new
        with st.container(border=True):
            evidence = (
                f"{old} ended as {new} began, at the same point of the degree. Of "
                f"{count(proposal.new_takers, 'student')} who took {new}, {proposal.both or 'none'} had passed {old}. "
                f"If it was, grades in {old} count as grades in {new}, and a later one is a retake."
            )
            st.write(f"**{literal(f'Was {old} renamed to {new}?')}** {literal(evidence)}")
            with st.container(horizontal=True):
                if st.button("Yes, it was renamed", key=f"renamed/{program}/{old}"):
                    edit_curriculum(caller, program, {old: {"same_as": new}}, {})
                    st.rerun()
                if st.button("No, they differ", key=f"not-renamed/{program}/{old}"):
                    dismiss(caller, program, old, new)
                    st.rerun()
