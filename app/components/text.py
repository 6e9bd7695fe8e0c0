"""Users' text stays text. Streamlit reads nearly every label as Markdown, and Plotly reads labels as HTML."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.errors import GradepathError, NotEnoughHistory

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit turns bare addresses, :codes: and arrows into links, icons and symbols after it has read the
# backslashes. An invisible word joiner breaks those patterns.
_LIVE = re.compile(r"(:(?=\S)|@|(?<=www)\.|-(?=[->])|<(?=[-=])|[>~](?==))", re.IGNORECASE)


def literal(text: str) -> str:
    """For any Streamlit label or Markdown. Escape whole sentences, since most hold a name or a code."""
    return _PUNCTUATION.sub(r"\\\1", _LIVE.sub("\u2060\\1\u2060", text)).replace("\n", "  \n")


def chart_text(text: str) -> str:
    return html.escape(text, quote=False)


@contextmanager
def messages() -> Iterator[None]:
    """Show a refusal in place, and let the rest of the page go on."""
    try:
        yield
    except NotEnoughHistory as missing:
        st.info(literal(str(missing)))
    except GradepathError as error:
        st.error(literal(str(error)))
