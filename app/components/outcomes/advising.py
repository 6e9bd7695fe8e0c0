"""How many of the queued were contacted, and how soon."""

import streamlit as st

from core.outcomes.advising import NO_EFFECT, Advising


def advising_section(advising: Advising | None) -> None:
    if advising is None:
        st.info("Fewer than ten students have been queued in the last year.")
        return
    st.write(advising.sentence)
    st.progress(advising.contacted / advising.queued, width=480)
    st.caption(
        "Queued means among a program's most urgent tenth. An advisor's own list can be longer or shorter. "
        + NO_EFFECT
    )
