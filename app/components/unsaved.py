"""Edits of a program that are not saved yet. They outlast an upload or another admin's change meanwhile."""

from collections.abc import Callable

import streamlit as st

from app.components.actions import Action
from app.components.text import literal
from app.services.programs import StoredProgram


class Unsaved:
    """Draw the fields from `base`, under keys that begin with `key`. Then call `finish`."""

    def __init__(self, page: str, stored: StoredProgram) -> None:
        self._slot = f"unsaved/{page}/{stored.program.name}"
        self._latest = stored
        self._state = st.session_state.setdefault(self._slot, {"base": stored, "round": 0})
        base: StoredProgram = self._state["base"]
        self.base = base.program
        self.key = f"{page}-{base.revision}-{self._state['round']}"

    def finish(self, label: str, save: Callable[[], str], *, edited: bool, conflicts: list[str]) -> None:
        """`save` gives the sentence to show afterwards."""
        if not edited and self._state["base"].revision != self._latest.revision:
            self._start_again()
            st.rerun()
        if conflicts:
            theirs = "; ".join(conflicts)
            st.warning(
                literal(f"Somebody else changed this while you were editing: {theirs}. Your edits are kept.")
            )
            label = "Save mine over theirs"

        def save_and_start_again() -> None:
            with st.spinner("Saving"):
                self._state["saved"] = save()
            self._start_again()

        with st.container(horizontal=True):
            # A conflict makes it another action, so that a click from before it was shown saves nothing.
            action = Action[None]("save", self._slot, *conflicts)
            action.button(label, save_and_start_again, type="primary", disabled=not edited)
            if edited:
                st.button("Discard my edits", on_click=self._start_again, key=f"{self._slot}/discard")
        if saved := self._state.pop("saved", None):
            st.success(saved, icon=":material/check:")

    def _start_again(self) -> None:
        self._state["base"] = self._latest
        self._state["round"] += 1
