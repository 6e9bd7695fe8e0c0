import pytest

from app.worker import reader
from core.errors import GradepathError
from core.intake.choices import Question
from core.intake.reading import read_table


@pytest.fixture(autouse=True)
def _every_file_is_large(monkeypatch):
    monkeypatch.setattr(reader, "LARGE", 0)


def cells(table):
    return {name: [column.values[code] for code in column.codes] for name, column in table.columns.items()}


def test_another_process_reads_the_same_table():
    data = "id;name;course;grade\n1;Мария;MAT211;A\n2;Олег;MAT211;B".encode("cp1251")
    table = reader.read_upload(data, None, "cp1251")
    assert (cells(table), table.code_page) == (cells(read_table(data, None, "cp1251")), "cp1251")


def test_its_questions_and_refusals_come_back_as_they_are():
    with pytest.raises(Question, match="not text in Unicode") as asked:
        reader.read_upload(b"id,name\n1,\x81\x8d\x90", None, "cp1252")
    assert asked.value.topic == "code-page"
    with pytest.raises(GradepathError, match="neither text nor a workbook"):
        reader.read_upload(bytes(range(256)) * 9 + bytes(999), None, "cp1252")


def test_a_reader_that_dies_gives_a_message(monkeypatch):
    monkeypatch.setattr(reader, "__name__", "no_such_module")
    with pytest.raises(GradepathError, match="could not be read"):
        reader.read_upload(bytes(10**6), None, "cp1252")
