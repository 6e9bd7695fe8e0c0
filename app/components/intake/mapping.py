"""The mapping screen: each column of a file, a few of its cells, and what it is read as."""

import streamlit as st

from core.intake.cells import is_number
from core.intake.choices import Mapping, Question, Use
from core.intake.headers import ALIASES, FIELDS, header_key, is_identifying, is_personal
from core.intake.table import TextColumn, TextTable

_USES: dict[str, Use] = {"ignore": "ignore", "course column": "course", "score": "score"}
_LABELS = {"ignore": "Not stored", "course column": "One course's grades", "score": "A score to keep"} | {
    field: label for field, (label, _) in FIELDS.items()
}
_LABELS["undecided"] = "Please choose"
_ROLES = {label: role for role, label in _LABELS.items()}


def score_picker(table: TextTable, suggested: dict[str, str], key: str) -> list[str]:
    """In a file with no grades, the columns of numbers are probably what it was uploaded for."""
    if {"grade", "term_gpa", "course column", "undecided"} & set(suggested.values()):
        return []
    numbers = [
        name
        for name, column in table.columns.items()
        if suggested[name] == "ignore" and not is_personal(name) and column.share(is_number) >= 0.5
    ]
    if not numbers:
        return []
    hint = "Choose columns, such as entrance tests"
    return st.multiselect("Scores to keep, for the lab and the forecast", numbers, key=key, placeholder=hint)


def mapping_editor(
    table: TextTable, suggested: dict[str, str], scores: list[str], key: str, *, asked: bool
) -> Mapping:
    """Empty while the admin has changed nothing. Where the import `asked`, the answer may be that all is right."""
    shown = {
        "Column": list(table.columns),
        "Examples": list(map(_examples, table.columns.values())),
        "Read as": [_LABELS["score" if name in scores else suggested[name]] for name in table.columns],
    }
    st.caption("Double-click a cell under “Read as” to change it. Only what is mapped is stored.")
    edited = st.data_editor(
        shown,
        key=key,
        hide_index=True,
        disabled=("Column", "Examples"),
        column_config={"Read as": st.column_config.SelectboxColumn(options=list(_ROLES), required=True)},
    )
    roles = {name: _ROLES[label] for name, label in zip(table.columns, edited["Read as"], strict=True)}
    in_doubt = _rests_on_cells(suggested) or (asked and "undecided" not in suggested.values())
    confirmed = in_doubt and st.checkbox("These columns are right", key=f"{key}-right")
    return _mapping(roles) if confirmed or roles != suggested else Mapping()


def _rests_on_cells(suggested: dict[str, str]) -> bool:
    """What only a column's cells suggest is not used until the admin agrees."""
    needed = ("student_id", "course", "grade")
    return any(role in needed and header_key(name) not in ALIASES for name, role in suggested.items())


def _mapping(roles: dict[str, str]) -> Mapping:
    fields: dict[str, str] = {}
    for name, role in roles.items():
        if role in FIELDS and fields.setdefault(role, name) != name:
            raise Question(
                "columns", f"Both “{fields[role]}” and “{name}” are read as {_LABELS[role]}. Choose one."
            )
    return Mapping(fields, {name: _USES[role] for name, role in roles.items() if role in _USES})


def _examples(column: TextColumn) -> str:
    if is_identifying(column.header):
        return "Never stored"
    codes = [code for code in dict.fromkeys(column.codes[:500].tolist()) if code][:3]
    return " · ".join([column.values[code][:40] for code in codes] or column.values[1:2])
