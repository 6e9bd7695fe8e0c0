"""Drawing a year-1 roadmap, beside dtreeviz drawing a tree of the same size from the same students."""

import logging
import shutil
import sys
from collections.abc import Iterator

from benchmarks.cohort import cohort
from benchmarks.measure import Options, Row, seconds
from core.records.ledger import Ledger
from core.roadmap.growing import regressor
from core.roadmap.model import Roadmap, roadmap_name, study_name
from core.roadmap.picture import picture
from core.roadmap.routes import advise
from core.roadmap.training import train_roadmaps
from core.trees import layout
from core.trees.drawing import draw_svg


def run(options: Options) -> Iterator[Row]:
    if not shutil.which("dot"):
        print("Drawing is left out: dtreeviz needs Graphviz's dot program on PATH.", file=sys.stderr)
        return
    import dtreeviz

    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    records = cohort(options, 1000)
    models = train_roadmaps(Ledger(records), {})
    roadmap = models.get(roadmap_name(1, "courses"))
    if not isinstance(roadmap, Roadmap):
        return
    sample = models[study_name(1, "courses")].sample
    tree = regressor(len(sample.columns), max_leaf_nodes=len(roadmap.leaves))
    tree.fit(sample.steps, sample.final_merit)

    def ours() -> str:
        # As for a tree that nobody has opened yet.
        layout._best.cache_clear()
        layout.title_lines.cache_clear()
        return draw_svg(picture(advise(roadmap, None, None), records.program).nodes)

    def peer() -> str:
        model = dtreeviz.model(
            tree, sample.steps, sample.final_merit, feature_names=list(sample.columns), target_name="GPA"
        )
        return model.view().svg()

    note = f"{len(ours().encode()) / 1000:.0f} kB against {len(peer().encode()) / 1000:.0f} kB"
    yield Row(
        f"Drawing a roadmap of {len(roadmap.leaves)} leaves",
        seconds(ours, 21),
        "dtreeviz",
        seconds(peer, 3),
        50,
        note,
    )
