"""Leans a line toward the kinds of move that its pattern makes.

Players vary a figure from bar to bar, so the network follows its example only loosely; but a style is how it moves.
"""

import numpy as np

from tuneit.arranger.features import FIRST_LINK, NONE, PREVIOUS, REACH, UNISON, VALUES, NoteFeatures, candidate_degrees
from tuneit.music.array_tools import is_in
from tuneit.music.arrays import Indices, Scores, Slots
from tuneit.styles.band_notes import BASS, Strikes

# In log-probability.
SAME_KIND, ODD_KIND, SAME_APPROACH = 0.7, -1.2, 1.0
# A line that drifts to the edge of its candidates can only leap back.
STRAYING = -0.6 * np.maximum(np.abs(np.arange(-REACH, REACH + 1)) - 6, 0)
REPEAT, STEP, SKIP, LEAP = range(4)
_EXAMPLES = np.arange(VALUES)[:, None] - UNISON
_THEIRS, _OURS = (
    np.searchsorted([0, 2, 7], np.abs(moves)) for moves in (_EXAMPLES, _EXAMPLES + np.arange(-2 * REACH, 2 * REACH + 1))
)
# By the example's move, for each entry of a table of moves.
LEANING = np.select([_OURS == _THEIRS, is_in(_OURS, (REPEAT, LEAP))], [SAME_KIND, ODD_KIND]).astype(np.float32)
LEANING[NONE] = 0


def example_moves(slots: Slots, features: NoteFeatures, strikes: Strikes) -> Indices:
    """Each slot's row of LEANING."""
    move, in_line = features.categories[:, FIRST_LINK + PREVIOUS], (strikes.size == 1) & (np.roll(strikes.size, 1) == 1)
    # A note that the pattern repeated under one chord has to move with a new one.
    return np.where(in_line & ~(slots["opens"] & (move == UNISON)), move, NONE)


def bass_leaning(slots: Slots) -> Scores:
    """Toward reaching the next chord by a semitone where the pattern did, and back to the pattern's register."""
    example, away = slots["example"], candidate_degrees(slots, slots["next_bass"])
    was_chromatic = example["closes"] & is_in((example["pitch"] - example["next_bass"]) % 12, (1, 11))
    approaches = (slots["closes"] & was_chromatic)[:, None] & ((away == 1) | (away == 11))
    leaning, is_bass = np.zeros(approaches.shape, np.float16), slots["part"] == BASS
    leaning[is_bass] = SAME_APPROACH * approaches[is_bass] + STRAYING
    return leaning
