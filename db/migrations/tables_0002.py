"""The tables that format 0002 creates. Unlike the declarations beside the queries, these never change."""

from typing import Any

import sqlalchemy as sa

from db.schema import metadata as present

GRADES_VIEW = """
CREATE VIEW grades AS
SELECT students.id AS student_id, students.program, courses.code AS course, terms.name AS term, attempts.grade,
    CAST(COALESCE(attempts.credit_units, courses.credit_units) AS DOUBLE PRECISION) / 10000 AS credits
FROM attempts
JOIN students ON students.program_no = attempts.program_no AND students.student_no = attempts.student_no
JOIN courses ON courses.program_no = attempts.program_no AND courses.course_no = attempts.course_no
LEFT JOIN terms ON terms.program_no = attempts.program_no AND terms.term_no = attempts.term_no
"""
_DATED_DETAILS = (
    "name",
    "email",
    "advisor",
    "cohort",
    "group",
    "track",
    "graduated_on",
    "status",
    "recorded_gpa",
    "program",
)
_PARENTS = ["programs", "accounts", "imports"]


def create(connection: sa.Connection) -> None:
    schema = sa.MetaData(naming_convention=present.naming_convention)
    schema.reflect(connection, only=_PARENTS)
    for declare in (
        _curriculum,
        _students,
        _grades,
        _traces,
        _settings,
        _standings,
        _contacts,
        _queued,
        _waivers,
    ):
        declare(schema)
    schema.create_all(connection)
    connection.exec_driver_sql(GRADES_VIEW)


def _key(name: str, kind: type[sa.types.TypeEngine[Any]], *refers: sa.ForeignKey) -> sa.Column[Any]:
    return sa.Column(name, kind, *refers, primary_key=True, autoincrement=False)


def _filled(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _goes_with(parent: str) -> sa.ForeignKey:
    return sa.ForeignKey(parent, ondelete="CASCADE")


def _of_program() -> sa.ForeignKey:
    return sa.ForeignKey("programs.name", ondelete="CASCADE", onupdate="CASCADE")


def _of_student() -> sa.ForeignKeyConstraint:
    parent = ["students.program", "students.id"]
    return sa.ForeignKeyConstraint(["program", "student_id"], parent, ondelete="CASCADE", onupdate="CASCADE")


def _numbered(table: str, number: str, ondelete: str | None = None) -> sa.ForeignKeyConstraint:
    parent = [f"{table}.program_no", f"{table}.{number}"]
    return sa.ForeignKeyConstraint(["program_no", number], parent, ondelete=ondelete)


def _curriculum(schema: sa.MetaData) -> None:
    sa.Table(
        "courses",
        schema,
        _key("program_no", sa.Integer, _goes_with("programs.program_no")),
        _key("course_no", sa.Integer),
        *_filled(sa.String, "code", "title"),
        *_filled(sa.Integer, "position", "year", "credit_units"),
        *_filled(sa.Boolean, "required", "repeatable", "pass_fail", "foreign"),
        *_filled(sa.JSON, "given"),
        sa.Column("min_grade", sa.String),
        sa.Column("core", sa.Boolean),
        sa.Column("same_as", sa.String),
        *(sa.Column(name, sa.String) for name in ("track", "from_cohort", "to_cohort")),
        *(sa.Column(name, sa.String) for name in ("prerequisites", "offered", "choice")),
        sa.Column("choose", sa.Integer),
        sa.UniqueConstraint("program_no", "code"),
        sa.CheckConstraint("year >= 1", name="year"),
        sa.CheckConstraint("credit_units >= 0", name="credits"),
    )
    sa.Table(
        "terms",
        schema,
        _key("program_no", sa.Integer, _goes_with("programs.program_no")),
        _key("term_no", sa.Integer),
        *_filled(sa.Integer, "position"),
        *_filled(sa.String, "name"),
        *_filled(sa.Double, "time"),
        *_filled(sa.Boolean, "open", "held_open"),
        sa.UniqueConstraint("program_no", "name"),
    )


def _students(schema: sa.MetaData) -> None:
    sa.Table("people", schema, _key("id", sa.String))
    sa.Table("erased", schema, _key("digest", sa.LargeBinary), *_filled(sa.LargeBinary, "key"))
    sa.Table(
        "students",
        schema,
        _key("program", sa.String),
        _key("id", sa.String, _goes_with("people.id")),
        *_filled(sa.Integer, "program_no", "student_no"),
        *_filled(sa.String, "name", "email", "advisor", "advisor_key", "cohort", "group"),
        *_filled(sa.String, "track", "graduated_on"),
        *(sa.Column(name, sa.Double) for name in ("first_term", "last_term", "moved_after")),
        *(sa.Column(f"{name}_said_at", sa.Double) for name in _DATED_DETAILS),
        *_filled(sa.SmallInteger, "status"),
        *_filled(sa.Boolean, "status_given"),
        sa.Column("recorded_gpa", sa.BigInteger),
        sa.ForeignKeyConstraint(
            ["program", "program_no"],
            ["programs.name", "programs.program_no"],
            ondelete="CASCADE",
            onupdate="CASCADE",
        ),
        sa.UniqueConstraint("program_no", "student_no"),
        sa.CheckConstraint("status BETWEEN 0 AND 3", name="status"),
        sa.Index("ix_students_id", "id"),
        sa.Index("ix_students_advisor", "advisor_key", "program", "id"),
    )


def _grades(schema: sa.MetaData) -> None:
    sa.Table(
        "attempts",
        schema,
        _key("program_no", sa.Integer),
        _key("student_no", sa.Integer),
        _key("position", sa.Integer),
        *_filled(sa.Integer, "course_no"),
        sa.Column("term_no", sa.Integer),
        *_filled(sa.String, "grade"),
        sa.Column("credit_units", sa.Integer),
        *_filled(sa.SmallInteger, "repeat_flag"),
        _numbered("students", "student_no", ondelete="CASCADE"),
        _numbered("courses", "course_no"),
        _numbered("terms", "term_no"),
        sa.CheckConstraint("credit_units >= 0", name="credits"),
        sa.CheckConstraint("repeat_flag BETWEEN 0 AND 6", name="repeat_flag"),
        sa.Index("ix_attempts_course", "program_no", "course_no").ddl_if(dialect="postgresql"),
        sqlite_with_rowid=False,
    )
    sa.Table(
        "attempt_labels",
        schema,
        _key("program_no", sa.Integer),
        _key("student_no", sa.Integer),
        _key("position", sa.Integer),
        *_filled(sa.String, "section", "title"),
        *_filled(sa.Integer, "part"),
        _numbered("students", "student_no", ondelete="CASCADE"),
        sa.CheckConstraint("part >= 0", name="part"),
        sqlite_with_rowid=False,
    )
    sa.Table(
        "term_results",
        schema,
        _key("program_no", sa.Integer),
        _key("student_no", sa.Integer),
        _key("position", sa.Integer),
        *_filled(sa.Integer, "term_no"),
        *_filled(sa.Boolean, "finished"),
        *(sa.Column(name, sa.Integer) for name in ("gpa_units", "credit_units", "earned_units")),
        _numbered("students", "student_no", ondelete="CASCADE"),
        _numbered("terms", "term_no"),
        sa.CheckConstraint("gpa_units >= 0 AND credit_units >= 0 AND earned_units >= 0", name="amounts"),
        sqlite_with_rowid=False,
    )
    sa.Table(
        "scores",
        schema,
        _key("program_no", sa.Integer),
        _key("student_no", sa.Integer),
        _key("name", sa.String),
        *_filled(sa.Double, "value"),
        _numbered("students", "student_no", ondelete="CASCADE"),
        sqlite_with_rowid=False,
    )


def _traces(schema: sa.MetaData) -> None:
    sa.Table(
        "import_programs",
        schema,
        _key("import_id", sa.Integer, _goes_with("imports.id")),
        _key("program", sa.String, _of_program()),
        sa.Column("before", sa.LargeBinary),
        sa.Column("after", sa.LargeBinary),
    )
    sa.Table(
        "import_students",
        schema,
        _key("program", sa.String),
        _key("student_id", sa.String),
        _key("import_id", sa.Integer, _goes_with("imports.id")),
        *_filled(sa.Integer, "changes"),
        *_filled(sa.SmallInteger, "status_after"),
        sa.Column("before", sa.LargeBinary),
        _of_student(),
    )


def _settings(schema: sa.MetaData) -> None:
    owners = {
        "site_settings": [],
        "program_settings": [_key("program", sa.String, _of_program())],
        "account_settings": [_key("account", sa.String, _goes_with("accounts.key"))],
    }
    for name, owner in owners.items():
        sa.Table(name, schema, *owner, _key("key", sa.String), *_filled(sa.LargeBinary, "value"))
    sa.Table("mappings", schema, _key("fingerprint", sa.String), *_filled(sa.LargeBinary, "mapping"))
    sa.Table(
        "import_mappings",
        schema,
        _key("import_id", sa.Integer, _goes_with("imports.id")),
        *_filled(sa.String, "fingerprint"),
        *_filled(sa.LargeBinary, "before", "after"),
    )


def _waivers(schema: sa.MetaData) -> None:
    sa.Table(
        "waivers",
        schema,
        *(_key(name, sa.String) for name in ("program", "student_id", "course")),
        sa.Column("instead", sa.String),
        *_filled(sa.DateTime, "saved_at"),
        *_filled(sa.String, "saved_by"),
        _of_student(),
    )


def _queued(schema: sa.MetaData) -> None:
    sa.Table(
        "queued",
        schema,
        _key("program", sa.String),
        _key("student_id", sa.String),
        *_filled(sa.DateTime, "queued_at"),
        _of_student(),
    )


def _standings(schema: sa.MetaData) -> None:
    filtered = ("cohort", "year", "presence", "changed", "reasons")
    sa.Table(
        "standings",
        schema,
        _key("program", sa.String),
        _key("student_id", sa.String),
        *_filled(sa.String, "search", "cohort"),
        *_filled(sa.SmallInteger, "year", "presence"),
        *_filled(sa.Boolean, "changed"),
        *_filled(sa.Integer, "reasons"),
        *_filled(sa.Float, "rank"),
        sa.Column("outcome", sa.String),
        sa.Column("contacted_at", sa.DateTime, index=True),
        sa.Column("follow_up", sa.Date, index=True),
        *_filled(sa.LargeBinary, "standing"),
        _of_student(),
        sa.Index("ix_standings_list", "rank", "student_id", "program", *filtered, "search"),
        sa.Index("ix_standings_counts", "program", *filtered),
    )


def _contacts(schema: sa.MetaData) -> None:
    sa.Table(
        "contacts",
        schema,
        sa.Column("id", sa.Integer, primary_key=True),
        *_filled(sa.String, "program", "student_id"),
        sa.Column("made_at", sa.DateTime),
        *_filled(sa.String, "made_by", "outcome"),
        *_filled(sa.Text, "note"),
        sa.Column("follow_up", sa.Date),
        *_filled(sa.JSON, "evidence"),
        *_filled(sa.Boolean, "was_queued"),
        _of_student(),
        sa.Index("ix_contacts_student", "program", "student_id"),
        sqlite_autoincrement=True,
    )
