"""A song on the steps of its beats, which the arranger and its training both read."""

from dataclasses import dataclass

import numpy as np

from tuneit.analysis.roles import FILL
from tuneit.analysis.swing import Subdivision
from tuneit.music.arrays import (
    Beats,
    Harmony,
    Indices,
    StepNotes,
)
from tuneit.music.grid import Grid
from tuneit.music.piano_roll import STEP_NOTE, STEPS_PER_BEAT
from tuneit.music.song import Song

CHART_NOTE = np.dtype(
    [
        *STEP_NOTE.descr,
        ("role", "i1"),
        ("velocity", "u1"),
        ("program", "u1"),
        ("gate", "f2"),  # the share of its steps for which the key is down
        ("pedal", "?"),
    ]
)
BEAT = np.dtype(
    [("position", "i2"), ("bar_beats", "i2"), ("seconds", "f4"), ("offbeat", "f4"), ("ternary", "?"), ("heard", "?")]
)


@dataclass(frozen=True)
class StepChart:
    """Notes on the steps of their beats, with any swing taken out, and one row a beat of metre and harmony."""

    notes: StepNotes
    beats: Beats
    harmony: Harmony

    @property
    def steps(self) -> int:
        return len(self.beats) * STEPS_PER_BEAT

    @property
    def lead(self) -> StepNotes:
        return self.notes[self.notes["role"] <= FILL]

    @property
    def bar(self) -> Indices:
        """The bar of each beat, from 0."""
        starts = self.beats["position"] == 0
        return np.cumsum(starts) - starts[0]

    @property
    def tempo(self) -> float:
        return float(60 / np.median(self.beats["seconds"]))


def step_chart(song: Song, grid: Grid, roles: Indices, subdivision: Subdivision, harmony: Harmony) -> StepChart:
    pitched = song.pitched
    notes = np.zeros(len(pitched), CHART_NOTE)
    notes[["step", "length", "pitch"]] = grid.on_steps(pitched, subdivision.offbeat)
    notes["role"], notes["velocity"], notes["program"] = roles, pitched["velocity"], pitched["program"]
    start, end, held = (grid.in_beats(pitched[edge]) for edge in ("start", "end", "held"))
    notes["gate"] = (end - start) * STEPS_PER_BEAT / notes["length"]
    notes["pedal"] = held > end

    beats = np.zeros(len(grid), BEAT)
    beats["position"], beats["bar_beats"] = grid.position, grid.bar_beats
    beats["seconds"] = np.diff(song.seconds(grid.times))
    beats["offbeat"], beats["ternary"] = subdivision.offbeat, subdivision.ternary
    # A note that grazes a beat's edge does not make the beat sound.
    first = np.minimum(start + 0.1, len(grid) - 1).astype(int)
    stop = np.maximum(np.ceil(held - 0.1).astype(int), first + 1)
    beats["heard"] = (
        np.cumsum(np.bincount(first, None, len(grid) + 1) - np.bincount(stop, None, len(grid) + 1))[:-1] > 0
    )
    return StepChart(notes, beats, harmony)
