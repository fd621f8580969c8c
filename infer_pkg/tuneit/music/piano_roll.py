"""Piano rolls on a grid of sixteenths: what the classifiers and the measures see."""

import numpy as np

from tuneit.music.arrays import Floats, Indices, Ints, Mask, Notes, Phrases, PianoRoll, Pitches, StepNotes

STEPS_PER_BEAT = 4
BAR_STEPS = 4 * STEPS_PER_BEAT  # of a phrase, which is four bars of 4/4
PHRASE_BEATS = 16
PHRASE_STEPS = STEPS_PER_BEAT * PHRASE_BEATS
LOWEST_PITCH = 24
PITCHES = 84
SOUNDING, ONSET = 0, 1

STEP_NOTE = np.dtype([("step", "i4"), ("length", "i4"), ("pitch", "i2")])


def step_notes(start: Floats | Indices, end: Floats | Indices, pitch: Pitches) -> StepNotes:
    """Round times, given in steps, to whole steps. Every note lasts at least one."""
    notes = np.zeros(len(start), STEP_NOTE)
    notes["step"] = np.floor(start + 0.5)
    notes["length"] = np.maximum(np.floor(end + 0.5) - notes["step"], 1)
    notes["pitch"] = pitch
    return notes


def sixteenths(notes: Notes) -> StepNotes:
    """A song's notes rounded to the nearest sixteenth, with the feel left in and the pedal ignored."""
    return step_notes(notes["start"] * STEPS_PER_BEAT, notes["end"] * STEPS_PER_BEAT, notes["pitch"])


def roll_row(pitch: Pitches) -> Indices:
    """Pitches beyond the roll move into it by octaves."""
    row = pitch.astype(np.int64) - LOWEST_PITCH
    return np.where(row < 0, row % 12, np.where(row >= PITCHES, PITCHES - 12 + row % 12, row))


def sounding(start: Indices, stop: Indices, column: Indices, steps: int, columns: int) -> Ints:
    """How many spans cover each step of each column."""
    changes = np.zeros((steps + 1) * columns, np.int32)
    np.add.at(changes, np.clip(start, 0, steps) * columns + column, np.int32(1))
    np.add.at(changes, np.clip(stop, 0, steps) * columns + column, np.int32(-1))
    counts = changes.reshape(-1, columns)
    return np.cumsum(counts, axis=0, out=counts)[:-1]


def piano_roll(notes: Notes, steps: int | None = None) -> PianoRoll:
    """(sounding and onset, steps, pitches). By default the roll is a whole number of phrases."""
    stop = notes["step"] + notes["length"]
    if steps is None:
        steps = -(-int(stop.max(initial=1)) // PHRASE_STEPS) * PHRASE_STEPS
    row, inside = roll_row(notes["pitch"]), notes["step"] < steps
    roll = np.zeros((2, steps, PITCHES), bool)
    roll[SOUNDING] = sounding(notes["step"], stop, row, steps, PITCHES)
    roll[ONSET, notes["step"][inside], row[inside]] = True
    return roll


def runs_as_notes(is_sounding: PianoRoll) -> StepNotes:
    """The notes of a one-channel roll, in which a repeated note cannot be told from a held one."""
    edges = np.diff(is_sounding.T.astype(np.int8), prepend=0, append=0)
    row, start = np.nonzero(edges > 0)
    return step_notes(start, np.nonzero(edges < 0)[1], row + LOWEST_PITCH)


def phrases(roll: PianoRoll) -> Phrases:
    """Cut a roll into (phrases, 2, 64, pitches)."""
    return roll.reshape(2, -1, PHRASE_STEPS, PITCHES).swapaxes(0, 1)


def is_played(cut: Phrases) -> Mask:
    """Which phrases hold enough music to have a genre: sound in half their steps, or else the most there is."""
    filled = cut[:, SOUNDING].any(axis=2).mean(axis=1)
    return (filled > 0) & (filled >= min(0.5, filled.max(initial=0) / 2))
