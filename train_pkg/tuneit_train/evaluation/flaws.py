"""Measures for what a musician objects to in a piano roll. They read the notes alone, so real music has them too."""

import numpy as np

from tuneit.music.arrays import Floats, Ints, Phrases, PianoRoll
from tuneit.music.piano_roll import LOWEST_PITCH, ONSET, SOUNDING, STEPS_PER_BEAT

MIDDLE_C = 60 - LOWEST_PITCH
STRAY_SHARE = 0.03


def flaws(phrases: Phrases) -> dict[str, Floats]:
    """Each measure for each of one song's consecutive (phrases, 2, 64, 84) rolls."""
    sounding, onset, count = phrases[:, SOUNDING], phrases[:, ONSET], len(phrases)
    half_bars = sounding.reshape(count, -1, 2 * STEPS_PER_BEAT, sounding.shape[2]).sum(axis=2)
    has_bass = half_bars[..., :MIDDLE_C].any(axis=2)
    bass = half_bars.astype(bool).argmax(axis=2)
    rows = np.arange(half_bars.shape[2])
    upper = _chroma(half_bars * (rows > bass[..., None]))
    # Heard against the bass, a minor second or a tritone above it is a misfit unless the bass note is doubled.
    above_bass = np.take_along_axis(upper, (bass[..., None] + np.arange(12)) % 12, axis=2)
    fits = above_bass[..., [0, 3, 4, 7, 8, 9, 10]].sum(axis=2) / np.maximum(upper.sum(axis=2), 1)
    moves = has_bass[:, 1:] & has_bass[:, :-1]

    struck, notes = onset.sum(axis=2), np.maximum(onset.sum(axis=(1, 2)), 1)
    long_onset = (onset[:, :-2] & sounding[:, 2:] & ~onset[:, 1:-1] & ~onset[:, 2:]).sum(axis=2)
    ragged = (long_onset[:, 1:] * (long_onset[:, :-1] > 0)).sum(axis=1)
    whole = _chroma(sounding.sum(axis=1))
    is_rare = whole / np.maximum(whole.sum(axis=1, keepdims=True), 1) < STRAY_SHARE
    return {
        "bass_continuity": has_bass.mean(axis=1),
        "bass_leap": (np.abs(np.diff(bass)) * moves).sum(axis=1) / np.maximum(moves.sum(axis=1), 1),
        "bass_fit": (fits * has_bass).sum(axis=1) / np.maximum(has_bass.sum(axis=1), 1),
        "struck_together": (struck * (struck >= 3)).sum(axis=1) / notes,
        "ragged_chords": ragged / notes,
        "stray_notes": (_chroma(onset.sum(axis=1)) * is_rare).sum(axis=1) / notes,
        "seams": _seams(struck, sounding),
    }


def _chroma(rows: Ints) -> Ints:
    return rows.reshape(*rows.shape[:-1], -1, 12).sum(axis=-2)


def _seams(struck: Ints, sounding: PianoRoll) -> Floats:
    """How much the number of notes and of voices jumps from the last bar before each phrase to its first."""
    bars = np.stack([struck, sounding.sum(axis=2)], axis=2).reshape(len(struck), 4, -1, 2).sum(axis=2)
    first, before = bars[:, 0], np.concatenate([bars[:1, 0], bars[:-1, -1]])
    return (np.abs(first - before) / np.maximum(first + before, 1)).mean(axis=1)
