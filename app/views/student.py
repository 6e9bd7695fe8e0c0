"""One student: the answer to their target, then the plan, roadmap, grades, progress and notes."""

import streamlit as st

from app.components.caseload import student_search
from app.components.session import current_caller
from app.components.student.screen import student_screen
from app.services.students import student_programs, student_record
from core.users import Role

caller = current_caller()
own = caller.user.role == Role.STUDENT
student_id = caller.user.student_id if own else st.query_params.get("id")

if student_id is None:
    st.title("Find a student")
    student_search(caller)
elif not (programs := student_programs(caller, student_id)):
    st.title("My plan")
    st.info("Your grades are not here yet. They will appear once your university has uploaded them.")
else:
    asked = st.query_params.get("in")
    program = asked if asked in programs else programs[0]
    if len(programs) > 1:
        program = st.selectbox(
            "Program",
            sorted(programs, key=lambda name: name != program),
            key=f"program/{student_id}",
            width=360,
        )
    student_screen(caller, student_record(caller, student_id, program))
