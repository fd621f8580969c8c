"""Chords and scales as sets of pitch classes."""

import numpy as np

from tuneit.music.arrays import (
    Mask,
)

# Intervals above the root, and how much worse than a plain triad each shape may fit and still be preferred.
SHAPES = {
    "major": ((0, 4, 7), 0.0),
    "minor": ((0, 3, 7), 0.0),
    "dominant 7": ((0, 4, 7, 10), 0.02),
    "major 7": ((0, 4, 7, 11), 0.05),
    "minor 7": ((0, 3, 7, 10), 0.03),
    "half diminished": ((0, 3, 6, 10), 0.05),
    "diminished": ((0, 3, 6), 0.05),
    "diminished 7": ((0, 3, 6, 9), 0.05),
    "suspended": ((0, 5, 7), 0.08),
    "augmented": ((0, 4, 8), 0.1),
}
MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)


def _transpositions(intervals: tuple[int, ...]) -> Mask:
    return np.isin((np.arange(12) - np.arange(12)[:, None]) % 12, intervals)


# A chord is a row of these tables: 12 * shape + root.
CHORD_TONES = np.concatenate([_transpositions(intervals) for intervals, _ in SHAPES.values()])
CHORD_ROOT = np.arange(len(CHORD_TONES)) % 12
RARITY = np.repeat([cost for _, cost in SHAPES.values()], 12)
SCALES = _transpositions(MAJOR_SCALE)
