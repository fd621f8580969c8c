"""Chords and scales as sets of pitch classes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tuneit.music.array_tools import is_in
from tuneit.music.arrays import Mask


class Quality(NamedTuple):
    intervals: tuple[int, ...]
    symbol: str
    harte: str  # as in Harte et al. (2005), with any degrees that its shorthand lacks


# Prepared data stores a chord's row, so new qualities go at the end.
QUALITIES = (
    Quality((0, 4, 7), "", "maj"),
    Quality((0, 3, 7), "m", "min"),
    Quality((0, 4, 7, 10), "7", "7"),
    Quality((0, 4, 7, 11), "maj7", "maj7"),
    Quality((0, 3, 7, 10), "m7", "min7"),
    Quality((0, 3, 6, 10), "m7b5", "hdim7"),
    Quality((0, 3, 6), "dim", "dim"),
    Quality((0, 3, 6, 9), "dim7", "dim7"),
    Quality((0, 5, 7), "sus4", "sus4"),
    Quality((0, 4, 8), "aug", "aug"),
    Quality((0, 2, 7), "sus2", "sus2"),
    Quality((0, 4, 7, 9), "6", "maj6"),
    Quality((0, 3, 7, 9), "m6", "min6"),
    Quality((0, 5, 7, 10), "7sus4", "sus4 b7"),
    Quality((0, 3, 7, 11), "mMaj7", "minmaj7"),
    Quality((0, 4, 8, 10), "7#5", "aug b7"),
    Quality((0, 4, 6, 10), "7b5", "7 *5 b5"),
    Quality((0, 4, 8, 11), "maj7#5", "aug 7"),
    Quality((0, 7), "5", "5"),
)
MAJOR, MINOR, DOMINANT, MAJOR_SEVENTH, MINOR_SEVENTH, HALF_DIMINISHED, DIMINISHED, DIMINISHED_SEVENTH = range(8)
SUSPENDED, AUGMENTED, SUSPENDED_SECOND, SIXTH, MINOR_SIXTH, SUSPENDED_SEVENTH = range(8, 14)
HEARD_QUALITIES = 14  # the first ones; the others come only from chord symbols
TENSIONS = {"b9": 1, "9": 2, "#9": 3, "11": 5, "#11": 6, "b13": 8, "13": 9}
MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)


def _transpositions(intervals: tuple[int, ...]) -> Mask:
    return is_in((np.arange(12) - np.arange(12)[:, None]) % 12, intervals)


# A chord is a row of these tables: 12 * quality + root.
CHORD_TONES = np.concatenate([_transpositions(quality.intervals) for quality in QUALITIES])
CHORD_ROOT = np.arange(len(CHORD_TONES)) % 12
# The avoid notes, a semitone above a chord tone, and the minor third or seventh against a major one.
CLASHES = ~CHORD_TONES & (
    np.roll(CHORD_TONES, 1, axis=1) | (np.roll(CHORD_TONES, -1, axis=1) & _transpositions((3, 10))[CHORD_ROOT])
)
SCALES = _transpositions(MAJOR_SCALE)


class Chord(NamedTuple):
    root: int  # pitch class
    quality: int  # in QUALITIES
    bass: int  # pitch class
    tensions: tuple[str, ...] = ()
    spelling: str = ""  # of the root, where someone wrote it down

    @property
    def row(self) -> int:
        return 12 * self.quality + self.root

    @property
    def has_seventh(self) -> bool:
        return QUALITIES[self.quality].intervals[-1] >= 10 or self.quality == DIMINISHED_SEVENTH

    @property
    def pitch_classes(self) -> list[int]:
        return list(_pitch_classes(self))


@lru_cache(maxsize=4096)
def _pitch_classes(chord: Chord) -> list[int]:
    intervals = [*QUALITIES[chord.quality].intervals, *(TENSIONS[tension] for tension in chord.tensions)]
    return sorted({chord.bass, *((chord.root + interval) % 12 for interval in intervals)})


class Change(NamedTuple):
    """A chord lasts until the next change."""

    time: float  # in quarter notes
    chord: Chord | None
