"""`gradepath train` does only what is due, and gives the same models side by side as one at a time."""

import pytest

from app.cli.train import PROGRAMS_PER_PROCESS
from app.services.roadmaps import get_roadmap
from core.plain import to_json
from core.simulate import simulate
from tests.build import store


def trained(result):
    return [line for line in result.stdout.splitlines() if line.startswith("Trained")]


def test_only_programs_that_changed_are_trained_unless_all_are_asked_for(db, gradepath):
    store(db, simulate("A", 300, prefix="A"))
    store(db, simulate("B", 20, prefix="B"))
    assert trained(gradepath("train")) == ["Trained A.", "Trained B."]
    assert gradepath("train").stdout == "Everything is up to date.\n"

    store(db, simulate("B", 25, prefix="B"))
    assert gradepath("train", "--program", "A").stdout == "A is up to date.\n"
    assert trained(gradepath("train")) == ["Trained B."]
    assert trained(gradepath("train", "--program", "A", "--again")) == ["Trained A."]
    assert gradepath("train", "--program", "C").exit_code == 1
    # The small program borrows its forecast, and so has to follow the large one.
    store(db, simulate("A", 305, prefix="A"))
    assert trained(gradepath("train")) == ["Trained A.", "Trained B."]


@pytest.mark.both_engines
def test_programs_trained_side_by_side_get_the_same_models(admin, gradepath):
    names = [f"P{number}" for number in range(2 * PROGRAMS_PER_PROCESS)]
    for number, name in enumerate(names):
        store(admin.db, simulate(name, 100 if number == 0 else 8, seed=number, prefix=f"{name}-"))
    assert trained(gradepath("train")) == [f"Trained {name}." for name in names]
    assert gradepath("train").stdout == "Everything is up to date.\n"

    _, side_by_side = get_roadmap(admin, "P0", 1)
    gradepath("train", "--program", "P0", "--again")
    _, alone = get_roadmap(admin, "P0", 1)
    assert to_json(alone) == to_json(side_by_side)
