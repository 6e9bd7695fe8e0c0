"""Setting a report. Typst carries its own fonts, which cover Latin, Greek and Cyrillic."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import typst

from core.plain import to_json


@dataclass(frozen=True)
class Row:
    course: str
    credits: str
    grade: str
    note: str = ""  # After the course.
    aside: str = ""  # After the grade.
    key: bool = False


@dataclass(frozen=True)
class Part:
    title: str
    aside: str
    rows: list[Row]


@dataclass(frozen=True)
class Section:
    title: str
    sentences: list[str]
    parts: tuple[Part, ...] = ()
    svg: str | None = None


@dataclass(frozen=True)
class Report:
    name: str
    standing: str
    answer: str
    lead: list[str]
    caveats: list[str]
    footer: str
    pages: list[list[Section]]


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False)


def to_pdf(report: Report) -> bytes:
    template = Path(__file__).with_name("report.typ").read_bytes()
    pdf = typst.compile(template, font_paths=_fonts(), sys_inputs={"data": to_json(report).decode()})
    assert isinstance(pdf, bytes)
    return pdf
