"""Gives every pitched note its part in the music."""

import numpy as np

from tuneit.analysis.melody import find_melody
from tuneit.music.arrays import (
    Indices,
    Mask,
    Notes,
)
from tuneit.music.skyline import TOP_VOICE_FLOOR, at_bottom, highest_at, on_top
from tuneit.music.song import Song

# The first two are the lead, which a transfer keeps. It rewrites the other two.
MELODY, FILL, CHORDS, BASS = range(4)
ALWAYS_BASS, NEVER_BASS = 48, 62


def find_roles(song: Song, melody_track: int | None = None) -> Indices:
    notes = song.pitched
    roles = np.full(len(notes), CHORDS, np.int8)
    melody, rivals = find_melody(song, melody_track)
    roles[_bass(notes, ~melody)] = BASS
    sounds = np.floor(notes["start"] * 4 + 0.5) * 128 + notes["pitch"]
    doubles_melody = np.isin(sounds, sounds[melody])
    roles[(rivals | on_top(notes) & (notes["pitch"] >= TOP_VOICE_FLOOR)) & ~doubles_melody] = FILL
    roles[melody] = MELODY
    return roles


def _bass(notes: Notes, free: Mask) -> Mask:
    """The lowest line of a bass instrument or, without one, the notes at the floor of the texture."""
    bass = np.zeros(len(notes), bool)
    player = free & (notes["program"] >= 32) & (notes["program"] < 40) & (notes["pitch"] < NEVER_BASS)
    if player.sum() > (notes["end"].max() - notes["start"][0]) / 4:
        bass[player] = at_bottom(notes[player])
        return bass
    floor = -highest_at(notes["start"] - 1, notes["start"] + 1.01, -notes["pitch"], notes["start"])
    near_floor = notes["pitch"] <= floor + np.where(notes["pitch"] < ALWAYS_BASS, 7, 4)
    return free & at_bottom(notes) & near_floor & (notes["pitch"] < NEVER_BASS)
