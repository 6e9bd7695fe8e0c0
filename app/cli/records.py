"""`import`, `export` and `undo`."""

from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from app.cli.common import admin, json_option, print_json, program_option, write_file
from core.errors import GradepathError
from core.intake import limits
from core.intake.choices import (
    CALENDAR_ANSWERS,
    CODE_PAGES,
    WITHOUT_IDS,
    ImportChoices,
    Mapping,
    Question,
    Use,
)
from core.records.policy import REPEAT_RULES
from core.records.presets import PRESETS
from core.words import count, listed

if TYPE_CHECKING:
    from core.intake.summary import Summary

F = TypeVar("F", bound=Callable[..., Any])

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)
_SHOWN_ROWS = 10
_HOW_TO_ANSWER = {
    "code-page": "Use --code-page NAME, or save it as UTF-8.",
    "sheet": "Use --sheet NAME.",
    "columns": "Use --map FIELD=COLUMN, or for one column --course, --score or --ignore COLUMN.",
    "scale": f"Use --scale NAME ({', '.join(PRESETS)}) or --policy FILE.",
    "marks": "Use --mark X=ignored, X=credit, X=in-progress or X=POINTS for each mark, or --scale or --policy.",
    "status": "Use --word X=enrolled, X=graduated or X=left for each, or --map status= to leave the column out.",
    "counted": "Use --word X=included, X=excluded or X=none for each, or --map counted= to leave the column out.",
    "terms": "Use --term-order “FIRST,SECOND,...”.",
    "same-term": "Use --same-term correction or --same-term resit.",
    "program": "Use --program NAME.",
    "far-terms": "If it is right, add --far-term TERM.",
    "level": "Use --level graduate, or --level undergraduate for one record, or give the file a level column.",
    "dates": "Use --dates day-first or --dates month-first.",
    "term-dates": "Use --term-dates start or --term-dates end.",
    "academic-year": "Use --academic-year starts, --academic-year ends or --academic-year calendar.",
    "course-status": "Use --word X=taken, X=dropped, X=passed or X=failed for each.",
    "without-ids": "Use --without-ids add or --without-ids same.",
    "repeatable": "Use --repeatable COURSE if each time counts, or --retaken COURSE. The answer is remembered.",
    "credits": "Use --credits COURSE=NUMBER for each, or --catalogue FILE.",
    "weights": "Use --policy FILE, --catalogue FILE, or --map year= to leave the column out.",
    "removal": "If it is, add --remove-many.",
}


def _pairs(_context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in given if "=" not in pair]:
        raise click.BadParameter(f"“{wrong[0]}” is not of the form {option.metavar}.")
    split = str.partition if option.name == "fields" else str.rpartition
    return {left.strip(): right.strip() for left, _, right in (split(pair, "=") for pair in given)}


def _pair_option(flag: str, name: str, metavar: str, text: str) -> Callable[[F], F]:
    return click.option(flag, name, multiple=True, callback=_pairs, metavar=metavar, help=text)


def _read(path: Path) -> bytes:
    limits.within(path.stat().st_size, limits.MOST_BYTES, "bytes")
    with path.open("rb") as file:
        data = file.read(limits.MOST_BYTES + 1)  # A pipe has no size to go by.
    limits.within(len(data), limits.MOST_BYTES, "bytes")
    return data


@click.command()
@click.argument("file", type=_FILE, required=False)
@click.option("--from", "address", metavar="URL", help="Read from this database, in place of a file.")
@click.option("--query", metavar="SQL", help="The SELECT to run there.")
@click.option(
    "--program",
    default="",
    metavar="NAME",
    help="The program, for rows that name none. Default: each student's own.",
)
@click.option("--level", default="", metavar="NAME", help="The program's level, such as graduate.")
@click.option(
    "--scale", type=click.Choice(list(PRESETS), case_sensitive=False), help="A preset grading policy."
)
@click.option("--policy", type=_FILE, help="A whole grading policy, as a TOML file.")
@click.option("--catalogue", type=_FILE, help="The courses' titles, years, credits and requirements.")
@_pair_option("--map", "fields", "FIELD=COLUMN", "Which column holds a field. FIELD= leaves the field out.")
@_pair_option(
    "--mark",
    "marks",
    "X=MEANING",
    "What a mark means: ignored, credit, transfer, in-progress, points or a grade.",
)
@click.option("--repeats", type=click.Choice(REPEAT_RULES), help="Which attempts at a course count.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several.")
@click.option(
    "--code-page",
    type=click.Choice(list(CODE_PAGES)),
    default="cp1252",
    metavar="NAME",
    help="For text that is not Unicode. Default: cp1252, Western.",
)
@click.option(
    "--score", multiple=True, metavar="COLUMN", help="Keep a column of numbers, such as a test score."
)
@click.option("--course", multiple=True, metavar="COLUMN", help="In a wide file, read a column as a course.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Do not read a column.")
@_pair_option("--word", "words", "X=MEANING", "What a status or a repeat flag of the file means.")
@click.option(
    "--term-order", default="", metavar="A,B,...", help="Terms, earliest first, where names do not tell."
)
@click.option(
    "--same-term", type=click.Choice(["correction", "resit"]), help="What a second grade in one term is."
)
@click.option(
    "--dates",
    type=click.Choice(list(CALENDAR_ANSWERS["dates"])),
    help="How to read a date such as 01/02/2024.",
)
@click.option(
    "--term-dates",
    type=click.Choice(list(CALENDAR_ANSWERS["term-dates"])),
    help="Whether a date in place of a term is its first day, or an exam or its last.",
)
@click.option(
    "--academic-year",
    type=click.Choice(list(CALENDAR_ANSWERS["academic-year"])),
    help="Whether academic year 2023 starts in 2023, ends in it, or is that calendar year.",
)
@click.option(
    "--without-ids",
    type=click.Choice(list(WITHOUT_IDS)),
    help="Whether a second file with no IDs adds students, or is about the same ones.",
)
@click.option(
    "--repeatable", multiple=True, metavar="COURSE", help="A course that counts each time it is taken."
)
@click.option("--retaken", multiple=True, metavar="COURSE", help="A course in which a later try is a retake.")
@_pair_option(
    "--credits", "credits", "COURSE=NUMBER", "A course's credits, where its fails are printed with 0."
)
@click.option("--forget", is_flag=True, help="Drop the answers that are remembered for these headers.")
@click.option("--open-term", multiple=True, metavar="TERM", help="A term whose grades are not all in yet.")
@click.option(
    "--far-term", multiple=True, metavar="TERM", help="A term that is rightly years from all others."
)
@click.option("--snapshot", is_flag=True, help="Remove the stored grades of its terms that the file lacks.")
@click.option("--remove-many", is_flag=True, help="Go on with a snapshot that removes many grades.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and store nothing.")
@json_option
def import_command(file: Path | None, dry_run: bool, as_json: bool, **options: Any) -> None:
    """Store a file of grades or term results, a roster, degrees, scores or a catalogue.

    FILE is CSV, TSV, XLSX, XLS or ODS, with one row per grade or one per student. All of it is stored, or none.
    """
    from app.services import imports
    from core.intake.reading import read_table

    from_database = options["address"] is not None
    if from_database == (file is not None) or from_database != (options["query"] is not None):
        raise click.UsageError("Give a FILE, or else both --from and --query.")
    try:
        choices = _choices(options)
        catalogue = (
            read_table(_read(options["catalogue"]), None, options["code_page"])
            if options["catalogue"]
            else None
        )
        if file is None:
            name, table = imports.queried(options["address"], options["query"])
        else:
            name, table = file.name, read_table(_read(file), options["sheet"], options["code_page"])
        upload = imports.Upload(name, table, choices, catalogue)
        summary = imports.preview(admin(), upload) if dry_run else imports.import_file(admin(), upload)[1]
    except Question as question:
        raise GradepathError(f"{question} {_HOW_TO_ANSWER[question.topic]}") from None
    if as_json:
        print_json(_as_json(summary) | {"dry_run": dry_run})
    else:
        _print_summary(summary, dry_run)


def _choices(options: dict[str, Any]) -> ImportChoices:
    policy = PRESETS.get(options["scale"])
    if options["policy"]:
        from core.records.policy_file import read_policy

        if policy:
            raise click.UsageError("Give --scale or --policy, not both.")
        policy = read_policy(_read(options["policy"]))
    kinds: tuple[Use, ...] = ("score", "course", "ignore")
    uses = {column: use for use in kinds for column in options[use]}
    order = options["term_order"].split(";" if ";" in options["term_order"] else ",")
    answers = {
        "dates": options["dates"],
        "term-dates": options["term_dates"],
        "academic-year": options["academic_year"],
    }
    calendar = {topic: answer for topic, answer in answers.items() if answer}
    return ImportChoices(
        program=options["program"],
        mapping=Mapping(options["fields"], uses, options["words"], calendar=calendar),
        policy=policy,
        marks=options["marks"],
        repeats=options["repeats"],
        term_order=tuple(filter(None, map(str.strip, order))),
        same_term=options["same_term"],
        repeatable=dict.fromkeys(options["retaken"], False) | dict.fromkeys(options["repeatable"], True),
        credits=options["credits"],
        forget=options["forget"],
        level=options["level"],
        open_terms=options["open_term"],
        far_terms=options["far_term"],
        without_ids=options["without_ids"],
        snapshot=options["snapshot"],
        remove_many=options["remove_many"],
    )


def _as_json(summary: "Summary") -> dict[str, object]:
    counts = [vars(program.counts) for program in summary.programs]
    return {name: sum(own[name] for own in counts) for name in counts[0] if name != "term_results"} | {
        "lacking": [row for program in summary.programs for row in program.lacking],
        "corrections": [row for program in summary.programs for row in program.corrections],
        "alterations": [row for program in summary.programs for row in program.alterations],
        "terms": summary.terms[::-1],
        "skipped": summary.skipped,
        "gpa_differences": [row for program in summary.programs for row in program.differences],
        "notes": summary.notes + [note for program in summary.programs for note in program.notes],
        "programs": [
            {
                "program": p.program,
                "new_program": p.is_new,
                **vars(p.counts),
                "scale": p.scale,
                "repeats": p.repeats,
                "statuses": p.statuses,
            }
            for p in summary.programs
        ],
    }


def _print_summary(summary: "Summary", dry_run: bool) -> None:
    from core.intake.summary import PROGRAMS_IN_FULL

    in_full = len(summary.programs) <= PROGRAMS_IN_FULL
    shared = [] if in_full else summary.shared_notes
    if not in_full:
        click.echo(f"{summary.headline}. --json has each one's details.")
    for note in shared:
        click.echo(f"  In each: {note}")
    for program in summary.programs:
        new = " A new program." if program.is_new and not in_full else ""
        click.echo(f"{program.headline}.{new}")
        for note in program.notes if in_full else program.news:
            if note not in shared:
                click.echo(f"  {note}")
        for grade in program.corrections[:_SHOWN_ROWS] if in_full else []:
            click.echo(f"    {grade.student} {grade.course} {grade.term}: was {grade.was}; now {grade.now}")
        for one in program.alterations[:_SHOWN_ROWS] if in_full else []:
            click.echo(f"    {one.of}, {one.what}: was {one.was or 'blank'}; now {one.now or 'blank'}")
        for lacking in program.lacking[:_SHOWN_ROWS]:
            click.echo(f"    Not in the file: {' '.join(filter(None, astuple(lacking)))}")
    for note in summary.notes:
        click.echo(note)
    if summary.layout.unused and summary.layout.kind == "roster":
        click.echo("To keep a column of numbers, such as a test score, add --score COLUMN.")
    if summary.skipped:
        more = "; --json lists all" if len(summary.skipped) > _SHOWN_ROWS else ""
        click.echo(f"Skipped {count(len(summary.skipped), 'row')}{more}:")
        for row in summary.skipped[:_SHOWN_ROWS]:
            click.echo(f"  Row {row.row}: {row.reason}")
    if dry_run:
        click.echo("Dry run: nothing was stored.")
    else:
        click.echo("Stored." if summary.changes_anything else "Nothing changed.")


@click.command()
@program_option
@click.option("--out", type=_NEW_FILE, metavar="FILE.csv", help="Where to write. Default: standard output.")
@click.option(
    "--policy", type=_NEW_FILE, metavar="FILE.toml", help="Also write the grading policy, for --policy."
)
def export_command(program: str, out: Path | None, policy: Path | None) -> None:
    """Write a program's records in the plain format, which `import` reads back to the same state."""
    from app.services import exports

    caller = admin()
    content = exports.records(caller, program).content
    if policy:
        write_file(policy, exports.policy(caller, program).content)
    if out:
        write_file(out, content)
    else:
        click.echo(content.removeprefix("\ufeff".encode()), nl=False)


@click.command()
@click.option("--program", metavar="NAME", help="Undo the latest import that changed this program.")
def undo_command(program: str | None) -> None:
    """Undo the latest import. Edits, notes and plans made since are kept."""
    from app.services import history

    undone = history.undo(admin(), program=program)
    click.echo(f"Undid the import into {listed(undone.programs)} of {undone.entry.at:%d %b %Y, %H:%M} UTC.")
