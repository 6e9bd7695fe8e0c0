"""A program's grading policy: start from a preset or a file, edit it beside a live example, and save it."""

from dataclasses import replace

import streamlit as st

from app.components.intake.policy import live_example, policy_editor
from app.components.jobs import training_progress
from app.components.pickers import pick_program
from app.components.session import current_caller
from app.components.text import literal, messages
from app.components.unsaved import Unsaved
from app.services import exports
from app.services.curriculum import set_policy
from app.services.downloads import download_url
from app.services.programs import get_program
from core.records.conflicts import policy_conflicts
from core.records.policy import REPEAT_WORDS
from core.records.policy_changes import policy_changes
from core.records.policy_file import read_policy
from core.records.presets import PRESETS
from core.words import count

caller = current_caller()
st.title("Grading policy")
stored = get_program(caller, pick_program(caller))
program = stored.program.name
saved = stored.program.policy
unsaved = Unsaved("policy", stored)

cut = "truncated" if saved.rounding == "truncate" else "rounded"
summary = f"{REPEAT_WORDS[saved.repeats].lower()}, and GPAs are {cut} to {count(saved.decimals, 'decimal')}"
st.subheader(literal(f"On the {saved.name} scale {summary}"), anchor=False)
training_progress(caller, program)

with st.container(horizontal=True, vertical_alignment="bottom"):
    preset = st.selectbox(
        "Start from",
        list(PRESETS),
        None,
        key=f"{unsaved.key}-preset",
        placeholder="The saved policy",
        width=220,
    )
    file = st.popover("Read a file", icon=":material/upload:").file_uploader(
        "A policy in TOML", type="toml", key=f"{unsaved.key}-file", max_upload_size=1
    )
    st.link_button("Download", download_url(exports.policy, program=program), icon=":material/download:")
start = read_policy(file.getvalue()) if file else PRESETS[preset] if preset else unsaved.base.policy
key = f"{unsaved.key}-{file.file_id if file else preset}"

editor, example = st.columns([4, 3], gap="medium")
with editor, messages():
    policy = policy_editor(start, key)
    with example.container(border=True), messages():
        live_example(policy, start, key)
    edited = policy != unsaved.base.policy
    if edited and (changes := policy_changes(saved, policy)):
        st.info(literal(f"Saving changes {'; '.join(changes)}."), icon=":material/edit:")
    # A preset's name promises its points.
    if (policy.grades, policy.numeric) != (start.grades, start.numeric):
        policy = replace(policy, name="custom")

    def save() -> str:
        changed = set_policy(caller, program, policy, seen=stored.program)
        return f"Saved. The GPA of {count(changed, 'student')} changed."

    conflicts = policy_conflicts(unsaved.base, stored.program, policy)
    unsaved.finish("Save the policy", save, edited=edited, conflicts=conflicts)
