"""The metadata that every table joins. Each table is declared beside its queries."""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from sqlalchemy import Column, ForeignKey, ForeignKeyConstraint, Index, MetaData

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)

# Erasure finds a student's rows by their foreign keys. These mark, as a column's `info`, the two other
# places where a student can appear.
USERNAME = {"holds": "who did it"}
FREE_TEXT = {"holds": "what somebody wrote, which may mention anyone"}


def of_program() -> ForeignKey:
    """For a column that names a program. Its rows follow a renaming, and go when the program does."""
    return ForeignKey("programs.name", ondelete="CASCADE", onupdate="CASCADE")


def of_student() -> ForeignKeyConstraint:
    """For a table with the columns `program` and `student_id`. Its rows go when the student does."""
    return ForeignKeyConstraint(
        ["program", "student_id"], ["students.program", "students.id"], ondelete="CASCADE", onupdate="CASCADE"
    )


def of_numbered_student() -> ForeignKeyConstraint:
    """The same for a table of millions of rows, which has the narrower `program_no` and `student_no`."""
    return ForeignKeyConstraint(
        ["program_no", "student_no"], ["students.program_no", "students.student_no"], ondelete="CASCADE"
    )


def only_on(dialect: str, index: Index) -> Index:
    index.info["only on"] = dialect
    return index.ddl_if(dialect=dialect)


def made_on(dialect: str) -> Callable[..., bool]:
    """For Alembic's comparison of a database with the declarations: whether this engine has a part of them."""
    return lambda part, *_: part.info.get("only on", dialect) == dialect


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"db.{module.name}")
    return metadata


def columns_marked(mark: dict[str, str]) -> list[Column[str]]:
    return [column for table in all_tables().sorted_tables for column in table.columns if column.info == mark]
