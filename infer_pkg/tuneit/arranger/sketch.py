"""A sketch says when the bass and the chords play, how thickly and roughly how high, but not which notes.

It has one row a step. The generator network turns a sketch and a lead sheet into pitches.
"""

import numpy as np

from tuneit.analysis.roles import BASS, CHORDS
from tuneit.analysis.step_chart import StepChart
from tuneit.music.arrays import (
    Harmony,
    Ints,
    Mask,
    Sketch,
    StepNotes,
)
from tuneit.music.chords import CHORD_ROOT, CHORD_TONES
from tuneit.music.piano_roll import LOWEST_PITCH, PITCHES, STEPS_PER_BEAT, roll_row

# Columns. A length of 0 means that the part does not strike at this step. Heights are rows of the roll.
BASS_LENGTH, BASS_DEGREE, BASS_HEIGHT, CHORD_SIZE, CHORD_LENGTH, CHORD_LOW, CHORD_HIGH, PUSHED = range(8)
SKETCH_COLUMNS = 8
# What a bass note is to its chord.
FOUNDATION, FIFTH, OTHER_TONE, PASSING = range(4)

LARGEST_CHORD = 6
LONGEST_NOTE = 32
PUSH_STEPS = 2  # a chord struck this close before a change, and held across it, is the next chord played early


def parts_of(chart: StepChart) -> tuple[StepNotes, StepNotes]:
    """The bass notes, one a step, and the chord notes without doublings, each sorted by step and pitch."""
    notes = chart.notes[np.lexsort((-chart.notes["length"], chart.notes["role"] == CHORDS))]
    notes = notes[np.unique(notes["step"].astype(np.int64) * 128 + notes["pitch"], return_index=True)[1]]
    bass = notes[notes["role"] == BASS]
    return bass[np.unique(bass["step"], return_index=True)[1]], notes[notes["role"] == CHORDS]


def sketch_of(chart: StepChart) -> Sketch:
    sketch = np.zeros((chart.steps, SKETCH_COLUMNS), np.int16)
    bass, chords = parts_of(chart)
    if len(bass):
        length = np.minimum(bass["length"], np.diff(bass["step"], append=chart.steps))
        sketch[bass["step"], BASS_LENGTH] = np.minimum(length, LONGEST_NOTE)
        sketch[bass["step"], BASS_DEGREE] = _degrees(bass, chart.harmony)
        sketch[bass["step"], BASS_HEIGHT] = _rough_heights(bass, chart.harmony)
    steps, first, size = np.unique(chords["step"], return_index=True, return_counts=True)
    by_length = chords["length"][np.lexsort((chords["length"], chords["step"]))]
    sketch[steps, CHORD_SIZE] = np.minimum(size, LARGEST_CHORD)
    sketch[steps, CHORD_LENGTH] = np.minimum(by_length[first + size // 2], LONGEST_NOTE)
    sketch[steps, CHORD_LOW] = roll_row(chords["pitch"][first])
    sketch[steps, CHORD_HIGH] = roll_row(chords["pitch"][first + size - 1])
    sketch[:, PUSHED] = is_pushed(sketch[:, CHORD_LENGTH], steps_until(chart.harmony["change"]))
    return sketch


def steps_until(flagged_beats: Mask) -> Ints:
    """For each step, the distance to the next flagged beat after it, or to the end."""
    steps = np.arange(len(flagged_beats) * STEPS_PER_BEAT)
    marks = np.append(np.flatnonzero(flagged_beats), len(flagged_beats)) * STEPS_PER_BEAT
    return marks[np.searchsorted(marks, steps, "right")] - steps


def is_pushed(length: Ints, until_change: Ints) -> Mask:
    return (until_change <= PUSH_STEPS) & (length >= until_change + PUSH_STEPS)


def _degrees(bass: StepNotes, harmony: Harmony) -> Ints:
    under, classes = harmony[bass["step"] // STEPS_PER_BEAT], bass["pitch"] % 12
    in_chord = CHORD_TONES[under["chord"], classes]
    fifth = in_chord & np.isin((classes - CHORD_ROOT[under["chord"]]) % 12, (0, 7))
    return np.select([classes == under["bass"], fifth, in_chord], [FOUNDATION, FIFTH, OTHER_TONE], PASSING)


def _rough_heights(bass: StepNotes, harmony: Harmony) -> Ints:
    """The passage's register plus the note's rise over its chord's first bass note, to half an octave."""
    chord = np.cumsum(harmony["change"])[bass["step"] // STEPS_PER_BEAT]
    opening = bass["pitch"][np.searchsorted(chord, chord)]
    register = np.convolve(np.pad(opening, 8, "edge"), np.ones(17) / 17, "valid")
    return np.clip(np.rint(register) + 6 * np.rint((bass["pitch"] - opening) / 6.5) - LOWEST_PITCH, 0, PITCHES - 1)
