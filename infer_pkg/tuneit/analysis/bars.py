"""Finds a song's bars."""

from functools import lru_cache

import numpy as np

from tuneit.analysis.beats import is_free_time, track_beats
from tuneit.music.arrays import (
    StepNotes,
)
from tuneit.music.grid import Grid, written_grid
from tuneit.music.piano_roll import STEPS_PER_BEAT, sixteenths, step_notes
from tuneit.music.song import Song


def find_grid(song: Song) -> Grid:
    return _tracked_grid(song) if is_free_time(song) else written_grid(song)


def heard_sixteenths(song: Song) -> StepNotes:
    """The pitched notes on the sixteenths that a listener would count."""
    if not is_free_time(song):
        return sixteenths(song.pitched)
    grid = _tracked_grid(song)
    start, end = ((grid.in_beats(song.pitched[edge]) + grid.position[0]) * STEPS_PER_BEAT for edge in ("start", "end"))
    return step_notes(start, end, song.pitched["pitch"])


@lru_cache(maxsize=2)  # the analysis and the classifier both ask; a comparison has two songs
def _tracked_grid(song: Song) -> Grid:
    """Bars of three or four tracked beats, placed so that long low notes fall on the downbeats."""
    times, notes = track_beats(song), song.pitched
    count = len(times) - 1
    start, end = (np.interp(notes[edge], times, np.arange(count + 1)) for edge in ("start", "end"))
    weight = np.minimum(end - start, 3) * np.where(notes["pitch"] < 52, 2, 1) * (np.abs(start - np.rint(start)) < 0.15)
    accent = np.bincount(np.rint(start).astype(int), weight, count + 4)
    # Fours are far more common, so threes must fit clearly better.
    fits = {(n, first): accent[first::n].mean() * (1.0 if n == 4 else 0.9) for n in (4, 3) for first in range(n)}
    beats, first = max(fits, key=fits.__getitem__)
    return Grid(times, (np.arange(count) - first) % beats, np.full(count, beats), np.zeros(count, bool), True)
