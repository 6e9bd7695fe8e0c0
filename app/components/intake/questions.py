"""Controls for the questions that a file has raised. They stay on the page once answered, to be changed."""

from dataclasses import replace
from typing import Any

import streamlit as st

from app.components.text import literal
from core.intake.choices import CALENDAR_ANSWERS, CALENDAR_LEADS, WITHOUT_IDS, ImportChoices, SameTerm, Topic
from core.intake.levels import GRADUATE, UNDERGRADUATE

MOST_ASKED = 24  # More unknown marks or words than this mean a wrong scale or column, not a few oddities.

_MARKS = {
    "Ignored": "ignored",
    "Credit only": "credit",
    "Transfer credit": "transfer",
    "In progress": "in progress",
}
WORDS: dict[Topic, tuple[str, list[str]]] = {
    "status": ("Status", ["enrolled", "graduated", "left", "unknown"]),
    "course-status": ("Status in the course", ["taken", "dropped", "passed", "failed"]),
    "counted": ("Repeat flag", ["included", "excluded", "gpa only", "none"]),
}
_LEVELS = {GRADUATE: "A graduate program, with a GPA of its own", UNDERGRADUATE: "The same level: one record"}
_REPEATABLE = {True: "Each time counts", False: "It is a retake"}
_SAME_TERM: dict[SameTerm, str] = {
    "correction": "The later grade corrects the earlier",
    "resit": "Both were attempts",
}


def answers(asked: dict[Topic, tuple[str, ...]], choices: ImportChoices, key: str) -> ImportChoices:
    marks = dict[str, str]()
    words = dict[str, str]()
    with st.container(horizontal=True):
        for mark in asked.get("marks", ())[:MOST_ASKED]:
            label = f"Mark {literal(mark)}"
            hint = "Choose, or type points"
            said = st.selectbox(
                label,
                list(_MARKS),
                None,
                key=f"{key}-mark-{mark}",
                placeholder=hint,
                accept_new_options=True,
                width=230,
            )
            marks |= {mark: _MARKS.get(said, said)} if said else {}
        for topic, (name, options) in WORDS.items():
            for word in asked.get(topic, ())[:MOST_ASKED]:
                said = st.selectbox(
                    f"{name} {literal(word)}", options, None, key=f"{key}-{topic}-{word}", width=230
                )
                words |= {word: said} if said else {}
    choices = replace(choices, marks=marks, mapping=replace(choices.mapping, words=words))
    if "same-term" in asked:
        label = "Two grades for one course in one term"
        choices = replace(
            choices,
            same_term=st.radio(label, list(_SAME_TERM), None, _SAME_TERM.__getitem__, key=f"{key}-same"),
        )
    choices = _confirmations(asked, choices, key)
    choices = _readings(asked, choices, key)
    choices = _about_courses(asked, choices, key)
    if terms := asked.get("terms"):
        st.write("Number the terms from the earliest to the latest.")
        shown: dict[str, list[Any]] = {
            "Term": list(terms),
            "Order": [float(place) for place in range(1, len(terms) + 1)],
        }
        order = {"Order": st.column_config.NumberColumn(required=True)}
        edited = st.data_editor(
            shown, key=f"{key}-terms", hide_index=True, disabled=["Term"], column_config=order, width=420
        )
        if st.checkbox("This order is right", key=f"{key}-ordered"):
            choices = replace(
                choices,
                term_order=tuple(term for _, term in sorted(zip(edited["Order"], terms, strict=True))),
            )
    return choices


def _readings(asked: dict[Topic, tuple[str, ...]], choices: ImportChoices, key: str) -> ImportChoices:
    calendar = dict(choices.mapping.calendar)
    for topic, options in CALENDAR_ANSWERS.items():
        if topic not in asked:
            continue
        label = CALENDAR_LEADS[topic]
        if answer := st.radio(label, list(options), None, options.__getitem__, key=f"{key}-{topic}"):
            calendar[topic] = answer
    without_ids = None
    if "without-ids" in asked:
        label = "The rows of this file are"
        without_ids = st.radio(label, list(WITHOUT_IDS), None, WITHOUT_IDS.__getitem__, key=f"{key}-ids")
    return replace(choices, mapping=replace(choices.mapping, calendar=calendar), without_ids=without_ids)


def _about_courses(asked: dict[Topic, tuple[str, ...]], choices: ImportChoices, key: str) -> ImportChoices:
    repeatable = {}
    credits = {}
    with st.container(horizontal=True):
        for code in asked.get("repeatable", ()):
            label = f"{literal(code)}, taken again"
            answer = st.radio(label, list(_REPEATABLE), None, _REPEATABLE.__getitem__, f"{key}-again-{code}")
            if answer is not None:
                repeatable[code] = answer
        for code in asked.get("credits", ()):
            if typed := st.text_input(f"Credits of {literal(code)}", key=f"{key}-credits-{code}", width=230):
                credits[code] = typed
    return replace(choices, repeatable=repeatable, credits=credits)


def _confirmations(asked: dict[Topic, tuple[str, ...]], choices: ImportChoices, key: str) -> ImportChoices:
    far_terms = tuple(
        term
        for term in asked.get("far-terms", ())
        if st.checkbox(f"{literal(term)} is right", key=f"{key}-far-{term}")
    )
    levels = {}
    for program in asked.get("level", ()):
        level = st.radio(
            literal(program), list(_LEVELS), None, _LEVELS.__getitem__, key=f"{key}-level-{program}"
        )
        if level:
            levels[program] = level
    remove_many = "removal" in asked and st.checkbox("The file is complete: remove them", key=f"{key}-remove")
    return replace(choices, far_terms=far_terms, levels=levels, remove_many=remove_many)
