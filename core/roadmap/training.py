"""Every roadmap of a program, each with its study."""

from collections.abc import Iterator

import numpy as np

from core.errors import NotEnoughHistory
from core.progress import Progress, unreported
from core.records.graduates import Graduates, graduates
from core.records.ledger import Ledger
from core.records.timeline import rewind, study_years
from core.roadmap.growing import run_study
from core.roadmap.model import MOST_LEAVES, kinds_of, roadmap_name, roadmap_years, study_name
from core.roadmap.publishing import publish
from core.roadmap.sample import RoadmapSample, year_sample


def train_roadmaps(
    ledger: Ledger, splitting: dict[str, int], progress: Progress = unreported
) -> dict[str, object]:
    """By name: a Roadmap, a Study, or the NotEnoughHistory in its place. `splitting` is by roadmap name."""
    trained: dict[str, object] = {}
    years = len(roadmap_years(ledger.records.program))
    for year, sample in enumerate(samples(graduates(ledger)), 1):
        progress((year - 1) / years, f"Growing the roadmaps of year {year}")
        most_leaves = MOST_LEAVES
        for kind in reversed(kinds_of(year)):
            name = roadmap_name(year, kind)
            try:
                if isinstance(sample, NotEnoughHistory):
                    raise sample
                study = run_study(sample.of_kind(kind), most_leaves)
                trained[study_name(year, kind)] = study
                trained[name], _ = publish(study, splitting.get(name))
                if kind == "prior-gpa":
                    # The personal roadmap takes this one's place, and must be no harder to read.
                    most_leaves = len(publish(study)[0].leaves)
            except NotEnoughHistory as missing:
                trained.setdefault(name, missing)
                trained.setdefault(study_name(year, kind), missing)
    return trained


def samples(past: Graduates) -> Iterator[RoadmapSample | NotEnoughHistory]:
    """For each year that has roadmaps, from the records as they stood at its end."""
    taken_in = study_years(past.ledger)
    prior_merit = np.full(len(past), np.nan)
    for year in roadmap_years(past.ledger.records.program):
        then = rewind(past.ledger, taken_in <= year)
        try:
            yield year_sample(past, then, prior_merit, year)
        except NotEnoughHistory as missing:
            yield missing
        prior_merit = then.gpa_merits
