"""How well a chord would lie under each stretch of the tune."""

from typing import NamedTuple

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.chroma import time_in_frames
from tuneit.analysis.roles import FILL, MELODY
from tuneit.music.arrays import Chroma, Floats, Mask
from tuneit.music.chords import CHORD_TONES, CLASHES, Chord
from tuneit.music.grid import Grid

# What a note counts for, by where it sounds. The weakest are mostly passing notes.
STRONG_BEAT, WEAK_BEAT, OFF_BEAT, COUNTER_LINE = 1.5, 0.6, 0.25, 0.4
# What each pitch class costs over each chord: a clash, a rub a semitone under a chord tone, or a tension.
MISFIT = np.select([CHORD_TONES, CLASHES, np.roll(CHORD_TONES, -1, axis=1)], [0, 1, 0.5], 0.12)
MISFIT += 0.5 * (CHORD_TONES & np.roll(CHORD_TONES, 1, axis=1))  # a root over its own major seventh


def strong_beats(grid: Grid) -> Mask:
    """Each downbeat, and the middle of a bar of four or six, or of two long beats."""
    return (grid.position == 0) | ((2 * grid.position == grid.bar_beats) & ((grid.bar_beats > 2) | grid.compound))


class MelodyFit(NamedTuple):
    """Running totals by the half beat. The methods take a stretch in beats."""

    weights: Chroma
    misfits: Floats  # (half beats + 1, chord rows)
    clashes: Floats  # the same, counting the tune's notes that start on strong beats

    @staticmethod
    def of(analysis: Analysis) -> "MelodyFit":
        grid, notes, roles = analysis.grid, analysis.song.pitched, analysis.chart.notes["role"]
        start, end, halves = 2 * grid.in_beats(notes["start"]), 2 * grid.in_beats(notes["end"]), 2 * len(grid)
        tune, fills = (
            time_in_frames(start[own], end[own], notes["pitch"][own] % 12, halves)
            for own in (roles == MELODY, roles == FILL)
        )
        is_strong = np.repeat(strong_beats(grid), 2) & (np.arange(halves) % 2 == 0)
        strength = np.select([is_strong, np.arange(halves) % 2 == 0], [STRONG_BEAT, WEAK_BEAT], OFF_BEAT)
        weights = (tune + COUNTER_LINE * fills) * strength[:, None]
        struck, is_tune = np.zeros((halves, 12)), roles == MELODY
        half = np.minimum(np.rint(start[is_tune]), halves - 1).astype(int)
        struck[half, notes["pitch"][is_tune] % 12] = is_strong[half]
        weights, struck = (np.cumsum(np.pad(own, ((1, 0), (0, 0))), axis=0) for own in (weights, struck))
        return MelodyFit(weights, weights @ MISFIT.T, struck @ CLASHES.T)

    def misfit(self, chord: Chord, start: float, end: float) -> float:
        return _between(self.misfits, chord.row, start, end)

    def strong_clashes(self, chord: Chord, start: float, end: float) -> float:
        return _between(self.clashes, chord.row, start, end)

    def weight(self, pitch_class: int, start: float, end: float) -> float:
        """How much the tune leans on it."""
        return _between(self.weights, pitch_class % 12, start, end)


def _between(totals: Floats, column: int, start: float, end: float) -> float:
    return totals.item(round(2 * end), column) - totals.item(round(2 * start), column)
