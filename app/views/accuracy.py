"""Whether Gradepath's advice can be trusted: its track record, the model card and the roadmaps' precision."""

import streamlit as st

from app.components.accuracy.model_card import model_card_part
from app.components.accuracy.precision import precision_part
from app.components.accuracy.track_record import track_record_part
from app.components.leaving_card import leaving_section
from app.components.scope import open_tab, pick_scope
from app.components.session import current_caller

caller = current_caller()
st.title("Accuracy", anchor=False)
program = pick_scope(caller)
part, tab = open_tab(["Track record", "Model card", "Precision"], key="accuracy-part")

with tab:
    if part == "Track record":
        track_record_part(caller, program or "")
    elif part == "Model card":
        if program:
            model_card_part(caller, program)
        else:
            st.info("Each program has its own forecast. Choose one above to see its card.")
        leaving_section(caller)
    elif program:
        precision_part(caller, program)
    else:
        st.info("Each program has its own roadmaps. Choose one above to see how precise they are.")
