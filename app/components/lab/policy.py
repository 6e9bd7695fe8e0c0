"""From results to policy: adopting indicator rules and publishing a tree."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from app.components.actions import Action
from app.components.text import literal
from app.services import lab
from app.services.access import Caller
from core.lab.results import RETAKES_REPLACE, IndicatorRule, Run
from core.lab.setup import LABELS


def _rule_line(rule: IndicatorRule, label: str, action: Action[None], change: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"**{literal(rule.name)}**  \n{literal(rule.evidence)}", width="stretch")
        action.button(label, change)


def indicator_choices(caller: Caller, program: str, run_id: int, run: Run) -> None:
    if not run.indicators:
        st.info("No single mark clearly signals an outcome in these records.")
        return
    st.caption(
        "An adopted rule becomes a reason on advisors' caseloads. Students do not see it on their pages. "
        + RETAKES_REPLACE
    )
    in_force = lab.adopted(caller, program).rules
    for index, rule in enumerate(run.indicators):
        if rule in in_force:
            action = Action[None]("drop a run's rule", program, run_id, rule.name)
            _rule_line(rule, "Drop", action, partial(lab.drop_rule, caller, program, rule.name))
        else:
            action = Action[None]("adopt rule", program, run_id, rule.name)
            _rule_line(rule, "Adopt", action, partial(lab.adopt_rule, caller, program, run_id, index))


def publish_choice(caller: Caller, program: str, run_id: int, model: str) -> None:
    published = lab.adopted(caller, program).tree
    if published and (published.run_id, published.score.name) == (run_id, model):
        st.success("Published. Advisors see each student's path in this tree.")
    else:
        publish = partial(lab.publish_tree, caller, program, run_id, model)
        Action[None]("publish tree", run_id, model).button("Publish for advisors", publish)


def in_force(caller: Caller, program: str) -> None:
    """Draws nothing until something is adopted."""
    adopted = lab.adopted(caller, program)
    if not (adopted.rules or adopted.tree):
        return
    st.header("In use by advisors", anchor=False)
    for rule in adopted.rules:
        action = Action[None]("drop rule", program, rule.name)
        _rule_line(rule, "Drop", action, partial(lab.drop_rule, caller, program, rule.name))
    if tree := adopted.tree:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(
                f"**{LABELS[tree.score.name]}, from run {tree.run_id}**  \n{tree.evidence}", width="stretch"
            )
            action = Action[None]("withdraw tree", tree.run_id, tree.score.name)
            action.button("Withdraw", partial(lab.withdraw_tree, caller, program))
