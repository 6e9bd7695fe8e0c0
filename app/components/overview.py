"""The sections of the program page."""

from dataclasses import astuple

import plotly.graph_objects as go
import streamlit as st

from app.components.charts import MAIN, MUTED, show_chart
from app.components.text import chart_text, literal
from app.services.access import Caller
from app.services.downloads import download_url
from app.services.overview import early_help_file, early_help_list
from core.caseload.overview import Overview
from core.words import count

MOST_LISTED = 500


def cohorts_section(overview: Overview) -> None:
    st.subheader("Cohorts over time", anchor=False)
    if not overview.cohorts:
        st.info("No cohort of ten or more is on record. A file with a cohort or term column brings them.")
        return
    names = ("Cohort", "Enrolled", "Graduated", "Left", "Mean final GPA", "Mean GPA so far")
    table = dict(zip(names, zip(*map(astuple, overview.cohorts), strict=True), strict=True))
    labels = [chart_text(name) for name in table["Cohort"]]
    traces = [
        go.Scatter(
            x=labels, y=table[name], name=name, mode="lines+markers", line={"color": colour, "dash": dash}
        )
        for name, colour, dash in (("Mean final GPA", MAIN, "solid"), ("Mean GPA so far", MUTED, "dot"))
        if any(mean is not None for mean in table[name])
    ]
    show_chart(go.Figure(traces, {"xaxis": {"type": "category"}}), table, "cohorts", height=280)


def classes_section(overview: Overview) -> None:
    st.subheader("Forecast degree classes", anchor=False)
    if not overview.classes:
        st.info("This needs forecasts for ten or more enrolled students.")
        return
    shares = [round(100 * expected / overview.forecast_students) for expected in overview.classes.values()]
    bars = go.Bar(
        x=list(map(chart_text, overview.classes)), y=shares, text=[f"{s}%" for s in shares], marker_color=MAIN
    )
    layout = {"xaxis": {"type": "category"}, "yaxis": {"ticksuffix": "%"}}
    show_chart(
        go.Figure(bars, layout), {"Class": list(overview.classes), "Share (%)": shares}, "classes", height=280
    )
    st.caption(
        f"Expected shares of {count(overview.forecast_students, 'enrolled student')}, if they graduate."
    )


def key_courses_section(caller: Caller, program: str, overview: Overview) -> None:
    st.subheader("Key courses", anchor=False)
    if not overview.minimums:
        st.info("Key courses come from the roadmaps, and this program has none yet.")
        return
    by_course: dict[tuple[int, str], list[str]] = {}
    for key in overview.minimums:
        under = "" if key.under is None else f" ({key.under:,} of {key.graded:,} under it)"
        by_course.setdefault((key.year, f"{key.course} {key.title}".strip()), []).append(key.minimum + under)
    st.caption(
        "Each minimum on the roadmaps, with the current students under it where there are enough to show."
    )
    rows = [
        {"Year": str(year), "Course": literal(course), "Minimums": literal(" · ".join(minimums))}
        for (year, course), minimums in by_course.items()
    ]
    st.table(rows, border="horizontal")
    courses = {f"{key.course} {key.title}".strip(): key.course for key in overview.minimums}
    chosen = st.selectbox(
        "Early-help list for a course", courses, None, placeholder="Choose a course", width=420
    )
    if chosen:
        found = early_help_list(caller, program, courses[chosen])
        cut = f" The first {MOST_LISTED} are shown." if len(found) > MOST_LISTED else ""
        st.write(
            f"{count(len(found), 'student')} taking it, due to, or under its lowest minimum; weakest GPA first.{cut}"
        )
        names = ("ID", "Name", "Advisor", "Situation", "Grade", "GPA")
        st.dataframe(
            [dict(zip(names, astuple(row), strict=True)) for row in found[:MOST_LISTED]], hide_index=True
        )
        link = download_url(early_help_file, program=program, course=courses[chosen])
        st.link_button("Download the list", link, icon=":material/download:")
