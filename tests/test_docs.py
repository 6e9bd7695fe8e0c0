"""The manual stays true: its commands run, its links lead somewhere, and it leaves no command or setting out."""

import re
import shlex
from pathlib import Path

from app.cli import COMMANDS
from app.services import exports
from app.services.access import Caller
from core.simulate import simulate
from db.database import Database
from tests.build import store

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())


def test_the_documented_session_runs(gradepath, admin, tmp_path, monkeypatch):
    source = Caller(Database(f"sqlite:///{tmp_path / 'source.db'}"), admin.user)
    store(source.db, simulate("Physics", 200))
    (tmp_path / "grades.csv").write_bytes(exports.records(source, "Physics").content)
    source.db.close()
    monkeypatch.chdir(tmp_path)
    [session] = re.findall(r"```console\n(.*?)```", PAGES[ROOT / "docs" / "commands.md"], re.S)
    for line in session.splitlines():
        result = gradepath(*shlex.split(line)[1:])
        assert result.exit_code == 0, (line, result.stderr)
    assert "GPA" in gradepath("transcript", "--student", "S0171").stdout
    assert gradepath("transcript", "--student", "S0170").exit_code == 1, (
        "a restore revives nobody who was erased"
    )


def test_every_option_that_the_manual_gives_a_command_exists(gradepath):
    helps = {command: gradepath(command, "--help").stdout for command in COMMANDS}
    for command, rest in re.findall(r"gradepath ([a-z]+)([^`\n|]*)", MANUAL):
        for option in re.findall(r"--[a-z-]+", rest):
            assert option in helps[command], (command, option)


def test_every_command_and_setting_is_documented():
    source = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("app/**/*.py"))
    names = {*re.findall(r"GRADEPATH_[A-Z_]+", source), *(f"`{command}`" for command in COMMANDS)}
    assert {name for name in names if name not in MANUAL} == set()


def test_every_link_leads_to_a_file():
    links = [
        (page, to)
        for page, text in PAGES.items()
        for to in re.findall(r"\]\((?!http|#)([^)#\s,]+)[)#]", text)
    ]
    assert [(page.name, to) for page, to in links if not (page.parent / to).exists()] == []
