"""Gives every pitched note its part in the music."""

import numpy as np

from tuneit.music.array_tools import joined
from tuneit.music.arrays import Indices, Mask, Notes
from tuneit.music.skyline import CHORD_SPREAD, TOP_VOICE_FLOOR, at_bottom, doubles, highest_at, near
from tuneit.music.song import groups

# The first two are the lead, which a transfer keeps. It rewrites the other two.
MELODY, FILL, CHORDS, BASS = range(4)
ALWAYS_BASS, NEVER_BASS = 48, 62
FEWEST_IN_PHRASE = 4
PHRASE_REST, LONGEST_MOVING_NOTE = 1.0, 1.5  # in quarter notes


def find_roles(notes: Notes, is_melody: Mask) -> Indices:
    roles = np.full(len(notes), CHORDS, np.int8)
    roles[_bass(notes, ~is_melody)] = BASS
    roles[_counter_lines(notes, is_melody, roles == CHORDS)] = FILL
    roles[is_melody] = MELODY
    return roles


def _counter_lines(notes: Notes, is_melody: Mask, free: Mask) -> Mask:
    """Phrases of single notes that move mostly by step, in a rhythm of their own. One sounds at a time."""
    result = np.zeros(len(notes), bool)
    if not is_melody.any():
        return result
    tune, phrases = notes["start"][is_melody], []
    is_double = doubles(notes, is_melody)
    for rows in groups(notes["part"]).values():
        start, end, pitch = (notes[column][rows] for column in ("start", "end", "pitch"))
        if np.mean(np.diff(start, prepend=-1) < CHORD_SPREAD) > 0.3 or np.mean(is_double[rows]) > 0.6:
            continue
        gap, move = np.diff(start, prepend=-np.inf), np.abs(np.diff(pitch, prepend=pitch[0]))
        rests = start - joined(-np.inf, np.maximum.accumulate(end)[:-1]) >= PHRASE_REST
        firsts = np.flatnonzero(rests)
        size = np.diff(firsts, append=len(rows))
        signs = (
            gap < CHORD_SPREAD,
            ~rests & (move > 0) & (move <= 2),
            near(start, tune, 2 * CHORD_SPREAD),
            end - start,
            pitch,
            free[rows],
        )
        chords, steps, with_tune, length, height, is_free = (
            np.add.reduceat(sign, firsts, dtype=float) / size for sign in signs
        )
        span = np.maximum.reduceat(pitch, firsts) - np.minimum.reduceat(pitch, firsts)
        is_line = (size >= FEWEST_IN_PHRASE) & (chords < 0.1) & (steps >= 0.4) & (span >= 3) & (is_free > 0.9)
        is_own = (with_tune < 0.7) & (length < LONGEST_MOVING_NOTE) & (height >= TOP_VOICE_FLOOR)
        phrases += [(-height[n], rows[firsts[n] : firsts[n] + size[n]]) for n in np.flatnonzero(is_line & is_own)]
    taken = np.zeros(int(notes["start"][-1]) + 1, bool)
    for _, rows in sorted(phrases, key=lambda phrase: phrase[0]):
        beats = slice(int(notes["start"][rows[0]]), int(notes["start"][rows[-1]]) + 1)
        if taken[beats].mean() < 0.25:
            result[rows], taken[beats] = True, True
    return result & ~is_double


def _bass(notes: Notes, free: Mask) -> Mask:
    """The lowest line of a bass instrument or, without one, the notes at the floor of the texture."""
    bass = np.zeros(len(notes), bool)
    player = free & (notes["program"] >= 32) & (notes["program"] < 40) & (notes["pitch"] < NEVER_BASS)
    if player.sum() > (notes["end"].max() - notes["start"][0]) / 4:
        bass[player] = at_bottom(notes.compress(player))
        return bass
    floor = -highest_at(notes["start"] - 1, notes["start"] + 1.01, -notes["pitch"], notes["start"])
    near_floor = notes["pitch"] <= floor + np.where(notes["pitch"] < ALWAYS_BASS, 7, 4)
    return free & at_bottom(notes) & near_floor & (notes["pitch"] < NEVER_BASS)
