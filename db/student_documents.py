"""A student's whole record as one JSON document, which is how an import keeps what it replaced."""

import math
from collections.abc import Mapping
from dataclasses import fields, replace
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts, Records, Students

_DETAILS = [field.name for field in fields(Students) if field.name != "scores"]
_LABELS = {"section": "", "title": "", "part": 0}  # Each with the blank that a document may leave out.


def to_documents(records: Records) -> list[bytes]:
    """One for each student. Courses, terms and marks are named, so a document outlives their positions."""
    program = records.program
    attempts = records.attempts
    columns = {
        "course": np.array([course.code for course in program.courses], dtype=object)[attempts.course],
        "term": np.array([*(term.name for term in program.terms), None], dtype=object)[attempts.term],
        "mark": np.array(program.marks, dtype=object)[attempts.mark],
        "credits": attempts.credits,
        "flag": attempts.flag,
        "earned": attempts.earned,
    }
    for name, blank in _LABELS.items():
        if (getattr(attempts, name) != blank).any():
            columns[name] = getattr(attempts, name)
    details = {name: getattr(records.students, name).tolist() for name in _DETAILS}
    scores = {name: values.tolist() for name, values in records.students.scores.items()}
    documents = []
    for student, (start, end) in enumerate(pairwise(records.offsets.tolist())):
        document = {name: values[student] for name, values in details.items()}
        document["scores"] = {
            name: own[student] for name, own in scores.items() if not math.isnan(own[student])
        }
        document["attempts"] = {name: values[start:end].tolist() for name, values in columns.items()}
        documents.append(msgspec.json.encode(document))
    return documents


def from_documents(program: Program, by_id: Mapping[str, bytes]) -> Records:
    """`program` is the one that they were written under."""
    documents = [msgspec.json.decode(document) | {"id": student} for student, document in by_id.items()]

    def of_attempts(name: str) -> list[Any]:
        return [value for document in documents for value in document["attempts"][name]]

    def labels(name: str) -> list[Any]:
        each = (document["attempts"] for document in documents)
        return [value for own in each for value in own.get(name, [_LABELS[name]] * len(own["mark"]))]

    marks = of_attempts("mark")
    program = replace(program, marks=tuple(dict.fromkeys((*program.marks, *marks))))
    mark_index = {mark: index for index, mark in enumerate(program.marks)}
    term_index = {term.name: index for index, term in enumerate(program.terms)}
    counts = [len(document["attempts"]["mark"]) for document in documents]
    attempts = Attempts(
        student=np.repeat(np.arange(len(documents), dtype=np.int32), counts),
        course=np.array([program.course_index[code] for code in of_attempts("course")], dtype=np.int32),
        term=np.array([term_index.get(name, NOT_GIVEN) for name in of_attempts("term")], dtype=np.int32),
        mark=np.array([mark_index[mark] for mark in marks], dtype=np.int32),
        credits=np.array(of_attempts("credits"), dtype=np.int32),
        flag=np.array(of_attempts("flag"), dtype=np.int8),
        earned=np.array(of_attempts("earned"), dtype=np.int32),
        section=np.array(labels("section"), dtype=object),
        title=np.array(labels("title"), dtype=object),
        part=np.array(labels("part"), dtype=np.int16),
    )
    return Records(program, _students(documents), attempts)


def _students(documents: list[dict[str, Any]]) -> Students:
    """A detail that a document lacks stays blank."""
    students = Students.named([document["id"] for document in documents])
    for name in _DETAILS:
        column = getattr(students, name)
        for student, document in enumerate(documents):
            if document.get(name) is not None:
                column[student] = np.array(document[name], dtype=column.dtype)[()]  # A null becomes NaN.
    scores = {
        name: np.array([document["scores"].get(name, np.nan) for document in documents])
        for name in sorted({name for document in documents for name in document["scores"]})
    }
    return replace(students, scores=scores)
