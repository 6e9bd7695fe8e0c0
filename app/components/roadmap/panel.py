"""One year's roadmap: the answer, the tree, and whatever was clicked on it."""

from decimal import Decimal
from itertools import pairwise

import plotly.graph_objects as go
import streamlit as st

from app.components.charts import ACCENT, MAIN, show_chart
from app.components.roadmap.controls import pick_kind, pick_year
from app.components.roadmap.viewer import clicked_node, forget_click, tree_name, tree_viewer
from app.components.student.freshness import redraw_if_outdated
from app.components.text import chart_text, literal, messages
from app.services.access import Caller
from app.services.programs import get_program
from app.services.roadmaps import get_roadmap
from core.records.ledger import StudentLedger
from core.records.program import Program
from core.roadmap import wording
from core.roadmap.line_wording import line_sentences
from core.roadmap.picture import picture
from core.roadmap.routes import Advice, Route, advise, advise_from
from core.words import count, gpa_text


def roadmap_panel(
    caller: Caller, program: str, ledger: StudentLedger | None, target: Decimal | None, year: int, key: str
) -> None:
    """`year` is the one shown first."""
    with messages():
        with st.container(horizontal=True, gap="medium"):
            year = pick_year(get_program(caller, program).program, f"{key}/year", year)
            current, roadmap = get_roadmap(caller, program, year)
            kind = roadmap.kind
            # Other tracks have one roadmap a year, and so no kind to choose.
            if ledger is None or roadmap.holds_for(ledger.records.students.track[0]):
                kind = pick_kind(year, kind, f"{key}/kind")
        if kind != roadmap.kind:
            current, roadmap = get_roadmap(caller, program, year, kind)
        show_roadmap(advise(roadmap, ledger, target), current, ledger, key)


@st.fragment
def show_roadmap(advice: Advice, program: Program, ledger: StudentLedger | None, key: str) -> None:
    """A fragment, so that a click on the tree does not work out the rest of the page again."""
    if ledger is not None:
        redraw_if_outdated()
    roadmap = advice.roadmap
    target = advice.target
    # A new target asks a new question, so it takes the place of the last click.
    if st.session_state.get(f"{key}/target") != target:
        st.session_state[f"{key}/target"] = target
        forget_click(f"{key}/tree")

    # Nothing above the tree depends on a click, so the tree never moves under the pointer.
    st.markdown(f"**{literal(wording.answer(advice, program))}**")
    if target is not None:
        if evidence := line_sentences(advice)[1:]:
            st.caption(literal(" ".join(evidence)))
        st.markdown(literal(wording.route_answer(advice, program, ledger)))
    if advice.position.other_track:
        return
    drawn = picture(advice, program)
    title = wording.title(advice, program)
    clicked = clicked_node(f"{key}/tree", tree_name(drawn.nodes))
    shown = [*advice.routes[:1], *advice.retake_routes[:1]]
    routes = advice
    way = drawn.route
    if clicked is not None and clicked in roadmap.leaves:
        shown = [advice.route_to(clicked, target)]
        way = roadmap.paths[clicked]
        routes = advise_from(roadmap, advice.position, shown[0].target)
    tree_viewer(drawn.nodes, f"{key}/tree", path=drawn.path, route=way, closed=drawn.closed, title=title)

    with st.container():
        if clicked is not None and clicked not in roadmap.leaves:
            with st.container(border=True):
                _show_fork(advice, clicked, program, key)
        for column, route in zip(st.columns(len(shown), border=True) if shown else (), shown, strict=True):
            column.markdown(_route_markdown(route, advice, program, ledger))
    where = [wording.whereabouts(advice, program)] if ledger is not None and target is not None else []
    st.caption(literal(" ".join([*where, wording.about(advice), "This is history, not a promise."])))

    others = [
        route
        for route in (*routes.routes, *routes.retake_routes)
        if route.meets_target and route not in shown
    ]
    if others:
        label = f"{count(len(others), 'other route')} to {gpa_text(others[0].target)} or better"
        more = st.expander(label, key=f"{key}/others", on_change="rerun", type="compact")
        for route in others if more.open else ():
            more.markdown(_route_markdown(route, advice, program, ledger))
    text = st.expander("The roadmap as text", key=f"{key}/text", on_change="rerun", type="compact")
    if text.open:
        if ledger is not None:
            text.markdown("\n".join(f"- {literal(line)}" for line in wording.path_sentences(advice, program)))
        text.code("\n".join(wording.outline(advice, program)), language=None)


def _route_markdown(route: Route, advice: Advice, program: Program, ledger: StudentLedger | None) -> str:
    text = wording.route_text(route, advice, program, ledger)
    minimums = map(_minimum_markdown, text.minimums)
    parts = (
        f"**{literal(text.headline)}**",
        "\n".join(minimums),
        *map(literal, text.retakes),
        literal(text.history),
    )
    return "\n\n".join(parts)


def _minimum_markdown(minimum: wording.Minimum) -> str:
    note = f" ({literal(minimum.note)})" if minimum.note else ""
    return f"- {literal(minimum.name)}: **{literal(minimum.asks)}**{note}"


def _show_fork(advice: Advice, fork: int, program: Program, key: str) -> None:
    split = advice.roadmap.splits[fork]
    words, chart = st.columns([2, 3], gap="medium")
    sentences = map(literal, wording.fork_sentences(advice, fork, program))
    words.markdown("\n\n".join([f"**{literal(wording.fork_text(split, program))}**", *sentences]))

    edges, below, meets = advice.roadmap.histogram(fork, advice.position.prior_merit)
    bands = [f"{start:g} to {end:g}" for start, end in pairwise(edges)]
    sides = {
        wording.or_better(split.at_least, program): (meets, MAIN, ""),
        "The others": (below, ACCENT, "/"),
    }
    bars = [
        go.Bar(
            name=chart_text(name),
            x=(edges[:-1] + edges[1:]) / 2,
            y=students,
            marker={"color": colour, "pattern_shape": pattern, "line": {"color": colour, "width": 1}},
            customdata=bands,
            hovertemplate="%{customdata}: %{y} students",
        )
        for name, (students, colour, pattern) in sides.items()
    ]
    noun = advice.roadmap.outcome.noun
    axis = noun[0].upper() + noun[1:]
    figure = go.Figure(bars, {"xaxis_title": axis, "yaxis_title": "Past students"})
    table = {axis: bands} | {name: side[0].tolist() for name, side in sides.items()}
    with chart:
        show_chart(figure, table, f"{key}/fork", height=220)
