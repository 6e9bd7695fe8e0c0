"""The sections of the model card. Each opens with what its figures come to."""

from collections.abc import Sequence

import plotly.graph_objects as go
import streamlit as st

from app.components.charts import ACCENT, MAIN, MUTED, show_chart
from app.components.text import literal
from core.forecast.bands import Band
from core.forecast.card import Accuracy, LatestCohort, ModelCard
from core.forecast.completion import FEWEST, Completion
from core.forecast.model import Forecaster
from core.forecast.source import Source
from core.records.graduates import ENOUGH_STUDENTS, SMALLEST_GROUP
from core.words import count, listed


def _when(year: int) -> str:
    return f"After year {year}" if year else "At admission"


def _table(columns: dict[str, list[str]]) -> None:
    """A real HTML table, which a screen reader can follow."""
    st.table({name: list(map(literal, cells)) for name, cells in columns.items()}, border="horizontal")


def verdict(card: ModelCard, source: Source) -> None:
    first = card.years[min(1, len(card.years) - 1)]
    st.subheader(
        f"{_when(first.year)}, the forecast typically misses the {source.outcome.noun} by {first.error:.2f}, and "
        f"its 80% range holds for {first.coverage:.0%} of {source.noun}s that it has never seen.",
        anchor=False,
    )
    if source.caveats:
        about = []
        if source.borrowed:
            about.append("The figures below are for the students of all those programs.")
        if not source.outcome.is_final:
            about.append("Misses of the final GPA will be larger than those below.")
        st.info(" ".join([*source.caveats, *about]), icon=":material/info:")
    if card.latest and (drifted := card.latest.drifted):
        worst = max(drifted, key=lambda year: abs(year.surprise) / year.error)
        st.warning(
            f"The latest {source.noun}s have drifted from earlier ones. "
            f"Against the forecast {_when(worst.year).lower()}, "
            f"they finished {_surprise(worst)} on average, and the 80% range held for {worst.coverage:.0%}. "
            "If the curriculum, the grading or the intake has changed, current students' forecasts may be off too.",
            icon=":material/warning:",
        )


def _surprise(year: Accuracy) -> str:
    if abs(year.surprise) < 0.005:
        return "as forecast"
    return f"{abs(year.surprise):.2f} {'better' if year.surprise > 0 else 'worse'}"


def accuracy_section(card: ModelCard) -> None:
    years = card.years
    when = {"Forecast made": [_when(year.year) for year in years]}
    errors, ranges = st.columns(2, gap="medium")
    with errors:
        st.subheader("Typical miss", anchor=False)
        _table(
            when
            | {
                "Forecast": [f"{year.error:.3f}" for year in years],
                "If GPA stays": [f"{year.carried_error:.3f}" if year.year else "" for year in years],
                "If all are average": [f"{year.average_error:.3f}" for year in years],
            }
        )
        st.caption(
            "The root mean squared error, beside two simple baselines: that a student's GPA stays as it is, "
            "and that everyone finishes at the average. Each student was forecast by a model trained without them."
        )
    with ranges:
        st.subheader("The 80% range", anchor=False)
        _table(
            when
            | {
                "Width": [f"{year.width:.2f}" for year in years],
                "Holds": [f"{year.coverage:.0%}" for year in years],
                "By thirds": [
                    ", ".join(f"{share:.0%}" for share in year.coverage_by_third) for year in years
                ],
            }
        )
        st.caption("How often the GPA fell inside it. Thirds run from the weakest students to the strongest.")


def calibration_section(card: ModelCard, completion: Completion | None) -> None:
    st.subheader("Do the chances come true?", anchor=False)
    gap = max(abs(band.stated - band.observed) for band in card.bands)
    st.write(
        f"Stated chances of a target were within {100 * gap:.1f} percentage points of how often it was reached."
    )
    series: list[tuple[str, Sequence[Band], str, str]] = [("Reaching a target", card.bands, MAIN, "circle")]
    if completion:
        series.append(("Completing the degree", completion.bands, ACCENT, "diamond"))
    figure = go.Figure(
        go.Scatter(x=[0, 1], y=[0, 1], name="Perfect", mode="lines", line={"color": MUTED, "dash": "dot"})
    )
    for name, bands, colour, symbol in series:
        figure.add_scatter(
            x=[band.stated for band in bands],
            y=[band.observed for band in bands],
            customdata=[band.students for band in bands],
            name=name,
            mode="lines+markers",
            marker={"color": colour, "symbol": symbol, "size": 10},
            hovertemplate="Stated %{x:.0%}, came true %{y:.0%} (%{customdata:,} students)",
        )
    axis = {"tickformat": ".0%", "range": [-0.03, 1.03]}
    figure.update_layout(xaxis=axis | {"title": "Stated chance"}, yaxis=axis | {"title": "Came true"})
    rows = [(name, band) for name, bands, _, _ in series for band in bands]
    table = {
        "Chance of": [name for name, _ in rows],
        "Stated": [f"{band.stated:.0%}" for _, band in rows],
        "Came true": [f"{band.observed:.0%}" for _, band in rows],
        "Students": [f"{band.students:,}" for _, band in rows],
    }
    st.caption(
        "A point that rests on few students can stray from the line by luck. The table gives their numbers."
    )
    with st.container(width=640):
        show_chart(figure, table, key="calibration", height=360)


def latest_section(latest: LatestCohort | None, source: Source) -> None:
    st.subheader(f"The latest {source.noun}s", anchor=False)
    if latest is None:
        st.write(
            f"This check needs cohorts or terms in the records, with {SMALLEST_GROUP} recent {source.noun}s "
            f"and {ENOUGH_STUDENTS} who entered before them."
        )
        return
    entered = " to ".join(dict.fromkeys(map(str, (latest.first_entry, latest.last_entry))))
    st.write(
        f"The {count(latest.years[0].students, source.noun)} who entered in {entered} were forecast from the "
        f"{latest.earlier:,} who entered before them. "
        + ("They have drifted apart." if latest.drifted else "There is no sign of drift.")
    )
    _table({"Forecast made": [_when(year.year) for year in latest.years]} | _results(latest.years))


def _results(rows: Sequence[Accuracy]) -> dict[str, list[str]]:
    return {
        "Typical miss": [f"{row.error:.3f}" for row in rows],
        "Finished": [_surprise(row) for row in rows],
        "Range holds": [f"{row.coverage:.0%}" for row in rows],
    }


def groups_section(card: ModelCard) -> None:
    st.subheader("Error by group", anchor=False)
    if not card.groups and not card.small_groups:
        st.write(
            "To check that the forecast serves every group alike, upload a roster with a `group` column. "
            "It is used here and in Outcomes, and never as a predictor."
        )
    if card.groups:
        years = [year.year for year in card.years]
        year = years[0]
        if len(years) > 1:
            year = st.segmented_control("Forecast made", years, default=1, required=True, format_func=_when)
        rows = [results[year] for results in card.groups.values()]
        _table(
            {"Group": list(card.groups), "Students": [f"{row.students:,}" for row in rows]} | _results(rows)
        )
        st.caption("The group is never a predictor. A small group's figures can differ by luck alone.")
    if card.small_groups:
        st.caption(f"Not shown: {count(card.small_groups, 'group')} of under {SMALLEST_GROUP} students.")


def learning_section(card: ModelCard, forecaster: Forecaster) -> None:
    st.subheader("Who it learned from", anchor=False)
    source = forecaster.source
    norms = forecaster.norms
    whose = ""
    if source.borrowed:
        whose = f" across the university. This program has {card.graduates:,} of its own"
    elif source.students < card.graduates:
        whose = f", drawn at random from {card.graduates:,}"
    inputs = list(norms.scores.names)
    if norms.course_means:
        inputs.insert(0, "grades so far")
    reads = f"It reads {listed(inputs)}, and nothing else about a student." if inputs else ""
    st.write(literal(f"The forecast learned from {source.who}{whose}. {reads}"))
    if not forecaster.explained and norms.course_means:
        st.warning(
            "Graduates' recorded GPAs are far from what their grades give, so the forecast follows the recorded "
            "ones and is held only to the ends of the scale. Check the grading policy, and whether grades are missing."
        )
    if card.left_out:
        _table({"Left out": list(card.left_out), "Students": [f"{n:,}" for n in card.left_out.values()]})
        st.page_link("views/roster.py", label="See who, in the roster", icon=":material/list_alt:")
    if past := forecaster.completion:
        presumed = (
            f" Of those, {past.presumed_left:,} are only presumed to have left, because their records stop short."
            if past.presumed_left
            else ""
        )
        st.write(
            f"The chance of completing learned from the cohorts that have had time to finish: "
            f"{past.graduated:,} who graduated and {past.left:,} who left.{presumed}"
        )
    else:
        st.write(
            f"No chance of completing is given. That needs {FEWEST} leavers and as many graduates, "
            "from cohorts that have had time to finish."
        )
