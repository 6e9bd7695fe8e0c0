import io
import re
import zipfile

import openpyxl
import pytest
import xlwt
from odf import opendocument, table, text

from core.errors import GradepathError
from tests.files import gpa, grades, read

HEADER = ["student_id", "course", "grade", "note"]


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def xlsx(*rows):
    """A cell is a value, or a value and its format. The table starts at B2, on the second sheet."""
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Grades")
    for row, cells in enumerate([HEADER, *rows], 2):
        for column, cell in enumerate(cells, 2):
            value, number_format = cell if isinstance(cell, tuple) else (cell, "General")
            sheet.cell(row, column, value).number_format = number_format
    return saved(book)


def xls(*rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Grades")
    for row, cells in enumerate([HEADER, *rows], 1):
        for column, cell in enumerate(cells, 1):
            value, number_format = cell if isinstance(cell, tuple) else (cell, "General")
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=number_format))
    return saved(book)


def ods(*rows):
    """A cell is a text, a text and its attributes, or None where a merge covers it."""
    book = opendocument.OpenDocumentSpreadsheet()
    sheet = table.Table(name="Grades")
    for cells in rows:
        row = table.TableRow()
        for cell in cells:
            shown, attributes = cell if isinstance(cell, tuple) else (cell, {"valuetype": "string"})
            element = table.CoveredTableCell() if cell is None else table.TableCell(**attributes)
            if shown:
                element.addElement(text.P(text=shown))
            row.addElement(element)
        sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    return saved(book)


SHOWN = [[(12345, "0000000"), "X", (0.85, "0%")], [(12345, "0000000"), "Y", (57, '0"%"')]]
IN_ODS = ("0012345", {"valuetype": "float", "value": 12345})


@pytest.mark.parametrize(
    "content",
    [
        xlsx(*SHOWN),
        xls(*SHOWN),
        ods(HEADER, [IN_ODS, "X", ("85%", {"valuetype": "percentage", "value": 0.85})], [IN_ODS, "Y", "57"]),
    ],
    ids=["xlsx", "xls", "ods"],
)
def test_percentages_and_leading_zeros_are_read_as_shown(content):
    records = read(content, scale="0-100")
    assert grades(records, "student_id", "grade") == [("0012345", "85"), ("0012345", "57")]


def with_formula_result(result):
    """As a program that writes workbooks leaves it."""
    source = zipfile.ZipFile(io.BytesIO(xlsx([1, "X", "=1+1"])))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            archive.writestr(
                name, re.sub(rb"</f><v ?/?>(</v>)?", b"</f><v>%d</v>" % result, source.read(name))
            )
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        xlsx([1, "X", "=40+45"]),
        with_formula_result(0),
        ods(HEADER, ["1", "X", ("", {"formula": "of:=40+45"})]),
    ],
    ids=["xlsx", "a zero in its place", "ods"],
)
def test_a_grade_that_is_a_formula_with_no_stored_value_is_refused(content):
    with pytest.raises(GradepathError, match=r"column “grade”.*never worked out"):
        read(content, scale="0-100")


def test_a_formula_does_no_harm_with_its_value_or_where_it_is_not_read():
    assert gpa(read(with_formula_result(2), scale="0-100")) == "2.00"
    assert gpa(read(xlsx([1, "X", 85, "=1+1"], ["Total", None, "=SUM(D3)"]), scale="0-100")) == "85.00"


def test_a_cell_merged_down_in_ods_stands_in_each_of_its_rows():
    fall = ("Fall 2024", {"valuetype": "string", "numberrowsspanned": 2})
    content = ods(
        ["student_id", "term", "course", "grade"],
        ["1", fall, "CHM101", "A"],
        ["1", None, "MAT101", "A"],
        ["1", "Fall 2023", "MAT101", "F"],
    )
    assert gpa(read(content)) == "4.00"
