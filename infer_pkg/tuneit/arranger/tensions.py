"""Voices the ninths and thirteenths that chord symbols ask for, which the network never hears in its songs."""

import numpy as np

from tuneit.arranger.features import REACH, TONES, NoteFeatures
from tuneit.arranger.rules import Rules
from tuneit.music.arrays import Indices, Mask, Slots
from tuneit.music.chords import CHORD_TONES
from tuneit.styles.band_notes import BASS, Strikes

LOWEST_TENSION = 53
# For each tension, in semitones over the root, the moves that may reach it, best first: the bass has the root anyway.
MOVES = {1: (-1, 1, 6, -6), 2: (1, 2, 7, -5), 3: (1, 3), 5: (-2,), 6: (-1,), 8: (-1, 1), 9: (1, 2)}
ROOT, FIFTH = 0, 7
HIGHER_TOP = 4  # semitones


def with_tensions(slots: Slots, chosen: Indices, sounds: Mask, features: NoteFeatures, rules: Rules) -> Indices:
    """The candidates, with one note of each voicing moved to each tension that it lacks."""
    wanted = (features.classes[:, TONES] > 0) & ~CHORD_TONES[12 * slots["quality"].astype(int)]
    wanted[np.arange(len(slots)), (slots["bass"] - slots["root"]) % 12] = False
    strikes, chosen = Strikes.of(slots), chosen.copy()
    wanted &= ((slots["part"] > BASS) & (strikes.size > 1) & sounds)[:, None]
    for tension in np.flatnonzero(wanted.any(axis=0)).tolist():
        for step in MOVES.get(tension, ()):
            pitch, degree = slots["pitch"] + chosen - REACH, (tension - step) % 12
            degrees = (pitch - slots["root"]) % 12
            is_voiced = np.bincount(strikes.first, (degrees == tension) & sounds, len(slots))[strikes.first] > 0
            # A note that contradicts the tension goes even if that is there already.
            rows = np.flatnonzero(wanted[:, tension] & (degrees == degree) & ~(is_voiced & (degree in (ROOT, FIFTH))))
            new, top = pitch[rows] + step, pitch[(strikes.first + strikes.size - 1)[rows]]
            is_allowed = rules.allowed[rows, np.clip(chosen[rows] + step, 0, 2 * REACH)] & (
                np.abs(new - slots["pitch"][rows]) <= REACH
            )
            rows = rows[is_allowed & (new >= LOWEST_TENSION) & (new <= top + HIGHER_TOP)]
            chosen[rows[np.diff(strikes.first[rows], append=-1) != 0]] += step
    return chosen
