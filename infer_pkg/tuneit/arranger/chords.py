"""The chords that the band plays: the input's, without the details that belonged to its old accompaniment."""

from itertools import pairwise
from math import ceil

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.music.array_tools import is_in
from tuneit.music.arrays import Mask
from tuneit.music.chords import DOMINANT, MAJOR, MINOR, QUALITIES, Change, Chord

PUSH = 1.4  # in beats: a chord this long that starts off the beat was only played early
SHORTEST_OFFBEAT_CHORD = 0.4  # seconds
# A bass line's inversions last at least this long, in beats.
FOR_A_BAND, FOR_A_PIANIST = 1.9, 0.9


def band_chords(analysis: Analysis, has_drums: bool, strides: bool = False) -> list[Change]:
    """Chords that someone wrote down, which have a spelling, stay as they are."""
    grid, changes = analysis.grid, analysis.changes
    times = np.array([time for time, _ in changes])
    places, seconds = grid.in_beats(times), analysis.song.seconds(times)
    lengths, durations = np.diff(places, append=len(grid)), np.diff(seconds, append=np.inf)
    kept: list[Change] = []
    for (time, chord), place, length, duration in zip(
        changes, places.tolist(), lengths.tolist(), durations.tolist(), strict=True
    ):
        if not kept or not chord or chord.spelling or abs(place - round(place)) < 0.05:
            kept.append(Change(time, chord))
        elif length >= PUSH or (ceil(place) < place + length - 0.05 and duration < 2 * SHORTEST_OFFBEAT_CHORD):
            kept.append(Change(float(grid.times[ceil(place)]), chord))
        elif duration >= SHORTEST_OFFBEAT_CHORD or ceil(place) < place + length - 0.05:
            kept.append(Change(time, chord))
    lengths = np.diff(grid.in_beats(np.array([time for time, _ in kept])), append=len(grid))
    chords = [None, *(chord for _, chord in kept), None]
    for n, length in enumerate(lengths.tolist(), 1):
        if (chord := chords[n]) and not chord.spelling:
            is_line = length >= (FOR_A_BAND if has_drums else FOR_A_PIANIST) and _passes(
                chords[n - 1], chord, chords[n + 1]
            )
            chords[n] = chord if is_line or chord.bass == chord.root else chord._replace(bass=chord.root)
    if not has_drums:
        starts_section = is_in(np.array([time for time, _ in kept]), grid.bar_lines[list(analysis.sections)])
        if strides:
            _stride_bass(chords, starts_section, analysis.key.tonic)
        _smooth_bass(chords, starts_section)
    played = [Change(time, chord) for (time, _), chord in zip(kept, chords[1:-1], strict=True)]
    return played[:1] + [change for before, change in pairwise(played) if change.chord != before.chord]


def _smooth_bass(chords: list[Chord | None], starts_section: Mask) -> None:
    """A pianist puts the third in the bass where that turns leaps into steps, as in C G/B C, but not in a cadence.

    `chords` has None at each end.
    """
    for n in range(2, len(chords) - 3):
        before, chord, after = chords[n - 1 : n + 2]
        if not (before and chord and after) or chord.spelling or starts_section[n - 1 : n + 1].any():
            continue
        third = (chord.root + QUALITIES[chord.quality].intervals[1]) % 12
        plain, inverted = (_distance(before.bass, bass) + _distance(bass, after.bass) for bass in (chord.bass, third))
        # A chain of sevenths is known by its roots.
        if chord.quality <= MINOR and _distance(third, after.bass) in (1, 2) and inverted < plain:
            chords[n] = chord._replace(bass=third)


def _stride_bass(chords: list[Chord | None], starts_section: Mask, tonic: int) -> None:
    """A stride pianist starts a dominant on its fifth, a step above the chord that follows, as in C G7/D C."""
    for n in range(len(chords) - 4, 1, -1):
        chord, after = chords[n : n + 2]
        if not (chord and after) or chord.spelling or chord.bass != chord.root or starts_section[n - 1]:
            continue
        is_dominant = chord.quality == DOMINANT or (chord.quality == MAJOR and chord.root != tonic)
        if is_dominant and after.bass == after.root == (chord.root + 5) % 12:
            chords[n] = chord._replace(bass=(chord.root + 7) % 12)


def _distance(one: int, other: int) -> int:
    return abs((one - other + 6) % 12 - 6)


def _passes(before: Chord | None, chord: Chord, after: Chord | None) -> bool:
    """Whether the bass goes through the chord by step and in one direction, as in C G/B Am."""
    if not before or not after:
        return False
    steps = {(chord.bass - before.bass) % 12, (after.bass - chord.bass) % 12}
    return steps <= {1, 2} or steps <= {10, 11}
