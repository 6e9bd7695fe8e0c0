from app.services import lab
from core.lab.setup import Setup

SETUP = Setup(1, "high-low", models=("tree-gini",), folds=2)


def run_id(world):
    return (lab.saved_runs(world.admin, world.program) or [lab.compare(world.admin, world.program, SETUP)])[
        0
    ].id


CALLS = {
    "lab.compare": ("admin", lambda caller, world: lab.compare(caller, world.program, SETUP)),
    "lab.score_names": ("admin", lambda caller, world: lab.score_names(caller, world.program)),
    "lab.saved_runs": ("admin", lambda caller, world: lab.saved_runs(caller, world.program)),
    "lab.get_run": ("admin", lambda caller, world: lab.get_run(caller, world.program, run_id(world))),
    "lab.delete_run": ("admin", lambda caller, world: lab.delete_run(caller, world.program, run_id(world))),
    "lab.run_csv": ("admin", lambda caller, world: lab.run_csv(caller, world.program, str(run_id(world)))),
    "lab.run_report": (
        "admin",
        lambda caller, world: lab.run_report(caller, world.program, str(run_id(world))),
    ),
    "lab.adopted": ("admin advisor", lambda caller, world: lab.adopted(caller, world.program)),
    "lab.adopt_rule": (
        "admin",
        lambda caller, world: lab.adopt_rule(caller, world.program, run_id(world), 0),
    ),
    "lab.drop_rule": ("admin", lambda caller, world: lab.drop_rule(caller, world.program, "")),
    "lab.publish_tree": (
        "admin",
        lambda caller, world: lab.publish_tree(caller, world.program, run_id(world), "tree-gini"),
    ),
    "lab.withdraw_tree": ("admin", lambda caller, world: lab.withdraw_tree(caller, world.program)),
}
