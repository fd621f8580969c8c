"""Plain counts that describe how a phrase is written."""

import numpy as np

from tuneit.music.arrays import Floats, Ints, Mask, Phrases
from tuneit.music.piano_roll import BAR_STEPS, LOWEST_PITCH, ONSET, SOUNDING, STEPS_PER_BEAT

C3 = 48 - LOWEST_PITCH


def texture(phrases: Phrases) -> dict[str, Floats]:
    """Each measure for each of the (phrases, 2, 64, 84) rolls."""
    sounding, onset = phrases[:, SOUNDING], phrases[:, ONSET]
    struck, voices = onset.sum(axis=2), sounding.sum(axis=2)
    notes = struck.sum(axis=1)
    carried_on = sounding[:, 1:] & ~onset[:, 1:]
    bars = struck.reshape(len(phrases), -1, BAR_STEPS)
    bars = bars / np.maximum(np.linalg.norm(bars, axis=2, keepdims=True), 1)

    def share(cells: Ints | Mask) -> Floats:
        return cells.reshape(len(phrases), -1).sum(axis=1) / np.maximum(notes, 1)

    return {
        "notes": notes,
        "polyphony": voices.sum(axis=1) / np.maximum((voices > 0).sum(axis=1), 1),
        "one_step_notes": share(onset[:, :-1] & ~carried_on),
        "steps_with_onset": (struck > 0).mean(axis=1),
        **{f"on_sixteenth_{step + 1}": share(struck[:, step::STEPS_PER_BEAT]) for step in range(STEPS_PER_BEAT)},
        "clashes": (sounding[..., 1:] & sounding[..., :-1]).sum(axis=2).mean(axis=1),
        "bar_similarity": (bars[:, 1:] * bars[:, :-1]).sum(axis=2).mean(axis=1),
        "restruck": share(onset[:, 1:] & sounding[:, :-1]),
        "below_c3": sounding[..., :C3].sum(axis=2).mean(axis=1),
    }
