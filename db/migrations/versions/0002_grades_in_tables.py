"""Courses, terms and attempts become tables, and all that is about a student gets a key to them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from db.migrations import format_0001, tables_0002

revision = "0002"
down_revision = "0001"

# Their rows are read, and written again in another shape. Children come before their parents.
_REWRITTEN = ("import_students", "import_programs", "students", "settings")


def upgrade() -> None:
    connection = op.get_bind()
    old = sa.MetaData()
    old.reflect(connection)
    rows = {name: connection.execute(sa.select(old.tables[name])).all() for name in (*_REWRITTEN, "programs")}

    # What a training writes is written again by the next one. Jobs hold results in the old shapes.
    for name in ("standings", *_REWRITTEN):
        op.drop_table(name)
    for name in ("models", "jobs"):
        op.execute(sa.delete(old.tables[name]))

    _number_programs([row.name for row in rows["programs"]])
    tables_0002.create(connection)
    format_0001.rewrite(connection, rows)
    _turn_marks_into_contacts(connection)
    op.add_column("notes", sa.Column("edited_at", sa.DateTime))
    _add_keys()
    _upgrade_accounts(connection)


def _number_programs(names: list[str]) -> None:
    op.add_column("programs", sa.Column("program_no", sa.Integer))
    op.add_column("programs", sa.Column("changed_by", sa.String))
    for number, name in enumerate(sorted(names), 1):
        numbering = sa.text("UPDATE programs SET program_no = :number WHERE name = :name")
        op.execute(numbering.bindparams(number=number, name=name))
    # The training that follows this migration is nobody's doing.
    op.execute("UPDATE programs SET changed_by = '(upgrade)'")
    with op.batch_alter_table("programs") as table:
        table.alter_column("program_no", nullable=False)
        table.alter_column("changed_by", nullable=False)
        table.create_unique_constraint("uq_programs_program_no", ["program_no"])
        table.create_unique_constraint("uq_programs_name_program_no", ["name", "program_no"])


def _upgrade_accounts(connection: sa.Connection) -> None:
    """Every account keeps what it sees. A subject loses the slash with which its issuer may have been typed."""
    op.add_column("accounts", sa.Column("linked", sa.Boolean))
    op.add_column("accounts", sa.Column("role_by_provider", sa.Boolean))
    op.execute("UPDATE accounts SET linked = TRUE, role_by_provider = (subject IS NOT NULL)")
    with op.batch_alter_table("accounts") as table:
        table.alter_column("linked", nullable=False)
        table.alter_column("role_by_provider", nullable=False)

    latest_first = (
        "SELECT subject FROM accounts WHERE subject IS NOT NULL ORDER BY signed_in_at DESC NULLS LAST"
    )
    subjects = list(connection.scalars(sa.text(latest_first)))
    rename = sa.text("UPDATE accounts SET subject = :new WHERE subject = :old")
    settled = set()
    for old in subjects:
        issuer, _, person = old.partition(" ")
        new = f"{issuer.rstrip('/')} {person}"
        # Someone with an account under each spelling goes on with the one that they used last.
        if new not in settled:
            settled.add(new)
            if new != old:
                connection.execute(rename, {"old": new, "new": f"(replaced) {new}"})
                connection.execute(rename, {"old": old, "new": new})


def _turn_marks_into_contacts(connection: sa.Connection) -> None:
    """One for each student whose flags were marked as handled. Nothing says when that was, or how it went."""
    # An undo removed students and left their marks behind.
    marks = sa.text(
        "SELECT program, student_id, handled_by, evidence FROM handled_flags "
        "WHERE (program, student_id) IN (SELECT program, id FROM students) ORDER BY 1, 2, 3, 4"
    )
    evidence: dict[tuple[str, str, str], list[str]] = {}
    for program, student_id, by, grades in connection.execute(marks).all():
        evidence.setdefault((program, student_id, by), []).append(grades)
    contacts = sa.Table("contacts", sa.MetaData(), autoload_with=connection)
    unknown = {"outcome": "marked handled", "note": "", "was_queued": False}
    for (program, student_id, by), own in evidence.items():
        known = {"program": program, "student_id": student_id, "made_by": by, "evidence": own}
        connection.execute(sa.insert(contacts).values(known | unknown))
    op.drop_table("handled_flags")


def _add_keys() -> None:
    follow: dict[str, Any] = {"ondelete": "CASCADE", "onupdate": "CASCADE"}
    for name, options in (("models", {}), ("lab_runs", {"sqlite_autoincrement": True})):
        with op.batch_alter_table(name, table_kwargs=options) as table:
            table.drop_constraint(f"fk_{name}_program", type_="foreignkey")
            table.create_foreign_key(f"fk_{name}_program", "programs", ["program"], ["name"], **follow)

    for name in ("notes", "plans"):
        with op.batch_alter_table(name) as table:
            key = f"fk_{name}_program_student_id"
            table.create_foreign_key(key, "students", ["program", "student_id"], ["program", "id"], **follow)

    op.add_column("audit", sa.Column("about_student", sa.Boolean))
    op.execute("UPDATE audit SET about_student = (student_id <> '')")
    with op.batch_alter_table("audit") as table:
        table.alter_column("about_student", nullable=False)
        table.alter_column("student_id", nullable=True)
    op.execute("UPDATE audit SET student_id = NULL WHERE student_id IN ('', '(erased)')")

    for name, ondelete in (("accounts", "CASCADE"), ("audit", "SET NULL")):
        op.execute(
            f"INSERT INTO people SELECT student_id FROM {name} WHERE student_id IS NOT NULL "
            "EXCEPT SELECT id FROM people"
        )
        with op.batch_alter_table(name) as table:
            table.create_foreign_key(
                f"fk_{name}_student_id", "people", ["student_id"], ["id"], ondelete=ondelete
            )
