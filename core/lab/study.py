"""One run of the lab, from records to results."""

import warnings
from collections.abc import Iterator

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from core.errors import NotEnoughHistory
from core.lab import comparison, details, patterns, statistics
from core.lab.forest import FORESTS
from core.lab.indicators import find_indicators, indicator_table
from core.lab.models import leaf_size
from core.lab.predictors import scale_of
from core.lab.results import SECTIONS, ClassTree, ResultTable, Run
from core.lab.rules import cover
from core.lab.sample import LabSample, draw_sample
from core.lab.setup import BASELINE, LABELS, MODELS, Setup
from core.lab.splits import Partition, choose_validation
from core.lab.trees import TREES
from core.lab.validation import tuned, validate
from core.progress import Progress, part_of, unreported
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger

# How a run's progress is shared out.
VALIDATING = 0.8
LOOKING_INSIDE = 0.18


def run_study(ledger: Ledger, setup: Setup, progress: Progress = unreported) -> Run:
    # One thread keeps sums in one order, so a run repeats exactly, and leaves the other cores to the pages.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # The network is stopped early on purpose.
        return _run(ledger, setup, progress)


def _run(ledger: Ledger, setup: Setup, progress: Progress) -> Run:
    progress(0, "Choosing the students")
    sample, notes = draw_sample(ledger, setup)
    validation = choose_validation(sample, setup)
    splits = validation.splits
    names = [name for name in MODELS if name in setup.models]
    if min(sum(len(split.test) for split in splits), len(splits[0].train)) < SMALLEST_GROUP:
        raise NotEnoughHistory(
            f"That split leaves under {SMALLEST_GROUP} students on one side. Choose k-fold."
        )
    # The forecast takes whole transcripts, so it has neither classes to balance nor columns to select.
    treatable = [name for name in names if name != "forecast"]
    treatments = list(dict.fromkeys(setup.treatments)) if treatable else []
    step = VALIDATING / (1 + len(treatments))

    trial = validate(sample, splits, [*names, BASELINE], setup, progress=part_of(progress, 0, step))
    unfit = [
        f"{LABELS[name]} was left out, as a training part is too small. {why}"
        for name, why in trial.unfit.items()
    ]
    if len(trial.tested) == 1:
        raise NotEnoughHistory(unfit[0])
    models = comparison.ranked(trial.tested)
    p_values = comparison.p_values(models)
    tables = [*comparison.overview(models, sample, splits), *comparison.differences(models, p_values, sample)]
    treated = {}
    for place, treatment in enumerate(treatments, 1):
        within = part_of(progress, place * step, (place + 1) * step)
        treated[treatment] = validate(sample, splits, treatable, setup, treatment=treatment, progress=within)
    if treated:
        tables += comparison.before_and_after(models, treated, sample, len(splits))

    full = sample.filled_from(sample)
    trees = {
        name: TREES[name](full, leaf_size(full, tuned(name, full, setup))) for name in models if name in TREES
    }
    share = LOOKING_INSIDE / len(models)
    for place, (name, model) in enumerate(models.items()):
        start = VALIDATING + place * share
        within = part_of(progress, start, start + share)
        tables.append(details.confusion_table(name, model.test, sample.classes))
        tables += _inside(name, sample, trees, validation.halves, setup, within)

    progress(VALIDATING + LOOKING_INSIDE, "Indicators and statistics")
    indicators = find_indicators(sample, validation.halves, setup.outcome)
    tables += [indicator_table(indicators, validation.halves), *patterns.progressions(sample, setup.seed)]
    tables += [*patterns.core_correlations(sample), *statistics.group_tables(sample)]
    tables.append(statistics.correlation_table(sample, setup.outcome))
    return Run(
        setup=setup,
        scale=scale_of(ledger.policy),
        year=setup.year if any(predictor.year for predictor in sample.predictors.columns) else 0,
        headline=comparison.headline(models, p_values),
        notes=(validation.words, *notes, *unfit),
        validation=validation.kind,
        students=len(sample),
        tested=models[BASELINE].test.students,
        baseline=models[BASELINE].test.accuracy,
        scores=tuple(
            comparison.score(name, model.test) for name, model in models.items() if name != BASELINE
        ),
        tables=tuple(sorted((t for t in tables if t.rows), key=lambda table: SECTIONS.index(table.section))),
        trees=trees,
        indicators=indicators,
    )


def _inside(
    name: str,
    sample: LabSample,
    trees: dict[str, ClassTree],
    halves: Partition,
    setup: Setup,
    progress: Progress,
) -> Iterator[ResultTable]:
    if name in TREES:
        yield from details.tree_tables(name, trees[name])
    elif name in FORESTS:
        yield from details.forest_tables(name, sample.filled_from(sample), setup, progress)
    elif name == "boosting":
        yield from details.boosting_tables(sample, halves, setup)
    elif name == "rules":
        full = sample.filled_from(sample)
        yield details.rules_table(cover(full, leaf_size(full, tuned(name, full, setup))), full)
