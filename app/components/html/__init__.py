"""Lists and tables as escaped HTML, whose buttons and menus answer back.

Forty courses are one element this way rather than two hundred widgets, and a screen reader gets a real table.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from core.words import day

_HERE = Path(__file__).parent
_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["day"] = day
_CSS, _JS = ((_HERE / name).read_text(encoding="utf-8") for name in ("html.css", "html.js"))


@dataclass(frozen=True)
class Action:
    """From an element's `data-action`, `data-subject` and `value`. It comes from the browser: check it."""

    name: str
    subject: str
    value: str


def show_html(
    template: str, key: str, on_action: Callable[[Action], None] | None = None, **values: object
) -> None:
    key = key.replace("__", "_-")  # Streamlit reserves a double underscore, which a program's name may hold.

    def answer() -> None:
        sent = st.session_state[key].get("action")
        if on_action and isinstance(sent, list) and len(sent) == 3:
            on_action(Action(*map(str, sent)))

    component = st.components.v2.component("gradepath_html", html='<div id="root"></div>', css=_CSS, js=_JS)
    component(
        data=_TEMPLATES.get_template(f"{template}.html").render(values), key=key, on_action_change=answer
    )
