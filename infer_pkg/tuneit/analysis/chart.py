"""The whole analysis of a song, and the chart that the arranger and its training both read."""

from dataclasses import dataclass

import numpy as np

from tuneit.analysis.bars import find_grid
from tuneit.analysis.harmony import find_harmony
from tuneit.analysis.roles import FILL, find_roles
from tuneit.analysis.swing import Subdivision, find_subdivision
from tuneit.errors import MidiError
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
class Chart:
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


@dataclass(frozen=True)
class Analysis:
    song: Song
    grid: Grid
    subdivision: Subdivision
    chart: Chart  # its notes are `song.pitched`, in the same order


def require_notes(song: Song) -> None:
    if not len(song.pitched):
        raise MidiError(f"{song.name}: has no pitched notes")


def analyse(song: Song, melody_track: int | None = None) -> Analysis:
    require_notes(song)
    pitched, grid, roles = song.pitched, find_grid(song), find_roles(song, melody_track)
    subdivision = find_subdivision(grid, pitched, roles <= FILL)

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
    return Analysis(song, grid, subdivision, Chart(notes, beats, find_harmony(grid, pitched, roles)))
