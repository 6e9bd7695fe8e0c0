"""Every roadmap of a program, each with its study."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from core.arrays import Bools
from core.errors import NotEnoughHistory
from core.progress import Progress, unreported
from core.records.graduates import Graduates, graduates
from core.records.ledger import Ledger
from core.records.timeline import rewind, study_years
from core.roadmap.candidates import still_given
from core.roadmap.growing import run_study
from core.roadmap.line import year_results
from core.roadmap.model import MOST_LEAVES, Roadmap, kinds_of, roadmap_name, roadmap_years, study_name
from core.roadmap.publishing import publish
from core.roadmap.sample import FEWEST_STUDENTS, PastYear, RoadmapSample
from core.roadmap.study import Study


def train_roadmaps(
    ledger: Ledger, splitting: dict[str, int], progress: Progress = unreported
) -> dict[str, object]:
    """By name: a Roadmap, a Study, or the NotEnoughHistory in its place. `splitting` is by roadmap name."""
    trained: dict[str, object] = {}
    past = graduates(ledger, enough=FEWEST_STUDENTS)
    tracks = set(ledger.records.students.track.tolist())
    years = len(roadmap_years(ledger.records.program))
    for past_year, sample in samples(ledger, past):
        year = past_year.year
        progress((year - 1) / years, f"Growing the roadmaps of year {year}")
        other_tracks = None
        if isinstance(sample, RoadmapSample) and sample.tracks is not None and tracks - sample.tracks:
            other_tracks = _for_other_tracks(past_year)
        most_leaves = MOST_LEAVES
        for kind in reversed(kinds_of(year)):
            name = roadmap_name(year, kind)
            try:
                if isinstance(sample, NotEnoughHistory):
                    raise sample
                study = _study(past_year, sample.of_kind(kind), most_leaves)
                if not study.sample.by_terms:
                    study = replace(study, other_tracks=other_tracks)
                trained[study_name(year, kind)] = study
                trained[name], _ = publish(study, splitting.get(name))
                if kind == "prior-gpa":
                    # The personal roadmap takes this one's place, and must be no harder to read.
                    most_leaves = len(publish(study)[0].leaves)
            except NotEnoughHistory as missing:
                trained.setdefault(name, missing)
                trained.setdefault(study_name(year, kind), missing)
    return trained


def samples(everyone: Ledger, past: Graduates) -> Iterator[tuple[PastYear, RoadmapSample | NotEnoughHistory]]:
    """For each year that has roadmaps, from the past students' records as they stood at its end."""
    taken_in = study_years(everyone)
    past_taken_in = study_years(past.ledger)
    for year in roadmap_years(everyone.records.program):
        then = rewind(past.ledger, past_taken_in <= year)
        past_year = PastYear(year=year, past=past, then=then, results=year_results(past, year))
        try:
            _check_outcome_is_later(past, year)
            yield past_year, _best_sample(past_year, still_given(everyone, taken_in, year))
        except NotEnoughHistory as missing:
            yield past_year, missing


def _check_outcome_is_later(past: Graduates, year: int) -> None:
    if past.outcome.year is not None and past.outcome.year <= year:
        raise NotEnoughHistory(
            f"A roadmap for year {year} needs students who have gone beyond it, and too few have yet."
        )


def _best_sample(past_year: PastYear, given: Bools) -> RoadmapSample:
    """By courses, or else by term GPAs where term results or tracks are why the courses fall short."""
    records = past_year.then.records
    try:
        return past_year.by_courses(given)
    except NotEnoughHistory:
        has_results = records.program.term_result_course >= 0
        has_tracks = len(set(records.students.track.tolist())) > 1
        if records.program.terms and (has_results or has_tracks):
            return past_year.by_terms()
        raise


def _study(past_year: PastYear, sample: RoadmapSample, most_leaves: int) -> Study:
    """Among few students no single course may stand out from chance, where a whole term's GPA still does."""
    study = run_study(sample, most_leaves)
    if study.has_forks or sample.by_terms or not past_year.then.records.program.terms:
        return study
    with suppress(NotEnoughHistory):
        by_terms = run_study(past_year.by_terms().of_kind(sample.kind), most_leaves)
        if by_terms.has_forks:
            return by_terms
    return study


def _for_other_tracks(past_year: PastYear) -> Roadmap | None:
    """Term GPAs mean the same on every track, so this one learns from all of them."""
    for kind in kinds_of(past_year.year):
        with suppress(NotEnoughHistory):
            return publish(run_study(past_year.by_terms().of_kind(kind)))[0]
    return None
