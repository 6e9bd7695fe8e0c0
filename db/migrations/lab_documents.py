"""The lab's stored JSON, from format 0001 to 0002.

It works on plain JSON and imports nothing from `core`, whose classes will go on changing.
"""

import ast
import json
from typing import Any, TypeAlias

Document: TypeAlias = dict[str, Any]


def upgrade_run(body: bytes) -> bytes:
    """A saved run, from `lab_runs.body`."""
    run = json.loads(body)
    run["scale"] = _scale(run["scale"])
    run["trees"] = {model: _tree(tree) for model, tree in run["trees"].items()}
    run["indicators"] = [_rule(rule) for rule in run["indicators"]]
    return json.dumps(run).encode()


def upgrade_adopted(value: bytes) -> bytes:
    """A program's adopted rules and published tree, from the setting "lab"."""
    adopted = json.loads(value)
    adopted["scale"] = _scale(adopted["scale"])
    adopted["rules"] = [_rule(rule) for rule in adopted["rules"]]
    if published := adopted["tree"]:
        published["tree"] = _tree(published["tree"])
    return json.dumps(adopted).encode()


def _scale(name: str) -> str:
    """A scale was named by its direction and its ends in rising order, and now by its worst and best."""
    direction, lowest, highest, points = ast.literal_eval(name)
    if direction < 0:
        return repr((highest, lowest, points))
    return repr((lowest, highest, points))


def _predictors(old: Document) -> Document:
    return {"columns": old["columns"], "lower_is_better": old["sign"] < 0, "marks": old["marks"]}


def _rule(old: Document) -> Document:
    return old | {"predictors": _predictors(old["predictors"])}


def _tree(old: Document) -> Document:
    nodes = [_node(position, node) for position, node in enumerate(old["nodes"])]
    return old | {"nodes": nodes, "predictors": _predictors(old["predictors"])}


def _node(position: int, old: Document) -> Document:
    split = None
    if fork := old["fork"]:
        # Its value was a merit already.
        split = {"on": fork["column"], "merit": fork["value"], "below": old["below"], "meets": old["meets"]}
    return {"id": position, "students": sum(old["counts"]), "outcome": old["counts"], "split": split}
