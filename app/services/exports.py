"""Files that leave again: a program's records and policy, templates, and the rows that an import skipped."""

import re

import numpy as np

from app.services.access import ADMIN, Caller, log_access, open_program, service
from app.services.downloads import Download, csv_download, download, inert
from core.errors import GradepathError
from core.intake.plain_file import TEMPLATES, plain_columns
from core.records.policy_file import write_policy
from db import imports, students

_BATCH = 50_000
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


@download
@service(ADMIN)
def records(caller: Caller, program: str) -> Download:
    with caller.db.read() as connection:
        columns = plain_columns(
            students.load(connection, open_program(connection, caller.user, program).program)
        )
    log_access(caller, "exported records", program)
    # Each distinct text is made inert and quoted once, not once for every row that holds it.
    cells = [(np.array(list(map(_cell, texts)), dtype=object), codes) for texts, codes in columns.values()]
    parts = [",".join(map(_cell, columns)).encode("utf-8-sig")]
    for start in range(0, len(cells[0][1]), _BATCH):
        rows = zip(*(texts[codes[start : start + _BATCH]].tolist() for texts, codes in cells), strict=True)
        parts.append("\r\n".join(map(",".join, rows)).encode())
    return Download(f"{program}.csv", "text/csv; charset=utf-8", b"\r\n".join([*parts, b""]))


def _cell(text: str) -> str:
    text = str(inert(text))
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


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
