"""A song on the steps of its beats, from which its form is read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneit.analysis.harmony import chords_at, harmony_by_beat
from tuneit.analysis.swing import Subdivision
from tuneit.music.array_tools import median
from tuneit.music.arrays import Beats, Harmony, Indices, StepNotes
from tuneit.music.chords import Change
from tuneit.music.grid import Grid, bar_of_beats
from tuneit.music.piano_roll import STEP_NOTE
from tuneit.music.song import Song

CHART_NOTE = np.dtype([*STEP_NOTE.descr, ("role", "i1"), ("velocity", "u1"), ("program", "u1")])
BEAT = np.dtype(
    [("position", "i2"), ("bar_beats", "i2"), ("seconds", "f4"), ("offbeat", "f4"), ("ternary", "?"), ("heard", "?")]
)


@dataclass(frozen=True, eq=False)
class StepChart:
    """Notes on the steps of their beats, with any swing taken out, and one row a beat of metre and harmony."""

    notes: StepNotes
    beats: Beats
    harmony: Harmony

    @cached_property
    def bar(self) -> Indices:
        return bar_of_beats(self.beats["position"])

    @property
    def tempo(self) -> float:
        return float(60 / median(self.beats["seconds"]))


def step_chart(
    song: Song, grid: Grid, roles: Indices, subdivision: Subdivision, changes: list[Change], heard: list[Change]
) -> StepChart:
    """`heard` is the chords that the notes themselves play, which `changes` may overrule."""
    pitched = song.pitched
    notes = np.zeros(len(pitched), CHART_NOTE)
    notes[["step", "length", "pitch"]] = grid.on_steps(pitched, subdivision.offbeat)
    notes["role"], notes["velocity"], notes["program"] = roles, pitched["velocity"], pitched["program"]
    start, held = (grid.in_beats(pitched[edge]) for edge in ("start", "held"))

    beats = np.zeros(len(grid), BEAT)
    beats["position"], beats["bar_beats"] = grid.position, grid.bar_beats
    beats["seconds"] = np.diff(song.seconds(grid.times))
    beats["offbeat"], beats["ternary"] = subdivision.offbeat, subdivision.ternary
    # A note that grazes a beat's edge does not make the beat sound.
    first = np.minimum(start + 0.1, len(grid) - 1).astype(int)
    stop = np.maximum(np.ceil(held - 0.1).astype(int), first + 1)
    sounding = np.cumsum(np.bincount(first, None, len(grid) + 1) - np.bincount(stop, None, len(grid) + 1))[:-1]
    beats["heard"] = (sounding > 0) & np.array([chord is not None for chord in chords_at(changes, grid.times[:-1])])
    return StepChart(notes, beats, harmony_by_beat(grid, pitched, changes, heard))
