"""Outcomes as one document to hand on."""

from dataclasses import replace
from pathlib import Path

from core.outcomes.findings import findings
from core.outcomes.summary import Outcomes
from core.outcomes.tables import HEADINGS, Table, tables
from core.report.pdf import typeset

MOST_ROWS = 90  # About two pages. The CSV has every row.
MOST_COURSES = 25
CHARTED = ("returned", "on_time", "extended")


def outcomes_pdf(outcomes: Outcomes, footer: str) -> bytes:
    lines = []
    for measure in CHARTED:
        shares = [row.rates[measure].share if measure in row.rates else None for row in outcomes.cohorts]
        if sum(share is not None for share in shares) > 1:
            lines.append({"name": HEADINGS[measure], "shares": shares})
    document = {
        "name": outcomes.name,
        "about": f"Outcomes up to {outcomes.latest_term}" if outcomes.latest_term else "Outcomes",
        "findings": findings(outcomes),
        "cohorts": [cohort.name for cohort in outcomes.cohorts],
        "lines": lines,
        "tables": [_shortened(table) for table in tables(outcomes)],
        "footer": footer,
    }
    return typeset(Path(__file__).with_name("outcomes.typ"), document)


def _shortened(table: Table) -> Table:
    most = MOST_COURSES if table.header[0] == "Course" else MOST_ROWS
    if len(table.rows) <= most:
        return table
    note = f"These are the first {most} of {len(table.rows):,}. The CSV has them all."
    return replace(table, rows=table.rows[:most], notes=[*table.notes, note])
