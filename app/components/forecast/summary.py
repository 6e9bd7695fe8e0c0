"""One student's forecast, worded so that the screen can be turned toward them."""

from decimal import Decimal

import streamlit as st

from app.components.text import literal, messages
from app.services.access import Caller
from app.services.forecasts import student_outlook
from core.forecast.outlook import Outlook
from core.records.ledger import StudentLedger


def forecast_summary(caller: Caller, program: str, ledger: StudentLedger, target: Decimal | None) -> None:
    """Draws nothing where forecasts are switched off for this user. The ledger may hold supposed grades."""
    with messages():
        if outlook := student_outlook(caller, program, ledger, target):
            st.subheader("Forecast", anchor=False)
            _draw(outlook)


def _draw(outlook: Outlook) -> None:
    st.markdown(f"**{literal(outlook.headline)}** {literal(outlook.target)}")
    if outlook.classes:
        classes, drivers = st.columns(2, gap="medium")
        classes.caption("The chance of each degree class")
        for each in outlook.classes:
            classes.progress(each.chance, literal(each.text))
        if outlook.drivers:
            drivers.caption("The grades that move the forecast most")
            drivers.markdown("\n".join(f"- {literal(sentence)}" for sentence in outlook.drivers))
    if outlook.completion:
        st.markdown(literal(outlook.completion))
    if outlook.basis:
        st.caption(literal(outlook.basis))
