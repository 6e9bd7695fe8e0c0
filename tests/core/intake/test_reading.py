import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from core.errors import GradepathError
from core.intake import limits
from core.intake.choices import Question
from core.intake.reading import read_table
from tests.files import grades, merged, plain, read, table_of

HEADER = "student_id,name,course,grade,credits,term"
ROWS = [
    "007,José Müller,MAT211,B+,3,Fall 2023",
    "007,José Müller,CHM211,A-,1.5,Spring 2024",
    "012,Ana Conceição,MAT211,C-,3,Fall 2023",
]
CLEAN = "\n".join([HEADER, *ROWS, ""])


def workbook(sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def ods():
    file = io.BytesIO()
    pd.read_csv(io.StringIO(CLEAN), dtype={"student_id": str}).to_excel(file, engine="odf", index=False)
    return file.getvalue()


FORMS = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("1.5", "1,5"),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "a Windows code page": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "bare CR": CLEAN.replace("\n", "\r").encode(),
    "no last line end": CLEAN.rstrip(),
    "titles": "Office of the Registrar\nProgram:,Engineering,Term:,all\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "a header on every page": "\n".join(line for row in ROWS for line in (HEADER, row)),
    "a total line": CLEAN + "Total,,,,7.5,\n3 rows\n",
    "a separator after each row": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "stray spaces": CLEAN.replace(",", " ,\xa0"),
    "another case": CLEAN.replace(HEADER, "Student ID,NAME,Course,GRADE,Credits,Term").replace(
        "MAT211,B", "mat211,b"
    ),
    "Unicode minus signs": CLEAN.replace("A-", "A−").replace("C-", "C–"),
    "Excel's apostrophe": CLEAN.replace("007", "'007").replace("012", '="012"'),
    "XLSX": workbook({"Grades": [["Results"], [], *(line.split(",") for line in CLEAN.splitlines())]}),
    "ODS": ods(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_records_of_the_clean_one(form):
    assert plain(read(FORMS[form])) == plain(read(CLEAN))
    assert grades(read(CLEAN), "student_id", "name")[-1] == ("012", "Ana Conceição")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("喇掇盾桨", "utf-8"),
        ("Vere ✅", "utf-8"),
        ("Søren Ødegård", "cp1252"),
        ("Hélène Lefèvre", "cp1252"),
        ("Iñigo Muñoz", "cp1252"),
        ("João", "cp1252"),
        ("O’Neil", "cp1252"),
        ("Łukasz Żółć", "cp1250"),
        ("Иванова Мария Петровна", "cp1251"),
    ],
)
def test_names_keep_their_letters(name, encoding):
    content = f"student_id,name,course,grade\n1,{name},MAT211,A\n".encode(encoding)
    table = read_table(content, code_page=encoding if encoding in ("cp1250", "cp1251") else "cp1252")
    assert (table.columns["name"].values[1], table.code_page) == (
        name,
        None if encoding == "utf-8" else encoding,
    )


def test_every_row_is_stored_or_listed_by_its_place_in_the_file():
    result = merged("""
        Title

        student_id,course,grade
        1,MAT211,A

        ,MAT211,B
        2,,B
        student_id,course,grade
        3,Sets, Logic,B
        4,MAT211
        Total,,
    """)
    assert [(row.row, row.reason[:13]) for row in result.skipped] == [
        (6, "No student ID"),
        (7, "No course"),
        (8, "Repeats the h"),
        (9, "Has more cell"),
        (11, "A total or a "),
    ]
    assert grades(result.after, "student_id", "grade") == [("1", "A"), ("4", "")]


def test_ids_stay_text():
    ids = ["0", "007", "12345678901234567", "1E5", "7", "7.0", "7.1"]
    assert (
        read("student_id,course,grade\n" + "".join(f"{i},MAT211,A\n" for i in ids)).students.id.tolist()
        == ids
    )


@pytest.mark.parametrize(
    "content",
    [
        "student_id,course,grade\n1.23E+16,MAT211,A",
        workbook({"A": [["id", "course", "grade"], [1.23e16, "MAT211", "A"]]}),
    ],
)
def test_an_id_that_a_spreadsheet_rounded_is_refused(content):
    with pytest.raises(GradepathError, match=r"row 2, column .*1\.23E\+16.* rounded"):
        read(content)


def test_a_workbooks_numbers_are_read_as_it_shows_them():
    content = workbook({"A": [["id", "course", "grade", "term"], [1001, 1411169, 0.1 + 7.2, 2013.1]]})
    assert grades(read(content, scale="0-10"), "student_id", "course", "grade", "term") == [
        ("1001", "1411169", "7.3", "2013.1")
    ]


def test_a_workbook_with_two_filled_sheets_asks_which():
    content = workbook({"Notes": [["About", "this"]], "Grades": [["id", "MAT211"], ["1", "A"]]})
    with pytest.raises(Question) as asked:
        read_table(content)
    assert asked.value.about == ("Notes", "Grades")
    assert list(read_table(content, "Grades").columns) == ["id", "MAT211"]


def test_a_quote_that_swallows_later_rows_is_refused():
    with pytest.raises(GradepathError, match="row 2, column 4, a quote"):
        table_of('id,course,grade,title\n1,MAT211,A,"Sets\n2,MAT211,B,Sets\n3,MAT211,B,Sets\n')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header"),
        (b"student_id,course,grade\n", "no rows of data"),
        (b"%PDF-1.7\n\x00\x00\xff\xfe\x81\x01", "neither text nor a workbook"),
        (b"PK\x03\x04 cut short", "workbook cannot be read"),
        (b"\xd0\xcf\x11\xe0 cut short", "workbook cannot be read"),
        (workbook({}), "empty"),
    ],
)
def test_what_is_no_table_gets_a_message(content, cause):
    with pytest.raises(GradepathError, match=cause):
        read_table(content)


@pytest.mark.parametrize(
    ("limit", "what"), [("BYTES", "bytes"), ("ROWS", "rows"), ("COLUMNS", "columns"), ("CELLS", "cells")]
)
def test_a_file_beyond_a_limit_is_refused(monkeypatch, limit, what):
    monkeypatch.setattr(limits, f"MOST_{limit}", 2)
    with pytest.raises(GradepathError, match=f"more than 2 {what}"):
        table_of(CLEAN)


def test_a_workbook_that_unpacks_too_far_is_refused_unopened(monkeypatch):
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 10**5)
    file = io.BytesIO(FORMS["XLSX"])
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 10**6)
    with pytest.raises(GradepathError, match="when unpacked"):
        read_table(file.getvalue())


def test_a_stray_cell_in_a_sheets_far_corner_is_refused_before_it_takes_the_memory():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["ZZ100000"] = "student_id", "x"
    book.save(file)
    with pytest.raises(GradepathError, match="cells in a sheet"):
        read_table(file.getvalue())


def test_an_ods_that_repeats_a_cell_fifty_million_times_is_refused_before_it_is_loaded():
    cell = (
        '<table:table-cell table:number-columns-repeated="1000" office:value-type="float" office:value="1"/>'
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("content.xml", f'<table:table-row table:number-rows-repeated="50000">{cell}')
    with pytest.raises(GradepathError, match="cells in a sheet"):
        read_table(file.getvalue())


def test_a_row_that_a_decimal_comma_has_shifted_is_listed_even_if_it_ends_in_a_blank():
    result = merged("id,MAT211,CHM211\n1,7,8\n2,6,9\n3,7,5,\nMin,6,8\nMax,7,9", scale="0-10")
    assert (result.after.students.id.tolist(), [row.row for row in result.skipped]) == (["1", "2"], [4, 5, 6])


def test_a_cell_merged_down_stands_in_each_of_its_rows():
    book, file = openpyxl.Workbook(), io.BytesIO()
    rows = ["Grades|||", "id|term|course|grade", "||code|", "1|Fall 2023|MAT211|F", "|Fall 2024|CHM211|A"]
    for row in ["", *rows, "||MAT211|B"]:
        book.active.append([None, *(cell or None for cell in row.split("|"))])
    for cells in ("B2:E2", "B3:B4", "B5:B7", "C6:C7"):
        book.active.merge_cells(cells)
    book.save(file)
    assert grades(read(file.getvalue()), "student_id", "grade", "term") == [
        ("1", "F", "Fall 2023"),
        ("1", "A", "Fall 2024"),
        ("1", "B", "Fall 2024"),
    ]
