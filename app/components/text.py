"""Users' text stays text. Streamlit reads nearly every label as Markdown, and Plotly reads labels as HTML."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.errors import GradepathError, NotEnoughHistory

# What Markdown could read as markup: anywhere, and at the start of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>&$~|#]|:(?!\s)|^[-+=]", re.MULTILINE)
_NUMBERED = re.compile(r"^(\d+)(?=[.)](?:\s|$))", re.MULTILINE)
# Streamlit makes links of bare addresses, icons of :codes: and symbols of arrows after it has read the
# backslashes. An invisible word joiner breaks those patterns, and ordinary text needs none.
_LIVE = re.compile(
    r"(:(?=//|material/|[\w+-]+:)|www(?=\.)|@(?=[\w-]+\.)|(?<!\S)[-<>~](?=(?:->|[-=>])(?!\S)))", re.IGNORECASE
)


def literal(text: str) -> str:
    """For any Streamlit label or Markdown. Escape whole sentences, since most hold a name or a code."""
    lines = "\n".join(line.lstrip(" \t") for line in re.split(r"\r\n?|\n", text))
    escaped = _MARKUP.sub(r"\\\g<0>", _LIVE.sub("\\1\u2060", lines))
    return _NUMBERED.sub(r"\1\\", escaped).replace("\n", "  \n")


def chart_text(text: str) -> str:
    return html.escape(text, quote=False)


@contextmanager
def messages() -> Iterator[None]:
    """Show a refusal in place, and let the rest of the page go on."""
    try:
        yield
    except GradepathError as error:
        show_refusal(error)


def show_refusal(error: Exception) -> bool:
    """False, with nothing shown, for an error that was not written for people."""
    if isinstance(error, GradepathError):
        (st.info if isinstance(error, NotEnoughHistory) else st.error)(literal(str(error)))
    return isinstance(error, GradepathError)
