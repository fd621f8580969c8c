"""What a transfer kept of its input. Notes and rolls are on sixteenths, as `piano_roll` makes them."""

import numpy as np

from tuneit.music.arrays import Chroma, PianoRoll, StepNotes
from tuneit.music.piano_roll import PITCHES, SOUNDING, piano_roll
from tuneit.music.skyline import TOP_VOICE_FLOOR, highest_at

HARMONY_WINDOW, HARMONY_STRIDE = 8, 4
BY_CLASS = np.tile(np.eye(12, dtype=np.float32), (HARMONY_STRIDE * PITCHES // 12, 1))


def harmony_kept(before: StepNotes, after: StepNotes) -> float:
    """The mean cosine between the two chromas, over the two-beat windows in which the input sounds."""
    roll = piano_roll(before)
    ours, theirs = _windowed_chroma(piano_roll(after, roll.shape[1])), _windowed_chroma(roll)
    sizes = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    cosines = (np.sum(ours * theirs, axis=1) / np.maximum(sizes, 1))[theirs.any(axis=1)]
    return float(cosines.mean()) if len(cosines) else np.nan


def notes_kept(wanted: StepNotes, after: StepNotes) -> float:
    """The share of `wanted` whose onset is in `after` at the same pitch, within one step."""
    ours, theirs = (notes["step"].astype(np.int64) * 128 + notes["pitch"] for notes in (after, wanted))
    near = ours[:, None] + np.array([-128, 0, 128])
    return float(np.isin(theirs, near, kind="table").mean()) if len(wanted) else np.nan


def top_voice(notes: StepNotes) -> StepNotes:
    """Every note from A3 up that is the highest one sounding at its onset."""
    notes = notes[np.argsort(notes["step"], kind="stable")]
    highest = highest_at(notes["step"], notes["step"] + notes["length"], notes["pitch"], notes["step"])
    return notes[(notes["pitch"] >= highest) & (notes["pitch"] >= TOP_VOICE_FLOOR)]


def _windowed_chroma(roll: PianoRoll) -> Chroma:
    per_stride = roll[SOUNDING].reshape(-1, HARMONY_STRIDE * roll.shape[2]).astype(np.float32) @ BY_CLASS
    return per_stride[:-1] + per_stride[1:]
