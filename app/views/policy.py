"""A program's grading policy: start from a preset or a file, edit it beside a live example, and save it."""

from dataclasses import replace

import streamlit as st

from app.components.intake.policy import live_example, policy_editor
from app.components.jobs import training_progress
from app.components.pickers import pick_program
from app.components.session import current_caller
from app.components.text import literal, messages
from app.services import exports
from app.services.curriculum import set_policy
from app.services.downloads import download_url
from app.services.programs import get_program
from core.records.policy import REPEAT_WORDS
from core.records.policy_changes import policy_changes
from core.records.policy_file import read_policy
from core.records.presets import PRESETS
from core.words import count

caller = current_caller()
st.title("Grading policy")
stored = get_program(caller, pick_program(caller))
program, saved = stored.program.name, stored.program.policy

cut = "truncated" if saved.rounding == "truncate" else "rounded"
summary = f"{REPEAT_WORDS[saved.repeats].lower()}, and GPAs are {cut} to {count(saved.decimals, 'decimal')}"
st.subheader(literal(f"On the {saved.name} scale {summary}"), anchor=False)
if (changed := st.session_state.pop("policy-saved", None)) is not None:
    st.success(f"Saved. The GPA of {count(changed, 'student')} changed.", icon=":material/check:")
training_progress(caller, program)

with st.container(horizontal=True, vertical_alignment="bottom"):
    preset = st.selectbox(
        "Start from",
        list(PRESETS),
        None,
        key=f"preset-{stored.revision}",
        placeholder="The saved policy",
        width=220,
    )
    file = st.popover("Read a file", icon=":material/upload:").file_uploader(
        "A policy in TOML", type="toml", key=f"policy-file-{stored.revision}", max_upload_size=1
    )
    st.link_button("Download", download_url(exports.policy, program=program), icon=":material/download:")
start = read_policy(file.getvalue()) if file else PRESETS[preset] if preset else saved
key = f"policy-{stored.revision}-{file.file_id if file else preset}"

editor, example = st.columns([4, 3], gap="medium")
with editor, messages():
    policy = policy_editor(start, key)
    with example.container(border=True), messages():
        live_example(policy, start, key)
    if changes := policy_changes(saved, policy):
        st.info(literal(f"Saving changes {'; '.join(changes)}."), icon=":material/edit:")
    if st.button("Save the policy", type="primary", disabled=policy == saved):
        # A preset's name promises its points.
        same_scale = (policy.grades, policy.numeric) == (start.grades, start.numeric)
        with st.spinner("Saving"):
            st.session_state["policy-saved"] = set_policy(
                caller, program, policy if same_scale else replace(policy, name="custom")
            )
        st.rerun()
