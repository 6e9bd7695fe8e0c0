import streamlit as st

from app.components.accounts.invitations import invite_cohort, invite_one
from app.components.accounts.people import show_people
from app.components.session import current_caller

caller = current_caller()
st.title("Accounts")
sections = {"People": show_people, "Invite someone": invite_one, "Invite a cohort": invite_cohort}
for tab, show in zip(
    st.tabs(list(sections), key="accounts-tab", on_change="rerun"), sections.values(), strict=True
):
    if tab.open:
        with tab:
            show(caller)
