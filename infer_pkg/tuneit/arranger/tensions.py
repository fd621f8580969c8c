"""Voices the ninths and thirteenths that chord symbols ask for, which the network never hears in its songs."""

import numpy as np

from tuneit.arranger.features import REACH, TONES, NoteFeatures
from tuneit.arranger.rules import Rules
from tuneit.music.arrays import Indices, Mask, Slots
from tuneit.music.chords import CHORD_TONES
from tuneit.styles.band_notes import BASS, Strikes

LOWEST_TENSION = 53
# For each tension, in semitones over the root, the degrees that may give way to it: the bass has the root anyway.
REPLACES = {1: (2, 0), 2: (1, 0), 3: (2, 0), 5: (7,), 6: (7,), 8: (9, 7), 9: (8, 7)}


def with_tensions(slots: Slots, chosen: Indices, sounds: Mask, features: NoteFeatures, rules: Rules) -> Indices:
    """The candidates, with one note of each voicing moved to each tension that it lacks."""
    wanted = (features.classes[:, TONES] > 0) & ~CHORD_TONES[12 * slots["quality"].astype(int)]
    wanted[np.arange(len(slots)), (slots["bass"] - slots["root"]) % 12] = False
    strikes, chosen = Strikes.of(slots), chosen.copy()
    wanted &= ((slots["part"] > BASS) & (strikes.size > 1) & sounds)[:, None]
    for tension in np.flatnonzero(wanted.any(axis=0)).tolist():
        for degree in REPLACES.get(tension, ()):
            pitch, step = slots["pitch"] + chosen - REACH, tension - degree
            degrees = (pitch - slots["root"]) % 12
            is_voiced = np.bincount(strikes.first, (degrees == tension) & sounds, len(slots))[strikes.first] > 0
            is_allowed = np.pad(rules.allowed, ((0, 0), (3, 3)))[np.arange(len(slots)), chosen + step + 3]
            # A note that contradicts the tension always goes.
            is_free = ~is_voiced | (degree not in (0, 7))
            rows = np.flatnonzero(
                wanted[:, tension] & (degrees == degree) & is_free & is_allowed & (pitch + step >= LOWEST_TENSION)
            )
            chosen[rows[np.diff(strikes.first[rows], append=-1) != 0]] += step
    return chosen
