"""Setting a report. Typst's own fonts cover Latin, Greek and Cyrillic, and it falls back on others."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import typst

from core.plain import to_json

# The first holds Chinese and Korean as well as Japanese.
_FONT_PACKAGES = (
    "noto_cjk_sans_jp_regular",
    "fontpkg_noto_sans_thai",
    "fontpkg_noto_sans_arabic",
    "fontpkg_noto_sans_devanagari",
)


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
    """The machine's own fonts serve for any script that is still missing."""
    return typst.Fonts(font_paths=[str(files(package)) for package in _FONT_PACKAGES])


def to_pdf(report: Report) -> bytes:
    return typeset(Path(__file__).with_name("report.typ"), report)


def typeset(template: Path, data: object) -> bytes:
    """The template reads `data` as JSON."""
    pdf = typst.compile(
        template.read_bytes(), font_paths=_fonts(), sys_inputs={"data": to_json(data).decode()}
    )
    assert isinstance(pdf, bytes)
    return pdf
