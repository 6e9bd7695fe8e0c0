"""Undergraduate and graduate work are different programs, even under one name."""

from collections.abc import Mapping

import numpy as np

from core.intake.headers import header_key
from core.intake.table import TextColumn
from core.records.program import Program

UNDERGRADUATE = "undergraduate"
GRADUATE = "graduate"
LEVELS = (UNDERGRADUATE, GRADUATE)

_SPELLINGS = {
    UNDERGRADUATE: "undergraduate undergrad ug ugrd u bachelor bachelors graduacao grado",
    GRADUATE: "graduate grad gr g postgraduate postgrad pg pgt master masters",
    "doctoral": "doctoral doctorate phd pgr",
    "professional": "professional pr",
    "law": "law lw",
    "medical": "medical medicine med",
    "continuing education": "continuingeducation ce noncredit nc",
}
_LEVELS = {spelling: level for level, spellings in _SPELLINGS.items() for spelling in spellings.split()}


def is_level(text: str) -> bool:
    return header_key(text) in _LEVELS


def level_named(text: str) -> str:
    """One spelling for each level. A word that we do not know is a level of its own."""
    return _LEVELS.get(header_key(text), " ".join(text.casefold().split()))


def level_of(program: Program) -> str:
    return program.level or UNDERGRADUATE


def apart_by_level(
    names: TextColumn, levels: TextColumn, stored: Mapping[str, Program]
) -> tuple[TextColumn, dict[str, str]]:
    """Each row's program, and the level that the file states for each of those.

    A program keeps its name for its own level. Rows of another go to a program such as “Physics (graduate)”.
    """
    width = len(levels.values)
    pairs, codes = np.unique(names.codes.astype(np.int64) * width + levels.codes, return_inverse=True)
    found = [(names.values[pair // width], levels.values[pair % width]) for pair in pairs.tolist()]

    def own_level(name: str) -> str:
        if name in stored and (stored[name].level or stored[name].marks):
            return level_of(stored[name])
        in_file = sorted({level for named, level in found if named == name and level})
        return in_file[0] if in_file and UNDERGRADUATE not in in_file else UNDERGRADUATE

    programs = []
    stated = {}
    for name, level in found:
        if name and level:
            name = name if level == own_level(name) else f"{name} ({level})"
            stated[name] = level
        programs.append(name)
    return TextColumn.of(names.header, programs, codes, names.rows), stated
