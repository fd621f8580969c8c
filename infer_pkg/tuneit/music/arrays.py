"""The names of the arrays that the code passes around, with their shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Tables: one row a thing, with named columns. The dtype in capitals lists them.
Notes = NDArray[np.void]  # song.NOTE
Controls = NDArray[np.void]  # song.CONTROL
StepNotes = NDArray[np.void]  # piano_roll.STEP_NOTE, or step_chart.CHART_NOTE, which adds to it
Beats = NDArray[np.void]  # step_chart.BEAT
Harmony = NDArray[np.void]  # harmony.HARMONY
ChordSpans = NDArray[np.void]  # lead_sheet.CHORD_SPAN
Tune = NDArray[np.void]  # lead_sheet.TUNE_NOTE
BandNotes = NDArray[np.void]  # band_notes.BAND_NOTE
PatternBars = NDArray[np.void]  # style.PATTERN_BAR
Slots = NDArray[np.void]  # slots.SLOT

# One value a thing.
Mask = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]  # into another array, or of steps, beats or bars
Pitches = NDArray[np.integer[Any]]  # MIDI note numbers
Times = NDArray[np.floating[Any]]  # in quarter notes, unless the name says seconds or beats
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

PianoRoll = NDArray[np.bool_]  # (steps, 84), or (2, steps, 84) with sounding and onset
Phrases = NDArray[np.bool_]  # (phrases, 2, 64, 84)
Chroma = NDArray[np.floating[Any]]  # (moments, 12): how much each pitch class sounds
Scores = NDArray[np.floating[Any]]  # (..., choices): higher is better, as in log-probabilities
Probabilities = NDArray[np.floating[Any]]  # (things, classes)
Features = NDArray[np.floating[Any]]  # (things, ..., features)
OnnxValue = NDArray[Any]  # what a network takes or gives, whose type its graph decides
