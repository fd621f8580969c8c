"""Which notes lie on the outside of the texture."""

import numpy as np

from tuneit.music.arrays import (
    Ints,
    Mask,
    Notes,
    Pitches,
    Times,
)

CHORD_SPREAD = 0.06  # in quarter notes: the spread of a chord played by hand
LEGATO = 0.12  # the overlap of neighbours in a line
TOP_VOICE_FLOOR = 57
SILENT = -1000


def highest_at(start: Times, stop: Times, value: Ints, at: Times) -> Ints:
    """For each moment of the sorted `at`, the highest value whose span [start, stop) covers it."""
    first, last = np.searchsorted(at, start), np.searchsorted(at, stop)
    covers = last > first
    first, last, value = first[covers], last[covers], value[covers].astype(np.int16)
    # Two blocks of 2**level moments cover each span; every block then hands its value down to its halves.
    levels = np.log2(last - first).astype(int)
    highest = np.full(len(at), SILENT, np.int16)
    for level in range(levels.max(initial=0), -1, -1):
        size, chosen = 1 << level, levels == level
        highest[size:] = np.maximum(highest[size:], highest[:-size])
        np.maximum.at(highest, first[chosen], value[chosen])
        np.maximum.at(highest, last[chosen] - size, value[chosen])
    return highest


def on_top(notes: Notes) -> Mask:
    """Which of the time-ordered notes are the highest one sounding at their onset."""
    return _outermost(notes, notes["pitch"])


def at_bottom(notes: Notes) -> Mask:
    return _outermost(notes, -notes["pitch"])


def depth_in_surroundings(notes: Notes, height: Pitches, reach: float) -> Ints:
    """How far each note lies below the highest one within `reach` quarter notes, on its shallower side."""
    start, end = notes["start"], notes["end"]
    before = highest_at(start, end + reach, height, start)
    after = highest_at(start - reach, end, height, start)
    return np.minimum(before, after) - height


def _outermost(notes: Notes, height: Pitches) -> Mask:
    start = notes["start"]
    stop = np.maximum(notes["end"] - LEGATO, start + CHORD_SPREAD)
    return height >= highest_at(start - CHORD_SPREAD, stop, height, start)
