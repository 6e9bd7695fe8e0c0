"""Files that leave again: a program's records and policy, templates, and the rows that an import skipped."""

import re
from collections.abc import Iterator

import numpy as np

from app.services.access import ADMIN, Caller, log_access, open_program, service
from app.services.downloads import Download, csv_download, download
from core.errors import GradepathError
from core.intake.plain_file import TEMPLATES, Cells, plain_columns
from core.records.policy_file import write_policy
from db import imports, students

_BATCH_ROWS = 50_000  # So that millions of rows are never in memory as single cells all at once.


@download
@service(ADMIN)
def records(caller: Caller, program: str) -> Download:
    with caller.db.read() as connection:
        columns = plain_columns(
            students.load(connection, open_program(connection, caller.user, program).program)
        )
    log_access(caller, "exported records", program)
    return csv_download(f"{program}.csv", list(columns), _rows(list(columns.values())))


def _rows(columns: list[Cells]) -> Iterator[tuple[str, ...]]:
    texts = [np.array(column_texts, dtype=object) for column_texts, _ in columns]
    codes = [column_codes for _, column_codes in columns]
    for start in range(0, len(codes[0]), _BATCH_ROWS):
        batch = slice(start, start + _BATCH_ROWS)
        cells = [own_texts[own_codes[batch]] for own_texts, own_codes in zip(texts, codes, strict=True)]
        yield from zip(*cells, strict=True)


@download
@service(ADMIN)
def policy(caller: Caller, program: str) -> Download:
    with caller.db.read() as connection:
        text = write_policy(open_program(connection, caller.user, program).program.policy)
    return Download(f"{program} policy.toml", "application/toml", text.encode())


@download
@service(ADMIN)
def template(_caller: Caller, kind: str) -> Download:
    if kind not in TEMPLATES:
        raise GradepathError(f"The templates are: {', '.join(TEMPLATES)}.")
    header, *rows = (line.split(",") for line in TEMPLATES[kind].splitlines())
    return csv_download(f"gradepath-{kind}.csv", header, rows)


@download
@service(ADMIN)
def skipped_rows(caller: Caller, import_id: str) -> Download:
    with caller.db.read() as connection:
        skipped = imports.skipped(connection, int(import_id) if re.fullmatch("[0-9]{1,9}", import_id) else 0)
    return csv_download("skipped-rows.csv", ("row", "reason"), ((row.row, row.reason) for row in skipped))
