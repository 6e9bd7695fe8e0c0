"""Buttons that change something. An action belongs to the item that was shown, and happens once.

Streamlit knows a button by its label, so a late click would fall on whichever item has taken that button over.
It also abandons a run when the next click arrives, and with it whatever that run was about to show.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from threading import Lock
from typing import Any, Generic, TypeVar

import streamlit as st

from app.components.text import literal, messages
from app.streamlit_internals import Container

Result = TypeVar("Result")

_DOUBLE_CLICKS = files("app.components").joinpath("actions.html").read_text(encoding="utf-8")


@dataclass
class _Memory:
    """Changed in place, because an abandoned run can no longer write to `st.session_state`."""

    times_done: int = 0
    result: Any = None
    shown: bool = True
    lock: Lock = field(default_factory=Lock)


class Action(Generic[Result]):
    """`Action[None]("delete run", run_id).button("Delete", lambda: lab.delete_run(caller, program, run_id))`

    `item` says which thing is meant: an ID or a name, never a position in a list. After `do` the page is drawn
    afresh. A refusal is shown beside the button, which can then be pressed again.
    """

    def __init__(self, name: str, *item: object) -> None:
        self._identity = f"{name}-{item!r}"
        self._memory = _memories().setdefault(self._identity, _Memory())
        self._memory.shown = True
        self._times_done = self._memory.times_done

    @property
    def result(self) -> Result | None:
        """What `do` last gave, for as long as the page goes on showing this action for this item."""
        result: Result | None = self._memory.result
        return result

    def button(self, label: str, do: Callable[[], Result], **look: Any) -> None:
        """`look` goes to `st.button`."""
        if st.button(literal(label), key=self._key("action"), **look):
            self._run(do)

    def submit_button(self, label: str, do: Callable[[], Result], **look: Any) -> None:
        """In a form. The item must not depend on the form's fields, which change as it is submitted."""
        if st.form_submit_button(literal(label), key=self._key("action"), **look):
            self._run(do)

    def confirmation(self, label: str, **look: Any) -> Container:
        """A popover to hold a warning and the button. It closes when the action is done or the item changes."""
        return st.popover(literal(label), key=self._key("confirmation"), **look)

    def _key(self, kind: str) -> str:
        """Once the action is done its button is a new one, which a click on the old one cannot press."""
        return f"{kind}-{self._identity}-{self._times_done}"

    def _run(self, do: Callable[[], Result]) -> None:
        memory = self._memory
        with messages():
            # The run of a second click can start while that of the first is still at work.
            with memory.lock:
                if memory.times_done == self._times_done:
                    memory.result = do()
                    memory.times_done += 1
            st.rerun()


@contextmanager
def page_of_actions() -> Iterator[None]:
    """Around every page. It forgets the actions, and so the results, that the page no longer shows."""
    st.html(_DOUBLE_CLICKS, unsafe_allow_javascript=True)
    memories = _memories()
    for memory in list(memories.values()):
        memory.shown = False
    yield
    st.session_state["actions"] = {identity: memory for identity, memory in memories.items() if memory.shown}


def _memories() -> dict[str, _Memory]:
    memories: dict[str, _Memory] = st.session_state.setdefault("actions", {})
    return memories
