"""The middle of a forecast: going on as so far, corrected by what graduates in the same position did."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from core.arrays import Floats, Ints
from core.forecast.ridge import fit_ridge
from core.forecast.situations import STAGES, Situations
from core.forecast.snapshots import Snapshots

# The candidates: penalties on the averages, and on single courses. The greatest leaves those out.
PENALTIES = tuple(product((0.3, 3.0, 30.0), (10.0, 30.0, 100.0, 300.0, 1e9)))
MOST_WAVES, DIRECTIONS = 256, 128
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
    angles = angles.astype(np.float32)  # Its sines are many times faster, and exact enough.
    waves: Floats = np.hstack([np.cos(angles), np.sin(angles)]) / np.sqrt(frequencies.shape[1])
    return waves


def fit_centre(examples: Snapshots, final: Floats) -> tuple[Centre, Floats]:
    """The model, and its forecast for each snapshot when fitted without that student."""
    past = examples.situations
    wanted = (final - past.carried) / reach(past)
    lines, by_lines = _fit_lines(examples, wanted)
    frequencies, amplitudes, by_curve = _fit_curve(examples, wanted - by_lines)
    return Centre(lines, frequencies, amplitudes), _corrected(past, by_lines + by_curve)


def _fit_curve(examples: Snapshots, wanted: Floats) -> tuple[Floats, Floats, Floats]:
    past, held_out = examples.situations, np.zeros(len(wanted))
    early = _earliness(past)
    rows = np.flatnonzero(early)
    student, weight = examples.student[rows], (early * examples.weight)[rows]
    shape = past.scores.shape[1] + past.courses.shape[1], min(MOST_WAVES, int(student.max()) + 1)
    frequencies = np.random.default_rng(0).normal(0, FREQUENCY, shape)
    waves = _waves(past, rows, frequencies)
    # The penalty flattens all but the main directions anyway, and fewer columns cross-validate far faster.
    main = np.linalg.eigh(waves.T @ waves)[1][:, -DIRECTIONS:]
    penalties = np.outer(WAVE_PENALTIES, np.ones(main.shape[1]))
    amplitudes, curve = fit_ridge(waves @ main, wanted[rows], student, weight, penalties)
    held_out[rows] = early[rows] * curve
    return frequencies, main @ amplitudes, held_out


def _fit_lines(examples: Snapshots, wanted: Floats) -> tuple[Floats, Floats]:
    past = examples.situations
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
            x[:, used], wanted[rows], examples.student[rows], near * examples.weight[rows], penalties[:, used]
        )
        held_out[rows] += near * guesses
    return lines[fitted[np.abs(STAGES[:, None] - STAGES[fitted]).argmin(axis=1)]], held_out
