"""Chooses the melody's instrument. The tune never moves to suit one."""

import numpy as np

from tuneit.music.arrays import Pitches
from tuneit.music.instruments import instrument
from tuneit.performance.expression import FIXED_PITCH

PIANO = 0
USUALLY = 0.96  # the share of the notes that must lie where the genre has the instrument play
# The sounding ranges of the winds, which General MIDI's families lump together.
WINDS = {
    56: (52, 86), 57: (40, 77), 58: (28, 62), 59: (52, 84), 60: (35, 77),
    64: (56, 88), 65: (49, 81), 66: (44, 76), 67: (36, 69),
    68: (58, 91), 69: (52, 81), 70: (34, 75), 71: (50, 91),
    72: (74, 108), 73: (60, 96), 74: (60, 98), 75: (55, 96),
}  # fmt: skip
# Who takes over when a tune is too high or too low.
DEPUTIES = {40: (41, 42), 56: (57,), 64: (65, 66), 65: (64, 66), 66: (65, 67), 68: (69, 71), 73: (71,), 74: (73, 71)}


def playable_range(program: int) -> tuple[int, int]:
    return WINDS.get(program, instrument(program)[1:])


def lead_instrument(leads: list[list[int]], pitch: Pitches, bends: bool) -> int:
    """The first that has every note, and can bend if the part does. A piano plays anything."""
    usual = [
        program for program, low, high in leads if np.sum((pitch >= low) & (pitch <= high)) >= USUALLY * len(pitch)
    ]
    others = [deputy for program, _, _ in leads for deputy in (program, *DEPUTIES.get(program, ()))]
    able = [
        program
        for program in usual + others
        if np.all((pitch >= playable_range(program)[0]) & (pitch <= playable_range(program)[1]))
    ]
    return min(able, key=lambda program: bends and program in FIXED_PITCH, default=PIANO)
