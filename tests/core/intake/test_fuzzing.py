"""Whatever a file holds, the answer is a result or a clear message, never a traceback."""

import math
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import GradepathError
from core.intake.headers import FIELDS, header_key, is_course_code, is_measure, is_personal
from core.intake.summary import summarise
from core.records.policy import Meaning, clean_mark
from core.records.presets import PRESETS
from core.records.terms import term_time
from tests.files import merged, plain, read

seeded = settings(max_examples=250, derandomize=True, deadline=None)
PIECES = [
    "Fall",
    "SP",
    "2024",
    "24",
    "1",
    "13",
    "-",
    "/",
    ".",
    ",",
    " ",
    "(",
    ")",
    "A",
    "+",
    "E",
    "²",
    "٣",
    "year",
    "'",
]
CELLS = [
    "",
    "1",
    "2",
    "0",
    "A",
    "F",
    "W",
    "NA",
    "3,5",
    "1E99",
    "yes",
    "I",
    "left",
    "Fall 2024",
    "2024.1",
    "MAT211",
    "CS 4---",
    "Total",
]
texts = st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=7).map("".join)


@seeded
@given(texts)
def test_a_term_has_a_finite_time_or_none(name):
    time = term_time(name)
    assert time is None or (math.isfinite(time) and time == term_time(f" {name} "))


@seeded
@given(texts, st.sampled_from(sorted(PRESETS)))
def test_a_mark_is_on_the_scale_or_has_no_points(text, scale):
    policy = PRESETS[scale]
    ((meaning, points),) = policy.read((clean_mark(text),))
    assert (
        policy.span[0] * 10_000 <= points <= policy.span[1] * 10_000
        if meaning == Meaning.GRADED
        else points == 0
    )


@seeded
@given(texts)
def test_a_header_is_judged_alike_whatever_spaces_surround_it(header):
    assert header_key(header) == header_key(f" {header} ")
    assert is_personal(header) == is_personal(f"{header} ")
    assert {is_course_code(header), is_measure(header)} <= {True, False}


@st.composite
def tables(draw):
    usual = draw(
        st.sampled_from([["student_id", "course", "grade"], ["student_id", "MAT211"], ["course"], ["id"], []])
    )
    header = usual + draw(st.lists(st.sampled_from([*FIELDS, "CHM211", "score: x", ""]), max_size=3))
    good = {
        "course": ["MAT211", "CHM211"],
        "grade": ["A", "F", ""],
        "MAT211": ["A", "F"],
        "student_id": ["1", "2"],
    }
    # `merged` takes one program at a time.
    cells = {name: good.get(name, []) * 30 + CELLS for name in header} | {"program": ["", "1"]}
    row = st.tuples(*(st.sampled_from(cells[name]) for name in header))
    rows = draw(st.lists(row | st.lists(texts, max_size=4) if draw(st.booleans()) else row, max_size=4))
    return "\n".join(";".join(cells) for cells in [header, *rows]).encode(errors="ignore")


@seeded
@given(tables() | st.binary(max_size=60))
def test_any_file_is_refused_with_a_message_or_is_stored_once(content):
    with suppress(GradepathError):
        first = merged(content)
        summarise(first)
        assert plain(read(content, first.after)) == plain(first.after)
