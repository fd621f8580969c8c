"""A slot is a note that has its time and its chord, and an example in place of its pitch."""

import numpy as np

from tuneit.music.arrays import BandNotes, Ints, Slots
from tuneit.styles.band_notes import BAND_NOTE

# Its `pitch` starts as the example's. `likeness` is how near the example's bar is in rhythm, from 0 to SAME_RHYTHM.
SLOT = np.dtype([*BAND_NOTE.descr, ("example", BAND_NOTE), ("likeness", "i1")])
SAME_RHYTHM = 4


def make_slots(notes: BandNotes, examples: BandNotes) -> Slots:
    slots = np.zeros(len(notes), SLOT)
    slots[list(BAND_NOTE.names or ())] = notes
    slots["example"], slots["pitch"], slots["likeness"] = examples, examples["pitch"], SAME_RHYTHM
    return slots


def transpose_examples(slots: Slots, semitones: Ints) -> None:
    """Chords and all, so that each figure keeps its shape."""
    example = slots["example"]
    slots["pitch"] = example["pitch"] = example["pitch"] + semitones
    for name in ("root", "bass", "next_bass"):
        example[name] = (example[name] + semitones) % 12
