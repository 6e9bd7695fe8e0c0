"""Users' text stays text."""

import subprocess
import sys

import pytest

from harness.servers import Server, free_port, wait_until
from tests.browser.driving import settle
from tests.hostile import HOSTILE

SCRIPT = """
import streamlit as st
from app.components.text import literal
from tests.hostile import HOSTILE

for number, text in enumerate([*HOSTILE, "two\\n===\\n| a |\\n|---|\\n\\n* lines"]):
    with st.container(key=f"text-{number}"):
        for show in (st.markdown, st.caption, st.info, st.button, st.checkbox, st.subheader):
            show(literal(text))
"""


@pytest.fixture
def bare_streamlit(browser, tmp_path):
    (tmp_path / "texts.py").write_text(SCRIPT)
    port = free_port()
    options = [
        f"--server.port={port}",
        "--server.headless=true",
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
    ]
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "streamlit", "run", tmp_path / "texts.py", *options],
            stdout=log,
            stderr=log,
        )
    server = Server(process, tmp_path / "log", f"http://127.0.0.1:{port}")
    wait_until(lambda: "URL" in server.output)
    yield server
    server.stop()


def test_hostile_text_shows_as_it_was_typed_in_every_kind_of_label(bare_streamlit, open_page):
    page = open_page(bare_streamlit)
    page.wait_for_selector(f".st-key-text-{len(HOSTILE)}")
    settle(page)
    page.wait_for_load_state("networkidle")  # Emoji and formulas are drawn by scripts that load late.
    wrong = []
    for number, text in enumerate([*HOSTILE, "two === | a | |---| * lines"]):
        box = page.locator(f".st-key-text-{number}")
        shown = box.get_by_test_id("stElementContainer").all_inner_texts()
        assert len(shown) == 6
        wrong += [
            (text, i, each)
            for i, each in enumerate(shown)
            if each.replace("\u2060", "").split() != text.split()
        ]
        assert not box.locator(
            "img, a[href^=http], a[href^=mailto], code, .katex, li, table, b, strong, em, del"
        ).count(), text
    assert not wrong
