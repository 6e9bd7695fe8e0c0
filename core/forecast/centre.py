"""The middle of a forecast: going on as so far, corrected by what graduates in the same position did."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from core.arrays import Floats, Ints
from core.forecast.ridge import fit_ridge
from core.forecast.situations import STAGES, Situations

# The candidates: penalties on the averages, and on single courses. The greatest leaves those out.
PENALTIES = tuple(product((0.3, 3.0, 30.0), (10.0, 30.0, 100.0, 300.0, 1e9)))
MOST_WAVES = 128
WAVE_PENALTIES = (1.0, 3.0, 10.0, 1e9)
FREQUENCY = 0.5  # Per standard deviation of a grade.


@dataclass(frozen=True)
class Centre:
    """A line at each stage and, early on when most is open, a curve: a Gaussian kernel, as random waves."""

    lines: Floats  # Stages by predictors.
    frequencies: Floats  # Inputs by waves.
    amplitudes: Floats

    def at(self, now: Situations) -> Floats:
        """Not yet held between the worst and the best that is possible."""
        correction = (now.predictors @ self.lines.T * now.stage_weights).sum(axis=1)
        early = _earliness(now)
        rows = np.flatnonzero(early)
        correction[rows] += early[rows] * (_waves(now, rows, self.frequencies) @ self.amplitudes)
        return _corrected(now, correction)


def reach(now: Situations) -> Floats:
    """How far a correction moves the final GPA. Never zero, as recorded GPAs differ a little from ours."""
    return now.left + 0.1


def _corrected(now: Situations, correction: Floats) -> Floats:
    return now.carried + reach(now) * correction


def _earliness(now: Situations) -> Floats:
    return np.interp(now.done, [0.35, 0.5], [1, 0])


def _waves(now: Situations, rows: Ints, frequencies: Floats) -> Floats:
    courses, level = now.courses[rows], now.level[rows, None]
    angles = np.hstack([now.scores[rows], courses + level * (courses != 0)]) @ frequencies
    return np.hstack([np.cos(angles), np.sin(angles)]) / math.sqrt(frequencies.shape[1])


def fit_centre(past: Situations, student: Ints, final: Floats) -> tuple[Centre, Floats]:
    """The model, and its forecast for each snapshot when fitted without that student."""
    wanted = (final - past.carried) / reach(past)
    lines, held_out = _fit_lines(past, student, wanted)
    inputs = past.scores.shape[1] + past.courses.shape[1]
    waves = min(MOST_WAVES, int(student.max()) // 2 + 1)
    frequencies = np.random.default_rng(0).normal(0, FREQUENCY, (inputs, waves))
    early = _earliness(past)
    rows = np.flatnonzero(early)
    amplitudes, curve = fit_ridge(
        _waves(past, rows, frequencies),
        (wanted - held_out)[rows],
        student[rows],
        early[rows],
        np.outer(WAVE_PENALTIES, np.ones(2 * waves)),
    )
    held_out[rows] += early[rows] * curve
    return Centre(lines, frequencies, amplitudes), _corrected(past, held_out)


def _fit_lines(past: Situations, student: Ints, wanted: Floats) -> tuple[Floats, Floats]:
    scores, summaries, courses = (block.shape[1] for block in (past.scores, past.summary, past.courses))
    sizes = (scores, 2, summaries - 2, courses)  # The constant and the level are nearly free.
    penalties = np.array([np.repeat((3 * broad, 0.1, broad, single), sizes) for broad, single in PENALTIES])
    lines, held_out = np.zeros((len(STAGES), sum(sizes))), np.zeros(len(past))
    fitted = np.flatnonzero(past.stage_weights.any(axis=0))
    for stage in fitted:
        rows = np.flatnonzero(past.stage_weights[:, stage])
        x, near = past.predictors[rows], past.stage_weights[rows, stage]
        used = x.any(axis=0)
        lines[stage, used], guesses = fit_ridge(
            x[:, used], wanted[rows], student[rows], near, penalties[:, used]
        )
        held_out[rows] += near * guesses
    return lines[fitted[np.abs(STAGES[:, None] - STAGES[fitted]).argmin(axis=1)]], held_out
