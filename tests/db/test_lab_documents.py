"""The documents beside this file were stored by release 0001, from simulated programs."""

import json
from pathlib import Path

import pytest

from app.services.lab import Adopted
from core.lab.predictors import scale_of
from core.lab.results import Run
from core.plain import from_json, to_json
from core.records.presets import PRESETS
from db.migrations.lab_documents import upgrade_adopted, upgrade_run

SCALES = {"letters": "4.0", "german": "german"}
FIRST_WARNING = {
    "letters": "Early warning: under B- in PHS212 Electricity and Magnetism in year 1",
    "german": "Early warning: worse than 2.0 in PHS212 Electricity and Magnetism in year 1",
}


def stored(name, kind):
    return (Path(__file__).parent / "lab_documents" / f"{name}-{kind}.json").read_bytes()


@pytest.mark.parametrize("name", SCALES)
def test_a_saved_run_keeps_its_results_and_its_tree_reads_as_it_was_printed(name):
    old = json.loads(stored(name, "run"))
    run = from_json(upgrade_run(stored(name, "run")), Run)
    new = json.loads(to_json(run))
    for field in old.keys() - {"scale", "trees", "indicators"}:
        assert new[field] == old[field]
    assert run.scale == scale_of(PRESETS[SCALES[name]])

    printed = {table.title: table.by_column() for table in run.tables}
    tree = run.trees["tree-gini"]
    leaves = tree.leaves[::-1]
    assert [tree.sentence(leaf) for leaf in leaves] == printed["The tree as rules"]["Rule"]
    assert [tree.nodes[leaf].students for leaf in leaves] == printed["The tree as rules"]["Students"]
    assert [rule.text for rule in run.indicators] == printed["Indicator marks"]["Mark"]


@pytest.mark.parametrize("name", SCALES)
def test_adopted_rules_and_the_published_tree_stay_in_force(name):
    run = from_json(upgrade_run(stored(name, "run")), Run)
    adopted = from_json(upgrade_adopted(stored(name, "adopted")), Adopted)
    assert adopted.scale == scale_of(PRESETS[SCALES[name]])
    assert adopted.rules == run.indicators
    assert adopted.rules[0].name == FIRST_WARNING[name]
    assert adopted.tree.tree == run.trees["tree-gini"]


def test_a_program_that_withdrew_everything_still_has_nothing_in_force():
    withdrawn = json.loads(stored("german", "adopted")) | {"rules": [], "tree": None}
    assert from_json(upgrade_adopted(to_json(withdrawn)), Adopted) == Adopted(scale_of(PRESETS["german"]))
