"""How a genre plays its notes: swing, accents, articulation and instruments. Fitted from the training songs."""

from dataclasses import dataclass, field

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.swing import DOTTED, STRAIGHT, TRIPLET
from tuneit.music.arrays import (
    Floats,
    Indices,
    Notes,
    Times,
)

# Times that we make up lie on this many parts of a quarter note, which every common resolution holds exactly.
TIME_GRAIN = 96


@dataclass(frozen=True)
class Feel:
    # [tempo, where the off-beat falls] pairs; none for a straight genre.
    swing: list[list[float]] = field(default_factory=list)
    # For "chords" and "bass": velocity offsets for the eight steps of two beats.
    accents: dict[str, list[float]] = field(default_factory=dict)
    # For "chords" and "bass": the share of its steps for which a note is held.
    gates: dict[str, float] = field(default_factory=dict)
    # For "melody", "chords" and "bass": [General MIDI program, lowest pitch, highest pitch], best first.
    instruments: dict[str, list[list[int]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Timing:
    """Where each beat's off-beat lies in the input, and where it goes in the output."""

    analysis: Analysis
    before: Floats
    after: Floats

    def move(self, times: Times) -> Times:
        grid = self.analysis.grid
        knots = grid.step_times(self.before)
        return np.maximum(times + to_grain(np.interp(times, knots, grid.step_times(self.after) - knots)), 0)

    def move_notes(self, notes: Notes) -> Notes:
        moved = notes.copy()
        for edge in ("start", "end", "held"):
            moved[edge] = self.move(notes[edge])
        moved["end"] = np.where(moved["end"] > moved["start"], moved["end"], moved["start"] + 1 / TIME_GRAIN)
        return moved

    def of_steps(self, steps: Indices | Floats) -> Times:
        times = self.analysis.grid.step_times(self.after)
        return to_grain(np.interp(steps, np.arange(len(times)), times))


def to_grain(times: Times) -> Times:
    return np.rint(times * TIME_GRAIN) / TIME_GRAIN


def find_timing(analysis: Analysis, feel: Feel | None, strength: float) -> Timing:
    """The genre's swing replaces the input's own, so the two never add up. Without a feel, nothing moves."""
    beats = analysis.subdivision
    if feel is None:
        return Timing(analysis, beats.offbeat, beats.offbeat)
    before, target = beats.offbeat, np.full(len(beats.offbeat), STRAIGHT)
    if feel.swing:
        tempos, offbeats = np.array(feel.swing).T
        before = np.where(beats.dotted, DOTTED, before)
        target[~beats.sixteenths] = np.interp(analysis.chart.tempo, tempos, offbeats)
    target[beats.ternary] = TRIPLET
    return Timing(analysis, before, before + strength * (target - before))
