"""Which notes lie on the outside of the texture."""

import numpy as np

from tuneit.music.array_tools import joined
from tuneit.music.arrays import Indices, Ints, Mask, Notes, Pitches, Times

CHORD_SPREAD = 0.06  # in quarter notes: the spread of a chord played by hand
LEGATO, LONGEST_LEGATO = 0.14, 0.3  # the overlap of neighbours in a line, for short notes and for long ones
TOP_VOICE_FLOOR = 57
SILENT = -1000


def highest_at(start: Times | Indices, stop: Times | Indices, value: Ints, at: Times | Indices) -> Ints:
    """For each moment of the sorted `at`, the highest value whose span [start, stop) covers it."""
    return highest_in_frames(np.searchsorted(at, start), np.searchsorted(at, stop), value, len(at))


def highest_in_frames(first: Indices, last: Indices, value: Ints, frames: int) -> Ints:
    """For each frame, the highest value whose span [first, last) covers it."""
    first, last = np.maximum(first, 0), np.minimum(last, frames)
    covers = last > first
    first, last, value = first[covers], last[covers], value[covers].astype(np.int64)
    # Two blocks of 2**level moments cover each span; every block then hands its value down to its halves.
    levels = np.log2(last - first).astype(int)
    highest = np.full(frames, SILENT, np.int64)
    for level in range(levels.max(initial=0), -1, -1):
        size, chosen = 1 << level, np.flatnonzero(levels == level)
        highest[size:] = np.maximum(highest[size:], highest[:-size])
        np.maximum.at(highest, first[chosen], value[chosen])
        np.maximum.at(highest, last[chosen] - size, value[chosen])
    return highest


def on_top(notes: Notes) -> Mask:
    """Which of the time-ordered notes are the highest one sounding at their onset."""
    return _outermost(notes, notes["pitch"])


def at_bottom(notes: Notes) -> Mask:
    return _outermost(notes, -notes["pitch"])


def share_in_chords(notes: Notes) -> float:
    """Near 0 for a single line, however much its notes overlap."""
    return float(np.sum(np.diff(notes["start"]) < CHORD_SPREAD) / max(len(notes), 1))


def _outermost(notes: Notes, height: Pitches) -> Mask:
    start = notes["start"]
    overlap = np.clip((notes["end"] - start) / 4, LEGATO, LONGEST_LEGATO)
    stop = np.maximum(notes["end"] - overlap, start + CHORD_SPREAD)
    return height >= highest_at(start - CHORD_SPREAD, stop, height, start)


def doubles(notes: Notes, line: Mask, octaves: bool = True) -> Mask:
    """Which notes are struck with a note of `line`, at its pitch or, if `octaves`, in any octave."""
    start, pitch = notes["start"], notes["pitch"] % 12 if octaves else notes["pitch"]
    sounds = pitch * (start.max(initial=0) + 10) + start
    return near(sounds, np.sort(sounds[line]), 2 * CHORD_SPREAD)


def near(times: Times, marks: Times, reach: float) -> Mask:
    """Which times have one of the sorted marks within reach."""
    return joined(marks, np.inf)[np.searchsorted(marks, times - reach)] < times + reach
