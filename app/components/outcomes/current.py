"""A program's current students: key courses, early help, and the degree classes to expect."""

from collections import defaultdict
from dataclasses import astuple

import plotly.graph_objects as go
import streamlit as st

from app.components.charts import MAIN, show_chart
from app.components.text import chart_text, literal
from app.services.access import Caller
from app.services.downloads import download_url
from app.services.outcomes import early_help_file, early_help_list
from core.outcomes.current import Current
from core.outcomes.privacy import about_text
from core.words import count

MOST_LISTED = 500


def key_courses_section(caller: Caller, program: str, current: Current) -> None:
    st.subheader("Key courses", anchor=False)
    if not current.minimums:
        st.info("Key courses come from the roadmaps of course grades, and this program has none.")
        return
    codes = {}
    by_course = defaultdict(list)
    for key in current.minimums:
        label = f"{key.course} {key.title}".strip()
        codes[label] = key.course
        by_course[key.year, label].append(f"{key.minimum} ({about_text(key.under)})")
    st.caption("Each minimum on the roadmaps, with the number of current students whose grade is under it.")
    rows = [
        {"Year": str(year), "Course": literal(label), "Minimums": literal(" · ".join(minimums))}
        for (year, label), minimums in by_course.items()
    ]
    st.table(rows, border="horizontal")
    chosen = st.selectbox(
        "Early-help list for a course", codes, None, placeholder="Choose a course", width=420
    )
    if chosen:
        _early_help(caller, program, codes[chosen])


def _early_help(caller: Caller, program: str, course: str) -> None:
    found = early_help_list(caller, program, course)
    cut = f" The first {MOST_LISTED} are shown." if len(found) > MOST_LISTED else ""
    st.write(
        f"{count(len(found), 'student')} taking it, due to, or under its lowest minimum; weakest GPA first.{cut}"
    )
    names = ("ID", "Name", "Advisor", "Situation", "Grade", "GPA")
    rows = [dict(zip(names, astuple(row), strict=True)) for row in found[:MOST_LISTED]]
    st.dataframe(rows, hide_index=True)
    link = download_url(early_help_file, program=program, course=course)
    st.link_button("Download the list", link, icon=":material/download:")


def classes_section(current: Current) -> None:
    if not current.classes:
        return
    st.subheader("Forecast degree classes", anchor=False)
    st.caption("The shares to expect among enrolled students, if they graduate.")
    shares = [round(100 * share) for share in current.classes.values()]
    labels = [f"{share}%" for share in shares]
    bars = go.Bar(x=list(map(chart_text, current.classes)), y=shares, text=labels, marker_color=MAIN)
    layout = {"xaxis": {"type": "category"}, "yaxis": {"ticksuffix": "%"}}
    table = {"Class": list(current.classes), "Share": labels}
    show_chart(go.Figure(bars, layout), table, "classes", height=260)
