"""From results to policy: adopting indicator rules and publishing a tree."""

from collections.abc import Callable

import streamlit as st

from app.components.text import literal, messages
from app.services import lab
from app.services.access import Caller
from core.lab.results import IndicatorRule, Run
from core.lab.setup import LABELS


def _action(label: str, key: str, change: Callable[..., None], *arguments: object) -> None:
    if st.button(label, key=key):
        with messages():
            change(*arguments)
            st.rerun()


def _rule_line(
    rule: IndicatorRule, label: str, key: str, change: Callable[..., None], *arguments: object
) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"**{literal(rule.name)}**  \n{literal(rule.evidence)}", width="stretch")
        _action(label, key, change, *arguments)


def indicator_choices(caller: Caller, program: str, run_id: int, run: Run) -> None:
    if not run.indicators:
        st.info("No single mark clearly signals an outcome in these records.")
        return
    st.caption(
        "An adopted rule becomes a reason on advisors' caseloads. Students do not see it on their pages."
    )
    in_force = lab.adopted(caller, program).rules
    for index, rule in enumerate(run.indicators):
        if rule in in_force:
            _rule_line(rule, "Drop", f"lab-rule-{index}", lab.drop_rule, caller, program, rule.name)
        else:
            _rule_line(rule, "Adopt", f"lab-rule-{index}", lab.adopt_rule, caller, program, run_id, index)


def publish_choice(caller: Caller, program: str, run_id: int, model: str) -> None:
    published = lab.adopted(caller, program).tree
    if published and (published.run_id, published.score.name) == (run_id, model):
        st.success("Published. Advisors see each student's path in this tree.")
    else:
        _action("Publish for advisors", "lab-publish", lab.publish_tree, caller, program, run_id, model)


def in_force(caller: Caller, program: str) -> None:
    """Draws nothing until something is adopted."""
    adopted = lab.adopted(caller, program)
    if not (adopted.rules or adopted.tree):
        return
    st.header("In use by advisors", anchor=False)
    for index, rule in enumerate(adopted.rules):
        _rule_line(rule, "Drop", f"lab-drop-{index}", lab.drop_rule, caller, program, rule.name)
    if tree := adopted.tree:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(
                f"**{LABELS[tree.score.name]}, from run {tree.run_id}**  \n{tree.evidence}", width="stretch"
            )
            _action("Withdraw", "lab-withdraw", lab.withdraw_tree, caller, program)
